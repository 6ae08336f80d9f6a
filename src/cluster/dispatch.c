#include "cluster/dispatch.h"

#include "base/options.h"
#include "cluster/mailbox.h"

#include <math.h>
#include <string.h>

typedef struct {
    int lanes, room, held;
} rank_load;

struct dispatcher {
    lane_pool *pool;
    mailbox mail;
    rank_load *loads; /* by rank */
    int turn;         /* the rank that was served last */
    _Atomic int lanes;
    _Atomic bool is_stopping;
    pthread_t thread;
    pthread_mutex_t lock; /* over the replies */
    message_queue replies;
};

int dispatch_lanes(const dispatcher *self) { return self ? self->lanes : 0; }

void dispatch_reply(dispatcher *self, message *reply) {
    pthread_mutex_lock(&self->lock);
    queue_add(&self->replies, reply);
    pthread_mutex_unlock(&self->lock);
}

static void send_replies(dispatcher *self) {
    pthread_mutex_lock(&self->lock);
    while (self->replies.count)
        mailbox_send(&self->mail, queue_take(&self->replies));
    pthread_mutex_unlock(&self->lock);
}

static void sort_message(dispatcher *self, message *received) {
    rank_load *load = &self->loads[received->rank];
    self->lanes += received->is.lanes - load->lanes;
    load->lanes = received->is.lanes;
    load->room = received->is.room;
    load->held -= received->is.piece != NULL;
    if (received->is.kind == MESSAGE_READY)
        message_free(received);
    else if (received->is.kind == MESSAGE_TASK)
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
            message *task = lanes_take_task(self->pool, left, INFINITY);
            if (!task)
                return;
            task->rank = rank;
            mailbox_send(&self->mail, task);
            load->held++;
            passed = -1;
        }
        self->turn = rank;
    }
}

static void *keep_dispatching(void *own) {
    dispatcher *self = own;
    cpus_unbind_threads(1);
    for (; !self->is_stopping; mailbox_sleep(&self->mail)) {
        for (message *received; (received = mailbox_receive(&self->mail));)
            sort_message(self, received);
        send_replies(self);
        hand_out(self, false);
        hand_out(self, true);
    }
    return NULL;
}

static void tell_all(dispatcher *self, message_kind kind, int number) {
    for (int rank = 1; rank < self->mail.cluster->size; rank++) {
        message *told = message_new(kind, rank);
        if (told)
            told->is.number = number;
        mailbox_send(&self->mail, told);
    }
    mailbox_flush(&self->mail);
}

/* A rank's receipt is its last message of the run. */
static void end_run(dispatcher *self) {
    tell_all(self, MESSAGE_END, 0);
    for (int working = self->mail.cluster->size - 1; working;) {
        message *received = mailbox_receive(&self->mail);
        if (!received)
            mailbox_sleep(&self->mail);
        working -= received && received->is.kind == MESSAGE_END;
        message_free(received);
    }
}

static ssk_status begin_run(dispatcher *self) {
    const ssk_cluster *cluster = self->mail.cluster;
    const lane_pool *pool = self->pool;
    packet setup = {0};
    int number = 0;
    while (cluster->kinds[number] && cluster->kinds[number] != pool->kind)
        number++;
    if (!cluster->kinds[number])
        return FAIL(SSK_INVALID, "the other ranks do not know this work");
    pool->kind->pack_setup(pool->context, &setup);
    ssk_status status = packet_status(&setup);
    if (status == SSK_OK) {
        tell_all(self, MESSAGE_BEGIN, number);
        status = cluster_broadcast(cluster, &(ssk_buffer){setup.bytes, setup.size});
    }
    packet_free(&setup);
    TRY(status);
    int error = pthread_create(&self->thread, NULL, keep_dispatching, self);
    if (error)
        end_run(self);
    return error ? FAIL(SSK_NO_MEMORY, "cannot start a thread: %s", strerror(error)) : SSK_OK;
}

ssk_status dispatch_start(const ssk_cluster *cluster, lane_pool *pool, dispatcher **started) {
    dispatcher *self = NEW(dispatcher, 1);
    rank_load *loads = NEW(rank_load, cluster->size);
    ssk_status status = SSK_NO_MEMORY;
    if (self && loads) {
        *self = (dispatcher){
            .pool = pool, .mail.cluster = cluster, .loads = loads, .lock = PTHREAD_MUTEX_INITIALIZER};
        status = begin_run(self);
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
    end_run(unused);
    free(unused->loads);
    free(unused);
}
