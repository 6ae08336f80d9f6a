#include "encode/source.h"

#include "base/memory.h"
#include "formats/image/image.h"
#include "geometry/diameter.h"
#include "geometry/pose.h"
#include "sample/views.h"
#include "source/fetch.h"

#include <float.h>
#include <string.h>

ssk_status sample_spaces_create(const sample_settings *settings, int count, sample_space **created) {
    sample_space *spaces = *created = NEW(sample_space, count);
    size_t floats = 3 * (size_t)settings->points,
           bytes = floats * sizeof(float) + settings->views * sample_view_bytes(settings);
    for (int i = 0; i < count; i++) {
        if (!spaces || !(spaces[i].fingerprint = NEW(float, FINGERPRINT_SIZE)) ||
            !(spaces[i].points = memory_aligned(bytes + 2 * sample_view_bytes(settings))))
            return SSK_NO_MEMORY;
        spaces[i].views = (uint8_t *)(spaces[i].points + floats);
        spaces[i].bytes = bytes;
        TRY(sampler_create(settings, &spaces[i].buffers));
    }
    return SSK_OK;
}

void sample_spaces_free(sample_space *spaces, int count) {
    for (int i = 0; spaces && i < count; i++) {
        if (spaces[i].buffers)
            sampler_free(spaces[i].buffers);
        free(spaces[i].points);
        free(spaces[i].fingerprint);
    }
    free(spaces);
}

static ssk_status read_ready_made(const sample_space *space, const model_config *config,
                                  const ssk_options *reading, const char *path) {
    if (reading->turn)
        return FAIL(SSK_INVALID, "%s: ready-made views cannot be turned", path);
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

ssk_status sample_space_fill(const sample_space *space, const model_config *config,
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

ssk_status sample_space_read_sized(const sample_space *space, const model_config *config,
                                   const ssk_options *reading, const char *path, int threads, float *size) {
    if (size)
        *size = 0;
    if (reading->views && image_is_recognised(path))
        return read_ready_made(space, config, reading, path);
    shape loaded;
    TRY(shape_read_within(path, reading->memory, &loaded));
    if (size)
        *size =
            (float)fmin(shape_diameter(&loaded) * (loaded.metres > 0 ? 1000 * loaded.metres : 1), FLT_MAX);
    ssk_status status = sample_space_fill(space, config, reading, &loaded, threads);
    shape_free(&loaded);
    return error_about(path, status);
}

ssk_status sample_space_read(const sample_space *space, const model_config *config,
                             const ssk_options *reading, const char *path, int threads) {
    return sample_space_read_sized(space, config, reading, path, threads, NULL);
}
