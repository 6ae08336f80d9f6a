#include "train/align.h"

#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"

#include <omp.h>
#include <string.h>

enum { MOST_PHOTOS_A_CLASS = 100 };

typedef struct {
    const t3drn_images *images;
    nn_program *program;
    void *memory;
    nn_value *image, *camera, *feature;
} extractor;

static ssk_status compile(extractor *self, int domain) {
    const training_context *context = self->images->context;
    neural_model *model = context->model;
    int frozen = preset_frozen_layers(&context->preset);
    nn_precision precision;
    TRY(context_precision(context, &precision));
    nn_graph *graph = nn_graph_create(&model->weights, NN_INFERENCE, precision);
    if (!graph)
        return SSK_NO_MEMORY;
    self->image = net_t3drn_images(graph, &model->config, frozen, 1);
    self->camera = nn_input(graph, (nn_shape){1, 1, 1, 1}, SIMD_S32);
    self->feature = nn_output(net_t3drn_feature(graph, &model->config, frozen, self->image,
                                                domain == DOMAIN_VIEW ? self->camera : NULL));
    TRY(nn_compile(graph, context->options.threads, NN_LANE_A_THREAD, &self->program));
    if (!(self->memory = memory_aligned(nn_memory_needed(self->program))))
        return SSK_NO_MEMORY;
    nn_bind(self->program, self->memory);
    return nn_load(self->program);
}

static ssk_status extract_one(const extractor *self, int domain, size_t sample, float *feature) {
    int lane = omp_get_thread_num();
    TRY(t3drn_image_load(self->images, domain, sample, NULL, nn_data(self->program, lane, self->image),
                         nn_data(self->program, lane, self->camera)));
    TRY(nn_run(self->program, lane));
    memcpy(feature, nn_data(self->program, lane, self->feature),
           sizeof(float) * self->images->context->model->config.vit.width);
    return SSK_OK;
}

/* `samples` is NULL for the first `count`. `features` come as zeros. */
static ssk_status extract(const t3drn_images *images, int domain, const size_t *samples, size_t count,
                          float *features) {
    const training_context *context = images->context;
    const neural_model *model = context->model;
    extractor self = {.images = images};
    error_slot failure = {0};
    atomic_size_t done = 0;
    error_keep(&failure, compile(&self, domain));
#pragma omp parallel for schedule(dynamic) num_threads(context->options.threads)
    for (size_t i = 0; i < count; i++)
        if (failure.status == SSK_OK && cluster_owns(context->options.cluster, i)) {
            error_keep(&failure, extract_one(&self, domain, samples ? samples[i] : i,
                                             features + i * model->config.vit.width));
            size_t about = ++done * (size_t)cluster_size(context->options.cluster);
            error_keep(&failure, report_progress(&context->options, "aligning", MIN(about, count), count));
        }
    nn_program_free(self.program);
    free(self.memory);
    TRY(error_raise(&failure));
    cluster_merge(context->options.cluster, features, count * model->config.vit.width * sizeof(float));
    return SSK_OK;
}

/* Spreads the choice evenly over each class. */
static ssk_status choose_photos(const data_part *photos, int classes, data_part *chosen) {
    size_t(*counts)[2] = memory_zeroed((size_t)classes, sizeof *counts);
    ssk_status status = counts ? part_create(photos->count, chosen) : SSK_NO_MEMORY;
    chosen->count = 0;
    for (size_t i = 0; status == SSK_OK && i < photos->count; i++)
        counts[photos->labels[i]][0]++;
    for (size_t i = 0; status == SSK_OK && i < photos->count; i++) {
        size_t *count = counts[photos->labels[i]];
        if (count[1]++ * MOST_PHOTOS_A_CLASS % count[0] < MOST_PHOTOS_A_CLASS) {
            chosen->indices[chosen->count] = i;
            chosen->labels[chosen->count++] = photos->labels[i];
        }
    }
    free(counts);
    return status;
}

/* The shapes stand in the order of their hashes, so the first are a random choice. */
ssk_status align_model(const t3drn_images *images) {
    const neural_model *model = images->context->model;
    const model_config *config = &model->config;
    data_part photos = {0};
    ssk_status status = choose_photos(&images->parts[DOMAIN_PHOTO], model->class_count, &photos);
    size_t shapes = MIN(images->parts[DOMAIN_VIEW].count, (size_t)config->align_shapes),
           views = shapes * config->sample.views;
    float *features = NEW(float, (photos.count + views) * config->vit.width);
    float *of_views = features ? features + photos.count * config->vit.width : NULL;
    if (status == SSK_OK)
        status =
            features ? extract(images, DOMAIN_PHOTO, photos.indices, photos.count, features) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = extract(images, DOMAIN_VIEW, NULL, views, of_views);
    if (status == SSK_OK)
        status = align_fit(&(alignment){.photos = features,
                                        .views = of_views,
                                        .labels = photos.labels,
                                        .photo_count = (int)photos.count,
                                        .shape_count = (int)shapes,
                                        .view_count = config->sample.views,
                                        .width = config->vit.width,
                                        .classes = model->class_count},
                           nn_weights_find(&model->weights, SHAPE_CLASSIFIER_PREFIX ".weight")->data,
                           nn_weights_find(&model->weights, SHAPE_CLASSIFIER_PREFIX ".bias")->data);
    free(features);
    part_free(&photos);
    return status;
}
