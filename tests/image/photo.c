#include "pictures.h"

#include "formats/image/image.h"
#include "sample/photo.h"

/* Pillow's Image.resize, across and then down, to torchvision's size, and its centre crop. */
static void resizing_equals_pillows(void **state) {
    static const struct {
        int width, height;
        photo_settings settings;
        uint8_t expected[16];
    } cases[] = {
        {23,
         13,
         {4, FILTER_BILINEAR, FIT_CROP, 1},
         {122, 84, 136, 153, 127, 106, 125, 131, 147, 150, 84, 116, 123, 109, 107, 114}},
        {23,
         13,
         {4, FILTER_BICUBIC, FIT_CROP, 0.8F},
         {124, 91, 94, 144, 158, 85, 93, 168, 115, 152, 129, 82, 163, 155, 125, 70}},
        {11,
         19,
         {4, FILTER_BICUBIC, FIT_CROP, 0.5F},
         {17, 96, 141, 94, 107, 89, 101, 113, 164, 71, 93, 185, 91, 99, 130, 66}},
        {23,
         13,
         {4, FILTER_BICUBIC, FIT_STRETCH, 1},
         {94, 109, 121, 166, 100, 115, 122, 124, 108, 159, 104, 126, 118, 118, 107, 123}},
        {3,
         2,
         {4, FILTER_BICUBIC, FIT_CROP, 1},
         {0, 16, 61, 127, 20, 32, 71, 131, 61, 63, 90, 139, 82, 79, 100, 143}},
        {2,
         3,
         {4, FILTER_BILINEAR, FIT_STRETCH, 0.8F},
         {0, 4, 19, 33, 59, 59, 57, 53, 148, 141, 113, 84, 107, 109, 117, 123}},
    };
    uint8_t grey[512], rgb[48];
    (void)state;
    for (size_t i = 0; i < sizeof grey; i++)
        grey[i] = (uint8_t)(i * i * 37);
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        write_png("a.png", (png_form){cases[c].width, cases[c].height, .depth = 8, .bytes = grey});
        expect_ok(photo_read("a.png", &cases[c].settings, rgb));
        for (size_t i = 0; i < sizeof rgb; i++)
            assert_int_equal(rgb[i], cases[c].expected[i / 3]);
    }
}

/* Neither side is a multiple of 8, so a reduced image has a partial pixel at an edge that the turn moves. */
static void a_reduced_decode_keeps_the_geometry(void **state) {
    enum { WIDTH = 329, HEIGHT = 265, SIDE = 16 };
    static uint8_t waves[HEIGHT][WIDTH];
    photo_settings settings = {SIDE, FILTER_BICUBIC, FIT_CROP, 1};
    (void)state;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            waves[y][x] = (uint8_t)(128 + 60 * sin(x / 25.0) + 60 * sin(y / 20.0));
    for (int orientation = 1; orientation <= 8; orientation++) {
        uint8_t reduced[SIDE * SIDE * 3], whole[SIDE * SIDE * 3];
        image read;
        write_jpeg("a.jpg", (jpeg_form){WIDTH, HEIGHT, 1, *waves, .orientation = orientation});
        write_png("a.png",
                  (png_form){WIDTH, HEIGHT, .depth = 8, .bytes = *waves, .orientation = orientation});
        expect_ok(image_read("a.jpg", 2 * SIDE, &read));
        assert_int_equal(read.reduction, 8);
        free(read.pixels);
        expect_ok(photo_read("a.jpg", &settings, reduced));
        expect_ok(photo_read("a.png", &settings, whole));
        for (size_t i = 0; i < sizeof whole; i++)
            assert_in_range(abs(reduced[i] - whole[i]), 0, 3);
    }
}

/* Resized whole, each would be 224 x 13 million pixels. */
static void a_sliver_is_read(void **state) {
    enum { LENGTH = 60000, SIDE = 224 };
    static uint8_t grey[LENGTH], rgb[SIDE * SIDE * 3];
    (void)state;
    memset(grey, 99, sizeof grey);
    for (int i = 0; i < 4; i++) {
        photo_settings settings = {SIDE, FILTER_BICUBIC, i / 2 ? FIT_STRETCH : FIT_CROP, 0.875F};
        write_png("a.png", (png_form){i % 2 ? 1 : LENGTH, i % 2 ? LENGTH : 1, .depth = 8, .bytes = grey});
        expect_ok(photo_read("a.png", &settings, rgb));
        assert_memory_equal(rgb, grey, sizeof grey);
        expect_ok(photo_read_varied("a.png", &settings, 0.5F, random_seeded((uint64_t)i), rgb));
        assert_memory_equal(rgb, grey, sizeof grey);
    }
}

/* Red counts columns and green counts rows, so the corners of the result tell which part was taken. */
static void a_varied_part_keeps_to_its_area_and_aspect(void **state) {
    enum { FULL = 256, SIDE = 32, DRAWS = 60 };
    static uint8_t ramps[FULL][FULL][3];
    uint8_t rgb[SIDE][SIDE][3], again[SIDE][SIDE][3];
    photo_settings settings = {SIDE, FILTER_BILINEAR, FIT_CROP, 1};
    int mirrored = 0, small = 0;
    (void)state;
    for (int i = 0; i < FULL * FULL; i++)
        ramps[i / FULL][i % FULL][0] = ramps[i % FULL][i / FULL][1] = (uint8_t)i;
    write_png("a.png", (png_form){FULL, FULL, PNG_COLOR_TYPE_RGB, 8, .bytes = **ramps});
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        expect_ok(photo_read_varied("a.png", &settings, 0.4F, random_seeded(seed), **rgb));
        double width = (rgb[0][SIDE - 1][0] - rgb[0][0][0]) * SIDE / (SIDE - 1.0) / FULL;
        double height = (rgb[SIDE - 1][0][1] - rgb[0][0][1]) * SIDE / (SIDE - 1.0) / FULL;
        assert_true(fabs(width) * height > 0.39 && fabs(width) / height > 0.74 &&
                    fabs(width) / height < 1.35);
        mirrored += width < 0;
        small += fabs(width) * height < 0.7;
    }
    assert_in_range(mirrored, DRAWS / 4, 3 * DRAWS / 4);
    assert_in_range(small, DRAWS / 4, 3 * DRAWS / 4);
    expect_ok(photo_read_varied("a.png", &settings, 0.4F, random_seeded(DRAWS - 1), **again));
    assert_memory_equal(rgb, again, sizeof rgb);
}

static void a_whole_view_is_only_mirrored(void **state) {
    static const uint8_t view[9] = {1, 2, 3, 40, 50, 60, 7, 8, 9}, mirror[9] = {3, 2, 1, 60, 50, 40, 9, 8, 7};
    int mirrored = 0;
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint8_t varied[9];
        expect_ok(view_vary(view, 3, 1, random_seeded(seed), varied));
        assert_memory_equal(varied, *varied == 3 ? mirror : view, sizeof view);
        mirrored += *varied == 3;
    }
    assert_in_range(mirrored, 1, 19);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resizing_equals_pillows), cmocka_unit_test(a_reduced_decode_keeps_the_geometry),
        cmocka_unit_test(a_sliver_is_read), cmocka_unit_test(a_varied_part_keeps_to_its_area_and_aspect),
        cmocka_unit_test(a_whole_view_is_only_mirrored)};
    return RUN_IN_SCRATCH(tests);
}
