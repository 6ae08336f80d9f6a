#include "encode/input.h"

#include "base/memory.h"
#include "encode/arrays.h"
#include "formats/image/image.h"
#include "geometry/diameter.h"
#include "geometry/pose.h"
#include "net/network.h"
#include "sample/views.h"
#include "source/fetch.h"

#include <float.h>
#include <string.h>

input_kind input_kind_of(encode_input input, const ssk_options *reading) {
    if (!input.path)
        return input.photo ? INPUT_PHOTO : INPUT_SHAPE;
    return !image_is_recognised(input.path) ? INPUT_SHAPE : reading->views ? INPUT_VIEWS : INPUT_PHOTO;
}

static size_t photo_bytes(const model_config *config) { return 3 * sample_view_bytes(&config->sample); }

static ssk_status read_photo(encode_input input, const model_config *config, input_content *content) {
    if (!net_kind(config)->takes_photos)
        return input.path ? FAIL(SSK_UNSUPPORTED,
                                 "is a photo, and this model describes only shapes; "
                                 "`shapeseek import facebook/dinov2-small` makes one that describes both")
                          : FAIL(SSK_UNSUPPORTED, "this model describes only shapes, not photos");
    if (!(content->rgb = memory_aligned(photo_bytes(config))))
        return SSK_NO_MEMORY;
    return input.path ? photo_read(input.path, &config->photo, content->rgb)
                      : photo_from_pixels(input.photo, &config->photo, content->rgb);
}

ssk_status input_read(encode_input input, input_kind kind, const model_config *config,
                      const ssk_options *reading, input_content *content) {
    *content = (input_content){.kind = kind, .path = input.path};
    if (kind != INPUT_SHAPE)
        return kind == INPUT_PHOTO ? read_photo(input, config, content) : SSK_OK;
    return input.path ? shape_fetch(input.path, reading->memory, &content->surface)
                      : shape_from_arrays(input.geometry, &content->surface);
}

float input_size(const input_content *content) {
    const shape *surface = &content->surface;
    double millimetres = surface->metres > 0 ? 1000 * surface->metres : 1;
    return content->kind == INPUT_SHAPE ? (float)fmin(shape_diameter(surface) * millimetres, FLT_MAX) : 0;
}

static ssk_status read_ready_made(const sample_space *space, const model_config *config,
                                  const ssk_options *reading, const char *path) {
    if (reading->turn)
        return FAIL(SSK_INVALID, "ready-made views cannot be turned");
    TRY(views_read(path, config->sample.views, config->sample.side, space->views));
    memset(space->points, 0, 3 * sizeof(float) * config->sample.points);
    memset(space->fingerprint, 0, FINGERPRINT_SIZE * sizeof(float));
    if (!config_reads_points(config))
        return SSK_OK;
    char *cloud = NULL;
    TRY(views_find_cloud(path, &cloud));
    ssk_status status = sample_file(space->buffers, cloud, reading->up, 1, space->points, NULL);
    free(cloud);
    return status;
}

static ssk_status sample_surface(const sample_space *space, const model_config *config,
                                 const ssk_options *reading, shape *source, int threads) {
    if (reading->turn)
        shape_turn_at_random(
            source,
            random_branch(random_seeded(reading->turn),
                          hash_bytes(source->vertices, source->vertex_count * sizeof *source->vertices).low));
    TRY(sample_shape(space->buffers, source, shape_up(source, reading), threads, space->points,
                     space->views));
    return config->fingerprint ? sample_fingerprint(space->buffers, source, space->fingerprint) : SSK_OK;
}

ssk_status input_sample(input_content *content, const model_config *config, const ssk_options *reading,
                        int threads, const sample_space *space) {
    if (content->kind == INPUT_SHAPE)
        return sample_surface(space, config, reading, &content->surface, threads);
    if (content->kind == INPUT_VIEWS)
        return read_ready_made(space, config, reading, content->path);
    memcpy(space->views, content->rgb, photo_bytes(config));
    return SSK_OK;
}

void input_free(input_content *content) {
    shape_free(&content->surface);
    free(content->rgb);
}

/* Images and the rows of HDF5 files come with their name first. */
const char *input_cause(encode_input input) {
    const char *message = error_message();
    size_t length = input.path ? strlen(input.path) : 0;
    bool named =
        input.path && strncmp(message, input.path, length) == 0 && strncmp(message + length, ": ", 2) == 0;
    return named ? message + length + 2 : message;
}
