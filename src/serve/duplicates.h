/* The search for duplicates, which runs in the background. Its result is kept until the index changes. */
#ifndef SERVE_DUPLICATES_H
#define SERVE_DUPLICATES_H

#include "serve/request.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    enum { JOB_NONE, JOB_RUNNING, JOB_DONE, JOB_FAILED } state;
    pthread_t thread;
    uint64_t revision; /* of the index, at the start */
    char task[64];
    size_t done, total;

    ssk_duplicates found;
    uint64_t *wasted, all_wasted; /* the bytes of each group's copies, and their sum */
    double shown_until; /* where the index changed during the search, which would else start over for ever */
    char failure[PATH_MAX];
} duplicates_job;

handler duplicates_list;

/* Waits for the search, which ends soon once the server is stopping, and drops its result. */
void duplicates_clear(duplicates_job *job);

#endif
