#include "fixture.h"

#include "train/preset.h"

#include "model/model.h"

#include <limits.h>
#include <png.h>
#include <unistd.h>

static const double wedge_vertices[][3] = {{0, 0, 0}, {4, 0, 0}, {0, 2.5, 0}, {0.5, 0.25, 1}};
static const int32_t wedge_triangles[][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}};
const ssk_shape wedge = {.vertices = {wedge_vertices, 4, SSK_FLOAT64, 0},
                         .triangles = {wedge_triangles, 4, SSK_INT32, 0}};

static void write_model(const char *path, const char *preset, const char *const *overrides, size_t count) {
    training_preset settings;
    neural_model *model;
    expect_ok(preset_read(preset, NULL, overrides, count, &settings));
    expect_ok(model_new(&settings.model, NULL, 0, 1, &model));
    expect_ok(model_declare(model));
    expect_ok(model_write(model, &model->weights, NULL, path));
    model_release(model);
}

static void write_parts(void) {
    for (int i = 0; i < PART_COUNT; i++) {
        char path[64], text[256];
        const char *folder = i % 2 ? "parts/spike" : "parts/wedge";
        snprintf(path, sizeof path, "%s/%d.off", folder, i);
        snprintf(text, sizeof text,
                 "OFF\n4 4 0\n0 0 0\n%d 0 0\n0 2.5 0\n0.5 0.25 %d\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n",
                 4 + i, i % 2 ? 30 : 1);
        expect_ok(folder_create(folder));
        write_text(path, text);
    }
}

ssk_image write_photo(const char *path, int channels) {
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB, PNG_FORMAT_RGBA};
    static uint8_t pixels[PHOTO_HEIGHT * PHOTO_WIDTH * 4];
    random_stream random = random_seeded(7);
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)random_bits(&random);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = PHOTO_WIDTH,
                     .height = PHOTO_HEIGHT,
                     .format = formats[channels - 1]};
    assert_true(png_image_write_to_file(&png, path, 0, pixels, 0, NULL));
    return (ssk_image){
        .pixels = pixels, .width = PHOTO_WIDTH, .height = PHOTO_HEIGHT, .channels = channels, .stride = 0};
}

int enter_fixture(void **state) {
    static const char *const small[] = {"points.count=32",    "points.widths=8",     "points.outputs=16",
                                        "views.count=2",      "views.size=16",       "views.widths=8 16",
                                        "aggregate.width=16", "aggregate.hidden=16", "descriptor.width=24"};
    static const char *const small_vit[] = {"views.backbone=vit", "views.size=16", "vit.patch=8",
                                            "vit.width=16",       "vit.heads=2",   "vit.hidden=16",
                                            "vit.depth=1",        "vit.blocks=1"};
    ssk_changes changes;
    char path[PATH_MAX];
    assert_non_null(getenv("SOURCE_DIR"));
    snprintf(path, sizeof path, "%s/models", getenv("SOURCE_DIR"));
    if (enter_scratch(state) != 0 || symlink(path, "models") != 0 || !getcwd(path, sizeof path) ||
        setenv("XDG_CACHE_HOME", path, 1) != 0)
        return -1;
    write_model("shapes.model", "models/starter.ini", small, COUNT_OF(small));
    write_model("photos.model", "models/backbone.ini", small_vit, COUNT_OF(small_vit));
    write_parts();
    write_photo("photo.png", 4);
    expect_ok(
        ssk_index_update("parts.index", (const char *[]){"parts"}, 1, "shapes.model", 0, NULL, &changes));
    return 0;
}

ssk_model *open_model(const char *path, ssk_options options) {
    ssk_model *model;
    expect_ok(ssk_model_open(path, &options, &model));
    return model;
}

descriptor describe(ssk_model *model, const char *path) {
    descriptor found = {0};
    expect_ok(ssk_describe(model, path, found.values));
    return found;
}

void expect_same(descriptor found, descriptor wanted) { assert_memory_equal(&found, &wanted, sizeof found); }

void expect_failure(ssk_status found, ssk_status wanted, const char *cause) {
    if (found != wanted || !strstr(ssk_last_error(), cause))
        fail_msg("wanted %s and \"%s\", got %s and \"%s\"", ssk_status_name(wanted), cause,
                 ssk_status_name(found), ssk_last_error());
}

bool same_results(const ssk_results *a, const ssk_results *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same =
            strcmp(a->matches[i].path, b->matches[i].path) == 0 && a->matches[i].score == b->matches[i].score;
    return same;
}
