/* Batches: the same descriptors as one at a time, an outcome for each input, and turns for large files. */
#include "encode/encode.h"

#include "base/file.h"
#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { COUNT = 9, BAD = 4, MOST_WIDTH = 64, SIDE = 6 };

typedef struct {
    double vertices[COUNT][4][3];
    ssk_shape shapes[COUNT];
    uint8_t pixels[COUNT][SIDE * SIDE * 4];
    ssk_image photos[COUNT];
    float rows[COUNT * MOST_WIDTH];
    ssk_outcome outcomes[COUNT];
} batch;

static int make_batch(void **state) {
    static const int32_t faces[][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}, wrong[][3] = {{0, 1, 7}};
    batch *b = *state = NEW(batch, 1);
    random_stream random = random_seeded(1);
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < 12; j++)
            b->vertices[i][j / 3][j % 3] = random_normal(&random);
        for (size_t j = 0; j < sizeof b->pixels[i]; j++)
            b->pixels[i][j] = (uint8_t)random_bits(&random);
        b->shapes[i] = (ssk_shape){.vertices = {b->vertices[i], 4, SSK_FLOAT64, 0},
                                   .triangles = {i == BAD ? wrong : faces, i == BAD ? 1 : 4, SSK_INT32, 0}};
        b->photos[i] = (ssk_image){
            .pixels = b->pixels[i], .width = SIDE, .height = SIDE, .channels = i == BAD ? 5 : 1 + i % 4};
    }
    memset(b->rows, 0xff, sizeof b->rows);
    return 0;
}

static int free_batch(void **state) {
    free(*state);
    return 0;
}

static ssk_model *open_released(const char *kind, ssk_options options) {
    char *path = text_format("%s/tests/engine/released/%s.model", getenv("SOURCE_DIR"), kind);
    ssk_model *encoder;
    assert_int_equal(ssk_model_open(path, &options, &encoder), SSK_OK);
    free(path);
    return encoder;
}

static void assert_as_alone(ssk_model *encoder, const batch *b, bool photos) {
    size_t width = (size_t)model_width(encoder->model);
    for (size_t i = 0; i < COUNT; i++) {
        float alone[MOST_WIDTH] = {0};
        ssk_status status = photos ? ssk_describe_image(encoder, &b->photos[i], alone)
                                   : ssk_describe_shape(encoder, &b->shapes[i], alone);
        assert_int_equal(status == SSK_OK, i != BAD);
        assert_int_equal(b->outcomes[i].status, status);
        assert_int_equal(!*b->outcomes[i].cause, i != BAD);
        assert_memory_equal(b->rows + i * width, alone, width * sizeof(float));
    }
}

static void shapes_are_described_as_alone(void **state) {
    batch *b = *state;
    ssk_model *encoder = open_released("shapes", (ssk_options){.threads = 3});
    assert_int_equal(ssk_describe_shapes(encoder, b->shapes, COUNT, b->rows, b->outcomes), SSK_OK);
    assert_as_alone(encoder, b, false);
    assert_string_equal(b->outcomes[BAD].cause,
                        "triangles[0] names vertex 7, but there are 4, counted from 0");
    assert_int_equal(ssk_describe_images(encoder, b->photos, COUNT, b->rows, b->outcomes), SSK_OK);
    assert_int_equal(b->outcomes[0].status, SSK_UNSUPPORTED);
    assert_int_equal(ssk_describe_shapes(encoder, NULL, 0, NULL, NULL), SSK_OK);
    assert_int_equal(ssk_describe_shapes(encoder, b->shapes, COUNT, b->rows, NULL), SSK_INVALID);
    ssk_model_close(encoder);
}

static void photos_are_described_as_alone(void **state) {
    batch *b = *state;
    ssk_model *encoder = open_released("photos", (ssk_options){.threads = 3});
    assert_int_equal(ssk_describe_images(encoder, b->photos, COUNT, b->rows, b->outcomes), SSK_OK);
    assert_as_alone(encoder, b, true);
    ssk_model_close(encoder);
}

static void reserved_words_are_refused(void **state) {
    batch *b = *state;
    ssk_model *encoder = open_released("photos", (ssk_options){0});
    b->shapes[2].reserved[1] = b->photos[2].reserved[3] = 1;
    assert_int_equal(ssk_describe_shapes(encoder, b->shapes, COUNT, b->rows, b->outcomes), SSK_INVALID);
    assert_int_equal(ssk_describe_images(encoder, b->photos, COUNT, b->rows, b->outcomes), SSK_INVALID);
    assert_int_equal(ssk_describe_shape(encoder, &b->shapes[2], b->rows), SSK_INVALID);
    assert_int_equal(ssk_describe_image(encoder, &b->photos[2], b->rows), SSK_INVALID);
    ssk_model_close(encoder);
}

static int cancel_after_two(void *user, const char *task, size_t done, size_t total) {
    (void)user, (void)task;
    assert_int_equal(total, COUNT);
    return done == 2;
}

static void a_cancelled_batch_keeps_what_is_done(void **state) {
    batch *b = *state;
    ssk_model *encoder = open_released("shapes", (ssk_options){.threads = 1, .progress = cancel_after_two});
    assert_int_equal(ssk_describe_shapes(encoder, b->shapes, COUNT, b->rows, b->outcomes), SSK_CANCELLED);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(b->outcomes[i].status, i < 2 ? SSK_OK : SSK_CANCELLED);
        assert_int_equal(b->rows[(size_t)i * model_width(encoder->model)] != 0, i < 2);
    }
    ssk_model_close(encoder);
}

static void a_model_outlives_its_first_encoder(void **state) {
    batch *b = *state;
    ssk_model *first = open_released("shapes", (ssk_options){.threads = 2}), *second;
    assert_int_equal(encoder_create(first->model, &(ssk_options){.threads = 1}, &second), SSK_OK);
    assert_int_equal(ssk_describe_shapes(first, b->shapes, COUNT, b->rows, b->outcomes), SSK_OK);
    encoder_free(first);
    assert_as_alone(second, b, false);
    encoder_free(second);
}

/* Tetrahedra in a row, each `sizes` times the first shape of the batch. */
typedef struct {
    double vertices[4][4][3];
    int32_t faces[4][4][3];
    ssk_shape geometry;
} row_of_four;

static void make_row(const batch *b, const double sizes[4], row_of_four *row) {
    const int32_t *faces = b->shapes[0].triangles.data;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 12; j++) {
            row->vertices[i][j / 3][j % 3] = sizes[i] * b->vertices[0][j / 3][j % 3] + 16 * i;
            row->faces[i][j / 3][j % 3] = 4 * i + faces[j];
        }
    row->geometry = (ssk_shape){.vertices = {.data = row->vertices, .count = 16, .type = SSK_FLOAT64},
                                .triangles = {.data = row->faces, .count = 16, .type = SSK_INT32}};
}

static ssk_status recall_one(void *user, const encoded_item *parts, size_t count, float *vectors,
                             bool *is_known) {
    assert_int_equal(count, 2);
    vectors[0] = 7;
    for (size_t i = 0; i < count; i++)
        is_known[i] = memcmp(user, &parts[i].geometry, sizeof parts[i].geometry) == 0;
    return SSK_OK;
}

static void parts_follow_their_whole(void **state) {
    batch *b = *state;
    row_of_four row;
    make_row(b, (double[]){1, 2, 1, 1.5}, &row);
    encode_input inputs[] = {
        {.geometry = &row.geometry}, {.geometry = &b->shapes[BAD]}, {.geometry = &b->shapes[0]}};
    encode_request request = {
        .inputs = inputs, .count = COUNT_OF(inputs), .with_sizes = true, .with_parts = true};
    ssk_model *encoder = open_released("shapes", (ssk_options){.threads = 2, .precision = SSK_F32});
    encoding all, some;
    assert_int_equal(encode(encoder, &request, &all), SSK_OK);
    assert_int_equal(all.outcomes[0].item_count, 4);
    assert_int_equal(all.outcomes[1].item_count, 0);
    assert_int_equal(all.outcomes[2].item_count, 1);
    size_t alone = all.outcomes[2].first_item;
    assert_int_equal(all.items[1].count, 2);
    assert_float_equal(all.items[2].volume / all.items[alone].volume, 8, 1e-3);
    assert_float_equal(all.items[3].size / all.items[alone].size, 1.5, 1e-4);
    assert_memory_equal(encoded_vector(&all, 1), encoded_vector(&all, alone), all.width * sizeof(float));

    request.query = true;
    request.most_parts = 2;
    request.recall = recall_one;
    request.user = &all.items[2].geometry;
    assert_int_equal(encode(encoder, &request, &some), SSK_OK);
    assert_int_equal(some.outcomes[0].item_count, 3);
    assert_int_equal(some.items[1].number, 2);
    assert_float_equal(encoded_vector(&some, 1)[0], 7, 0);
    assert_memory_equal(encoded_vector(&some, 2), encoded_vector(&all, 3), all.width * sizeof(float));
    encoding_free(&all);
    encoding_free(&some);
    encoder_free(encoder);
}

static void a_speck_changes_no_descriptor(void **state) {
    batch *b = *state;
    row_of_four row;
    make_row(b, (double[]){1, 1e-3, 1e-3, 1e-3}, &row);
    ssk_model *encoder = open_released("shapes", (ssk_options){0});
    float clean[MOST_WIDTH] = {0}, specked[MOST_WIDTH] = {0};
    assert_int_equal(ssk_describe_shape(encoder, &b->shapes[0], clean), SSK_OK);
    assert_int_equal(ssk_describe_shape(encoder, &row.geometry, specked), SSK_OK);
    assert_memory_equal(clean, specked, sizeof clean);
    encoder_free(encoder);
}

static atomic_int reading, most_reading;

/* The linker puts this in the reader's place. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
ssk_status __wrap_shape_fetch(const char *path, size_t memory, shape *result);
ssk_status __wrap_shape_fetch(const char *path, size_t memory, shape *result) {
    (void)path, (void)memory, (void)result;
    int now = ++reading;
    for (int most = most_reading; most < now && !atomic_compare_exchange_weak(&most_reading, &most, now);)
        continue;
    usleep(5000);
    reading--;
    return FAIL(SSK_DAMAGED, "only zeros");
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void large_files_take_turns(void **state) {
    (void)state;
    char path[] = "/tmp/large-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(ftruncate(file, 60 << 20), 0);
    close(file);
    encode_input inputs[6];
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = (encode_input){.path = path};
    ssk_model *encoder = open_released("shapes", (ssk_options){.threads = 4, .memory = 256 << 20});
    encoding result;
    ssk_status status =
        encode(encoder, &(encode_request){.inputs = inputs, .count = COUNT_OF(inputs)}, &result);
    unlink(path);
    assert_int_equal(status, SSK_OK);
    assert_int_equal(encoder->batches.for_shapes->lanes, 4);
    assert_int_equal(most_reading, 1);
    assert_int_equal(result.outcomes[5].item_count, 0);
    assert_int_equal(encode_failure("twin", &result.outcomes[5]), SSK_DAMAGED);
    assert_string_equal(error_message(), "twin: only zeros");
    encoding_free(&result);
    encoder_free(encoder);
}

#define WITH_BATCH(test) cmocka_unit_test_setup_teardown(test, make_batch, free_batch)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_BATCH(shapes_are_described_as_alone),      WITH_BATCH(photos_are_described_as_alone),
        WITH_BATCH(reserved_words_are_refused),         WITH_BATCH(a_cancelled_batch_keeps_what_is_done),
        WITH_BATCH(parts_follow_their_whole),           WITH_BATCH(a_speck_changes_no_descriptor),
        WITH_BATCH(a_model_outlives_its_first_encoder), cmocka_unit_test(large_files_take_turns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
