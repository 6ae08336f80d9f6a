/* Safe training, on diversities that the test makes up. */
#include "train/safe.h"

#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WINDOW = 10 };

typedef struct {
    recipe_config recipe;
    nn_weights weights;
    nn_graph *graph;
    safe_training safe;
    int64_t step;
} fixture;

static int set_up(void **state) {
    fixture *f = *state = NEW(fixture, 1);
    assert_non_null(f);
    f->recipe.safe.window = WINDOW;
    f->recipe.safe.levels = 2;
    f->recipe.safe.drop = 1;
    f->weights.growing = true;
    f->graph = nn_graph_create(&f->weights, NN_TRAINING, NN_F32);
    nn_batch_norm(f->graph, (nn_name){"norm"}, nn_input(f->graph, (nn_shape){2, 1, 1, 3}, SIMD_F32));
    f->safe = (safe_training){&f->recipe, &f->weights, f->graph, json_object()};
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    json_decref(f->safe.notes);
    nn_graph_free(f->graph);
    nn_weights_free(&f->weights);
    free(f);
    return 0;
}

static float *last_of(const fixture *f, const char *name) {
    return nn_weights_find(&f->weights, name)->data + 2;
}

/* Each step adds 1 to a weight and to a running statistic. Returns how many steps they hold afterwards. */
static int run_window(fixture *f, const int diversities[WINDOW]) {
    for (int i = 0; i < WINDOW; i++, f->step++) {
        assert_int_equal(safe_before_step(&f->safe, f->step), SSK_OK);
        ++*last_of(f, "norm.bias");
        ++*last_of(f, "norm.running_mean");
        assert_int_equal(safe_after_step(&f->safe, f->step, diversities[i]), SSK_OK);
    }
    assert_true(*last_of(f, "norm.bias") == *last_of(f, "norm.running_mean"));
    return (int)*last_of(f, "norm.bias");
}

static const int steady[WINDOW] = {9, 9, 9, 9, 9, 9, 9, 9, 9, 9},
                 collapse[WINDOW] = {9, 9, 9, 9, 9, 9, 9, 9, 2, 2};

static void a_collapse_restores_the_snapshot(void **state) {
    fixture *f = *state;
    assert_true(safe_strength(&f->safe, 0) == 0 && safe_strength(&f->safe, WINDOW) == 1);
    assert_int_equal(run_window(f, steady), 10);
    assert_int_equal(run_window(f, steady), 20);
    assert_int_equal(run_window(f, collapse), 20);
    assert_int_equal(safe_restores(&f->safe), 1);
    /* The ramp starts again at step 29, as long as before. */
    assert_float_equal(safe_strength(&f->safe, 34), sqrt(0.5), 1e-6);
    /* A second collapse so soon doubles it. */
    assert_int_equal(run_window(f, collapse), 20);
    assert_float_equal(safe_strength(&f->safe, 49), sqrt(0.5), 1e-6);
    assert_int_equal(run_window(f, steady), 30);
    assert_int_equal(safe_restores(&f->safe), 2);
}

static void a_window_is_compared_with_the_last_accepted(void **state) {
    fixture *f = *state;
    run_window(f, steady);
    assert_int_equal(run_window(f, (int[]){8, 8, 8, 8, 8, 8, 8, 8, 8, 8}), 20); /* a fall of exactly 1 */
    for (int i = 0; i < 2; i++)
        assert_int_equal(run_window(f, (int[]){6, 6, 6, 6, 6, 6, 6, 6, 6, 6}), 20);
}

static void the_first_window_is_kept(void **state) { assert_int_equal(run_window(*state, collapse), 10); }

static void a_fall_that_refinement_is_too_weak_to_cause_is_kept(void **state) {
    fixture *f = *state;
    run_window(f, steady);
    int kept = 0;
    for (int i = 0; i < 12 && kept <= 10; i++)
        kept = run_window(f, collapse);
    assert_int_equal(kept, 20);
    assert_true(safe_strength(&f->safe, f->step - 1) <= 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_collapse_restores_the_snapshot, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_window_is_compared_with_the_last_accepted, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_first_window_is_kept, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_fall_that_refinement_is_too_weak_to_cause_is_kept, set_up,
                                        tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
