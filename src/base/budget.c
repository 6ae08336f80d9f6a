#include "base/budget.h"

void budget_take(budget *shared, size_t bytes) {
    pthread_mutex_lock(&shared->lock);
    while (bytes && shared->taken && shared->taken + bytes > shared->total)
        pthread_cond_wait(&shared->returned, &shared->lock);
    shared->taken += bytes;
    pthread_mutex_unlock(&shared->lock);
}

void budget_return(budget *shared, size_t bytes) {
    pthread_mutex_lock(&shared->lock);
    shared->taken -= bytes;
    pthread_cond_broadcast(&shared->returned);
    pthread_mutex_unlock(&shared->lock);
}
