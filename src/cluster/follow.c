/* The ranks that work for rank 0. */
#include "cluster/lanes.h"

#include "base/options.h"
#include "cluster/mailbox.h"

#include <string.h>

/* A rank holds this many tasks for each lane, so that none waits for the next. Those that do not get their
 * turn in time go back, since another rank may have nothing to do. */
enum { HELD_FOR_A_LANE = 8 };
static const double LONGEST_HOLD = 0.1;

typedef struct {
    ssk_options options;
    mailbox mail;
    lane_pool pool;
    int lanes, room;
} follower;

static void send_to_leader(follower *self, message *sent) {
    if (sent) {
        sent->rank = 0;
        sent->is.lanes = self->lanes;
        sent->is.room = self->room;
    }
    mailbox_send(&self->mail, sent);
}

static void report_failure(follower *self, ssk_status status) {
    message *failed = message_new(MESSAGE_FAILURE, 0);
    if (failed)
        message_fail(failed, status);
    send_to_leader(self, failed);
}

/* Returns whether the run goes on. */
static bool read_messages(follower *self) {
    for (message *received; (received = mailbox_receive(&self->mail));) {
        if (received->is.kind == MESSAGE_END) {
            message_free(received);
            return false;
        }
        received->since = omp_get_wtime();
        if (received->is.kind == MESSAGE_TASK)
            lanes_add_task(&self->pool, received, false);
        else
            lanes_reply(&self->pool, received);
    }
    return true;
}

static void work_until_end(follower *self) {
    ssk_status interruption = SSK_OK;
    while (read_messages(self)) {
        for (message *late; (late = lanes_take_task(&self->pool, 0, omp_get_wtime() - LONGEST_HOLD));) {
            self->room = self->lanes;
            send_to_leader(self, late);
        }
        if (interruption == SSK_OK &&
            (interruption = report_progress(&self->options, "working for rank 0", 0, 0)) != SSK_OK)
            report_failure(self, interruption);
        for (message *news = lanes_wait(&self->pool, mailbox_pause(&self->mail)); news;
             news = lanes_wait(&self->pool, 0)) {
            self->room = news->is.piece ? HELD_FOR_A_LANE * self->lanes : self->room;
            send_to_leader(self, news);
        }
    }
}

/* A rank that cannot work says so, and is then sent nothing but the end. */
static ssk_status follow_run(follower *self, const task_kind *kind) {
    ssk_buffer sent = {0};
    TRY(cluster_broadcast(self->mail.cluster, &sent));
    packet setup = {.bytes = sent.bytes, .size = sent.size};
    int lanes = self->options.threads;
    self->pool = (lane_pool){.kind = kind};
    ssk_status status = kind->open(&setup, &self->options, &self->pool.context, &lanes);
    packet_free(&setup);
    ssk_status started = lanes_start(&self->pool, status == SSK_OK ? lanes : 0);
    status = status == SSK_OK ? started : status;
    self->room = self->lanes = status == SSK_OK ? lanes : 0;
    if (status == SSK_OK)
        send_to_leader(self, message_new(MESSAGE_READY, 0));
    else
        report_failure(self, status);
    work_until_end(self);
    send_to_leader(self, message_new(MESSAGE_END, 0));
    mailbox_flush(&self->mail);
    lanes_stop(&self->pool);
    if (self->pool.context)
        kind->close(self->pool.context);
    return SSK_OK;
}

static message *await_message(mailbox *mail) {
    message *received;
    while (!(received = mailbox_receive(mail)))
        mailbox_sleep(mail);
    return received;
}

static ssk_status follow(const ssk_options *options, const task_kind *const *kinds, void *outcome,
                         size_t size) {
    follower self = {.options = *options, .mail.cluster = options->cluster};
    self.options.cluster = NULL;
    message *order;
    while ((order = await_message(&self.mail))->is.kind == MESSAGE_BEGIN) {
        const task_kind *kind = kinds[order->is.number];
        message_free(order);
        TRY(follow_run(&self, kind));
    }
    ssk_status status = packet_take_status(&order->content);
    if (size)
        memcpy(outcome, packet_take(&order->content, size), size);
    message_free(order);
    return status;
}

static void send_outcome(const ssk_cluster *cluster, ssk_status status, const void *outcome, size_t size) {
    mailbox mail = {.cluster = cluster};
    for (int rank = 1; rank < cluster->size; rank++) {
        message *last = message_new(MESSAGE_OUTCOME, rank);
        if (last) {
            packet_put_status(&last->content, status);
            packet_put(&last->content, outcome, size);
        }
        mailbox_send(&mail, last);
    }
    mailbox_flush(&mail);
}

ssk_status pipeline_lead(const ssk_options *options, const task_kind *const *kinds,
                         ssk_status (*lead)(void *user), void *user, void *outcome, size_t size) {
    ssk_cluster *cluster = options->cluster;
    if (cluster_size(cluster) == 1)
        return lead(user);
    if (!cluster->any_thread)
        return FAIL(SSK_UNSUPPORTED, "this build of %s allows no threads; start one copy",
                    cluster->mpi->name);
    TRY(cluster_agree(cluster, json_pack("{ss}", "Shapeseek's version", PACKAGE_VERSION)));
    /* All have left any earlier call, whose mailboxes would take in the messages of this one. */
    cluster_sum(cluster, &(double){0}, 1);
    if (!cluster_leads(cluster))
        return follow(options, kinds, outcome, size);
    cluster->kinds = kinds;
    ssk_status status = lead(user);
    cluster->kinds = NULL;
    send_outcome(cluster, status, outcome, size);
    return status;
}
