/* The pool of worker processes. Any thread may use it, and so may a forked child, which starts with none. */
#ifndef WORKER_PROCESS_H
#define WORKER_PROCESS_H

#include "base/error.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

/* A wait on the channel ends after this long. */
enum { WORKER_TICK_MS = 250 };

typedef struct {
    pid_t process; /* 0 in a free place of the pool */
    int channel, lifeline;
    unsigned jobs;
    /* The rest is the pool's. */
    bool busy;
    uid_t user;
    pthread_t last_thread;
} worker;

/* An idle worker, or else a new one. */
ssk_status worker_take(worker **taken);
void worker_give_back(worker *used);
/* Kills it and whatever it has started. Returns its wait status, or -1 where the host has taken that. */
int worker_end(worker *used);

#endif
