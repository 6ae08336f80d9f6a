/* The ranks that work for rank 0. */
#include "cluster/lanes.h"

#include "base/options.h"
#include "cluster/post.h"

#include <string.h>

/* A rank holds this many tasks for each lane, so that none waits for the next. Those that do not get their
 * turn in time go back, since another rank may have nothing to do. */
enum { HELD_FOR_A_LANE = 8 };
static const double LONGEST_HOLD = 0.1;

typedef struct {
    ssk_options options;
    post mail;
    lane_pool pool;
    int lanes, room;
} follower;

static void send_to_leader(follower *self, letter *sent) {
    if (sent) {
        sent->rank = 0;
        sent->is.lanes = self->lanes;
        sent->is.room = self->room;
    }
    post_send(&self->mail, sent);
}

static void report_failure(follower *self, ssk_status status) {
    letter *failed = letter_new(LETTER_FAILURE, 0);
    if (failed)
        letter_fail(failed, status);
    send_to_leader(self, failed);
}

/* Returns whether the job goes on. */
static bool read_letters(follower *self) {
    for (letter *received; (received = post_receive(&self->mail));) {
        if (received->is.kind == LETTER_END) {
            letter_free(received);
            return false;
        }
        received->since = omp_get_wtime();
        if (received->is.kind == LETTER_TASK)
            lanes_add_task(&self->pool, received, false);
        else
            lanes_reply(&self->pool, received);
    }
    return true;
}

static void work_until_end(follower *self) {
    ssk_status interruption = SSK_OK;
    while (read_letters(self)) {
        for (letter *late; (late = lanes_take_task(&self->pool, 0, omp_get_wtime() - LONGEST_HOLD));) {
            self->room = self->lanes;
            send_to_leader(self, late);
        }
        if (interruption == SSK_OK &&
            (interruption = report_progress(&self->options, "working for rank 0", 0, 0)) != SSK_OK)
            report_failure(self, interruption);
        for (letter *news = lanes_wait(&self->pool, post_pause(&self->mail)); news;
             news = lanes_wait(&self->pool, 0)) {
            self->room = HELD_FOR_A_LANE * self->lanes;
            send_to_leader(self, news);
        }
    }
}

/* A rank that cannot work says so, and is then sent nothing but the end. */
static ssk_status follow_job(follower *self, const crew_job *job) {
    ssk_buffer sent = {0};
    TRY(cluster_broadcast(self->mail.cluster, &sent));
    parcel briefing = {.bytes = sent.bytes, .size = sent.size};
    int lanes = self->options.threads;
    self->pool = (lane_pool){.job = job};
    ssk_status status = job->open(&briefing, &self->options, &self->pool.context, &lanes);
    parcel_free(&briefing);
    ssk_status started = lanes_start(&self->pool, status == SSK_OK ? lanes : 0);
    status = status == SSK_OK ? started : status;
    self->room = self->lanes = status == SSK_OK ? lanes : 0;
    if (status == SSK_OK)
        send_to_leader(self, letter_new(LETTER_READY, 0));
    else
        report_failure(self, status);
    work_until_end(self);
    send_to_leader(self, letter_new(LETTER_END, 0));
    post_flush(&self->mail);
    lanes_stop(&self->pool);
    if (self->pool.context)
        job->close(self->pool.context);
    return SSK_OK;
}

static letter *await_letter(post *mail) {
    letter *received;
    while (!(received = post_receive(mail)))
        post_sleep(mail);
    return received;
}

static ssk_status follow(const ssk_options *options, const crew_job *const *jobs, void *outcome,
                         size_t size) {
    follower self = {.options = *options, .mail.cluster = options->cluster};
    self.options.cluster = NULL;
    letter *order;
    while ((order = await_letter(&self.mail))->is.kind == LETTER_BEGIN) {
        const crew_job *job = jobs[order->is.number];
        letter_free(order);
        TRY(follow_job(&self, job));
    }
    ssk_status status = parcel_take_status(&order->content);
    if (size)
        memcpy(outcome, parcel_take(&order->content, size), size);
    letter_free(order);
    return status;
}

static void dismiss(const ssk_cluster *cluster, ssk_status status, const void *outcome, size_t size) {
    post mail = {.cluster = cluster};
    for (int rank = 1; rank < cluster->size; rank++) {
        letter *dismissal = letter_new(LETTER_DISMISSAL, rank);
        if (dismissal) {
            parcel_put_status(&dismissal->content, status);
            parcel_put(&dismissal->content, outcome, size);
        }
        post_send(&mail, dismissal);
    }
    post_flush(&mail);
}

ssk_status crew_lead(const ssk_options *options, const crew_job *const *jobs, ssk_status (*lead)(void *user),
                     void *user, void *outcome, size_t size) {
    ssk_cluster *cluster = options->cluster;
    if (cluster_size(cluster) == 1)
        return lead(user);
    if (!cluster->any_thread)
        return FAIL(SSK_UNSUPPORTED, "this build of %s allows no threads; start one copy",
                    cluster->mpi->name);
    TRY(cluster_agree(cluster, json_pack("{ss}", "Shapeseek's version", PACKAGE_VERSION)));
    if (!cluster_leads(cluster))
        return follow(options, jobs, outcome, size);
    cluster->jobs = jobs;
    ssk_status status = lead(user);
    cluster->jobs = NULL;
    dismiss(cluster, status, outcome, size);
    return status;
}
