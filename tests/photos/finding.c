/* The shipped model finds a part in a photo and names it, and adapts the same way every time. */
#include "base/memory.h"
#include "base/options.h"
#include "generate/generate.h"
#include "geometry/pose.h"
#include "photos/adapt.h"
#include "photos/photos.h"
#include "photos/scene.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { SHAPES = 4, UNSEEN_FAMILY = 100000, WIDTH = 400, HEIGHT = 300, DESK = 200 };

static neural_model *model;
static photo_describer *describer;
static shape_aspects aspects[SHAPES];
static uint8_t pixels[HEIGHT][WIDTH][3];
static const image photo = {.pixels = **pixels, .width = WIDTH, .height = HEIGHT};

static ssk_status make_shape(void *user, size_t number, shape *result) {
    (void)user;
    return number < SHAPES ? generate_shape(UNSEEN_FAMILY + (int)number, random_seeded(number), result)
                           : FAIL(SSK_DAMAGED, "unreadable");
}

static int set_up(void **state) {
    (void)state;
    char *path = text_format("%s/models/studio.safetensors", getenv("SOURCE_DIR"));
    assert_int_equal(model_load(path, &model), SSK_OK);
    free(path);
    assert_int_equal(photo_describer_create(model, SSK_PRECISION_AUTO, &describer), SSK_OK);
    for (size_t i = 0; i < SHAPES; i++) {
        shape whole;
        assert_int_equal(make_shape(NULL, i, &whole), SSK_OK);
        shape_turn_at_random(&whole, random_seeded(i));
        shape_transform(&whole, (vector3[]){{250, 0, 0}, {0, 250, 0}, {0, 0, 250}});
        assert_int_equal(photos_of_shape(describer, &whole, aspects + i), SSK_OK);
        shape_free(&whole);
    }
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    photo_describer_free(describer);
    model_release(model);
    return 0;
}

/* Puts a red part on the desk, and returns the square that holds it. */
static photo_box put_part(int number, int left, int top) {
    shape whole;
    subject part;
    simd_film *film = film_create();
    assert_int_equal(make_shape(NULL, (size_t)number, &whole), SSK_OK);
    assert_int_equal(subject_prepare(&whole, &part), SSK_OK);
    simd_scene scene = scene_choose(&part, SHOT_CLEAR, random_seeded(1000 + (uint64_t)number));
    scene.finish = (studio_finish){.desk = {0.6F, 0.6F, 0.6F}, .part = {0.7F, 0.1F, 0.1F}, .tint = {1, 1, 1}};
    simd.photograph(&part.facets, &scene, film);
    for (int y = 0; y < STUDIO_SIDE; y++)
        for (int x = 0; x < STUDIO_SIDE; x++)
            for (int c = 0; film->terms[STUDIO_ON_PART][y][x] > 0 && c < 3; c++)
                pixels[top + y][left + x][c] = (uint8_t)film->colours[c][y][x];
    free(film);
    subject_free(&part);
    shape_free(&whole);
    return (photo_box){(double)left / WIDTH, (double)top / HEIGHT, (double)(left + STUDIO_SIDE) / WIDTH,
                       (double)(top + STUDIO_SIDE) / HEIGHT};
}

static int best_shape(const photo_queries *queries) {
    int best = 0;
    for (int i = 1; i < SHAPES; i++)
        best = photos_match(aspects + i, queries) > photos_match(aspects + best, queries) ? i : best;
    return best;
}

static void a_small_part_off_centre_is_found(void **state) {
    (void)state;
    for (int i = 0; i < SHAPES; i++) {
        memset(pixels, DESK, sizeof pixels);
        for (int y = 0; y < 70; y++) /* something else reaches in */
            memset(pixels[y], 30, 3 * sizeof *pixels[y] * 20);
        photo_box truth = put_part(i, 90 + 60 * i, 190 - 50 * i);
        photo_queries queries;
        assert_int_equal(photos_of_image(describer, &photo, NULL, &queries), SSK_OK);
        assert_float_equal(queries.boxes->left + queries.boxes->right, truth.left + truth.right, 0.04);
        assert_float_equal(queries.boxes->top + queries.boxes->bottom, truth.top + truth.bottom, 0.04);
        assert_int_equal(best_shape(&queries), i);
    }
}

static void a_loose_box_picks_one_of_two(void **state) {
    (void)state;
    memset(pixels, DESK, sizeof pixels);
    photo_box boxes[] = {put_part(0, 10, 20), put_part(1, 170, 110)};
    for (int i = 0; i < 2; i++) {
        photo_box loose = {boxes[i].left - 0.1, boxes[i].top - 0.03, boxes[i].right + 0.04,
                           boxes[i].bottom + 0.1};
        photo_queries queries;
        assert_int_equal(photos_of_image(describer, &photo, &loose, &queries), SSK_OK);
        assert_int_equal(best_shape(&queries), i);
    }
}

static void odd_photos_are_answered_and_empty_boxes_refused(void **state) {
    (void)state;
    photo_queries queries;
    const int sizes[][2] = {{1, 1}, {WIDTH * HEIGHT, 1}, {2, 3000}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        image odd = {.pixels = photo.pixels, .width = sizes[i][0], .height = sizes[i][1]};
        assert_int_equal(photos_of_image(describer, &odd, NULL, &queries), SSK_OK);
        assert_float_equal(simd.dot(*queries.vectors, *queries.vectors, PHOTO_WIDTH), 1, 1e-4);
    }
    const photo_box empty[] = {{0.5, 0, 0.5, 1}, {0.6, 0, 0.4, 1}, {1.5, 0, 2, 1}, {0, NAN, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(empty); i++)
        assert_int_equal(photos_of_image(describer, &photo, empty + i, &queries), SSK_INVALID);
}

static void a_line_has_no_vector(void **state) {
    (void)state;
    shape line = {.vertices = (float[][3]){{0}, {1}, {2}},
                  .vertex_count = 3,
                  .triangles = (uint32_t[][3]){{0, 1, 2}},
                  .triangle_count = 1};
    shape_aspects none;
    assert_int_equal(photos_of_shape(describer, &line, &none), SSK_OK);
    assert_int_equal(none.count, 0);
}

static int stop_adapting(void *user, const char *task, size_t done, size_t total) {
    (void)user, (void)done, (void)total;
    return strcmp(task, "adapting") == 0;
}

static void adapting_repeats_and_cancels(void **state) {
    (void)state;
    const shape_supply shapes = {SHAPES + 1, make_shape, NULL};
    ssk_options options;
    neural_model *adapted[2];
    assert_int_equal(options_resolve(&(ssk_options){.threads = 2}, &options), SSK_OK);
    for (int i = 0; i < 2; i++)
        assert_int_equal(photos_adapt(model, &shapes, 1, &options, adapted + i), SSK_OK);
    assert_string_equal(model_checksum(adapted[0]), model_checksum(adapted[1]));
    assert_string_not_equal(model_checksum(adapted[0]), model_checksum(model));
    assert_string_equal(model_metadata(adapted[0], "adapted"), "yes");
    assert_int_equal(adapted[0]->weights.count, model->weights.count);
    for (int i = 0; i < 2; i++)
        model_release(adapted[i]);

    assert_int_equal(photos_adapt(model, &shapes, photos_adapting_steps(SHAPES, SSK_F32), &options, adapted),
                     SSK_OK);
    assert_ptr_equal(*adapted, model);
    model_release(*adapted);
    options.progress = stop_adapting;
    assert_int_equal(photos_adapt(model, &shapes, 1000, &options, adapted), SSK_CANCELLED);
    assert_null(*adapted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_part_off_centre_is_found), cmocka_unit_test(a_loose_box_picks_one_of_two),
        cmocka_unit_test(odd_photos_are_answered_and_empty_boxes_refused),
        cmocka_unit_test(a_line_has_no_vector), cmocka_unit_test(adapting_repeats_and_cancels)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
