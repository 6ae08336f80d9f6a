/* Shapes too large to keep whole: their measures stay exact, and their views nearly so. */
#include "support.h"

#include "formats/builder.h"
#include "sample/sample.h"

enum { SIDE = 1050, TRIANGLES = 2 * SIDE * SIDE, VIEWS = 3, PIXELS = 96 };
_Static_assert((int)TRIANGLES > MAX_WHOLE_TRIANGLES, "it must be reduced");

/* A wavy sheet. */
static vector3 sheet_point(size_t row, size_t column) {
    double u = (double)row / SIDE, v = (double)column / SIDE;
    return (vector3){3 * u, 2 * v, 4 * u * (1 - u) * (0.5 - v * v)};
}

static void square(size_t number, size_t corners[4]) {
    size_t first = number / SIDE * (SIDE + 1) + number % SIDE;
    memcpy(corners, (size_t[]){first, first + SIDE + 1, first + SIDE + 2, first + 1}, sizeof(size_t[4]));
}

static shape whole_sheet(void) {
    shape sheet = {0};
    for (size_t v = 0; v < (size_t)(SIDE + 1) * (SIDE + 1); v++)
        expect_ok(shape_add_vertex(&sheet, sheet_point(v / (SIDE + 1), v % (SIDE + 1))));
    for (size_t s = 0, c[4]; s < TRIANGLES / 2; s++) {
        square(s, c);
        expect_ok(shape_add_triangle(&sheet, c[0], c[1], c[2]));
        expect_ok(shape_add_triangle(&sheet, c[0], c[2], c[3]));
    }
    return sheet;
}

static void add_point(ssk_status (*add)(builder *, const double[3]), builder *build, vector3 point) {
    expect_ok(add(build, (double[]){point.x, point.y, point.z}));
}

static void draw(shape *mesh, uint8_t *views) {
    static const sample_settings settings = {
        .views = VIEWS, .side = PIXELS, .supersample = 1, .elevation = 30};
    sampler *buffers;
    expect_ok(sampler_create(&settings, &buffers));
    expect_ok(sample_shape(buffers, mesh, SSK_UP_Z, 1, NULL, views));
    sampler_free(buffers);
}

static shape_measures finish(builder *build) {
    expect_ok(builder_finish(build));
    builder_free(build);
    return shape_measure(&build->made);
}

static void a_mesh_keeps_its_measures_and_its_looks(void **state) {
    static uint8_t expected[VIEWS * PIXELS * PIXELS], found[sizeof expected];
    shape sheet = whole_sheet();
    shape_measures wanted = shape_measure(&sheet);
    builder builds[2] = {0}, *soup = builds, *quads = builds + 1;
    (void)state;
    for (size_t t = 0; t < sheet.triangle_count; t++) {
        for (int c = 0; c < 3; c++)
            add_point(builder_vertex, soup, shape_corner(&sheet, t, c));
        expect_ok(builder_triangle(soup, 0, 1, 2));
        expect_ok(builder_end_part(soup));
    }
    for (size_t v = 0; v < sheet.vertex_count; v++)
        add_point(builder_vertex, quads, vector3_load(sheet.vertices[v]));
    for (size_t s = 0, corners[4]; s < TRIANGLES / 2; s++) {
        square(s, corners);
        for (int c = 0; c < 4; c++)
            expect_ok(builder_corner(quads, corners[c]));
        expect_ok(builder_end_face(quads));
    }
    draw(&sheet, expected);
    for (builder *build = builds; build < builds + 2; build++) {
        shape_measures measures = finish(build);
        assert_int_equal(measures.triangles, TRIANGLES);
        assert_float_equal(measures.area, wanted.area, 1e-5);
        for (int axis = 0; axis < 3; axis++)
            assert_float_equal(measures.extent[axis], wanted.extent[axis], 1e-6);
        assert_true(build->made.triangle_count <= TRIANGLES * 3 / 4);
        assert_float_equal(shape_area(&build->made), wanted.area, 0.01 * wanted.area);
        draw(&build->made, found);
        size_t changed = 0;
        for (size_t i = 0; i < sizeof found; i++)
            changed += abs(found[i] - expected[i]) > 4;
        assert_true(changed < sizeof found / 500);
        shape_free(&build->made);
    }
    shape_free(&sheet);
}

static void placings_survive_reducing_and_lost_vertices(void **state) {
    enum { COPIES = 3, GAP = 10 };
    shape sheet = whole_sheet();
    builder build = {0};
    uint32_t part = SHAPE_NEW_PART;
    (void)state;
    sheet.vertices[0][0] = NAN; /* two triangles touch it */
    for (int copy = 0; copy < COPIES; copy++) {
        expect_ok(builder_begin_placing(&build));
        for (size_t v = 0; v < sheet.vertex_count / 2; v++)
            add_point(builder_vertex, &build,
                      vector3_add(vector3_load(sheet.vertices[v]), (vector3){0, 0, GAP * copy}));
        for (size_t t = 0; t < TRIANGLES / 3; t++)
            expect_ok(builder_triangle(&build, sheet.triangles[t][0], sheet.triangles[t][1],
                                       sheet.triangles[t][2]));
        expect_ok(builder_end_part(&build));
        expect_ok(builder_end_placing(&build, &part, "sheet"));
    }
    assert_int_equal(finish(&build).triangles, TRIANGLES - 2 * COPIES);
    const shape *made = &build.made;
    size_t placed = 0;
    assert_true(made->triangle_count < TRIANGLES * 3 / 4 && shape_parts_are_sound(made));
    assert_int_equal(made->placing_count, COPIES);
    for (int copy = 0; copy < COPIES; copy++) {
        shape_placing range = made->placings[copy];
        for (size_t t = range.first; t < range.first + range.count; t++, placed++)
            assert_true(fabs(shape_corner(made, t, 0).z - GAP * copy) < 2);
    }
    assert_int_equal(placed, made->triangle_count);
    shape_free(&build.made);
    shape_free(&sheet);
}

static void a_cloud_is_thinned_evenly(void **state) {
    enum { POINTS = 2 * MAX_WHOLE_POINTS + 1000 };
    builder build = {0};
    size_t early = 0;
    (void)state;
    for (size_t p = 0; p < POINTS; p++)
        add_point(builder_point, &build, (vector3){(double)p, p == 1234567, 0});
    shape_measures measures = finish(&build);
    assert_int_equal(measures.points, POINTS);
    assert_true(measures.extent[0] == POINTS - 1 && measures.extent[1] == 1 && !measures.triangles);
    assert_in_range(build.made.vertex_count, MAX_WHOLE_POINTS / 5, MAX_WHOLE_POINTS / 2 + 6);
    float low[3], high[3];
    shape_bounds(&build.made, low, high);
    assert_true(high[0] == POINTS - 1 && high[1] == 1);
    for (size_t v = 0; v < build.made.vertex_count; v++)
        early += build.made.vertices[v][0] < POINTS / 4.0;
    assert_float_equal((double)early / (double)build.made.vertex_count, 0.25, 0.005);
    shape_free(&build.made);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_mesh_keeps_its_measures_and_its_looks),
                                       cmocka_unit_test(placings_survive_reducing_and_lost_vertices),
                                       cmocka_unit_test(a_cloud_is_thinned_evenly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
