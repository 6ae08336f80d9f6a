#include "encode/describe.h"

#include "base/memory.h"
#include "cluster/cluster.h"
#include "encode/describer.h"
#include "formats/image/image.h"
#include "source/fetch.h"

#include <string.h>

typedef struct {
    const ssk_model *model;
    const char *const *paths;
    const ssk_options *reading;
    int threads;            /* for one file */
    file_outcome *outcomes; /* may be NULL */
} file_source;

static bool is_photo(const file_source *files, size_t index) {
    return !files->reading->views && image_is_recognised(files->paths[index]);
}

static ssk_status note_outcome(const file_source *files, size_t index, ssk_status status) {
    if (files->outcomes && (files->outcomes[index].status = status) != SSK_OK)
        files->outcomes[index].cause = strdup(error_message());
    return status;
}

static ssk_status load_photo(const void *user, size_t index, const sample_space *space) {
    const file_source *files = user;
    return note_outcome(files, index,
                        photo_read(files->paths[index], &files->model->config.photo, space->views));
}

static ssk_status refuse_photo(const char *path) {
    return FAIL(SSK_UNSUPPORTED,
                "%s: is a photo, and this model describes only shapes; "
                "`shapeseek import facebook/dinov2-small` makes one that describes both",
                path);
}

static ssk_status load_shape(const void *user, size_t index, const sample_space *space) {
    const file_source *files = user;
    const char *path = files->paths[index];
    if (is_photo(files, index))
        return note_outcome(files, index, refuse_photo(path));
    return note_outcome(files, index,
                        sample_space_read_sized(space, &files->model->config, files->reading, path,
                                                files->threads,
                                                files->outcomes ? &files->outcomes[index].size : NULL));
}

static ssk_status model_describer(ssk_model *model, describer_request request, describer **found) {
    describer **kept = &model->describers[request.job == DESCRIBE_PHOTOS][request.threading];
    if (*kept && ((*kept)->request.keep_views != request.keep_views ||
                  (*kept)->request.keep_points != request.keep_points)) {
        describer_free(*kept);
        *kept = NULL;
    }
    if (!*kept)
        TRY(describer_create(model, request, kept));
    *found = *kept;
    return SSK_OK;
}

static describer_request request_for(const ssk_options *reading, bool photos, nn_threading threading) {
    return photos ? (describer_request){.job = DESCRIBE_PHOTOS, .threading = threading}
                  : (describer_request){DESCRIBE_SHAPES,      threading, reading->keep_views,
                                        reading->keep_points, false,     false};
}

ssk_status describe_sample(ssk_model *model, bool photo, sample_source source, float *descriptor) {
    describer *team;
    pthread_mutex_lock(&model->lock);
    ssk_status status = model_describer(model, request_for(&model->options, photo, NN_ONE_TEAM), &team);
    if (status == SSK_OK)
        status = source.load(source.user, 0, team->spaces);
    if (status == SSK_OK)
        status = describer_run(team, 0, descriptor);
    pthread_mutex_unlock(&model->lock);
    return status;
}

/* ---- One file, which is read before the lock is taken ---- */

static ssk_status copy_photo(const void *user, size_t index, const sample_space *space) {
    (void)index;
    const ssk_buffer *rgb = user;
    memcpy(space->views, rgb->bytes, rgb->size);
    return SSK_OK;
}

static ssk_status describe_photo_file(ssk_model *model, const char *path, float *descriptor) {
    const photo_settings *settings = &model->config.photo;
    size_t size = 3 * (size_t)settings->side * (size_t)settings->side;
    ssk_buffer rgb = {memory_aligned(size), size};
    ssk_status status = rgb.bytes ? photo_read(path, settings, rgb.bytes) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = describe_sample(model, true, (sample_source){copy_photo, &rgb}, descriptor);
    free(rgb.bytes);
    return status;
}

typedef struct {
    const ssk_model *model;
    const char *path;
    shape *loaded;
} read_shape;

static ssk_status sample_read_shape(const void *user, size_t index, const sample_space *space) {
    (void)index;
    const read_shape *file = user;
    const ssk_model *model = file->model;
    return error_about(file->path, sample_space_fill(space, &model->config, &model->options, file->loaded,
                                                     model->options.threads));
}

ssk_status describe_file(ssk_model *model, const char *path, float *descriptor) {
    if (image_is_recognised(path)) {
        file_source views = {model, &path, &model->options, model->options.threads, NULL};
        if (model->options.views)
            return describe_sample(model, false, (sample_source){load_shape, &views}, descriptor);
        return model_describes_photos(model) ? describe_photo_file(model, path, descriptor)
                                             : refuse_photo(path);
    }
    shape loaded;
    TRY(shape_read_within(path, model->options.memory, &loaded));
    ssk_status status = describe_sample(
        model, false, (sample_source){sample_read_shape, &(read_shape){model, path, &loaded}}, descriptor);
    shape_free(&loaded);
    return status;
}

/* ---- Many ---- */

/* The shapes, then the photos: each kind has a graph of its own. */
static ssk_status describe_kinds(ssk_model *model, const describe_batch *batch, bool calibrating,
                                 size_t *order) {
    file_source files = {model, batch->paths, batch->reading ? batch->reading : &model->options, 1,
                         batch->outcomes};
    size_t counts[2] = {0, 0};
    const ssk_options *reading = files.reading;
    memset(batch->described, 0, batch->count * sizeof *batch->described);
    if (model->options.cluster) {
        TRY(cluster_agree(model->options.cluster,
                          json_pack("{ss ss sI s[iiiiiiI]}", "Shapeseek's version", PACKAGE_VERSION,
                                    "the model", model_checksum(model), "the number of files",
                                    (json_int_t)batch->total, "the options", (int)model->options.precision,
                                    (int)reading->up, reading->up_is_set, reading->views, reading->keep_views,
                                    reading->keep_points, (json_int_t)reading->turn)));
        ssk_options listing = *reading;
        listing.cluster = model->options.cluster;
        listing.threads = model->options.threads;
        TRY(cluster_agree_on_files(&listing, batch->paths, batch->count));
    }
    for (size_t i = 0; i < batch->count; i++) {
        bool photo = model_describes_photos(model) && is_photo(&files, i);
        order[photo * batch->count + counts[photo]++] = i;
    }
    for (int photos = 0; photos < 2; photos++) {
        describer_request request = request_for(reading, photos, NN_LANE_A_THREAD);
        describer *lanes;
        request.calibrating = calibrating;
        if (!counts[photos])
            continue;
        TRY(calibrating ? describer_create(model, request, &lanes) : model_describer(model, request, &lanes));
        ssk_status status = describer_run_files(lanes, batch->paths,
                                                &(describer_batch){{photos ? load_photo : load_shape, &files},
                                                                   order + photos * batch->count,
                                                                   counts[photos],
                                                                   batch->descriptors,
                                                                   batch->described,
                                                                   "describing",
                                                                   batch->before + photos * counts[0],
                                                                   batch->total,
                                                                   true});
        if (calibrating)
            describer_free(lanes);
        TRY(status);
    }
    return SSK_OK;
}

static ssk_status describe_all(ssk_model *model, const describe_batch *batch, bool calibrating) {
    size_t *order = NEW(size_t, 2 * batch->count);
    ssk_status status = order ? describe_kinds(model, batch, calibrating, order) : SSK_NO_MEMORY;
    free(order);
    return status;
}

ssk_status describe_files(ssk_model *model, const describe_batch *batch) {
    return describe_all(model, batch, false);
}

ssk_status calibrate_on_files(ssk_model *model, const describe_batch *batch) {
    return describe_all(model, batch, true);
}
