/* The threads that run slow handlers, so that the thread that reads and writes sockets never waits. A
 * connection has one request at a time, so the limit on connections also bounds the queues. */
#ifndef SERVE_LANES_H
#define SERVE_LANES_H

#include "serve/request.h"

#include <pthread.h>

enum { MOST_LANE_THREADS = 4 };

typedef struct {
    struct lanes *all;
    TAILQ_HEAD(request_queue, request) waiting;
    pthread_cond_t has_work;
    pthread_t threads[MOST_LANE_THREADS];
    int thread_count;
} lane;

typedef struct lanes {
    pthread_mutex_t lock;
    lane each[LANE_COUNT];
    struct request_queue finished;
    int bell; /* readable once a request has finished */
    bool closed;
} lanes;

/* False with errno set. `all` needs lanes_stop() in any case. */
bool lanes_start(lanes *all, const int threads[LANE_COUNT]);
/* Waits for the running handlers and refuses the other requests, which are then all finished. */
void lanes_stop(lanes *all);

/* Runs r->next in r->lane, and again for as long as a handler sets them anew. */
void lanes_submit(lanes *all, request *r);
/* Refuses the requests that have waited too long. */
void lanes_expire(lanes *all);
/* NULL when there is none. */
request *lanes_take_finished(lanes *all);

#endif
