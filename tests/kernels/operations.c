/* Puts each graph of graphs.c through the same checks. */
#include "trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static const double rounding = 2e-4;

/* |a - b|, or |a| without b. */
static double distance(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow((double)a[i] - (b ? b[i] : 0), 2);
    return sqrt(sum);
}

static void expect_within(const char *subject, double error, double bound) {
    if (!(error <= bound))
        fail_msg("%s: the error is %g, and the bound %g", subject, error, bound);
}

static trial *open_and_run(const graph_case *spec, trial_settings settings) {
    trial *t = trial_open(spec, settings);
    assert_true(isfinite(trial_run(t)));
    return t;
}

static double largest_gradient(const trial *t) {
    double largest = 0;
    for (size_t i = 0; i < t->weights.count; i++)
        if (t->weights.tensors[i]->gradient)
            largest =
                fmax(largest, distance(t->weights.tensors[i]->gradient, NULL, t->weights.tensors[i]->count));
    assert_true(largest > 0.01);
    return largest;
}

/* Runs the reference's graph under other settings, and compares the result and any gradients. A gradient that
 * is truly zero holds only rounding, so each bound has a part that follows the largest gradient. */
static void expect_same(const trial *reference, trial_settings settings, double result_tolerance,
                        double gradient_tolerance) {
    settings.mode = reference->settings.mode;
    trial *t = open_and_run(reference->spec, settings);
    size_t count;
    float *expected = trial_result(reference, &count), *found = trial_result(t, &count);
    expect_within("result", distance(expected, found, count),
                  result_tolerance * distance(expected, NULL, count));
    for (size_t i = 0; settings.mode == NN_TRAINING && i < t->weights.count; i++) {
        const nn_tensor *a = reference->weights.tensors[i], *b = t->weights.tensors[i];
        const float *wanted = a->gradient ? a->gradient : a->data;
        expect_within(a->name.text, distance(wanted, a->gradient ? b->gradient : b->data, a->count),
                      gradient_tolerance *
                          (distance(wanted, NULL, a->count) + 0.05 * largest_gradient(reference)));
    }
    free(expected);
    free(found);
    trial_close(t);
}

static double loss_at(trial *t, nn_tensor *tensor, const float *start, const float *direction, float step) {
    for (size_t i = 0; i < tensor->count; i++)
        tensor->data[i] = start[i] + step * direction[i];
    return trial_run(t);
}

/* Direction 0 follows the gradient's signs and the others are random. The first shows an error of scale well,
 * and the others an error of any kind. Returns the slope that the gradient predicts. */
static double draw_direction(float *direction, const nn_tensor *tensor, int number) {
    random_stream random = random_branch(random_seeded(tensor->count), number);
    double slope = 0;
    for (size_t i = 0; i < tensor->count; i++) {
        direction[i] = copysignf(1, number ? random_between(&random, -1, 1) : tensor->gradient[i]);
        slope += direction[i] * tensor->gradient[i];
    }
    return slope;
}

/* A long step crosses the kinks of ReLUs and maxima, and a short one drowns in rounding. So try several. */
static void check_tensor(trial *t, nn_tensor *tensor, const nn_tensor *start, double noise) {
    enum { DIRECTIONS = 4, STEPS = 9 };
    float *direction = NEW(float, start->count);
    assert_non_null(direction);
    double length = distance(start->gradient, NULL, start->count);
    double tolerance = t->spec->has_many_kinks ? 0.05 : 0.01;
    for (int number = 0; number < DIRECTIONS; number++) {
        double slope = draw_direction(direction, start, number), error = INFINITY;
        double bound = noise + (number ? tolerance * length : tolerance / 5 * slope);
        /* Steps along the signs add up, so they must be shorter. */
        double longest = 4e-3 * (number || slope == 0 ? 1 : length / slope);
        for (int i = 0; i < STEPS && !(error <= bound); i++) {
            float step = (float)(longest / pow(2.5, i));
            double above = loss_at(t, tensor, start->data, direction, step);
            double below = loss_at(t, tensor, start->data, direction, -step);
            error = fmin(error, fabs((above - below) / (2 * step) - slope));
        }
        expect_within(tensor->name.text, error, bound);
    }
    loss_at(t, tensor, start->data, direction, 0);
    free(direction);
}

static void gradients_match_differences(void **state) {
    trial_settings settings = {.mode = NN_TRAINING};
    trial *reference = open_and_run(*state, settings), *moved = trial_open(*state, settings);
    for (size_t i = 0; i < reference->weights.count; i++)
        if (reference->weights.tensors[i]->gradient)
            check_tensor(moved, moved->weights.tensors[i], reference->weights.tensors[i],
                         1e-4 * largest_gradient(reference));
    trial_close(reference);
    trial_close(moved);
}

static void expect_same_in_every_plan(const graph_case *spec, nn_mode mode) {
    trial *reference = open_and_run(spec, (trial_settings){mode, .unfused = true, .dense = true});
    static const int threads[] = {1, 2, 5};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        expect_same(reference, (trial_settings){.threads = threads[i]}, rounding, rounding);
    if (mode == NN_INFERENCE)
        expect_same(reference, (trial_settings){.threads = 3, .threading = NN_LANE_A_THREAD}, rounding, 0);
    trial_close(reference);
}

static void training_ignores_threads_and_fusion(void **state) {
    expect_same_in_every_plan(*state, NN_TRAINING);
}

static void inference_ignores_threads_fusion_and_skipping(void **state) {
    expect_same_in_every_plan(*state, NN_INFERENCE);
}

static void bf16_is_close(void **state) {
    if (!nn_has_bf16())
        skip();
    for (nn_mode mode = NN_INFERENCE; mode <= NN_TRAINING; mode++) {
        trial *reference = open_and_run(*state, (trial_settings){.mode = mode});
        expect_same(reference, (trial_settings){.precision = NN_BF16, .threads = 2}, 0.04, 0.3);
        trial_close(reference);
    }
}

static void int8_is_close(void **state) {
    trial *reference = open_and_run(*state, (trial_settings){.mode = NN_INFERENCE});
    trial *calibrated = open_and_run(*state, (trial_settings){NN_CALIBRATING, .threads = 2});
    expect_same(reference,
                (trial_settings){.precision = NN_INT8, .threads = 2, .start = &calibrated->weights}, 0.05, 0);
    trial_close(reference);
    trial_close(calibrated);
}

static nn_value *bare_convolution(trial *t) {
    return nn_conv(t->graph, trial_layer(t), trial_floats(t, t->spec->shape), t->spec->conv);
}

static float naive_output(const trial *t, int item, int y, int x, int output) {
    nn_shape in = t->spec->shape;
    nn_conv_spec conv = t->spec->conv;
    int inputs = conv.grey_as_rgb ? 3 : in.channels, taps = conv.size * conv.size;
    const float *image = (const float *)t->inputs[0].content + item * nn_item_size(in);
    const float *weights = t->weights.tensors[0]->data + (size_t)output * inputs * taps;
    double sum = conv.bias ? t->weights.tensors[1]->data[output] : 0;
    for (int tap = 0; tap < taps; tap++) {
        int row = y * conv.stride - conv.pad + tap / conv.size;
        int column = x * conv.stride - conv.pad + tap % conv.size;
        for (int c = 0; c < inputs && row >= 0 && row < in.height && column >= 0 && column < in.width; c++)
            sum += (double)weights[c * taps + tap] *
                   image[(row * in.width + column) * in.channels + c % in.channels];
    }
    return (float)sum;
}

static void convolution_matches_loops(void **state) {
    graph_case bare = *(const graph_case *)*state;
    bare.build = bare_convolution;
    trial *t = open_and_run(&bare, (trial_settings){.mode = NN_INFERENCE});
    nn_shape out = nn_shape_of(t->result);
    size_t count;
    float *found = trial_result(t, &count);
    for (int i = 0; i < (int)count; i++) {
        int pixel = i / out.channels;
        float expected = naive_output(t, pixel / nn_item_rows(out), pixel / out.width % out.height,
                                      pixel % out.width, i % out.channels);
        expect_within("output", fabsf(found[i] - expected), 3e-5);
    }
    free(found);
    trial_close(t);
}

/* An argument is a pattern of the tests to run. */
int main(int argc, char **argv) {
    static const struct CMUnitTest checks[] = {
        cmocka_unit_test(gradients_match_differences),
        cmocka_unit_test(training_ignores_threads_and_fusion),
        cmocka_unit_test(inference_ignores_threads_fusion_and_skipping),
        cmocka_unit_test(bf16_is_close),
        cmocka_unit_test(int8_is_close),
        cmocka_unit_test(convolution_matches_loops),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failures = 0;
    for (const graph_case *spec = graph_cases; spec < graph_cases + graph_case_count; spec++) {
        struct CMUnitTest tests[COUNT_OF(checks)];
        char names[COUNT_OF(checks)][128];
        size_t count = COUNT_OF(checks) - (spec->conv.outputs == 0);
        for (size_t i = 0; i < count; i++) {
            snprintf(names[i], sizeof names[i], "%s: %s", spec->name, checks[i].name);
            tests[i] = (struct CMUnitTest){names[i], checks[i].test_func, .initial_state = (void *)spec};
        }
        failures += _cmocka_run_group_tests(spec->name, tests, count, NULL, NULL);
    }
    return failures != 0;
}
