#include "encode/input.h"

#include "base/memory.h"
#include "encode/arrays.h"
#include "formats/image/image.h"
#include "geometry/diameter.h"
#include "geometry/pose.h"
#include "items/subset.h"
#include "net/network.h"
#include "sample/views.h"
#include "source/fetch.h"

#include <float.h>
#include <string.h>

input_kind input_kind_of(encode_input input, const ssk_options *reading) {
    if (!input.path || input.loaded)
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

static ssk_status read_content(encode_input input, input_kind kind, const model_config *config,
                               const ssk_options *reading, input_content *content) {
    *content = (input_content){.kind = kind, .path = input.path};
    if (kind != INPUT_SHAPE)
        return kind == INPUT_PHOTO ? read_photo(input, config, content) : SSK_OK;
    if (input.loaded)
        return shape_copy(input.loaded, &content->surface);
    return input.path ? shape_fetch(input.path, reading->memory, input.is_indexed, &content->surface)
                      : shape_from_arrays(input.geometry, &content->surface);
}

ssk_status input_read(encode_input input, input_kind kind, const model_config *config,
                      const ssk_options *reading, input_content *content) {
    TRY(read_content(input, kind, config, reading, content));
    return kind == INPUT_SHAPE ? items_clean(&content->surface, &content->items.removed) : SSK_OK;
}

ssk_status input_read_items(encode_input input, input_kind kind, const model_config *config,
                            const ssk_options *reading, input_content *content) {
    TRY(read_content(input, kind, config, reading, content));
    return kind == INPUT_SHAPE ? items_find(&content->surface, &content->items) : SSK_OK;
}

static float narrowed(double value) { return (float)fmin(value, FLT_MAX); }

/* A model that keeps a shape upright sees a turned part as another. */
static content_hash geometry_key(const item_part *part, const model_config *config,
                                 const ssk_options *reading) {
    const shape *mesh = &part->mesh;
    uint64_t words[6] = {part->hash, mesh->triangle_count,
                         (uint64_t)reading->keep_views << 32 | (uint32_t)reading->keep_points};
    if (config->sample.pose != POSE_PRINCIPAL || reading->turn) {
        words[3] = hash_bytes(mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices).low;
        words[4] = shape_up(mesh, reading);
        words[5] = reading->turn;
    }
    return hash_bytes(words, sizeof words);
}

encoded_item input_item(const input_content *content, uint32_t number, const model_config *config,
                        const ssk_options *reading, bool with_sizes) {
    const item_part *part = number ? &content->items.parts[number - 1] : NULL;
    encoded_item item = {
        .number = number, .count = part ? part->count : 1, .share = part ? (float)part->share : 1};
    if (part) {
        memcpy(item.name, part->name, sizeof item.name);
        item.geometry = geometry_key(part, config, reading);
    } else {
        item.removed = content->items.removed;
        item.too_many_parts = content->items.too_many_parts;
    }
    if (content->kind != INPUT_SHAPE || !(part || with_sizes))
        return item;
    const shape *surface = part ? &part->mesh : &content->surface;
    double millimetres = surface->metres > 0 ? 1000 * surface->metres : 1;
    float low[3], high[3];
    shape_bounds(surface, low, high);
    for (int axis = 0; axis < 3; axis++)
        item.extent[axis] = narrowed(((double)high[axis] - low[axis]) * millimetres);
    item.size = narrowed(shape_diameter(surface) * millimetres);
    item.volume = narrowed((part ? part->volume : content->items.volume) * pow(millimetres, 3));
    return item;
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

ssk_status input_sample_part(input_content *content, uint32_t number, const model_config *config,
                             const ssk_options *reading, int threads, const sample_space *space) {
    return sample_surface(space, config, reading, &content->items.parts[number - 1].mesh, threads);
}

void input_free(input_content *content) {
    items_free(&content->items);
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
