/* The public functions that draw a shape or a photo. */
#include "base/file.h"
#include "base/memory.h"
#include "base/options.h"
#include "encode/encoder.h"
#include "formats/image/encode.h"
#include "formats/image/image.h"
#include "source/fetch.h"

#include <string.h>

typedef ssk_status view_encoder(const sample_settings *settings, const uint8_t *views, ssk_buffer *png);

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

enum { FINER = 2, BACKGROUND = 255, DARKEST = 38, LIGHTEST = 230, RGBA = 4 }; /* the greys are render.c's */

/* The rendered pixels that a picture's pixel covers give its shade and its opacity. The colours are those of
 * data/serve/painter.js. */
static void tint_pixel(const uint8_t *greys, size_t stride, uint8_t pixel[RGBA]) {
    static const int dark[3] = {38, 64, 120}, light[3] = {168, 199, 250};
    int covered = 0, sum = 0;
    for (int i = 0; i < FINER * FINER; i++) {
        int grey = greys[i / FINER * stride + i % FINER];
        if (grey != BACKGROUND) {
            covered++;
            sum += MAX(0, MIN(grey, LIGHTEST) - DARKEST);
        }
    }
    for (int c = 0; c < 3 && covered; c++)
        pixel[c] = (uint8_t)(dark[c] + (light[c] - dark[c]) * sum / (covered * (LIGHTEST - DARKEST)));
    pixel[3] = (uint8_t)(255 * covered / (FINER * FINER));
}

static ssk_status encode_tinted(const sample_settings *settings, const uint8_t *view, ssk_buffer *png) {
    size_t side = (size_t)settings->side / FINER;
    uint8_t *pixels = NEW(uint8_t, RGBA * side * side);
    if (!pixels)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < side * side; i++)
        tint_pixel(view + FINER * (i / side * FINER * side + i % side), FINER * side, pixels + RGBA * i);
    ssk_status status = image_encode_png(pixels, PIXELS_RGBA, (int)side, (int)side, true, png);
    free(pixels);
    return status;
}

static ssk_status render_file(const char *path, const sample_settings *settings, const ssk_options *given,
                              view_encoder *encode, ssk_buffer *png) {
    ssk_options options;
    shape loaded;
    sampler *buffers = NULL;
    TRY(options_resolve(given, &options));
    TRY(shape_read_within(path, options.memory, &loaded));
    sample_pose(settings, &loaded, shape_up(&loaded, &options));
    uint8_t *views = memory_aligned((size_t)settings->views * sample_view_bytes(settings));
    ssk_status status = views ? sampler_create(settings, &buffers) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = sample_views(buffers, &loaded, options.threads, views);
    if (status == SSK_OK)
        status = encode(settings, views, png);
    sampler_free(buffers);
    free(views);
    shape_free(&loaded);
    return error_about(path, status);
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

static ssk_status draw_picture(const char *path, int side, bool tinted, const ssk_options *options,
                               ssk_buffer *png) {
    int finer = tinted ? FINER : 1;
    *png = (ssk_buffer){0};
    if (side < 1 || side > SAMPLE_MAX_SIDE / finer)
        return FAIL(SSK_INVALID, "a picture's side must be from 1 to %d pixels, not %d",
                    SAMPLE_MAX_SIDE / finer, side);
    if (image_is_recognised(path))
        return crop_photo(path, side, png);
    const sample_settings settings = {.views = 1,
                                      .side = finer * side,
                                      .supersample = tinted ? 1 : 3,
                                      .framing = FRAMING_TIGHT,
                                      .elevation = 25,
                                      .azimuth = -35};
    return render_file(path, &settings, options, tinted ? encode_tinted : encode_grid, png);
}

ssk_status ssk_render_thumbnail(const char *path, int side, const ssk_options *options, ssk_buffer *png) {
    NOT_NULL(path, png);
    return draw_picture(path, side, false, options, png);
}

ssk_status ssk_preview_picture(const char *path, int side, const ssk_options *options, ssk_buffer *png) {
    NOT_NULL(path, png);
    return draw_picture(path, side, true, options, png);
}

ssk_status ssk_render_views(const ssk_model *model, const char *path, const ssk_options *options,
                            ssk_buffer *png) {
    static const sample_settings paper = {.views = 12, .side = 224, .supersample = 1, .elevation = 30};
    NOT_NULL(path, png);
    *png = (ssk_buffer){0};
    if (model && !model->model->config.sample.views)
        return FAIL(SSK_INVALID, "the model has no views");
    return render_file(path, model ? &model->model->config.sample : &paper,
                       model && !options ? &model->options : options, encode_grid, png);
}
