/* Bytes that threads share. Each waits until its part fits, or until it would be alone. */
#ifndef BASE_BUDGET_H
#define BASE_BUDGET_H

#include <pthread.h>
#include <stddef.h>

typedef struct {
    size_t total, taken;
    pthread_mutex_t lock;
    pthread_cond_t returned;
} budget;

#define BUDGET_OF(bytes)                                                                                     \
    { bytes, 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER }

void budget_take(budget *shared, size_t bytes);
void budget_return(budget *shared, size_t bytes);

#endif
