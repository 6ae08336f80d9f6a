/* Pictures show a part as a camera would: unmirrored, in the frame, smooth where it is round, and lying. */
#include "base/memory.h"
#include "geometry/pose.h"
#include "photos/crop.h"
#include "photos/scene.h"
#include "simd.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* Two high about Z, of separate triangles that are wound either way. It has no ends. */
static subject tube(int sides, double radius) {
    shape mesh = {0};
    for (int i = 0; i < 6 * sides; i++) {
        static const int onward[] = {0, 1, 1, 0, 0, 1}, top[] = {-1, -1, 1, -1, 1, 1};
        int corner = i / 6 + onward[i % 6];
        vector3 point = vector3_scale(vector3_heading(360.0 * (corner % sides) / sides), radius);
        assert_int_equal(shape_add_vertex(&mesh, (vector3){point.x, point.y, top[i % 6]}), SSK_OK);
        if (i % 3 == 2)
            assert_int_equal(shape_add_triangle(&mesh, i - 2, i - 1, i), SSK_OK);
    }
    subject made;
    assert_int_equal(subject_prepare(&mesh, &made), SSK_OK);
    shape_free(&mesh);
    return made;
}

/* The cosine between a corner's normal and the way out from the axis. */
static double outwardness(const subject *part, int corner, int triangle) {
    size_t count = (size_t)part->facets.count, x = 3 * (size_t)corner * count + (size_t)triangle,
           y = x + count;
    vector3 out = vector3_unit((vector3){part->facets.corners[x], part->facets.corners[y], 0});
    return fabs(vector3_dot(
        out, (vector3){part->facets.normals[x] / 127.5 - 1, part->facets.normals[y] / 127.5 - 1, 0}));
}

static void facets_are_smoothed_and_edges_are_not(void **state) {
    (void)state;
    subject round = tube(16, 1), hexagon = tube(6, 1);
    for (int i = 0; i < 36; i++) {
        assert_float_equal(outwardness(&round, i % 3, i / 3), 1, 0.01);
        assert_float_equal(outwardness(&hexagon, i % 3, i / 3), cos(M_PI / 6), 0.01);
    }
    subject_free(&round);
    subject_free(&hexagon);
}

static void a_coin_lies_flat_and_a_rod_lies_down(void **state) {
    (void)state;
    subject coin = tube(16, 30), rod = tube(16, 0.03);
    int flat = 0, lying = 0, heads = 0;
    for (int i = 0; i < SUBJECT_RESTS; i++) {
        flat += fabsf(coin.downs[i][2]) > 0.99F;
        heads += coin.downs[i][2] > 0;
        lying += fabsf(rod.downs[i][2]) < 0.05F;
    }
    assert_in_range(flat, SUBJECT_RESTS - 3, SUBJECT_RESTS);
    assert_in_range(lying, SUBJECT_RESTS - 3, SUBJECT_RESTS);
    assert_in_range(heads, SUBJECT_RESTS / 4, 3 * SUBJECT_RESTS / 4);
    subject_free(&coin);
    subject_free(&rod);
}

static void a_clear_shot_is_unmirrored_and_fills_the_frame(void **state) {
    (void)state;
    subject part = tube(5, 0.7);
    simd_film *film = film_create();
    for (int seed = 0; seed < 20; seed++) {
        simd_scene scene = scene_choose(&part, SHOT_CLEAR, random_seeded(seed));
        vector3 right = vector3_load(scene.camera.axes[0]),
                up = vector3_scale(vector3_load(scene.camera.axes[1]), -1);
        assert_float_equal(vector3_dot(vector3_cross(right, up), vector3_load(scene.camera.axes[2])), 1,
                           1e-5);
        simd.photograph(&part.facets, &scene, film);
        int low[2] = {STUDIO_SIDE, STUDIO_SIDE}, high[2] = {0};
        for (int i = 0; i < 2 * STUDIO_PIXELS; i++) {
            int axis = i % 2, at[2] = {i / 2 % STUDIO_SIDE, i / 2 / STUDIO_SIDE};
            if (film->terms[STUDIO_ON_PART][at[1]][at[0]] > 0) {
                low[axis] = MIN(low[axis], at[axis]);
                high[axis] = MAX(high[axis], at[axis] + 1);
            }
        }
        assert_in_range(MAX(high[0] - low[0], high[1] - low[1]), 68, STUDIO_SIDE);
        for (int axis = 0; axis < 2; axis++)
            assert_in_range(low[axis] + high[axis], STUDIO_SIDE - 3, STUDIO_SIDE + 3);
    }
    free(film);
    subject_free(&part);
}

static void a_crop_has_mean_colours_and_repeats_the_border(void **state) {
    (void)state;
    uint8_t pixels[2][4][3] = {{{10, 1}, {20}, {30}, {40}}, {{50, 3}, {60}, {70}, {80}}};
    summed_photo summed;
    assert_int_equal(
        summed_create(&(image){.pixels = **pixels, .width = 4, .height = 2}, 0, 0, 4, 2, &summed), SSK_OK);
    float planes[3][2];
    summed_sample(&summed, (cell_box){0, 0, 3, 2}, 2, 1, (float *)planes);
    assert_float_equal(planes[0][0], (30 + 40 / 2.0) / 1.5, 1e-4);
    assert_float_equal(planes[0][1], (40 / 2.0 + 50) / 1.5, 1e-4);
    assert_float_equal(planes[1][0], 2 / 1.5, 1e-4);
    summed_sample(&summed, (cell_box){5, -9, 7, -8}, 2, 1, (float *)planes);
    assert_float_equal(planes[0][1], 40, 1e-4);
    free(summed.sums);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(facets_are_smoothed_and_edges_are_not),
                                       cmocka_unit_test(a_coin_lies_flat_and_a_rod_lies_down),
                                       cmocka_unit_test(a_clear_shot_is_unmirrored_and_fills_the_frame),
                                       cmocka_unit_test(a_crop_has_mean_colours_and_repeats_the_border)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
