/* The readers on spellings and faults that the forms lack. */
#include "support.h"

#include "formats/image/image.h"
#include "formats/traits.h"

#include <unistd.h>

#define CORNERS "0 0 0\n3 0 0\n0 2 0\n"
#define OBJ_CORNERS "v 0 0 0\nv 3 0 0\nv 0 2 0\n"
#define FACET                                                                                                \
    "facet normal nan -1.#IND 0\nouter loop\nvertex 0 0 0\nvertex 3 0 0\nvertex 0 2 0\nendloop\nendfacet\n"
#define PLY_VERTICES                                                                                         \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACE "element face 1\nproperty list uchar int vertex_indices\n"

static void spellings_give_the_same_shape(void **state) {
    static const struct {
        const char *name, *text;
        double measure;
    } cases[] = {
        {"cr.off", "off\r3\t1\r0 0 0\r3e0 0 0\r0 +.2E+1 0\r3 0 1 2 255 0 0", 3},
        {"stray.off", "NOFF 4 1 0\n" CORNERS "90 90 90\n3 0 1 2\n", 3},
        {"bare.off", "3 0 0\n" CORNERS, -3},
        {"slashes.obj", OBJ_CORNERS "vt 0 \\\n 0\nvn 0 0 1\nf 1/1/1 2//1 -1/-1 # end\n", 3},
        {"faces-first.obj", "f 1 2 3 4\n" OBJ_CORNERS "v 0 1 0\n", 3},
        {"cloud.obj", OBJ_CORNERS, -3},
        {"windows-inf.obj", OBJ_CORNERS "v 0 0 1.#INF\n", -3},
        {"hole.obj",
         "v 0 0 0\nv 3 0 0\nv 3 2 0\nv 0 2 0\nv 1 .5 0\nv 1 1.5 0\nv 2 1.5 0\nv 2 .5 0\nf 1 2 3 4 1 5 6 7 8 "
         "5\n",
         5},
        {"odd-normal.stl", "solid my facet\n" FACET "endsolid my facet", 3},
        {"one-line.stl",
         "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 3 0 0 vertex 0 2 0 endloop endfacet "
         "endsolid",
         3},
        {"extras.ply",
         PLY_VERTICES "property float quality\n" PLY_FACE
                      "property list uchar float texcoord\nelement edge 1\nproperty int a\nend_header\n0 0 0 "
                      "nan\n3 0 0 1\n0 2 0 1\n3 0 1 2 2 .5 .5\n7\n",
         3},
        {"named.csv",
         "A scan\n\nid,label,Z (mm),Y (mm),X (mm)\n1,\"a, b\",0,0,0\n,,,,\n2,,0,0,3\n3,c,0,2,0\n", -3},
        {"quoted.csv", "\"0,0\",\"0,0\",\"0,0\"\n\"3,0\",\"0,0\",\"0,0\"\n\"0,0\",\"2,0\",\"0,0\"\n", -3},
        {"commas.xyz", "0,0\t0,0\t0,0\n3,0\t0,0\t0,0\n0,0\t2,0\t0,0\n", -3},
        {"titled.csv", "Scan 7,,\n0,0,0\n3,0,0\n0,2,0\n", -3},
        {"summed.csv", "id,x,y,z\n1,0,0,0\nsummit,3,0,0\n3,0,2,0\nTotal,3,2,0\n", -3},
        {"plywood.xyz", "plywood, format 2\n" CORNERS, -3},
        {"blocks.pts", "2\n0 0 0\n3 0 0\n1\n0 2 0\n", -3},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text(cases[i].name, cases[i].text);
        expect_shape(cases[i].name, cases[i].measure, (vector3){3, 2, 0});
    }
}

static void faults_are_named(void **state) {
    static const struct {
        const char *name, *text;
        ssk_status status;
        const char *cause;
    } cases[] = {
        {"nan.off", "OFF\n3 1 0\n0 0 0\nnan 0 0\n0 2 0\n3 0 1 2\n", SSK_DAMAGED, "not finite"},
        {"low-count.off", "OFF\n3 1 0\n" CORNERS "3 0 1 2\n3 0 2 1\n", SSK_DAMAGED, "more than its header"},
        {"flat.off", "OFF\n3 1 0\n" CORNERS "3 0 1 1\n", SSK_DAMAGED, "no area"},
        {"binary.off", "OFF BINARY\n", SSK_UNSUPPORTED, "binary"},
        {"wide.off", "\xff\xfeO", SSK_DAMAGED, "UTF-16"},
        {"zero.obj", OBJ_CORNERS "f 0 1 2\n", SSK_DAMAGED, "line 4"},
        {"cut.obj", OBJ_CORNERS "f 1 2 3\nf 1 2", SSK_DAMAGED, "cut short"},
        {"far.obj", OBJ_CORNERS "v 1e38 0 0\n", SSK_UNSUPPORTED, "limit"},
        {"wire.obj", OBJ_CORNERS "l 1 2 3\n", SSK_UNSUPPORTED, "no faces"},
        {"page.obj", "<html>\n", SSK_DAMAGED, "line 1"},
        {"cut.stl", "solid\n" FACET, SSK_DAMAGED, "cut short"},
        {"low-count.ply", PLY_VERTICES PLY_FACE "end_header\n" CORNERS "3 0 1 2\n3 0 2 1\n", SSK_DAMAGED,
         "more than"},
        {"thousands.xyz", "0.5 0 0\n1,234 0 0\n0 2 0\n", SSK_DAMAGED, "both decimal points and commas"},
        {"gap.csv", "0,0,0\n3,,0\n0,2,0\n", SSK_DAMAGED, "line 2"},
        {"first-row.xyz", "NA 1 1\n" CORNERS, SSK_DAMAGED, "line 1"},
        {"cell.csv", "0,0,0\n#REF!,0,0\n0,2,0\n", SSK_DAMAGED,
         "line 2: expected a coordinate, found a spreadsheet"},
        {"late-cell.csv", "id,x,y,z\n1,0,0,0\n2,#N/A,0,0\n3,0,2,0\n", SSK_DAMAGED, "line 3"},
        {"ragged.xyz", "0 0 0 9\n3 0 9\n", SSK_DAMAGED, "line 2 has 3 columns"},
        {"cut.pts", "4\n" CORNERS, SSK_DAMAGED, "3 of the 4"},
        {"log.csv", "epoch,loss,accuracy\n1,2,3\n2,1,4\n", SSK_UNSUPPORTED, "which columns"},
        {"numbered.xyz", "1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 0\n6 1 0 1\n7 0 1 1\n8 1 1 1\n",
         SSK_UNSUPPORTED, "number the rows"},
        {"notes.md", "words\n", SSK_UNSUPPORTED, "not a shape"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text(cases[i].name, cases[i].text);
        expect_refusal(cases[i].name, cases[i].status, cases[i].cause);
    }
    expect_refusal("missing.off", SSK_IO, "No such file");
}

static void expect_no_secret(const char *path, ssk_status status) {
    static const char *const secrets[] = {"hunter", "8675", "1953396072" /* "hunt" as a count */};
    assert_int_not_equal(status, SSK_OK);
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        if (strcasestr(error_message(), secrets[i]))
            fail_msg("%s leaks: %s", path, error_message());
}

static void no_message_quotes_a_foreign_file(void **state) {
    static const char *const texts[] = {
        "hunter2\n",         "8675309 8675309\n", "8675309\n8675309\n", "{\"hunter2\": hunter2}",
        "<hunter2 hunter2>", "v hunter2\n",       "solid\nhunter2\n",   NULL};
    char binary[400] = "";
    for (size_t at = 4; at < 200; at += 4)
        memcpy(binary + at, (char[]){'h', 'u', 'n', 't'}, 4);
    (void)state;
    assert_int_equal(symlink("private", "link.heic"), 0);
    for (size_t t = 0; t < COUNT_OF(texts); t++) {
        expect_ok(file_write("private", texts[t] ? texts[t] : binary,
                             texts[t] ? strlen(texts[t]) : sizeof binary, false));
        expect_no_secret("link.heic", image_read("link.heic", 1, &(image){0}));
        for (const format_traits *kind = NULL; (kind = format_next(kind));)
            for (const char *rest = kind->extensions; kind->read && *rest; rest += strspn(rest, " ")) {
                char path[32];
                snprintf(path, sizeof path, "link.%.*s", (int)strcspn(rest, " "), rest);
                rest += strcspn(rest, " ");
                assert_int_equal(symlink("private", path), 0);
                expect_no_secret(path, shape_read(path, &(shape){0}));
                unlink(path);
            }
    }
}

static void namesakes_are_no_shapes(void **state) {
    static const char *const files[][2] = {{"well.las", "# A log\n~Version\nVERS. 2.0\n"},
                                           {"kernel.ptx", "//\n.version 7.0\n"},
                                           {"key.asc", "-----BEGIN PGP SIGNATURE-----\n\niQEz\n"}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text(files[i][0], files[i][1]);
        assert_false(shape_is_recognised(files[i][0]));
    }
}

static void solids_are_named_parts(void **state) {
    shape loaded;
    (void)state;
    write_text("two.stl",
               "solid lid #2 \r\n" FACET FACET "endsolid\nsolid empty\nendsolid\nsolid\n" FACET "endsolid\n");
    expect_ok(shape_read("two.stl", &loaded));
    assert_int_equal(loaded.part_count, 2);
    assert_string_equal(loaded.parts[0].name, "lid #2");
    assert_string_equal(loaded.parts[1].name, "");
    assert_true(loaded.placings[0].count == 2 && loaded.placings[1].first == 2 &&
                loaded.placings[1].count == 1);
    shape_free(&loaded);
}

static void write_array(const char *path, const char *dictionary, const void *values, size_t size) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, 118, 0, dictionary);
    fwrite(values, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

static void arrays_are_read_in_either_order(void **state) {
    static const double columns[4][3] = {{5e6, 5e6 + 0.03, 5e6}, {0, 0, 0.02}, {0, 0, 0}, {7, 8, 9}};
    static const float descriptors[2][64];
    const char *dictionary = "{'descr': '<f8', 'fortran_order': True, 'shape': (3, 4), }";
    (void)state;
    write_array("columns.npy", dictionary, columns, sizeof columns);
    expect_shape("columns.npy", -3, (vector3){0.03, 0.02, 0});
    write_array("cut.npy", dictionary, columns, sizeof columns - 1);
    expect_refusal("cut.npy", SSK_DAMAGED, "cut short");
    assert_true(shape_is_recognised("cut.npy"));
    write_array("wide.npy", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 64), }", descriptors,
                sizeof descriptors);
    expect_refusal("wide.npy", SSK_UNSUPPORTED, "not a cloud");
    assert_false(shape_is_recognised("wide.npy"));
}

static void lines_cross_the_buffers_edge(void **state) {
    enum { POINTS = 60000 };
    (void)state;
    for (int shift = 0; shift < 12; shift++) {
        FILE *file = fopen("long.xyz", "w");
        assert_non_null(file);
        fprintf(file, "#%*s\r\n", shift, "");
        for (int i = 0; i < POINTS; i++)
            fprintf(file, "%d 0 %d\r\n", i, i % 2);
        fflush(file);
        expect_shape("long.xyz", -POINTS, (vector3){POINTS - 1, 0, 1});
        fprintf(file, "%*s\n", shift ? 0 : INPUT_MAX_LINE, "end");
        assert_int_equal(fclose(file), 0);
        expect_refusal("long.xyz", shift ? SSK_DAMAGED : SSK_UNSUPPORTED, "line 60002");
    }
}

static void utf16_crosses_the_buffers_edge(void **state) {
    enum { POINTS = 40000 };
    (void)state;
    for (int shift = 0; shift < 3; shift++) {
        FILE *file = fopen("wide.xyz", "w");
        assert_non_null(file);
        fputs("\xff\xfe", file);
        for (int i = 0; i < POINTS; i++) {
            char line[32];
            for (int c = 0, length = sprintf(line, "%*s%d 0 %d #", i ? 0 : shift, "", i, i % 2); c < length;
                 c++)
                fprintf(file, "%c%c", line[c], 0);
            /* Letters of three and of four bytes in UTF-8. */
            fwrite("\xcb\x7a\x3d\xd8\x01\xde\x3d\xd8\x01\xde\r\0\n", 1, 14, file);
        }
        assert_int_equal(fclose(file), 0);
        expect_shape("wide.xyz", -POINTS, (vector3){POINTS - 1, 0, 1});
    }
}

static void numbers_agree_with_the_c_library(void **state) {
    random_stream random = random_seeded(1);
    (void)state;
    for (int i = 0; i < 20000; i++) {
        char text[128];
        double value = ldexp(random_normal(&random), i % 160 - 80), parsed;
        snprintf(text, sizeof text, i % 2 ? "%.*e\n" : "%.*f\n", i % 25, value);
        input in = {.at = text, .separator = '\n'};
        assert_true(input_number(&in, &parsed));
        assert_true(fabs(parsed - strtod(text, NULL)) <= 1e-15 * fabs(parsed));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_the_same_shape),    cmocka_unit_test(faults_are_named),
        cmocka_unit_test(no_message_quotes_a_foreign_file), cmocka_unit_test(namesakes_are_no_shapes),
        cmocka_unit_test(solids_are_named_parts),           cmocka_unit_test(arrays_are_read_in_either_order),
        cmocka_unit_test(lines_cross_the_buffers_edge),     cmocka_unit_test(utf16_crosses_the_buffers_edge),
        cmocka_unit_test(numbers_agree_with_the_c_library)};
    return RUN_IN_SCRATCH(tests);
}
