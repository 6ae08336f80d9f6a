/* Procedural shapes, and their pictures. */
#include "../shape/support.h"

#include "generate/generate.h"
#include "source/collection.h"

#include <png.h>

static content_hash hash_of(const char *path) {
    content_hash hash;
    expect_ok(file_hash(path, &hash));
    return hash;
}

static void the_seed_decides_a_labelled_folder(void **state) {
    size_t count = 50, tests = 0;
    path_list list;
    (void)state;
    expect_ok(ssk_generate("first", count, 10, 1, NULL));
    expect_ok(ssk_generate("again", count, 10, 1, NULL));
    expect_ok(ssk_generate("other", count, 10, 2, NULL));
    expect_ok(collection_list((const char *[]){"first"}, 1, NULL, &list));
    assert_int_equal(list.count, count);
    for (size_t i = 0; i < count; i++) {
        ssk_shape_info info;
        expect_ok(ssk_inspect_shape(list.paths[i], &info));
        assert_true(info.triangles >= 20 && info.area > 0.5);
        tests += strstr(strstr(list.paths[i], "/first/"), "/test/") != NULL;
    }
    path_list_free(&list);
    assert_int_equal(tests, count / 5);
    content_hash chair = hash_of("first/chair/train/chair_0001.off");
    assert_true(hash_equal(chair, hash_of("again/chair/train/chair_0001.off")));
    assert_false(hash_equal(chair, hash_of("other/chair/train/chair_0001.off")));
    assert_false(hash_equal(chair, hash_of("first/chair/test/chair_0005.off")));
}

static void any_number_of_families_can_be_written(void **state) {
    int families = generate_family_count() + 2;
    char name[GENERATE_NAME_SIZE];
    (void)state;
    expect_ok(ssk_generate("many", (size_t)families, families, 1, NULL));
    for (int family = 0; family < families; family++) {
        ssk_shape_info info;
        generate_family_name(family, name);
        char *path = text_format("many/%s/train/%s_0001.off", name, name);
        expect_ok(ssk_inspect_shape(path, &info));
        free(path);
    }
    path_list list;
    expect_ok(collection_list((const char *[]){"many"}, 1, NULL, &list));
    assert_int_equal(list.count, families);
    path_list_free(&list);
    assert_int_equal(ssk_generate("none", 5, 0, 1, NULL), SSK_INVALID);
    assert_int_equal(ssk_generate("none", 5, -1, 1, NULL), SSK_INVALID);
}

static void expect_picture(ssk_buffer png, size_t width, size_t height) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, png.bytes, png.size));
    assert_int_equal(image.width, width);
    assert_int_equal(image.height, height);
    uint8_t *pixels = NEW(uint8_t, PNG_IMAGE_SIZE(image));
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    size_t drawn = 0;
    for (size_t i = 0; i < width * height; i++)
        drawn += pixels[i] != 255;
    assert_in_range(drawn, width * height / 50, width * height / 2);
    free(pixels);
    free(png.bytes);
}

static void pictures_are_valid_pngs(void **state) {
    const char *path = "one/aeroplane/train/aeroplane_0001.off";
    ssk_buffer png;
    (void)state;
    expect_ok(ssk_generate("one", 1, 10, 1, NULL));
    expect_ok(ssk_render_thumbnail(path, 99, NULL, &png));
    expect_picture(png, 99, 99);
    expect_ok(ssk_render_views(NULL, path, NULL, &png));
    expect_picture(png, 896, 672);
    assert_int_equal(ssk_render_thumbnail(path, 0, NULL, &png), SSK_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_seed_decides_a_labelled_folder),
                                       cmocka_unit_test(any_number_of_families_can_be_written),
                                       cmocka_unit_test(pictures_are_valid_pngs)};
    return RUN_IN_SCRATCH(tests);
}
