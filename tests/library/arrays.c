/* Shapes and photos from memory get the descriptors, and the refusals, of their files. */
#include "fixture.h"

#include "generate/generate.h"

static descriptor describe_shape(ssk_model *model, ssk_shape geometry) {
    descriptor found = {0};
    expect_ok(ssk_describe_shape(model, &geometry, found.values));
    return found;
}

static descriptor describe_image(ssk_model *model, ssk_image photo) {
    descriptor found = {0};
    expect_ok(ssk_describe_image(model, &photo, found.values));
    return found;
}

static void write_obj(const char *path, const shape *mesh) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        fprintf(file, "v %.17g %.17g %.17g\n", mesh->vertices[v][0], mesh->vertices[v][1],
                mesh->vertices[v][2]);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        fprintf(file, "f %u %u %u\n", mesh->triangles[t][0] + 1, mesh->triangles[t][1] + 1,
                mesh->triangles[t][2] + 1);
    fclose(file);
}

static void meshes_match_their_files(void **state) {
    (void)state;
    const ssk_options variants[] = {{0}, {.up = SSK_UP_Y}, {.turn = 3}, {.threads = 3, .keep_views = 1}};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        ssk_model *model = open_model(i ? "shapes.model" : "models/starter.safetensors", variants[i]);
        shape made = {0};
        expect_ok(generate_shape((int)i, random_seeded(i), &made));
        write_obj("made.obj", &made);
        ssk_shape geometry = {.vertices = {made.vertices, made.vertex_count, SSK_FLOAT32, 0},
                              .triangles = {made.triangles, made.triangle_count, SSK_UINT32, 0}};
        expect_same(describe_shape(model, geometry), describe(model, "made.obj"));
        shape_free(&made);
        ssk_model_close(model);
    }
}

static void a_surveyed_cloud_keeps_its_digits(void **state) {
    (void)state;
    enum { POINTS = 200 };
    /* Two more columns, as for a colour, and last a scanner's hole. */
    double rows[POINTS + 1][5] = {[POINTS] = {NAN, NAN, NAN}};
    random_stream random = random_seeded(1);
    FILE *file = fopen("survey.xyz", "w");
    for (int i = 0; i < POINTS; i++) {
        for (int column = 0; column < 5; column++)
            rows[i][column] = 5e6 + (double)random_below(&random, 1024 >> column) / 512;
        fprintf(file, "%.9f %.9f %.9f\n", rows[i][0], rows[i][1], rows[i][2]);
    }
    fclose(file);
    ssk_model *model = open_model("shapes.model", (ssk_options){0});
    expect_same(describe_shape(model, (ssk_shape){.vertices = {rows, POINTS + 1, SSK_FLOAT64, sizeof *rows}}),
                describe(model, "survey.xyz"));
    ssk_model_close(model);
}

static void types_and_strides_change_nothing(void **state) {
    (void)state;
    struct __attribute__((packed)) {
        char tag;
        float vertex[3];
        int64_t triangle[3];
    } records[4];
    for (int i = 0; i < 12; i++) {
        records[i / 3].vertex[i % 3] = (float)((const double *)wedge.vertices.data)[i];
        records[i / 3].triangle[i % 3] = ((const int32_t *)wedge.triangles.data)[i];
    }
    ssk_shape interleaved = {.vertices = {(char *)records + 1, 4, SSK_FLOAT32, sizeof *records},
                             .triangles = {(char *)records + 13, 4, SSK_INT64, sizeof *records}};
    ssk_model *model = open_model("shapes.model", (ssk_options){0});
    expect_same(describe_shape(model, wedge), describe(model, A_PART));
    expect_same(describe_shape(model, interleaved), describe(model, A_PART));
    ssk_model_close(model);
}

static void bad_shapes_are_refused(void **state) {
    (void)state;
    static const float in_a_line[][3] = {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3}}, one_place[2][3],
                       with_nan[][3] = {{0, 0, 0}, {1, NAN, 0}};
    static const double far[][3] = {{0, 0, 0}, {1e300, 0, 0}};
    static const int64_t negative[] = {0, 1, -1}, past[] = {1, 2, 4}, wrapping[] = {0, 1, (1LL << 32) + 2};
    const ssk_rows none = {0}, vertices = wedge.vertices;
    const struct {
        ssk_shape geometry;
        ssk_status status;
        const char *cause;
    } cases[] = {
        {{.vertices = none, .triangles = none}, SSK_DAMAGED, "no vertices"},
        {{.vertices = {with_nan, 2, SSK_FLOAT32, 0}, .triangles = none}, SSK_DAMAGED, "not finite"},
        {{.vertices = {far, 2, SSK_FLOAT64, 0}, .triangles = none}, SSK_UNSUPPORTED, "beyond the limit"},
        {{.vertices = {one_place, 2, SSK_FLOAT32, 0}, .triangles = none}, SSK_DAMAGED, "in one place"},
        {{.vertices = {in_a_line, 4, SSK_FLOAT32, 0}, .triangles = wedge.triangles}, SSK_DAMAGED, "no area"},
        {{.vertices = vertices, .triangles = {negative, 1, SSK_INT64, 0}}, SSK_DAMAGED, "vertex -1"},
        {{.vertices = vertices, .triangles = {past, 1, SSK_INT64, 0}}, SSK_DAMAGED, "vertex 4"},
        {{.vertices = vertices, .triangles = {wrapping, 1, SSK_INT64, 0}}, SSK_DAMAGED, "vertex 4294967298"},
        {{.vertices = vertices, .triangles = {in_a_line, 1, SSK_FLOAT32, 0}}, SSK_INVALID, "integer type"},
        {{.vertices = vertices, .triangles = {NULL, 1, SSK_INT32, 0}}, SSK_INVALID, "triangles is NULL"},
        {{.vertices = {far, 2, (ssk_type)9, 0}, .triangles = none}, SSK_INVALID, "unknown type"},
        {{.vertices = {far, 2, SSK_FLOAT64, 3}, .triangles = none}, SSK_INVALID, "stride"},
        {{.vertices = {far, 2, SSK_FLOAT64, (size_t)-24}, .triangles = none}, SSK_INVALID, "negative"},
        {{.vertices = {far, (size_t)-1, SSK_FLOAT64, 0}, .triangles = none}, SSK_INVALID, "negative"},
    };
    ssk_model *model = open_model("shapes.model", (ssk_options){0});
    descriptor unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_failure(ssk_describe_shape(model, &cases[i].geometry, unused.values), cases[i].status,
                       cases[i].cause);
    expect_same(describe_shape(model, wedge), describe(model, A_PART));
    ssk_model_close(model);
}

static void pixels_match_their_files(void **state) {
    (void)state;
    ssk_model *model = open_model("photos.model", (ssk_options){0});
    for (int channels = 1; channels <= 4; channels++) {
        ssk_image photo = write_photo("other.png", channels);
        descriptor wanted = describe(model, "other.png");
        expect_same(describe_image(model, photo), wanted);

        uint8_t padded[PHOTO_HEIGHT][4 * PHOTO_WIDTH + 3];
        size_t row = PHOTO_WIDTH * (size_t)channels;
        for (int y = 0; y < PHOTO_HEIGHT; y++)
            memcpy(padded[y], photo.pixels + y * row, row);
        expect_same(describe_image(model, (ssk_image){.pixels = *padded,
                                                      .width = photo.width,
                                                      .height = photo.height,
                                                      .channels = channels,
                                                      .stride = sizeof *padded}),
                    wanted);
    }
    expect_same(describe_shape(model, wedge), describe(model, A_PART));
    ssk_model_close(model);
}

static void bad_photos_are_refused(void **state) {
    (void)state;
    static const uint8_t pixels[12];
    const struct {
        ssk_image photo;
        ssk_status status;
        const char *cause;
    } cases[] = {
        {{.pixels = NULL, .width = 2, .height = 2, .channels = 3, .stride = 0},
         SSK_INVALID,
         "pixels is NULL"},
        {{.pixels = pixels, .width = 0, .height = 2, .channels = 3, .stride = 0}, SSK_INVALID, "0 x 2"},
        {{.pixels = pixels, .width = 2, .height = -2, .channels = 3, .stride = 0}, SSK_INVALID, "2 x -2"},
        {{.pixels = pixels, .width = 1, .height = 1, .channels = 5, .stride = 0}, SSK_INVALID, "5 channels"},
        {{.pixels = pixels, .width = 2, .height = 2, .channels = 3, .stride = 5}, SSK_INVALID, "stride"},
        {{.pixels = pixels, .width = 2, .height = 2, .channels = 3, .stride = (size_t)-6},
         SSK_INVALID,
         "negative"},
        {{.pixels = pixels, .width = 60000, .height = 60000, .channels = 3, .stride = 0},
         SSK_UNSUPPORTED,
         "megapixels"},
    };
    ssk_model *model = open_model("photos.model", (ssk_options){0});
    descriptor unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_failure(ssk_describe_image(model, &cases[i].photo, unused.values), cases[i].status,
                       cases[i].cause);
    ssk_model_close(model);
    model = open_model("shapes.model", (ssk_options){0});
    expect_failure(ssk_describe_image(
                       model,
                       &(ssk_image){.pixels = pixels, .width = 2, .height = 2, .channels = 3, .stride = 0},
                       unused.values),
                   SSK_UNSUPPORTED, "only shapes");
    ssk_model_close(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(meshes_match_their_files),
                                       cmocka_unit_test(a_surveyed_cloud_keeps_its_digits),
                                       cmocka_unit_test(types_and_strides_change_nothing),
                                       cmocka_unit_test(bad_shapes_are_refused),
                                       cmocka_unit_test(pixels_match_their_files),
                                       cmocka_unit_test(bad_photos_are_refused)};
    return RUN_IN_FIXTURE(tests);
}
