/* The public functions that draw a shape or a photo. */
#include "api/display.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/options.h"
#include "encode/encoder.h"
#include "formats/image/encode.h"
#include "formats/image/image.h"
#include "items/items.h"
#include "sample/patches.h"
#include "sample/render.h"
#include "sample/resample.h"
#include "source/fetch.h"

#include <string.h>

/* ---- Grey views ---- */

static ssk_status encode_grid(const sample_settings *settings, const uint8_t *views, ssk_buffer *png) {
    size_t count = (size_t)settings->views, side = (size_t)settings->side;
    size_t columns = (size_t)ceil(sqrt((double)count)), rows = divide_up(count, columns);
    uint8_t *grid = memory_aligned(rows * columns * side * side);
    if (!grid)
        return SSK_NO_MEMORY;
    memset(grid, sample_background(settings), rows * columns * side * side);
    for (size_t v = 0; v < count; v++)
        for (size_t y = 0; y < side; y++)
            memcpy(grid + ((v / columns * side + y) * columns + v % columns) * side,
                   views + (v * side + y) * side, side);
    ssk_status status =
        image_encode_png(grid, PIXELS_GREY, (int)(columns * side), (int)(rows * side), false, png);
    free(grid);
    return status;
}

static ssk_status render_grid(const sample_settings *settings, const shape *posed, int threads,
                              ssk_buffer *png) {
    sampler *buffers = NULL;
    uint8_t *views = memory_aligned((size_t)settings->views * sample_view_bytes(settings));
    ssk_status status = views ? sampler_create(settings, &buffers) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = sample_views(buffers, posed, threads, views);
    if (status == SSK_OK)
        status = encode_grid(settings, views, png);
    sampler_free(buffers);
    free(views);
    return status;
}

static ssk_status render_file(const char *path, const sample_settings *settings, const ssk_options *given,
                              ssk_buffer *png) {
    ssk_options options;
    shape loaded;
    TRY(options_resolve(given, &options));
    TRY(shape_read_within(path, options.memory, &loaded));
    ssk_status status = items_clean(&loaded, NULL);
    if (status == SSK_OK) {
        sample_pose(settings, &loaded, shape_up(&loaded, &options));
        status = render_grid(settings, &loaded, options.threads, png);
    }
    shape_free(&loaded);
    return error_about(path, status);
}

ssk_status ssk_render_views(const ssk_model *model, const char *path, const ssk_options *options,
                            ssk_buffer *png) {
    static const sample_settings paper = {.views = 12, .side = 224, .supersample = 1, .elevation = 30};
    NOT_NULL(path, png);
    *png = (ssk_buffer){0};
    if (model && !model->model->config.sample.views)
        return FAIL(SSK_INVALID, "the model has no views");
    return render_file(path, model ? &model->model->config.sample : &paper,
                       model && !options ? &model->options : options, png);
}

/* ---- Thumbnails ---- */

enum { FINER = 2, BACKGROUND = 255, DARKEST = 38, LIGHTEST = 230, RGBA = 4 }; /* the greys are render.c's */

static sample_settings camera_for(const display *shown, int side, int supersample) {
    return (sample_settings){.views = 1,
                             .side = side,
                             .supersample = supersample,
                             .framing = FRAMING_TIGHT,
                             .elevation = shown->elevation,
                             .azimuth = shown->azimuth};
}

/* A picture's pixel is the mean of the rendered pixels that it covers. What is marked shows through all else.
 * The colours are those of data/serve/painter.js. */
static void tint_pixel(const uint8_t *greys, const uint8_t *marks, size_t stride, uint8_t pixel[RGBA]) {
    static const int plain[2][3] = {{38, 64, 120}, {168, 199, 250}},
                     marked[2][3] = {{133, 56, 5}, {255, 179, 77}};
    int covered = 0, sums[3] = {0};
    for (int i = 0; i < FINER * FINER; i++) {
        size_t at = i / FINER * stride + i % FINER;
        bool is_marked = marks[at] != BACKGROUND;
        int grey = is_marked ? marks[at] : greys[at], light = MAX(0, MIN(grey, LIGHTEST) - DARKEST);
        const int(*ends)[3] = is_marked ? marked : plain;
        covered += grey != BACKGROUND;
        for (int c = 0; c < 3 && grey != BACKGROUND; c++)
            sums[c] += ends[0][c] + (ends[1][c] - ends[0][c]) * light / (LIGHTEST - DARKEST);
    }
    for (int c = 0; c < 3 && covered; c++)
        pixel[c] = (uint8_t)(sums[c] / covered);
    pixel[3] = (uint8_t)(255 * covered / (FINER * FINER));
}

static ssk_status encode_tinted(const uint8_t *greys, const uint8_t *marks, size_t side, ssk_buffer *png) {
    uint8_t *pixels = NEW(uint8_t, RGBA * side * side);
    if (!pixels)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < side * side; i++) {
        size_t at = FINER * (i / side * FINER * side + i % side);
        tint_pixel(greys + at, marks + at, FINER * side, pixels + RGBA * i);
    }
    ssk_status status = image_encode_png(pixels, PIXELS_RGBA, (int)side, (int)side, true, png);
    free(pixels);
    return status;
}

static ssk_status make_drawable(shape *layer) {
    if (layer->triangle_count || !layer->vertex_count)
        return SSK_OK;
    point_pool pool = {0};
    shape patches = {0};
    ssk_status status = patches_build(layer, &pool, &patches);
    pool_free(&pool);
    shape_free(layer);
    *layer = patches;
    return status;
}

/* A view is framed by the vertices, so each layer is drawn with those of both. */
static ssk_status render_layers(display *shown, const sample_settings *settings, uint8_t *views) {
    TRY(make_drawable(shown->layers));
    TRY(make_drawable(shown->layers + 1));
    renderer canvas = {0};
    shape joined;
    ssk_status status = display_join(shown, &joined);
    shape drawn = joined;
    for (size_t i = 0; i < 2 && status == SSK_OK; i++) {
        uint8_t *view =
            memset(views + i * sample_view_bytes(settings), BACKGROUND, sample_view_bytes(settings));
        if (!(drawn.triangle_count = shown->layers[i].triangle_count))
            continue;
        status = render_views(&canvas, settings, &drawn, 1, view);
        drawn.triangles += drawn.triangle_count;
    }
    renderer_free(&canvas);
    shape_free(&joined);
    return status;
}

static ssk_status draw_tinted(display *shown, int side, ssk_buffer *png) {
    const sample_settings settings = camera_for(shown, FINER * side, 1);
    uint8_t *views = memory_aligned(2 * sample_view_bytes(&settings));
    ssk_status status = views ? render_layers(shown, &settings, views) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = encode_tinted(views, views + sample_view_bytes(&settings), (size_t)side, png);
    free(views);
    return status;
}

static ssk_status crop_photo(const char *path, int side, ssk_buffer *png) {
    photo_settings middle = {.side = side, .filter = FILTER_BICUBIC, .fit = FIT_CROP, .crop = 1};
    uint8_t *pixels = NEW(uint8_t, 3 * (size_t)side * (size_t)side);
    ssk_status status = pixels ? photo_read(path, &middle, pixels) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = image_encode_png(pixels, PIXELS_RGB, side, side, false, png);
    free(pixels);
    return status;
}

static void mark_box(const double shares[4], int width, int height, uint8_t *pixels) {
    static const uint8_t orange[3] = {240, 146, 43};
    int left = (int)(shares[0] * width), top = (int)(shares[1] * height), line = MAX(width, height) / 128 + 1;
    int right = (int)ceil(shares[2] * width), bottom = (int)ceil(shares[3] * height);
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            if (MIN(MIN(x - left, right - 1 - x), MIN(y - top, bottom - 1 - y)) < line)
                memcpy(pixels + 3 * ((size_t)y * (size_t)width + (size_t)x), orange, sizeof orange);
}

static ssk_status shrink_photo(const ssk_subject *subject, int side, ssk_buffer *png) {
    image photo;
    double shares[4];
    TRY(image_read(subject->path, side, &photo));
    double scale = side / fmax(photo.full_width, photo.full_height);
    int width = (int)fmax(round(scale * photo.full_width), 1),
        height = (int)fmax(round(scale * photo.full_height), 1);
    uint8_t *pixels = NEW(uint8_t, 3 * (size_t)width * (size_t)height);
    ssk_status status = pixels ? image_resize(&photo, FILTER_BICUBIC, width, height, pixels) : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        photo_box_shares(&photo, subject->box, shares);
        mark_box(shares, width, height, pixels);
        status = image_encode_png(pixels, PIXELS_RGB, width, height, false, png);
    }
    free(pixels);
    free(photo.pixels);
    return status;
}

static ssk_status draw_picture(const ssk_subject *subject, int side, bool tinted, const ssk_options *given,
                               ssk_buffer *png) {
    bool is_image = subject_is_image(subject);
    int largest = SAMPLE_MAX_SIDE / (tinted && !(is_image && subject->uncropped) ? FINER : 1);
    *png = (ssk_buffer){0};
    if (side < 1 || side > largest)
        return FAIL(SSK_INVALID, "a picture's side must be from 1 to %d pixels, not %d", largest, side);
    if (is_image)
        return subject->uncropped ? shrink_photo(subject, side, png) : crop_photo(subject->path, side, png);
    ssk_options options;
    display shown;
    TRY(options_resolve(given, &options));
    TRY(display_load(subject, &options, &shown));
    const sample_settings grey = camera_for(&shown, side, 3);
    ssk_status status = tinted ? draw_tinted(&shown, side, png) : render_grid(&grey, shown.layers, 1, png);
    display_free(&shown);
    return error_about(subject->path, status);
}

ssk_status ssk_render_thumbnail(const char *path, int side, const ssk_options *options, ssk_buffer *png) {
    NOT_NULL(path, png);
    return draw_picture(&(ssk_subject){.path = path}, side, false, options, png);
}

ssk_status ssk_preview_picture(const char *path, int side, const ssk_options *options, ssk_buffer *png) {
    NOT_NULL(path);
    return ssk_subject_picture(&(ssk_subject){.path = path}, side, options, png);
}

ssk_status ssk_subject_picture(const ssk_subject *subject, int side, const ssk_options *options,
                               ssk_buffer *png) {
    NOT_NULL(subject, png);
    NOT_NULL(subject->path);
    CLEARED(subject);
    return draw_picture(subject, side, true, options, png);
}
