#include "cluster/lanes.h"

#include "base/options.h"

#include <string.h>
#include <time.h>

struct task_lane {
    lane_pool *pool;
    pthread_t thread;
    message *reply;
};

int lane_number(const task_lane *lane) { return (int)(lane - lane->pool->each); }

/* ---- Tasks ---- */

static message_queue *next_queue(lane_pool *pool) {
    return pool->urgent.count ? &pool->urgent : &pool->usual;
}

void lanes_add_task(lane_pool *pool, message *task, bool is_urgent) {
    pthread_mutex_lock(&pool->lock);
    queue_add(is_urgent ? &pool->urgent : &pool->usual, task);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_task);
}

message *lanes_take_task(lane_pool *pool, size_t left, double before) {
    pthread_mutex_lock(&pool->lock);
    message_queue *queue = next_queue(pool);
    message *task = pool->urgent.count + pool->usual.count > left && queue->first->since < before
                        ? queue_take(queue)
                        : NULL;
    pthread_mutex_unlock(&pool->lock);
    return task;
}

/* The task becomes its result. */
static void run_task(task_lane *lane, message *task) {
    packet result = {0};
    ssk_status status = lane->pool->kind->work(lane->pool->context, lane, &task->content, &result);
    packet_free(&task->content);
    task->content = result;
    task->is.kind = MESSAGE_RESULT;
    task->rank = 0;
    if (status != SSK_OK || (status = packet_status(&result)) != SSK_OK)
        message_fail(task, status);
}

static message *await_task(lane_pool *pool) {
    message *task = NULL;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping && !(task = queue_take(next_queue(pool))))
        pthread_cond_wait(&pool->has_task, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void *keep_working(void *own) {
    task_lane *lane = own;
    cpus_unbind_threads(1);
    for (message *task; (task = await_task(lane->pool)); lanes_add_news(lane->pool, task))
        run_task(lane, task);
    return NULL;
}

/* ---- News ---- */

void lanes_add_news(lane_pool *pool, message *news) {
    pthread_mutex_lock(&pool->lock);
    queue_add(&pool->news, news);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_news);
}

message *lanes_wait(lane_pool *pool, double seconds) {
    if (pool->alone) {
        message *task = queue_take(next_queue(pool));
        if (task)
            run_task(pool->each, task);
        return task;
    }
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    long long nanoseconds = end.tv_nsec + (long long)(seconds * 1e9);
    end = (struct timespec){.tv_sec = end.tv_sec + nanoseconds / 1000000000,
                            .tv_nsec = nanoseconds % 1000000000};
    pthread_mutex_lock(&pool->lock);
    if (!pool->news.count && seconds > 0)
        pthread_cond_timedwait(&pool->has_news, &pool->lock, &end);
    message *news = queue_take(&pool->news);
    pthread_mutex_unlock(&pool->lock);
    return news;
}

/* ---- Questions ---- */

static ssk_status answer_alone(const pipeline_plan *plan, packet *question) {
    packet reply = {0};
    ssk_status status = plan->answer(plan->user, question, &reply);
    packet_free(question);
    *question = reply;
    return status == SSK_OK ? packet_status(&reply) : status;
}

ssk_status lane_ask(task_lane *lane, packet *question) {
    lane_pool *pool = lane->pool;
    TRY(packet_status(question));
    if (pool->alone)
        return answer_alone(pool->alone, question);
    message *asked = message_new(MESSAGE_QUESTION, 0);
    if (!asked)
        return SSK_NO_MEMORY;
    asked->is.number = lane_number(lane);
    asked->content = *question;
    *question = (packet){0};
    lanes_add_news(pool, asked);
    pthread_mutex_lock(&pool->lock);
    while (!lane->reply && !pool->is_stopping)
        pthread_cond_wait(&pool->has_reply, &pool->lock);
    message *reply = lane->reply;
    lane->reply = NULL;
    pthread_mutex_unlock(&pool->lock);
    bool is_answered = reply && reply->is.kind == MESSAGE_REPLY;
    if (reply)
        *question = reply->content;
    free(reply);
    return is_answered ? SSK_OK : FAIL(SSK_CANCELLED, "interrupted");
}

void lanes_reply(lane_pool *pool, message *reply) {
    pthread_mutex_lock(&pool->lock);
    pool->each[reply->is.number].reply = reply;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_reply);
}

/* ---- Starting and stopping ---- */

ssk_status lanes_start(lane_pool *pool, int count) {
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_task, NULL);
    pthread_cond_init(&pool->has_news, &steady);
    pthread_cond_init(&pool->has_reply, NULL);
    pthread_condattr_destroy(&steady);
    if (!(pool->each = NEW(task_lane, count)))
        return SSK_NO_MEMORY;
    for (int i = 0; i < count; i++)
        pool->each[i].pool = pool;
    for (; !pool->alone && pool->count < count; pool->count++) {
        task_lane *lane = &pool->each[pool->count];
        int error = pthread_create(&lane->thread, NULL, keep_working, lane);
        if (error)
            return FAIL(SSK_NO_MEMORY, "cannot start %d threads: %s", count, strerror(error));
    }
    return SSK_OK;
}

void lanes_stop(lane_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_task);
    pthread_cond_broadcast(&pool->has_reply);
    for (int i = 0; i < pool->count; i++)
        pthread_join(pool->each[i].thread, NULL);
    while (next_queue(pool)->count || pool->news.count)
        message_free(queue_take(pool->news.count ? &pool->news : next_queue(pool)));
    free(pool->each);
    pthread_cond_destroy(&pool->has_task);
    pthread_cond_destroy(&pool->has_news);
    pthread_cond_destroy(&pool->has_reply);
    pthread_mutex_destroy(&pool->lock);
}
