/* The simulated sensor: exact when perfect, and each flaw does what it says. */
#include "sides/sensor.h"
#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WIDTH = 80, HEIGHT = 60, PIXELS = WIDTH * HEIGHT };
static const sensor_camera camera = {
    .width = WIDTH, .height = HEIGHT, .fx = 100, .fy = 100, .cx = 39.5, .cy = 29.5};

static uint32_t halves[2][3] = {{0, 1, 2}, {0, 2, 3}};

/* A square of side 4 in the plane z = 10 + slope x. Without a slope, it covers 40 x 40 pixels. */
static int expose(float slope, sensor_flaws flaws, float depth[PIXELS]) {
    float corners[4][3] = {
        {-2, -2, 10 - 2 * slope}, {2, -2, 10 + 2 * slope}, {2, 2, 10 + 2 * slope}, {-2, 2, 10 - 2 * slope}};
    shape square = {.vertices = corners, .triangles = halves, .vertex_count = 4, .triangle_count = 2};
    assert_int_equal(sensor_depth(&square, &camera, &flaws, random_seeded(1), depth), SSK_OK);
    int readings = 0;
    for (int i = 0; i < PIXELS; i++)
        readings += depth[i] > 0;
    return readings;
}

static void a_perfect_sensor_sees_in_perspective(void **state) {
    (void)state;
    float depth[PIXELS];
    assert_int_equal(expose(0, (sensor_flaws){0}, depth), 40 * 40);
    assert_true(expose(1, (sensor_flaws){0}, depth) > 40 * 40);
    for (int i = 0; i < PIXELS; i++)
        if (depth[i] > 0)
            assert_float_equal(depth[i], (10 / (1 - (i % WIDTH - camera.cx) / camera.fx)), 1e-3);
}

static void readings_are_lost_and_gained(void **state) {
    (void)state;
    float depth[PIXELS];
    assert_int_equal(expose(0, (sensor_flaws){.fattening = -1}, depth), 38 * 38);
    assert_int_equal(expose(0, (sensor_flaws){.fattening = 1}, depth), 42 * 42 - 4);
    assert_int_equal(expose(0, (sensor_flaws){.steep = 0.7F}, depth), 40 * 40);
    assert_int_equal(expose(2, (sensor_flaws){.steep = 0.7F}, depth), 0);
    assert_in_range(expose(0, (sensor_flaws){.dark = 0.25F}, depth), 800, 1500);
    expose(0, (sensor_flaws){.ragged = 1}, depth);
    int outside = 0;
    for (int y = 10; y < 50; y++)
        outside += depth[y * WIDTH + 19] > 0;
    assert_in_range(outside, 1, 39);
}

static void depths_are_disturbed(void **state) {
    (void)state;
    enum { MIDDLE = 30 * WIDTH + 40, EDGE = 30 * WIDTH + 20 };
    float depth[PIXELS];
    const sensor_flaws at_edges[] = {{.rounding = 3}, {.flying = 1}};
    for (size_t i = 0; i < COUNT_OF(at_edges); i++) {
        expose(0, at_edges[i], depth);
        assert_float_equal(depth[MIDDLE], 10, 1e-4);
        assert_true(depth[EDGE] > 10.01F);
    }
    int count = expose(0, (sensor_flaws){.noise = 0.5F}, depth);
    double squares = 0;
    for (int i = 0; i < PIXELS; i++)
        squares += depth[i] > 0 ? pow(depth[i] - 10, 2) : 0;
    assert_float_equal(sqrt(squares / count), 0.05, 0.005);
}

static void a_scan_lies_on_its_mesh(void **state) {
    (void)state;
    float corners[4][3] = {{1, 1, 7}, {5, 1, 7}, {5, 3, 7}, {1, 3, 7}};
    shape plate = {.vertices = corners, .triangles = halves, .vertex_count = 4, .triangle_count = 2},
          cloud = {0};
    sensor_setup setup = {.pixels = 60, .distance = 3};
    assert_int_equal(sensor_scan(&plate, (vector3){1, 2, 3}, &setup, random_seeded(1), &cloud), SSK_OK);
    float low[3], high[3];
    shape_bounds(&cloud, low, high);
    for (int a = 0; a < 3; a++) {
        float tolerance = a < 2 ? 0.1F : 1e-3F;
        assert_float_equal(low[a], corners[0][a], tolerance);
        assert_float_equal(high[a], corners[2][a], tolerance);
    }
    size_t whole = cloud.vertex_count;
    setup.missing_end = 0.5F;
    assert_int_equal(sensor_scan(&plate, (vector3){1, 2, 3}, &setup, random_seeded(1), &cloud), SSK_OK);
    assert_in_range(cloud.vertex_count, whole * 3 / 10, whole * 7 / 10);
    shape_free(&cloud);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_perfect_sensor_sees_in_perspective),
                                       cmocka_unit_test(readings_are_lost_and_gained),
                                       cmocka_unit_test(depths_are_disturbed),
                                       cmocka_unit_test(a_scan_lies_on_its_mesh)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
