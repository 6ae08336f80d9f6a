/* A pipeline's promises, on three threads, or under a launcher on one thread of each rank. */
#include "cluster/pipeline.h"

#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <string.h>
#include <time.h>

enum { PIECES = 1000, RESULT_BYTES = 40000, THREADS = 3 };

static ssk_options options;
static size_t all_lanes;

typedef struct {
    size_t number;
    bool waits, fails;
} task;

typedef struct {
    size_t waiting, failing; /* so many of the first pieces last until the others are done; this one fails */
    size_t memory;
    bool is_endless, waits_for_store; /* instead of for the others */
    size_t finished, stored, batches, out_of_order;
    bool is_stored[PIECES];
} trial;

static void pack_setup(const void *context, packet *setup) { packet_put_text(setup, context); }

static ssk_status open_copy(packet *setup, const ssk_options *own, void **context, int *lanes) {
    assert_int_equal(*lanes, own->threads);
    return (*context = text_copy(packet_take_text(setup))) ? SSK_OK : SSK_NO_MEMORY;
}

static ssk_status work(void *context, task_lane *lane, packet *sent, packet *result) {
    static const char filling[RESULT_BYTES];
    task own = PACKET_TAKE(sent, task);
    for (bool is_free = !own.waits; !is_free; nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL)) {
        packet asked = {0};
        ssk_status status = lane_ask(lane, &asked);
        is_free = status == SSK_OK && PACKET_TAKE(&asked, bool);
        packet_free(&asked);
        TRY(status);
    }
    PACKET_PUT(result, own.number);
    packet_put_text(result, context);
    PACKET_PUT(result, filling);
    return own.fails ? FAIL(SSK_DIVERGED, "piece %zu", own.number) : SSK_OK;
}

static const task_kind WORK = {.pack_setup = pack_setup, .open = open_copy, .close = free, .work = work};

static ssk_status begin(void *user, pipeline *run, work_piece *begun) {
    const trial *t = user;
    packet sent = {0};
    task own = {
        .number = begun->number, .waits = begun->number < t->waiting, .fails = begun->number == t->failing};
    PACKET_PUT(&sent, own);
    return pipeline_send(run, begun, &sent, TASK_USUAL);
}

static ssk_status receive(void *user, pipeline *run, work_piece *answered) {
    ((trial *)user)->finished++;
    pipeline_finish(run, answered, 0);
    return SSK_OK;
}

static ssk_status answer(void *user, packet *question, packet *reply) {
    (void)question;
    const trial *t = user;
    bool is_free = t->waits_for_store ? t->stored > 0 : t->finished >= PIECES - t->waiting;
    PACKET_PUT(reply, is_free);
    return SSK_OK;
}

static ssk_status store(void *user, work_piece *const *batch, size_t count) {
    trial *t = user;
    t->batches++;
    for (size_t i = 0; i < count; i++) {
        size_t number = PACKET_TAKE(&batch[i]->result, size_t);
        assert_true(number == batch[i]->number && (t->is_endless || !t->is_stored[number]));
        assert_string_equal(packet_take_text(&batch[i]->result), "the model");
        t->is_stored[number % PIECES] = true;
        t->out_of_order += number != t->stored++;
    }
    return SSK_OK;
}

static ssk_status lead(void *user) {
    ssk_options limited = options;
    limited.memory = ((trial *)user)->memory;
    return pipeline_run(&(pipeline_plan){.kind = &WORK,
                                         .context = (char[]){"the model"},
                                         .lanes = options.threads,
                                         .cluster = options.cluster,
                                         .options = &limited,
                                         .activity = "testing",
                                         .count = ((trial *)user)->is_endless ? SIZE_MAX : PIECES,
                                         .piece_size = sizeof(work_piece),
                                         .user = user,
                                         .begin = begin,
                                         .receive = receive,
                                         .answer = answer,
                                         .store = store});
}

static ssk_status run_trial(trial *t) {
    return pipeline_lead(&options, (const task_kind *[]){&WORK, NULL}, lead, t, t, sizeof *t);
}

/* It would never end if a lane were left out, if a batch were a barrier, or if a busy rank kept a task. */
static void one_lane_does_the_rest_while_the_others_are_busy(void **state) {
    (void)state;
    trial t = {.waiting = all_lanes - 1, .failing = SIZE_MAX, .memory = SIZE_MAX};
    assert_int_equal(run_trial(&t), SSK_OK);
    assert_true(t.stored == PIECES && t.out_of_order == 0);
}

static void a_slow_piece_is_overtaken_when_the_memory_is_full(void **state) {
    (void)state;
    trial t = {.waiting = 1, .failing = SIZE_MAX, .memory = (size_t)PIECES * RESULT_BYTES};
    assert_int_equal(run_trial(&t), SSK_OK);
    assert_true(t.stored == PIECES && t.out_of_order > 0 && t.batches >= 15);
}

static void a_failure_ends_the_run_on_every_rank(void **state) {
    (void)state;
    trial t = {.waiting = all_lanes - 1, .failing = PIECES / 2, .memory = SIZE_MAX};
    assert_int_equal(run_trial(&t), SSK_DIVERGED);
    assert_non_null(strstr(error_message(), "piece 500"));
    assert_int_equal(t.stored, 0);
}

static int interrupt(void *user, const char *activity, size_t done, size_t total) {
    (void)user, (void)activity;
    return !total || done >= PIECES / 4;
}

/* Only the last rank is interrupted. */
static void an_interruption_stores_all_that_is_finished(void **state) {
    (void)state;
    trial t = {.failing = SIZE_MAX, .memory = SIZE_MAX, .is_endless = true};
    bool is_last = cluster_rank(options.cluster) == cluster_size(options.cluster) - 1;
    options.progress = is_last ? interrupt : NULL;
    ssk_status status = run_trial(&t);
    options.progress = NULL;
    assert_int_equal(status, SSK_CANCELLED);
    assert_int_equal(t.stored, t.finished);
}

static int interrupt_leader(void *user, const char *activity, size_t done, size_t total) {
    return total && interrupt(user, activity, done, total);
}

/* It would never end otherwise. */
static void an_interruption_stores_before_a_slow_piece_ends(void **state) {
    (void)state;
    trial t = {.waiting = 1, .failing = SIZE_MAX, .memory = SIZE_MAX, .waits_for_store = true};
    options.progress = interrupt_leader;
    ssk_status status = run_trial(&t);
    options.progress = NULL;
    assert_int_equal(status, SSK_CANCELLED);
    assert_true(t.stored == t.finished && t.is_stored[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_lane_does_the_rest_while_the_others_are_busy),
                                       cmocka_unit_test(a_slow_piece_is_overtaken_when_the_memory_is_full),
                                       cmocka_unit_test(a_failure_ends_the_run_on_every_rank),
                                       cmocka_unit_test(an_interruption_stores_all_that_is_finished),
                                       cmocka_unit_test(an_interruption_stores_before_a_slow_piece_ends)};
    ssk_cluster *cluster;
    ssk_placement placement;
    if (ssk_cluster_join(&cluster, &placement) != SSK_OK ||
        options_resolve(&(ssk_options){.threads = cluster ? 1 : THREADS, .cluster = cluster}, &options) !=
            SSK_OK)
        return 1;
    all_lanes = cluster ? (size_t)placement.ranks : THREADS;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ssk_cluster_settle(cluster, failures);
    ssk_cluster_leave(cluster, failures);
    return failures;
}
