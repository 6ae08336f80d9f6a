/* The shipped judge stands shapes up, and their pictures do not depend on the pose in which they came. */
#include "looks/portraits.h"
#include "base/memory.h"
#include "generate/generate.h"
#include "geometry/axes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { SIDE = 64, PIXELS = SIDE * SIDE, CHAIR = 4 };

static const vector3 TURN[3] = {{0.6, 0.48, 0.64}, {0, 0.8, -0.6}, {-0.8, 0.36, 0.48}};
static stance_judge judge;
static portraitist *artist;

static int set_up(void **state) {
    (void)state;
    return stance_judge_load(&judge) != SSK_OK || portraitist_create(SIDE, &artist) != SSK_OK;
}

static int tear_down(void **state) {
    (void)state;
    constants_free(&judge.installed);
    portraitist_free(artist);
    return 0;
}

static shape turned(int family, double scale) {
    shape made = {0};
    vector3 rows[3];
    assert_int_equal(generate_shape(family, random_seeded(7), &made), SSK_OK);
    for (int a = 0; a < 3; a++)
        rows[a] = vector3_scale(TURN[a], scale);
    shape_transform(&made, rows);
    return made;
}

static void draw(const shape *whole, viewpoint from[2], uint8_t grey[PIXELS]) {
    assert_int_equal(portraitist_study(artist, whole), SSK_OK);
    stances_choose_views(&artist->stances, &judge, from);
    portraitist_draw(artist, from + 1, grey);
    portraitist_draw(artist, from, grey);
}

/* Of a shape that was turned. */
static bool is_upright(const viewpoint *from) {
    vector3 up = {TURN[0].z, TURN[1].z, TURN[2].z};
    return fabs(vector3_dot(from->right, up)) < 0.1 && vector3_dot(from->up, up) > 0.2;
}

static int difference(const uint8_t *a, const uint8_t *b) {
    int sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum += abs(a[i] - b[i]);
    return sum / PIXELS;
}

static void new_members_of_the_families_are_stood_up(void **state) {
    (void)state;
    enum { SHAPES = 40, STEP = 7 };
    int first = 0, either = 0;
    for (int i = 0; i < SHAPES; i++) {
        shape whole = turned(i * STEP, 1);
        viewpoint from[2];
        uint8_t grey[PIXELS];
        draw(&whole, from, grey);
        first += is_upright(from);
        either += is_upright(from) || is_upright(from + 1);
        shape_free(&whole);
    }
    assert_in_range(first, 28, SHAPES);
    assert_in_range(either, 32, SHAPES);
}

static void pose_units_and_winding_do_not_matter(void **state) {
    (void)state;
    static const double scales[] = {1, -1, 1e-20, 1e20};
    uint8_t expected[PIXELS], grey[PIXELS], blank[PIXELS];
    viewpoint from[2];
    shape chair = {0};
    assert_int_equal(generate_shape(CHAIR, random_seeded(7), &chair), SSK_OK);
    draw(&chair, from, expected);
    shape_free(&chair);
    memset(blank, 255, sizeof blank);
    assert_in_range(difference(expected, blank), 20, 120);
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        chair = turned(CHAIR, scales[i]);
        draw(&chair, from, grey);
        assert_in_range(difference(expected, grey), 0, 3);
        shape_free(&chair);
    }
}

static void a_cloud_is_stood_up_too(void **state) {
    (void)state;
    enum { POINTS = 4000 };
    shape chair = turned(CHAIR, 1), cloud = {0};
    point_pool pool = {0};
    viewpoint from[2];
    uint8_t grey[PIXELS];
    assert_int_equal(pool_reset(&pool, POINTS), SSK_OK);
    assert_int_equal(pool_draw_surface(&pool, &chair, POINTS), SSK_OK);
    for (int p = 0; p < POINTS; p++)
        assert_int_equal(shape_add_vertex(&cloud, pool_point(&pool, p)), SSK_OK);
    draw(&cloud, from, grey);
    assert_true(is_upright(from));
    pool_free(&pool);
    shape_free(&cloud);
    shape_free(&chair);
}

static void the_least_of_shapes_get_a_viewpoint(void **state) {
    (void)state;
    float corners[4][3] = {{0}, {1, 1, 1}, {2, 2, 2}, {0, 1, 0}};
    uint32_t line[1][3] = {{0, 1, 2}}, flat[1][3] = {{0, 1, 3}};
    shape least[] = {{.vertices = corners, .vertex_count = 3, .triangles = line, .triangle_count = 1},
                     {.vertices = corners, .vertex_count = 4, .triangles = flat, .triangle_count = 1},
                     {.vertices = corners, .vertex_count = 2},
                     {.vertices = corners, .vertex_count = 3},
                     {.vertices = corners, .vertex_count = 4}};
    for (size_t i = 0; i < COUNT_OF(least); i++) {
        viewpoint from[2];
        uint8_t grey[PIXELS];
        draw(least + i, from, grey);
        for (int v = 0; v < 2; v++)
            assert_true(fabs(vector3_length(vector3_cross(from[v].right, from[v].up)) - 1) < 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(new_members_of_the_families_are_stood_up),
                                       cmocka_unit_test(pose_units_and_winding_do_not_matter),
                                       cmocka_unit_test(a_cloud_is_stood_up_too),
                                       cmocka_unit_test(the_least_of_shapes_get_a_viewpoint)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
