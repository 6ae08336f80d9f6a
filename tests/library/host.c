/* The library inside another program: its threads, its forks, and the state that belongs to it. */
#include "fixture.h"

#include <fenv.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 6, ROUNDS = 12, QUERIES = 3, PATIENCE_SECONDS = 120 };

static const char *const queries[QUERIES] = {A_PART, "parts/spike/3.off", "photo.png"};

typedef struct {
    ssk_index *index;
    ssk_results results[QUERIES];
    descriptor of_wedge;
    atomic_int next, wrong;
} shared_work;

static bool answers_alike(shared_work *work, int query) {
    ssk_results found = {0};
    descriptor made = {0};
    char missing[32];
    snprintf(missing, sizeof missing, "missing-%d.off", query);
    bool alike = ssk_search(work->index, missing, 5, &found) == SSK_IO && strstr(ssk_last_error(), missing) &&
                 ssk_search(work->index, queries[query], 5, &found) == SSK_OK &&
                 same_results(&found, &work->results[query]) &&
                 ssk_describe_shape(ssk_index_model(work->index), &wedge, made.values) == SSK_OK;
    for (int i = 0; i < MOST_FLOATS; i++)
        alike &= made.values[i] == work->of_wedge.values[i];
    ssk_results_free(&found);
    return alike;
}

static void *ask_repeatedly(void *user) {
    shared_work *work = user;
    for (int round = 0; round < ROUNDS; round++)
        work->wrong += !answers_alike(work, work->next++ % QUERIES);
    return NULL;
}

/* Notes a lone thread's answers, and leaves a handle that has not been used yet. */
static void begin_work(shared_work *work) {
    const ssk_options options = {.threads = 2};
    expect_ok(ssk_index_update("both.index", (const char *[]){"parts"}, 1, "photos.model", 0, &options,
                               &(ssk_changes){0}));
    expect_ok(ssk_index_open("both.index", &options, &work->index));
    for (int i = 0; i < QUERIES; i++)
        expect_ok(ssk_search(work->index, queries[i], 5, &work->results[i]));
    work->of_wedge = describe(ssk_index_model(work->index), A_PART);
    ssk_index_close(work->index);
    expect_ok(ssk_index_open("both.index", &options, &work->index));
}

static void end_work(shared_work *work) {
    for (int i = 0; i < QUERIES; i++)
        ssk_results_free(&work->results[i]);
    ssk_index_close(work->index);
    assert_true(work->next >= ROUNDS);
    assert_int_equal(work->wrong, 0);
}

static void threads_share_a_handle(void **state) {
    (void)state;
    shared_work work = {0};
    pthread_t callers[CALLERS];
    begin_work(&work);
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, ask_repeatedly, &work), 0);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
    end_work(&work);
}

static void a_team_of_the_host_shares_a_handle(void **state) {
    (void)state;
    shared_work work = {0};
    begin_work(&work);
#pragma omp parallel num_threads(CALLERS)
    ask_repeatedly(&work);
    end_work(&work);
}

static bool describes_as(ssk_model *model, const descriptor *wanted) {
    descriptor found = {0};
    size_t rows;
    bool alike = ssk_describe(model, A_PART, found.values) == SSK_OK &&
                 ssk_embed(model, (const char *[]){"parts"}, 1, "forked.npy", &rows) == SSK_OK &&
                 rows == PART_COUNT;
    for (int i = 0; i < MOST_FLOATS; i++)
        alike &= found.values[i] == wanted->values[i];
    return alike;
}

static void a_forked_child_can_describe(void **state) {
    (void)state;
    ssk_model *model = open_model("shapes.model", (ssk_options){.threads = 2});
    descriptor wanted = describe(model, A_PART);
    assert_true(describes_as(model, &wanted));
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!describes_as(model, &wanted));
    }
    assert_true(describes_as(model, &wanted));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(describes_as(model, &wanted));
    ssk_model_close(model);
}

typedef struct {
    int threads, dynamic, levels;
    int rounding[2], keeps_subnormals[2]; /* on each thread of a team */
    int blocked[NSIG];
    void (*handlers[NSIG])(int);
    locale_t locale;
    char folder[1024];
} host_state;

static void note_state(host_state *state) {
    memset(state, 0, sizeof *state);
    state->threads = omp_get_max_threads();
    state->dynamic = omp_get_dynamic();
    state->levels = omp_get_max_active_levels();
#pragma omp parallel num_threads(2)
    {
        volatile float tiny = 1e-38F;
        state->rounding[omp_get_thread_num()] = fegetround();
        state->keeps_subnormals[omp_get_thread_num()] = tiny / 16 > 0;
    }
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        state->handlers[number] = action.sa_handler;
        state->blocked[number] = sigismember(&mask, number);
    }
    state->locale = uselocale((locale_t)0);
    assert_non_null(getcwd(state->folder, sizeof state->folder));
}

static void the_hosts_state_is_untouched(void **state) {
    (void)state;
    host_state before, after;
    shared_work work = {0};
    omp_set_num_threads(5);
    note_state(&before);
    unlink("both.index");
    begin_work(&work);
    ask_repeatedly(&work);
    note_state(&after);
    end_work(&work);
    assert_true(before.keeps_subnormals[0] && before.keeps_subnormals[1]);
    assert_memory_equal(&before, &after, sizeof before);
}

/* Servers do this, so that they need not wait for their children. */
static void the_host_may_ignore_its_children(void **state) {
    (void)state;
    ssk_changes changes;
    signal(SIGCHLD, SIG_IGN);
    expect_ok(
        ssk_index_update("ignoring.index", (const char *[]){"parts"}, 1, "shapes.model", 0, NULL, &changes));
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(changes.added, PART_COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_state_is_untouched), cmocka_unit_test(a_forked_child_can_describe),
        cmocka_unit_test(threads_share_a_handle), cmocka_unit_test(a_team_of_the_host_shares_a_handle),
        cmocka_unit_test(the_host_may_ignore_its_children)};
    return RUN_IN_FIXTURE(tests);
}
