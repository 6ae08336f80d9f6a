/* Previews keep to their limit, and still look like the shape. */
#include "../shape/support.h"

#include <png.h>

enum { LIMIT = 2000 };

/* A unit square of `side` x `side` vertices. Without `faces` it is a cloud. */
static void write_sheet(const char *path, int side, bool faces) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int i = 0; i < side * side; i++)
        fprintf(file, "v %g %g 0\n", i % side / (side - 1.0), floor((double)i / side) / (side - 1.0));
    for (int i = 1; faces && i < side * (side - 1); i++)
        if (i % side)
            fprintf(file, "f %d %d %d %d\n", i, i + 1, i + side + 1, i + side);
    assert_int_equal(fclose(file), 0);
}

/* In the unit sphere, the sheet's is 2. */
static double area_of(const ssk_preview *preview) {
    double area = 0;
    for (size_t t = 0; t < preview->triangle_count; t++) {
        vector3 corners[3];
        for (int c = 0; c < 3; c++) {
            assert_true(preview->triangles[t][c] < preview->vertex_count);
            const int16_t *vertex = preview->vertices[preview->triangles[t][c]];
            corners[c] = vector3_scale((vector3){vertex[0], vertex[1], vertex[2]}, 1.0 / INT16_MAX);
        }
        area += vector3_cross(vector3_sub(corners[1], corners[0]), vector3_sub(corners[2], corners[0])).z / 2;
    }
    return area;
}

static void a_small_mesh_stays_whole_and_stands_upright(void **state) {
    (void)state;
    ssk_preview preview;
    write_sheet("small.obj", 5, true);
    expect_ok(ssk_preview_shape("small.obj", LIMIT, NULL, &preview));
    assert_int_equal(preview.triangle_count, 32);
    assert_float_equal(area_of(&preview), 2, 1e-3);
    ssk_preview_free(&preview);
    expect_ok(ssk_preview_shape("small.obj", LIMIT, &(ssk_options){.up = SSK_UP_Y}, &preview));
    assert_float_equal(area_of(&preview), 0, 1e-3);
    ssk_preview_free(&preview);
    assert_int_equal(ssk_preview_shape("small.obj", 999, NULL, &preview), SSK_INVALID);
}

static void a_large_mesh_keeps_its_surface(void **state) {
    (void)state;
    ssk_preview preview;
    write_sheet("large.obj", 200, true);
    expect_ok(ssk_preview_shape("large.obj", LIMIT, NULL, &preview));
    assert_in_range(preview.triangle_count, LIMIT / 2, LIMIT);
    assert_in_range(preview.vertex_count, 3, LIMIT);
    assert_float_equal(area_of(&preview), 2, 0.25); /* the rim moves in by half a cell */
    ssk_preview_free(&preview);
}

static void a_large_cloud_is_thinned_evenly(void **state) {
    (void)state;
    ssk_preview preview;
    int quarters[4] = {0};
    write_sheet("cloud.obj", 200, false);
    expect_ok(ssk_preview_shape("cloud.obj", LIMIT, NULL, &preview));
    assert_int_equal(preview.vertex_count, LIMIT);
    assert_int_equal(preview.triangle_count, 0);
    for (size_t v = 0; v < LIMIT; v++)
        quarters[2 * (preview.vertices[v][0] > 0) + (preview.vertices[v][1] > 0)]++;
    for (int i = 0; i < 4; i++)
        assert_in_range(quarters[i], LIMIT / 5, LIMIT / 3);
    ssk_preview_free(&preview);
}

static void a_picture_has_a_transparent_ground(void **state) {
    (void)state;
    enum { SIDE = 32 };
    ssk_buffer png;
    png_image header = {.version = PNG_IMAGE_VERSION};
    uint8_t pixels[SIDE][SIDE][4];
    write_sheet("drawn.obj", 2, true);
    expect_ok(ssk_preview_picture("drawn.obj", SIDE, NULL, &png));
    assert_true(png_image_begin_read_from_memory(&header, png.bytes, png.size));
    assert_true(header.width == SIDE && header.height == SIDE && header.format == PNG_FORMAT_RGBA);
    assert_true(png_image_finish_read(&header, NULL, pixels, 0, NULL));
    assert_int_equal(pixels[0][0][3], 0);
    assert_int_equal(pixels[SIDE / 2][SIDE / 2][3], 255);
    ssk_buffer_free(&png);
    assert_int_equal(ssk_preview_picture("drawn.obj", 513, NULL, &png), SSK_INVALID);
}

static size_t opaque_pixels(const char *path) {
    enum { SIDE = 64 };
    ssk_buffer png;
    png_image header = {.version = PNG_IMAGE_VERSION};
    uint8_t pixels[SIDE * SIDE][4];
    expect_ok(ssk_preview_picture(path, SIDE, NULL, &png));
    assert_true(png_image_begin_read_from_memory(&header, png.bytes, png.size));
    assert_true(png_image_finish_read(&header, NULL, pixels, 0, NULL));
    ssk_buffer_free(&png);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        count += pixels[i][3] == 255;
    return count;
}

/* Even one that stands edge on to the usual camera, or has a speck far away. */
static void a_flat_shape_shows_its_face(void **state) {
    (void)state;
    static const char *const sheets[] = {
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n",
        "v 0 0 0\nv .82 -.57 0\nv .82 -.57 1\nv 0 0 1\nf 1 2 3 4\n",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nv 90 0 9\nv 90 .001 9\nv 90 0 9.001\nf 5 6 7\n"};
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        expect_ok(ssk_write_file("flat.obj", sheets[i], strlen(sheets[i])));
        assert_in_range(opaque_pixels("flat.obj"), 1400, 4096);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_mesh_stays_whole_and_stands_upright),
        cmocka_unit_test(a_large_mesh_keeps_its_surface), cmocka_unit_test(a_large_cloud_is_thinned_evenly),
        cmocka_unit_test(a_picture_has_a_transparent_ground), cmocka_unit_test(a_flat_shape_shows_its_face)};
    return RUN_IN_SCRATCH(tests);
}
