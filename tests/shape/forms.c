/* One solid in many spellings (see forms/ and spellings.py), whole and then damaged at random. */
#include "support.h"

#include "sample/sample.h"

#include <glob.h>
#include <limits.h>
#include <unistd.h>

enum { MUTATIONS = 60, LARGEST_MUTATED = 20000 };

static int write_cases(void **state) {
    return !getenv("BUILD_DIR") || enter_scratch(state) ||
           system("python3 \"$SOURCE_DIR/tests/shape/spellings.py\"") ||
           system("cp -r \"$SOURCE_DIR/tests/shape/forms\" forms && chmod -R u+w forms");
}

static bool is_built(const char *part) {
#ifdef HAVE_LZF
    if (strcmp(part, "lzf") == 0)
        return true;
#endif
    char *module = text_format("%s/.libs/%s.so", getenv("BUILD_DIR"), part);
    bool built = strcmp(part, "-") == 0 || access(module, R_OK) == 0;
    free(module);
    return built;
}

static void check_case(const char *path, const char *outcome, const char *expected) {
    assert_true(shape_is_recognised(path));
    if (strcmp(outcome, "read") != 0) {
        expect_refusal(path, strcmp(outcome, "damaged") == 0 ? SSK_DAMAGED : SSK_UNSUPPORTED, expected);
        return;
    }
    double measure, metres;
    vector3 extent;
    char up;
    assert_int_equal(
        sscanf(expected, "%lf %lf %lf %lf %c %lf", &measure, &extent.x, &extent.y, &extent.z, &up, &metres),
        6);
    ssk_shape_info info = expect_shape(path, measure, extent);
    if ((info.has_up ? "zyx"[info.up] : '-') != up || fabs(info.metres - metres) > 1e-6 * metres)
        fail_msg("%s: up %d (%d), %g metres", path, info.up, info.has_up, info.metres);
}

/* The state names the optional part whose cases are checked. */
static void cases_read_as_expected(void **state) {
    ssk_buffer table;
    int checked = 0;
    if (!is_built(*state))
        skip();
    expect_ok(file_read("CASES.tsv", SIZE_MAX, &table));
    for (char *rest, *line = strtok_r(table.bytes, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *path = strsep(&line, "\t"), *needs = strsep(&line, "\t"), *outcome = strsep(&line, "\t");
        if (strcmp(needs, *state) == 0) {
            check_case(path, outcome, line);
            checked++;
        }
    }
    assert_true(checked > 0);
    free(table.bytes);
}

static void faint_points_are_not_described(void **state) {
    static const char *const paths[] = {"faint/splats.ply", "faint/packed.ply", "faint/withheld.las",
                                        "faint/noise.las"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        shape loaded;
        float low[3], high[3];
        expect_ok(shape_read(paths[i], &loaded));
        shape_bounds(&loaded, low, high);
        assert_int_equal(loaded.vertex_count, 300);
        assert_float_equal(high[0] - low[0], 3, 1e-4);
        shape_free(&loaded);
    }
}

static void laz_is_read_where_there_is_a_library(void **state) {
    (void)state;
    assert_int_equal(system("cp forms/reported/scan.laz misnamed.las && head -c 1500 misnamed.las >cut.laz"),
                     0);
#ifdef HAVE_LASZIP
    expect_shape("forms/reported/scan.laz", -300, (vector3){3, 2, 0.5});
    expect_shape("misnamed.las", -300, (vector3){3, 2, 0.5});
    expect_refusal("cut.laz", SSK_DAMAGED, "cut short");
#else
    expect_refusal("forms/reported/scan.laz", SSK_UNSUPPORTED, "to LAS");
    expect_refusal("misnamed.las", SSK_UNSUPPORTED, "to LAS");
#endif
    unlink("misnamed.las");
}

static void e57_is_read_where_there_is_a_library(void **state) {
    (void)state;
#ifdef HAVE_E57
    expect_shape("forms/reported/scan.e57", -300, (vector3){3, 2, 0.5});
    /* Two turned scans, one of them spherical, each with rays that hit nothing. */
    expect_shape("forms/posed-scans.e57", -300, (vector3){3, 2, 0.5});
    assert_int_equal(system("head -c 3072 forms/reported/scan.e57 >cut.e57"), 0);
    expect_refusal("cut.e57", SSK_DAMAGED, "a damaged E57");
#else
    expect_refusal("forms/reported/scan.e57", SSK_UNSUPPORTED, "convert");
#endif
}

static void check_sound(const char *path) {
    static const sample_settings settings = {
        .points = 16, .candidates = 2, .views = 1, .side = 16, .supersample = 1};
    float points[16 * 3];
    uint8_t view[16 * 16];
    sampler *buffers;
    shape loaded;
    ssk_status status = shape_parse(path, &loaded);
    if (status != SSK_OK) {
        /* A glTF's buffer may now have another name. */
        assert_true(status == SSK_DAMAGED || status == SSK_UNSUPPORTED ||
                    (status == SSK_IO && strstr(path, ".gltf")));
        assert_false(strstr(error_message(), "xml module") && is_built("xml"));
        assert_null(strpbrk(error_message(), "\r\n"));
        return;
    }
    expect_ok(sampler_create(&settings, &buffers));
    expect_ok(sample_shape(buffers, &loaded, SSK_UP_Z, 1, points, view));
    sampler_free(buffers);
    shape_free(&loaded);
    for (size_t i = 0; i < COUNT_OF(points); i++)
        assert_true(fabsf(points[i]) <= 1.0001F);
}

static void check_mutations(const char *path) {
    static const char telling[] = "\n\r 09-,.e#\\\";/";
    ssk_buffer file;
    if (file_read(path, LARGEST_MUTATED, &file) != SSK_OK)
        return;
    char *copy = text_format("mutant.%s", path_extension(path));
    for (uint64_t seed = 0; seed < MUTATIONS; seed++) {
        random_stream random = random_branch(random_seeded(seed), file.size);
        char bytes[LARGEST_MUTATED];
        size_t size = file.size;
        memcpy(bytes, file.bytes, size);
        for (uint64_t edit = 0; size && edit <= seed % 3; edit++) {
            size_t place = random_below(&random, seed % 2 ? size : MIN(size, 200));
            size_t choice = random_below(&random, 2 * sizeof telling);
            if (choice == sizeof telling)
                size = place;
            else
                bytes[place] = choice < sizeof telling ? telling[choice] : (char)random_bits(&random);
        }
        expect_ok(file_write(copy, bytes, size, false));
        shape_is_recognised(copy);
        check_sound(copy);
        unlink(copy);
    }
    free(copy);
    free(file.bytes);
}

/* Only the formats whose parsers are ours. */
static void a_mutant_is_refused_or_sound(void **state) {
    glob_t found;
    (void)state;
    assert_int_equal(glob("{forms/,}*.{stl,obj,off,ply,pcd,npy,xyz,pts,ptx,las,asc,csv,txt,gltf,glb,3mf,dae}",
                          GLOB_BRACE, NULL, &found),
                     0);
    assert_true(found.gl_pathc > 100);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (!strstr(path, ".fbx") && !strstr(path, ".step") && !strstr(path, ".iges"))
            check_mutations(path);
    }
    globfree(&found);
}

int main(int argc, char **argv) {
    /* Mutants are read in this process, which seeks its module beside argv[0], from the scratch folder. */
    char self[PATH_MAX];
    if (argc && *argv[0] != '/' && realpath(argv[0], self))
        return execl(self, self, NULL);
    const struct CMUnitTest tests[] = {{"the built-in formats", cases_read_as_expected, NULL, NULL, "-"},
                                       {"compressed PCD", cases_read_as_expected, NULL, NULL, "lzf"},
                                       {"3MF and COLLADA", cases_read_as_expected, NULL, NULL, "xml"},
                                       {"FBX", cases_read_as_expected, NULL, NULL, "assimp"},
                                       {"STEP and IGES", cases_read_as_expected, NULL, NULL, "cad"},
                                       cmocka_unit_test(faint_points_are_not_described),
                                       cmocka_unit_test(laz_is_read_where_there_is_a_library),
                                       cmocka_unit_test(e57_is_read_where_there_is_a_library),
                                       cmocka_unit_test(a_mutant_is_refused_or_sound)};
    return cmocka_run_group_tests(tests, write_cases, leave_scratch);
}
