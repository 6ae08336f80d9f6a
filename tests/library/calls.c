/* What every public call promises: statuses, wrong arguments, cancelling and the memory limit. */
#include "fixture.h"

#include "encode/encoder.h"

#include <stdatomic.h>
#include <unistd.h>

static const char *const parts[] = {"parts"};

static void statuses_have_names(void **state) {
    (void)state;
    for (ssk_status a = SSK_OK; a <= SSK_CANCELLED + 1; a++)
        for (ssk_status b = SSK_OK; b < a; b++) {
            assert_string_not_equal(ssk_status_name(a), ssk_status_name(b));
            assert_string_not_equal(ssk_status_text(a), ssk_status_text(b));
        }
    assert_string_equal(ssk_status_name(SSK_NO_MEMORY), "SSK_NO_MEMORY");
    assert_string_equal(ssk_status_name((ssk_status)-1), "unknown");
}

#define REFUSES_NULL(call) expect_failure(call, SSK_INVALID, "is NULL")

static void null_is_refused(void **state) {
    (void)state;
    ssk_model *model = open_model("photos.model", (ssk_options){0});
    ssk_image photo = write_photo("other.png", 3);
    const char *const holed[] = {"parts", NULL};
    float *floats = (descriptor){0}.values;
    size_t count;
    expect_failure(ssk_describe(model, NULL, floats), SSK_INVALID, "ssk_describe: path is NULL");
    expect_failure(ssk_embed(model, holed, 2, "out.npy", &count), SSK_INVALID, "ssk_embed: paths[1] is NULL");
    REFUSES_NULL(ssk_identify(NULL, &(ssk_file_kind){0}));
    REFUSES_NULL(ssk_identify(A_PART, NULL));
    REFUSES_NULL(ssk_check_output(NULL));
    REFUSES_NULL(ssk_claim_output(NULL, SSK_OUTPUT_PAGE));
    REFUSES_NULL(ssk_write_file(NULL, "", 0));
    REFUSES_NULL(ssk_write_file("out", NULL, 1));
    REFUSES_NULL(ssk_read_data_file(NULL, &(ssk_buffer){0}));
    REFUSES_NULL(ssk_read_data_file("results.html", NULL));
    REFUSES_NULL(ssk_model_open("shapes.model", NULL, NULL));
    REFUSES_NULL(ssk_model_inspect(NULL, &(ssk_model_info){0}));
    REFUSES_NULL(ssk_model_inspect(model, NULL));
    REFUSES_NULL(ssk_describe(NULL, A_PART, floats));
    REFUSES_NULL(ssk_describe(model, A_PART, NULL));
    REFUSES_NULL(ssk_describe_shape(NULL, &wedge, floats));
    REFUSES_NULL(ssk_describe_shape(model, NULL, floats));
    REFUSES_NULL(ssk_describe_shape(model, &wedge, NULL));
    REFUSES_NULL(ssk_describe_image(NULL, &photo, floats));
    REFUSES_NULL(ssk_describe_image(model, NULL, floats));
    REFUSES_NULL(ssk_describe_image(model, &photo, NULL));
    REFUSES_NULL(ssk_embed(NULL, parts, 1, "out.npy", &count));
    REFUSES_NULL(ssk_embed(model, NULL, 1, "out.npy", &count));
    REFUSES_NULL(ssk_embed(model, parts, 1, NULL, &count));
    REFUSES_NULL(ssk_embed(model, parts, 1, "out.npy", NULL));
    REFUSES_NULL(ssk_quantize(NULL, "parts", NULL, 1, "out", &count));
    REFUSES_NULL(ssk_quantize(model, NULL, NULL, 1, "out", &count));
    REFUSES_NULL(ssk_quantize(model, "parts", NULL, 1, NULL, &count));
    REFUSES_NULL(ssk_quantize(model, "parts", NULL, 1, "out", NULL));
    REFUSES_NULL(ssk_bench(NULL, NULL, 0, NULL, NULL, &(ssk_timings){0}));
    REFUSES_NULL(ssk_bench("shapes.model", NULL, 1, NULL, NULL, &(ssk_timings){0}));
    REFUSES_NULL(ssk_bench("shapes.model", NULL, 0, NULL, NULL, NULL));
    REFUSES_NULL(ssk_inspect_shape(NULL, &(ssk_shape_info){0}));
    REFUSES_NULL(ssk_inspect_shape(A_PART, NULL));
    REFUSES_NULL(ssk_render_thumbnail(NULL, 8, NULL, &(ssk_buffer){0}));
    REFUSES_NULL(ssk_render_views(NULL, A_PART, NULL, NULL));
    REFUSES_NULL(ssk_generate(NULL, 1, 1, 0, NULL));
    REFUSES_NULL(ssk_import(NULL, NULL, 0, "out", NULL));
    REFUSES_NULL(ssk_score_descriptors(floats, NULL, 2, 2, NULL, &(ssk_scores){0}));
    REFUSES_NULL(ssk_evaluate(model, NULL, &(ssk_report){0}));
    REFUSES_NULL(ssk_evaluate(model, &(ssk_evaluation){0}, &(ssk_report){0}));
    REFUSES_NULL(ssk_evaluate_descriptors(NULL, &(ssk_evaluation){0}, NULL, &(ssk_report){0}));
    REFUSES_NULL(ssk_describe_inputs(model, NULL, 1, floats, &(ssk_outcome){0}));
    REFUSES_NULL(ssk_list_files(model, holed, 2, &(ssk_paths){0}));
    REFUSES_NULL(ssk_sample_input(model, NULL, &(ssk_sample){0}));
    expect_failure(ssk_sample_input(model, &(ssk_input){0}, &(ssk_sample){0}), SSK_INVALID, "needs one of");
    REFUSES_NULL(ssk_compare_inputs(NULL, &(ssk_input){0}, NULL, NULL, &(ssk_comparison){0}));
    REFUSES_NULL(ssk_train(NULL, NULL, NULL));
    REFUSES_NULL(ssk_train(&(ssk_training){0}, NULL, NULL));
    REFUSES_NULL(ssk_cluster_join(NULL, NULL));
    REFUSES_NULL(ssk_preview_shape(NULL, 1000, NULL, &(ssk_preview){0}));
    REFUSES_NULL(ssk_preview_picture(A_PART, 8, NULL, NULL));
    REFUSES_NULL(ssk_check_entry(&(ssk_entry){0}));
    REFUSES_NULL(ssk_read_entry(&(ssk_entry){0}, NULL, &(ssk_buffer){0}));
    REFUSES_NULL(ssk_subject_picture(NULL, 8, NULL, &(ssk_buffer){0}));
    REFUSES_NULL(ssk_subject_ply(&(ssk_subject){0}, 1000, NULL, &(ssk_buffer){0}));
    REFUSES_NULL(ssk_comparison_ply(NULL, &(ssk_buffer){0}));
    REFUSES_NULL(ssk_compare(A_PART, NULL, NULL, NULL, &(ssk_comparison){0}));
    REFUSES_NULL(ssk_inspect_image("other.png", NULL, &(int){0}));
    REFUSES_NULL(ssk_inspect_parts(NULL, &(ssk_shape_info){0}, &(ssk_parts){0}));
    REFUSES_NULL(ssk_load_module(NULL, NULL, NULL));
    assert_false(ssk_is_image(NULL));
    ssk_report_free(NULL);
    ssk_model_close(model);
    ssk_model_close(NULL);
    ssk_buffer_free(NULL);
}

static void null_is_refused_by_an_index(void **state) {
    (void)state;
    ssk_index *index;
    ssk_results results;
    ssk_entries entries;
    expect_ok(ssk_index_open("parts.index", NULL, &index));
    REFUSES_NULL(ssk_index_open(NULL, NULL, &(ssk_index *){0}));
    REFUSES_NULL(ssk_index_open_lazily("parts.index", NULL, NULL));
    REFUSES_NULL(ssk_index_update("parts.index", NULL, 1, NULL, 0, NULL, &(ssk_changes){0}));
    REFUSES_NULL(ssk_index_forget("parts.index", parts, 1, NULL, NULL));
    REFUSES_NULL(ssk_index_inspect(NULL, &(ssk_index_info){0}));
    REFUSES_NULL(ssk_index_list(NULL, NULL, 1, &entries));
    REFUSES_NULL(ssk_index_list_skipped(index, NULL, 1, NULL));
    REFUSES_NULL(ssk_index_check(NULL));
    REFUSES_NULL(ssk_index_parts(index, 1, NULL));
    REFUSES_NULL(ssk_index_list_folders(index, NULL, 1, NULL));
    expect_failure(ssk_search_query(index, &(ssk_query){.path = A_PART, .reserved = {1}}, 1, &results),
                   SSK_INVALID, "was not cleared");
    REFUSES_NULL(ssk_index_find(index, 1, NULL));
    REFUSES_NULL(ssk_index_find_path(index, NULL, &entries));
    REFUSES_NULL(ssk_search(NULL, A_PART, 1, &results));
    REFUSES_NULL(ssk_search_query(index, NULL, 1, &results));
    REFUSES_NULL(ssk_search_descriptor(index, NULL, 1, &results));
    REFUSES_NULL(ssk_search_reranked(index, (descriptor){0}.values, 1, NULL));
    REFUSES_NULL(ssk_search_vector(index, NULL, 1, NULL, 1, &results));
    REFUSES_NULL(ssk_index_descriptor(index, 1, NULL));
    REFUSES_NULL(ssk_find_duplicates(NULL, NULL, &(ssk_duplicates){0}));
    assert_null(ssk_index_model(NULL));
    ssk_index_close(index);
    ssk_index_close(NULL);
    ssk_results_free(NULL);
    ssk_entries_free(NULL);
    ssk_skips_free(NULL);
    ssk_duplicates_free(NULL);
    ssk_preview_free(NULL);
}

static void wrong_values_are_refused(void **state) {
    (void)state;
    const ssk_options wrong[] = {{.threads = -1},    {.threads = 1 << 20}, {.precision = (ssk_precision)4},
                                 {.up = (ssk_up)-1}, {.keep_views = -1},   {.reserved[7] = 1}};
    ssk_model *model;
    size_t count;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_int_equal(ssk_model_open("shapes.model", &wrong[i], &model), SSK_INVALID);
        assert_null(model);
    }
    model = open_model("shapes.model", (ssk_options){0});
    expect_failure(ssk_embed(model, NULL, 0, "out.npy", &count), SSK_INVALID, "no file");
    expect_failure(ssk_quantize(model, "parts", NULL, 0, "out", &count), SSK_INVALID, "at least one");
    ssk_model_close(model);
}

/* Programs and bindings that were built for this soname depend on it. */
static void the_options_keep_their_size(void **state) {
    (void)state;
    assert_int_equal(sizeof(ssk_options), 144);
    assert_int_equal(offsetof(ssk_options, memory), 72);
}

static int cancel_if_asked(void *asked, const char *task, size_t done, size_t total) {
    return *task && done <= total && *(bool *)asked;
}

static void long_calls_can_be_cancelled(void **state) {
    (void)state;
    bool cancelling = true;
    ssk_options options = {.progress = cancel_if_asked, .user = &cancelling};
    ssk_model *model = open_model("shapes.model", options);
    ssk_report report;
    size_t count;
    assert_int_equal(ssk_embed(model, parts, 1, "cancelled.npy", &count), SSK_CANCELLED);
    assert_int_equal(ssk_quantize(model, "parts", NULL, 4, "cancelled", &count), SSK_CANCELLED);
    assert_int_equal(ssk_evaluate(model, &(ssk_evaluation){.data = "parts"}, &report), SSK_CANCELLED);
    assert_int_equal(ssk_score_descriptors((const float[]){1, 1, 1, 1}, (const int[]){0, 0, 1, 1}, 4, 1,
                                           &options, &(ssk_scores){0}),
                     SSK_CANCELLED);
    assert_int_equal(ssk_index_update("cancelled", parts, 1, "shapes.model", 0, &options, &(ssk_changes){0}),
                     SSK_CANCELLED);
    assert_int_equal(ssk_generate("generated", 1000, 2, 0, &options), SSK_CANCELLED);
    assert_int_equal(ssk_bench("shapes.model", NULL, 0, NULL, &options, &(ssk_timings){0}), SSK_CANCELLED);
    ssk_training training = {
        .preset = "models/starter.ini", .data = "parts", .output = "cancelled", .epochs = -1, .steps = -1};
    assert_int_equal(ssk_train(&training, &options, &(ssk_epoch){0}), SSK_CANCELLED);
    ssk_index *index;
    expect_ok(ssk_index_open("parts.index", &options, &index));
    assert_int_equal(ssk_find_duplicates(index, NULL, &(ssk_duplicates){0}), SSK_CANCELLED);
    ssk_index_close(index);
    assert_true(access("cancelled.npy", F_OK) != 0 && access("cancelled", F_OK) != 0);

    cancelling = false;
    expect_ok(ssk_embed(model, parts, 1, "whole.npy", &count));
    assert_int_equal(count, PART_COUNT);
    ssk_model_close(model);
}

/* Returns the number of lanes that described the parts. */
static int embed_within(size_t megabytes, content_hash *written) {
    ssk_model *model = open_model("shapes.model", (ssk_options){.threads = 8, .memory = megabytes << 20});
    size_t rows;
    expect_ok(ssk_embed(model, parts, 1, "limited.npy", &rows));
    expect_ok(file_hash("limited.npy", written));
    int lanes = model->batches.for_shapes->lanes;
    ssk_model_close(model);
    return lanes;
}

static void a_memory_limit_takes_lanes_away(void **state) {
    (void)state;
    ssk_model *model = open_model("shapes.model", (ssk_options){.threads = 8, .memory = 1 << 20});
    descriptor unused;
    expect_failure(ssk_describe(model, A_PART, unused.values), SSK_NO_MEMORY, "and the limit is 1 MB");
    size_t least = strtoul(strstr(ssk_last_error(), "needs ") + strlen("needs "), NULL, 10);
    ssk_model_close(model);

    content_hash all, one, some;
    assert_int_equal(embed_within(0, &all), 8);
    assert_int_equal(embed_within(least, &one), 1);
    assert_in_range(embed_within(2 * least, &some), 2, 7);
    assert_true(hash_equal(all, one) && hash_equal(all, some));
}

static void shapes_leave_room_for_photos(void **state) {
    (void)state;
    ssk_model *model = open_model("photos.model", (ssk_options){.threads = 8, .memory = 100 << 20});
    size_t rows;
    expect_ok(ssk_embed(model, (const char *[]){"parts", "photo.png"}, 2, "both.npy", &rows));
    assert_int_equal(rows, PART_COUNT + 1);
    ssk_model_close(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(statuses_have_names),
                                       cmocka_unit_test(null_is_refused),
                                       cmocka_unit_test(null_is_refused_by_an_index),
                                       cmocka_unit_test(wrong_values_are_refused),
                                       cmocka_unit_test(the_options_keep_their_size),
                                       cmocka_unit_test(long_calls_can_be_cancelled),
                                       cmocka_unit_test(a_memory_limit_takes_lanes_away),
                                       cmocka_unit_test(shapes_leave_room_for_photos)};
    return RUN_IN_FIXTURE(tests);
}
