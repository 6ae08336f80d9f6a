#include "binding.h"

#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int watch_progress(void *user, const char *task, size_t done, size_t total) {
    watch *shared = user;
    pthread_mutex_lock(&lock);
    snprintf(shared->task, sizeof shared->task, "%s", task);
    shared->done = done;
    shared->total = total;
    int cancelled = shared->cancelled;
    pthread_mutex_unlock(&lock);
    return cancelled;
}

watch watch_read(const watch *shared) {
    pthread_mutex_lock(&lock);
    watch copy = *shared;
    pthread_mutex_unlock(&lock);
    return copy;
}

void watch_cancel(watch *shared) {
    pthread_mutex_lock(&lock);
    shared->cancelled = 1;
    pthread_mutex_unlock(&lock);
}

void watch_clear(watch *shared) {
    pthread_mutex_lock(&lock);
    *shared = (watch){.events = shared->events};
    pthread_mutex_unlock(&lock);
}
