#include "cluster/dispatch.h"

#include "base/options.h"
#include "cluster/post.h"

#include <math.h>
#include <string.h>

typedef struct {
    int lanes, room, held;
} rank_load;

struct dispatcher {
    lane_pool *pool;
    post mail;
    rank_load *loads; /* by rank */
    int turn;         /* the rank that was served last */
    _Atomic int lanes;
    _Atomic bool is_stopping;
    pthread_t thread;
    pthread_mutex_t lock; /* over the replies */
    letter_queue replies;
};

int dispatch_lanes(const dispatcher *self) { return self ? self->lanes : 0; }

void dispatch_reply(dispatcher *self, letter *reply) {
    pthread_mutex_lock(&self->lock);
    queue_add(&self->replies, reply);
    pthread_mutex_unlock(&self->lock);
}

static void send_replies(dispatcher *self) {
    pthread_mutex_lock(&self->lock);
    while (self->replies.count)
        post_send(&self->mail, queue_take(&self->replies));
    pthread_mutex_unlock(&self->lock);
}

static void sort_letter(dispatcher *self, letter *received) {
    rank_load *load = &self->loads[received->rank];
    self->lanes += received->is.lanes - load->lanes;
    load->lanes = received->is.lanes;
    load->room = received->is.room;
    load->held -= received->is.errand != NULL;
    if (received->is.kind == LETTER_READY)
        letter_free(received);
    else if (received->is.kind == LETTER_TASK)
        lanes_add_task(self->pool, received, true);
    else
        lanes_add_news(self->pool, received);
}

/* The ranks take turns. With `as_reserve`, they get tasks that no lane is free for yet, as long as one is
 * left for each lane there is. */
static void hand_out(dispatcher *self, bool as_reserve) {
    int others = self->mail.cluster->size - 1;
    size_t left = as_reserve ? (size_t)(self->lanes + self->pool->count) : 0;
    for (int passed = 0; passed < others; passed++) {
        int rank = self->turn % others + 1;
        rank_load *load = &self->loads[rank];
        if (load->held < (as_reserve ? load->room : load->lanes)) {
            letter *task = lanes_take_task(self->pool, left, INFINITY);
            if (!task)
                return;
            task->rank = rank;
            post_send(&self->mail, task);
            load->held++;
            passed = -1;
        }
        self->turn = rank;
    }
}

static void *keep_dispatching(void *own) {
    dispatcher *self = own;
    cpus_unbind_threads(1);
    for (; !self->is_stopping; post_sleep(&self->mail)) {
        for (letter *received; (received = post_receive(&self->mail));)
            sort_letter(self, received);
        send_replies(self);
        hand_out(self, false);
        hand_out(self, true);
    }
    return NULL;
}

static void tell_all(dispatcher *self, letter_kind kind, int number) {
    for (int rank = 1; rank < self->mail.cluster->size; rank++) {
        letter *told = letter_new(kind, rank);
        if (told)
            told->is.number = number;
        post_send(&self->mail, told);
    }
    post_flush(&self->mail);
}

/* A rank's receipt is its last letter of the job. */
static void end_job(dispatcher *self) {
    tell_all(self, LETTER_END, 0);
    for (int working = self->mail.cluster->size - 1; working;) {
        letter *received = post_receive(&self->mail);
        if (!received)
            post_sleep(&self->mail);
        working -= received && received->is.kind == LETTER_END;
        letter_free(received);
    }
}

static ssk_status begin_job(dispatcher *self) {
    const ssk_cluster *cluster = self->mail.cluster;
    const lane_pool *pool = self->pool;
    parcel briefing = {0};
    int number = 0;
    while (cluster->jobs[number] && cluster->jobs[number] != pool->job)
        number++;
    if (!cluster->jobs[number])
        return FAIL(SSK_INVALID, "the other ranks do not know this work");
    pool->job->brief(pool->context, &briefing);
    ssk_status status = parcel_status(&briefing);
    if (status == SSK_OK) {
        tell_all(self, LETTER_BEGIN, number);
        status = cluster_broadcast(cluster, &(ssk_buffer){briefing.bytes, briefing.size});
    }
    parcel_free(&briefing);
    TRY(status);
    int error = pthread_create(&self->thread, NULL, keep_dispatching, self);
    if (error)
        end_job(self);
    return error ? FAIL(SSK_NO_MEMORY, "cannot start a thread: %s", strerror(error)) : SSK_OK;
}

ssk_status dispatch_start(const ssk_cluster *cluster, lane_pool *pool, dispatcher **started) {
    dispatcher *self = NEW(dispatcher, 1);
    rank_load *loads = NEW(rank_load, cluster->size);
    ssk_status status = SSK_NO_MEMORY;
    if (self && loads) {
        *self = (dispatcher){
            .pool = pool, .mail.cluster = cluster, .loads = loads, .lock = PTHREAD_MUTEX_INITIALIZER};
        status = begin_job(self);
    }
    *started = status == SSK_OK ? self : NULL;
    if (status != SSK_OK) {
        free(loads);
        free(self);
    }
    return status;
}

void dispatch_stop(dispatcher *unused) {
    if (!unused)
        return;
    unused->is_stopping = true;
    pthread_join(unused->thread, NULL);
    end_job(unused);
    free(unused->loads);
    free(unused);
}
