/* The leader of a pipeline. */
#include "cluster/pipeline.h"

#include "base/options.h"
#include "cluster/cluster.h"
#include "cluster/dispatch.h"

#include <math.h>

/* A commit rewrites a page for each place that it touches, so batches grow until one takes about a second. As
 * many pieces as a batch has are under way, which keeps the lanes busy while one is stored. */
enum { LEAST_BATCH = 64, BATCH_PER_LANE = 16 };
static const double BATCH_SECONDS = 1, LONGEST_BATCH_SECONDS = 5, PROGRESS_SECONDS = 0.1;

/* What finished pieces may hold. */
enum { MOST_HELD = 256 << 20, SHARE_OF_MEMORY = 16 };

struct pipeline {
    const pipeline_plan *plan;
    lane_pool pool;
    dispatcher *others;
    bool is_started;
    size_t tasks; /* that are out */
    error_slot stop;

    work_piece *first, **end; /* begun and not stored, in order */
    work_piece *frontier;     /* the first of them that is not finished */
    size_t begun, finished;
    size_t held, most_held;
    size_t ready, ready_bytes; /* before the frontier */

    work_piece **batch;
    size_t batch_size, batch_capacity;
    double batch_start, last_report;
    bool owes_report;
};

/* ---- Pieces ---- */

/* Threads start with the first task, so a run that has none costs nothing. */
static ssk_status start(pipeline *self) {
    const pipeline_plan *plan = self->plan;
    int lanes = (int)MIN((size_t)plan->lanes, plan->count);
    bool is_shared = cluster_size(plan->cluster) > 1;
    self->is_started = true;
    self->pool = (lane_pool){
        .kind = plan->kind, .context = plan->context, .alone = lanes == 1 && !is_shared ? plan : NULL};
    TRY(lanes_start(&self->pool, lanes));
    return is_shared ? dispatch_start(plan->cluster, &self->pool, &self->others) : SSK_OK;
}

ssk_status pipeline_send(pipeline *self, work_piece *owner, packet *task, task_class class) {
    ssk_status status = packet_status(task);
    if (status == SSK_OK && !self->is_started)
        status = start(self);
    message *sent = status == SSK_OK ? message_new(MESSAGE_TASK, 0) : NULL;
    if (!sent) {
        packet_free(task);
        return status == SSK_OK ? SSK_NO_MEMORY : status;
    }
    sent->is.piece = owner;
    sent->content = *task;
    *task = (packet){0};
    self->tasks++;
    owner->is_preliminary = class == TASK_PRELIMINARY;
    lanes_add_task(&self->pool, sent, class != TASK_USUAL);
    return SSK_OK;
}

void pipeline_finish(pipeline *self, work_piece *finished, size_t bytes) {
    finished->is_finished = true;
    finished->bytes = self->plan->piece_size + finished->result.capacity + bytes;
    self->held += finished->bytes;
    self->finished++;
    for (; self->frontier && self->frontier->is_finished; self->frontier = self->frontier->next) {
        self->ready++;
        self->ready_bytes += self->frontier->bytes;
    }
}

static ssk_status begin_piece(pipeline *self) {
    work_piece *begun = memory_zeroed(1, self->plan->piece_size);
    if (!begun)
        return SSK_NO_MEMORY;
    begun->number = self->begun++;
    *self->end = begun;
    self->end = &begun->next;
    self->frontier = self->frontier ? self->frontier : begun;
    return self->plan->begin(self->plan->user, self, begun);
}

static void release(const pipeline *self, work_piece *unused) {
    if (self->plan->release)
        self->plan->release(self->plan->user, unused);
    packet_free(&unused->result);
    free(unused);
}

/* ---- Messages ---- */

/* The lane gets a reply in any case. */
static ssk_status answer(pipeline *self, message *question) {
    packet reply = {0};
    ssk_status status = self->stop.status == SSK_CANCELLED ? SSK_OK : error_raise(&self->stop);
    if (status == SSK_OK &&
        (status = self->plan->answer(self->plan->user, &question->content, &reply)) == SSK_OK)
        status = packet_status(&reply);
    if (status != SSK_OK)
        packet_free(&reply);
    packet_free(&question->content);
    question->content = reply;
    question->is.kind = status == SSK_OK ? MESSAGE_REPLY : MESSAGE_FAILURE;
    question->rank ? dispatch_reply(self->others, question) : lanes_reply(&self->pool, question);
    return status;
}

static ssk_status receive(pipeline *self, message *news) {
    const pipeline_plan *plan = self->plan;
    work_piece *owner = news->is.piece;
    if (!owner || news->is.kind == MESSAGE_FAILURE) {
        ssk_status status = message_failure(news);
        return news->rank && status != SSK_CANCELLED
                   ? FAIL(status, "rank %d: %s", news->rank, error_message())
                   : status;
    }
    if (self->stop.status != SSK_OK && self->stop.status != SSK_CANCELLED)
        return SSK_OK;
    self->owes_report |= !owner->is_preliminary && !plan->is_stepwise;
    packet_free(&owner->result);
    owner->result = news->content;
    news->content = (packet){0};
    if (plan->receive)
        return plan->receive(plan->user, self, owner);
    pipeline_finish(self, owner, 0);
    return SSK_OK;
}

static ssk_status read_news(pipeline *self) {
    message *news = lanes_wait(&self->pool, PROGRESS_SECONDS);
    if (!news)
        return SSK_OK;
    if (news->is.kind == MESSAGE_QUESTION)
        return answer(self, news);
    self->tasks -= news->is.piece != NULL;
    ssk_status status = receive(self, news);
    message_free(news);
    return status;
}

/* ---- Batches ---- */

static size_t batch_size(const pipeline *self) {
    size_t lanes = (size_t)self->plan->lanes + (size_t)dispatch_lanes(self->others);
    return MAX(self->batch_size, MAX(LEAST_BATCH, BATCH_PER_LANE * lanes));
}

/* Stores the first `most` that are finished: those before the frontier, or all. */
static ssk_status store_batch(pipeline *self, size_t most) {
    const pipeline_plan *plan = self->plan;
    size_t count = 0;
    work_piece **link = &self->first;
    while (*link && count < most) {
        if (!(*link)->is_finished) {
            link = &(*link)->next;
            continue;
        }
        if (RESERVE(self->batch, self->batch_capacity, count + 1) != SSK_OK)
            break;
        self->held -= (*link)->bytes;
        self->batch[count++] = *link;
        *link = (*link)->next;
    }
    self->end = *link ? self->end : link;
    self->ready = self->ready_bytes = 0;
    ssk_status status = *link && count < most  ? SSK_NO_MEMORY
                        : plan->store && count ? plan->store(plan->user, self->batch, count)
                                               : SSK_OK;
    for (size_t i = 0; i < count; i++)
        release(self, self->batch[i]);
    self->owes_report |= self->last_report < self->batch_start && !plan->is_stepwise;
    self->batch_start = omp_get_wtime();
    return status;
}

static ssk_status store_if_due(pipeline *self) {
    size_t size = batch_size(self);
    double seconds = omp_get_wtime() - self->batch_start;
    if (self->held > self->most_held)
        return store_batch(self, SIZE_MAX);
    bool is_full = self->ready >= size;
    if (!is_full && self->ready_bytes < self->most_held / 2 &&
        !(self->ready && seconds > LONGEST_BATCH_SECONDS))
        return SSK_OK;
    self->batch_size = is_full && seconds < BATCH_SECONDS / 2 ? 2 * size
                       : seconds > 2 * BATCH_SECONDS          ? size / 2
                                                              : size;
    return store_batch(self, self->ready);
}

/* ---- Running ---- */

/* Also once for a batch that had no report, and now and then while the lanes are in long tasks. */
static ssk_status report(pipeline *self) {
    const pipeline_plan *plan = self->plan;
    double now = omp_get_wtime();
    if (!self->owes_report && (!self->pool.count || now - self->last_report < PROGRESS_SECONDS))
        return SSK_OK;
    self->owes_report = false;
    self->last_report = now;
    return report_progress(plan->options, plan->activity, self->finished, plan->count);
}

static ssk_status take_step(pipeline *self) {
    const pipeline_plan *plan = self->plan;
    size_t most_open = !self->pool.alone ? batch_size(self) : plan->is_stepwise ? 1 : LEAST_BATCH;
    bool begins = self->begun < plan->count && self->begun - self->finished < most_open;
    self->owes_report |= begins && plan->is_stepwise;
    TRY(report(self));
    TRY(begins ? begin_piece(self) : read_news(self));
    return self->finished < plan->count ? store_if_due(self) : SSK_OK;
}

/* A slow task may outlast the patience of whoever has interrupted, so what is finished does not wait for it.
 */
static ssk_status await_started(pipeline *self) {
    bool is_due = self->stop.status == SSK_CANCELLED && self->plan->store && self->held &&
                  omp_get_wtime() - self->batch_start > BATCH_SECONDS;
    return is_due ? store_batch(self, SIZE_MAX) : read_news(self);
}

/* Drops the tasks that have not started, and waits for the others. A failure outweighs an interruption. */
static void wind_down(pipeline *self) {
    while (self->tasks) {
        message *dropped = lanes_take_task(&self->pool, 0, INFINITY);
        self->tasks -= dropped != NULL;
        ssk_status status = dropped ? SSK_OK : await_started(self);
        message_free(dropped);
        if (status != SSK_OK && status != SSK_CANCELLED && self->stop.status == SSK_CANCELLED)
            self->stop.status = SSK_OK;
        error_keep(&self->stop, status);
    }
}

ssk_status pipeline_run(const pipeline_plan *plan) {
    pipeline self = {.plan = plan,
                     .end = &self.first,
                     .most_held = MIN((size_t)MOST_HELD, plan->options->memory / SHARE_OF_MEMORY),
                     .batch_start = omp_get_wtime()};
    while (self.stop.status == SSK_OK && self.finished < plan->count)
        error_keep(&self.stop, take_step(&self));
    wind_down(&self);
    dispatch_stop(self.others);
    if (self.is_started)
        lanes_stop(&self.pool);
    bool keeps = self.stop.status == SSK_OK || self.stop.status == SSK_CANCELLED;
    ssk_status stored = keeps ? store_batch(&self, SIZE_MAX) : SSK_OK;
    if (stored == SSK_OK && self.stop.status == SSK_OK && self.owes_report)
        stored = report(&self);
    for (work_piece *next; self.first; self.first = next) {
        next = self.first->next;
        release(&self, self.first);
    }
    free(self.batch);
    return stored == SSK_OK ? error_raise(&self.stop) : stored;
}
