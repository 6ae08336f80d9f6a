/* One solid in many spellings (see forms/EXPECTED.tsv), whole and then damaged at random. */
#include "support.h"

#include "shape/sample.h"

#include <unistd.h>

enum { ROWS = 42, MUTATIONS = 150 };

static void each_row(void (*check)(const char *path, const char *expected)) {
    assert_non_null(getenv("SOURCE_DIR"));
    char *folder = text_format("%s/tests/shape/forms", getenv("SOURCE_DIR"));
    char *list = text_format("%s/EXPECTED.tsv", folder), *rest;
    ssk_buffer table;
    expect_ok(file_read(list, SIZE_MAX, &table));
    int rows = 0;
    strtok_r(table.bytes, "\n", &rest);
    for (char *line; (line = strtok_r(NULL, "\n", &rest)); rows++) {
        char *path = text_format("%s/%s", folder, strsep(&line, "\t"));
        check(path, line);
        free(path);
    }
    assert_int_equal(rows, ROWS);
    free(table.bytes);
    free(list);
    free(folder);
}

static void check_reading(const char *path, const char *expected) {
    char kind[16];
    double measure;
    vector3 extent;
    int fields = sscanf(expected, "%15s %lf %lf %lf %lf", kind, &measure, &extent.x, &extent.y, &extent.z);
    assert_true(shape_is_recognised(path));
    if (strstr("gltf 3mf pcd", path_extension(path))) {
        expect_refusal(path, SSK_UNSUPPORTED, "format is not supported");
    } else if (strcmp(kind, "refused") == 0) {
        expect_refusal(path, SSK_DAMAGED, ": ");
    } else {
        assert_int_equal(fields, 5);
        expect_shape(path, strcmp(kind, "mesh") == 0 ? measure : -measure, extent);
    }
}

static void check_sound(const char *path) {
    static const sample_settings settings = {
        .points = 16, .candidates = 2, .views = 1, .side = 16, .supersample = 1};
    float points[16 * 3];
    uint8_t view[16 * 16];
    sampler *buffers;
    expect_ok(sampler_create(&settings, &buffers));
    ssk_status status = sample_file(buffers, path, SSK_UP_Z, 1, points, view);
    sampler_free(buffers);
    if (status != SSK_OK) {
        assert_true(status == SSK_DAMAGED || status == SSK_UNSUPPORTED);
        expect_refusal(path, status, ": ");
    }
    for (size_t i = 0; status == SSK_OK && i < COUNT_OF(points); i++)
        assert_true(fabsf(points[i]) <= 1.0001F);
}

static void check_mutations(const char *path, const char *expected) {
    static const char telling[] = "\n\r 09-,.e#\\\";/";
    (void)expected;
    char *copy = text_format("mutant.%s", path_extension(path));
    for (uint64_t seed = 0; seed < MUTATIONS; seed++) {
        ssk_buffer file;
        expect_ok(file_read(path, SIZE_MAX, &file));
        random_stream random = random_branch(random_seeded(seed), file.size);
        char *bytes = file.bytes;
        for (uint64_t edit = 0; file.size && edit <= seed % 3; edit++) {
            size_t place = random_below(&random, seed % 2 ? file.size : MIN(file.size, 200));
            size_t choice = random_below(&random, 2 * sizeof telling);
            if (choice == sizeof telling)
                file.size = place;
            else
                bytes[place] = choice < sizeof telling ? telling[choice] : (char)random_bits(&random);
        }
        expect_ok(file_write(copy, bytes, file.size, false));
        shape_is_recognised(copy);
        check_sound(copy);
        unlink(copy);
        free(bytes);
    }
    free(copy);
}

static void every_form_reads_as_expected(void **state) {
    (void)state;
    each_row(check_reading);
}

static void a_mutant_is_refused_or_sound(void **state) {
    (void)state;
    each_row(check_mutations);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_reads_as_expected),
                                       cmocka_unit_test(a_mutant_is_refused_or_sound)};
    return RUN_IN_SCRATCH(tests);
}
