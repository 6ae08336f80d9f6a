/* One process's lanes, with the tasks that wait for them and the news that wait for the thread that owns
 * them. Any thread may call these, between lanes_start() and lanes_stop(). */
#ifndef CLUSTER_LANES_H
#define CLUSTER_LANES_H

#include "cluster/message.h"
#include "cluster/pipeline.h"

#include <pthread.h>

typedef struct {
    const task_kind *kind;
    void *context;
    /* If set, there are no threads: lanes_wait() runs a task itself, and this answers its questions. */
    const pipeline_plan *alone;

    task_lane *each;
    int count;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t has_task, has_news, has_reply;
    message_queue urgent, usual, news;
    bool is_stopping;
} lane_pool;

/* `pool` has its first three, and needs lanes_stop() even after a failure. */
ssk_status lanes_start(lane_pool *pool, int count);
/* Waits for the tasks that run, whose questions fail. Frees all messages. */
void lanes_stop(lane_pool *pool);

void lanes_add_task(lane_pool *pool, message *task, bool is_urgent);
/* The next task, if more than `left` wait and it arrived before the time `before`. Else NULL. */
message *lanes_take_task(lane_pool *pool, size_t left, double before);

void lanes_add_news(lane_pool *pool, message *news);
/* The next result, failure or question, or NULL after so many seconds. */
message *lanes_wait(lane_pool *pool, double seconds);
void lanes_reply(lane_pool *pool, message *reply);

#endif
