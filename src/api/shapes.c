/* The public functions that inspect and draw shapes. */
#include "base/file.h"
#include "base/memory.h"
#include "base/options.h"
#include "image/encode.h"
#include "image/image.h"
#include "image/thumbnail.h"
#include "net/model.h"
#include "shape/sample.h"

#include <string.h>

enum { THUMBNAIL_AZIMUTH = -35 };

ssk_status ssk_inspect_shape(const char *path, ssk_shape_info *info) {
    NOT_NULL(path, info);
    shape loaded;
    TRY(shape_read(path, &loaded));
    shape_measures measures = shape_measure(&loaded);
    *info = (ssk_shape_info){.triangles = measures.triangles,
                             .points = measures.points,
                             .area = measures.area,
                             .has_up = loaded.has_up,
                             .up = loaded.up,
                             .metres = loaded.metres};
    memcpy(info->extent, measures.extent, sizeof info->extent);
    shape_free(&loaded);
    return SSK_OK;
}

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
    ssk_status status = image_encode_grey_png(grid, (int)(columns * side), (int)(rows * side), png);
    free(grid);
    return status;
}

static ssk_status render_file(const char *path, const sample_settings *settings, double azimuth,
                              const ssk_options *given, ssk_buffer *png) {
    ssk_options options;
    shape loaded;
    sampler *buffers = NULL;
    TRY(options_resolve(given, &options));
    TRY(shape_read(path, &loaded));
    sample_pose(settings, &loaded, shape_up(&loaded, &options));
    uint8_t *views = memory_aligned((size_t)settings->views * sample_view_bytes(settings));
    ssk_status status = views ? sampler_create(settings, &buffers) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = sample_turned_views(buffers, &loaded, azimuth, options.threads, views);
    if (status == SSK_OK)
        status = encode_grid(settings, views, png);
    sampler_free(buffers);
    free(views);
    shape_free(&loaded);
    return error_about(path, status);
}

ssk_status ssk_render_thumbnail(const char *path, int side, const ssk_options *options, ssk_buffer *png) {
    sample_settings settings = {
        .views = 1, .side = side, .supersample = 3, .framing = FRAMING_TIGHT, .elevation = 25};
    NOT_NULL(path, png);
    *png = (ssk_buffer){0};
    if (side < 1 || side > SAMPLE_MAX_SIDE)
        return FAIL(SSK_INVALID, "a thumbnail's side must be from 1 to %d pixels, not %d", SAMPLE_MAX_SIDE,
                    side);
    if (image_is_recognised(path))
        return image_thumbnail(path, side, png);
    return render_file(path, &settings, THUMBNAIL_AZIMUTH, options, png);
}

ssk_status ssk_render_views(const ssk_model *model, const char *path, const ssk_options *options,
                            ssk_buffer *png) {
    static const sample_settings paper = {.views = 12, .side = 224, .supersample = 1, .elevation = 30};
    NOT_NULL(path, png);
    *png = (ssk_buffer){0};
    if (model && !model->config.sample.views)
        return FAIL(SSK_INVALID, "the model has no views");
    return render_file(path, model ? &model->config.sample : &paper, 0,
                       model && !options ? &model->options : options, png);
}
