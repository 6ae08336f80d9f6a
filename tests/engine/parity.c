/* Small networks against values recorded from PyTorch, and against themselves at other thread counts and in
 * other kernel tiers. `bench/parity.py record` rewrites recorded.json. */
#include "trial.h"

#include "base/memory.h"
#include "simd.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static json_t *cases;

static void run_case(json_t *recorded, int threads, nn_weights *record) {
    const char *overrides[32];
    json_t *listed = json_object_get(recorded, "overrides"), *settings = NULL;
    assert_in_range(json_array_size(listed), 1, COUNT_OF(overrides));
    for (size_t i = 0; i < json_array_size(listed); i++)
        overrides[i] = json_string_value(json_array_get(listed, i));
    char *preset = text_format("%s/models/%s.ini", getenv("SOURCE_DIR"),
                               json_string_value(json_object_get(recorded, "preset")));
    trial setup = {preset,
                   overrides,
                   json_array_size(listed),
                   (int)json_integer_value(json_object_get(recorded, "batch")),
                   threads,
                   NULL,
                   (int)json_integer_value(json_object_get(recorded, "block"))};
    if (trial_run(&setup, record, &settings) != SSK_OK)
        fail_msg("%s", error_message());
    json_decref(settings);
    free(preset);
}

/* A recorded tensor is its allowed error, then its products with a few waves. An error of length e moves such
 * a product by about e / sqrt 2. */
static void check_sketch(const char *name, const nn_tensor *tensor, json_t *sketch) {
    double allowed = json_number_value(json_array_get(sketch, 0));
    assert_true(json_array_size(sketch) > 1);
    for (size_t wave = 1; wave < json_array_size(sketch); wave++) {
        double turn = 0.7548776662 * (double)wave, product = 0,
               expected = json_number_value(json_array_get(sketch, wave));
        double previous = cos(-turn), current = 1, twice = 2 * previous;
        for (size_t i = 0; i < tensor->count; i++) {
            product += tensor->data[i] * current;
            double next = twice * current - previous;
            previous = current;
            current = next;
        }
        if (!(fabs(product - expected) <= allowed))
            fail_msg("%s: %g, but PyTorch has %g (allowed: %g)", name, product, expected, allowed);
    }
}

static void check_case(json_t *recorded, int threads) {
    nn_weights record = {0};
    run_case(recorded, threads, &record);
    json_t *sketches = json_object_get(recorded, "sketches");
    size_t checked = 0;
    for (size_t i = 0; i < record.count; i++) {
        const char *name = record.tensors[i]->name.text;
        if (json_object_get(sketches, name)) {
            check_sketch(name, record.tensors[i], json_object_get(sketches, name));
            checked++;
        }
    }
    assert_true(checked > 50);
    assert_int_equal(checked, json_object_size(sketches));
    nn_weights_free(&record);
}

static void alexnet_matches_pytorch(void **state) {
    (void)state;
    check_case(json_object_get(cases, "alexnet"), 2);
}

static void resnet_matches_pytorch(void **state) {
    (void)state;
    check_case(json_object_get(cases, "resnet18"), 2);
}

static void small_cnn_matches_pytorch(void **state) {
    (void)state;
    check_case(json_object_get(cases, "small"), 2);
}

static void t3drn_matches_pytorch(void **state) {
    (void)state;
    const char *name;
    json_t *recorded;
    int checked = 0;
    json_object_foreach(cases, name, recorded)
        if (strncmp(name, "t3drn", 5) == 0)
            check_case(recorded, 1 + checked++ % 3);
    assert_int_equal(checked, 5);
}

/* Descriptors and gradients must agree to rounding. `scale` is the longest gradient: one that is truly zero
 * holds only the rounding of others. */
static void check_agreement(const nn_weights *a, const nn_weights *b) {
    double scale = 0, share = 1e-3;
    /* Where rounding has tipped a maximum or a gate, a whole term of the gradient moves. */
    for (size_t i = 0; i < MIN(a->count, b->count); i++)
        if (strncmp(a->tensors[i]->name.text, "choices.step0.", 14) == 0 &&
            memcmp(a->tensors[i]->data, b->tensors[i]->data, a->tensors[i]->count * sizeof(float)) != 0)
            share = 3e-2;
    assert_int_equal(a->count, b->count);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < a->count; i++) {
            const nn_tensor *first = a->tensors[i], *second = b->tensors[i];
            bool is_gradient = strncmp(first->name.text, "gradient.", 9) == 0;
            if (!is_gradient && strcmp(first->name.text, "descriptors") != 0)
                continue;
            double length = 0, error = 0;
            for (size_t j = 0; j < first->count; j++) {
                length += (double)first->data[j] * first->data[j];
                error += pow(first->data[j] - second->data[j], 2);
            }
            scale = fmax(scale, sqrt(length));
            if (pass &&
                !(sqrt(error) <= (is_gradient ? share * sqrt(length) + 1e-6 * scale : 1e-5 * sqrt(length))))
                fail_msg("%s differs by %g of %g", first->name.text, sqrt(error), sqrt(length));
        }
}

static void compare_with(const nn_weights *baseline, int threads) {
    nn_weights other = {0};
    run_case(json_object_get(cases, "small"), threads, &other);
    check_agreement(baseline, &other);
    nn_weights_free(&other);
}

static void threads_and_tiers_agree(void **state) {
    (void)state;
    nn_weights baseline = {0};
    simd_kernels chosen = simd;
    run_case(json_object_get(cases, "small"), 1, &baseline);
    compare_with(&baseline, 2);
    compare_with(&baseline, 5);
    for (int place = 0; simd_tier(place, &simd); place++)
        compare_with(&baseline, 2);
    simd = chosen;
    nn_weights_free(&baseline);
}

int main(void) {
    char *path = text_format("%s/tests/engine/recorded.json", getenv("SOURCE_DIR"));
    cases = json_load_file(path, 0, NULL);
    free(path);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alexnet_matches_pytorch), cmocka_unit_test(resnet_matches_pytorch),
        cmocka_unit_test(small_cnn_matches_pytorch), cmocka_unit_test(t3drn_matches_pytorch),
        cmocka_unit_test(threads_and_tiers_agree)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(cases);
    return failed;
}
