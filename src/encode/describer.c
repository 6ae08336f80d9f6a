#include "encode/describer.h"

#include "base/memory.h"

#include <string.h>

#define PHOTO_RANGES "photos"

/* What the memory limit must leave for the libraries' code and caches, and in each lane for reading and
 * sampling an ordinary file. */
enum { MEGABYTE = 1 << 20, PROCESS_ALLOWANCE = 24 * MEGABYTE, LANE_ALLOWANCE = 24 * MEGABYTE };

static bool has_ranges(const neural_model *model, bool photos) {
    for (size_t i = 0; i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i];
        if (nn_is_range(tensor) &&
            (strncmp(tensor->name.text, PHOTO_RANGES ".", sizeof PHOTO_RANGES) == 0) == photos)
            return true;
    }
    return false;
}

ssk_status describer_precision(const neural_model *model, ssk_precision wanted, bool photos,
                               nn_precision *precision) {
    bool quantized = has_ranges(model, photos);
    if (wanted == SSK_INT8 && !quantized)
        return model_is_quantized(model)
                   ? FAIL(SSK_INVALID,
                          "the model was quantized without %s, so it cannot describe them in int8",
                          photos ? "photos" : "shapes")
                   : FAIL(SSK_INVALID,
                          "int8 needs a model that `shapeseek quantize` has written, and does not train");
    return nn_choose_precision(wanted, quantized, precision);
}

void describer_free(describer *unused) {
    if (unused) {
        nn_program_free(unused->program);
        sample_spaces_free(unused->spaces, unused->lanes);
        free(unused->memory);
        free(unused);
    }
}

static bool takes_rgb(const describer *self) {
    return self->request.job == DESCRIBE_PHOTOS || self->request.job == DESCRIBE_TOKENS;
}

static bool takes_fingerprint(const describer *self) {
    return self->request.job == DESCRIBE_SHAPES && self->model->config.fingerprint && !self->request.prepared;
}

static ssk_status make_inputs(describer *self, nn_graph *graph) {
    const model_config *config = &self->model->config;
    int points = self->request.keep_points ? self->request.keep_points : config->sample.points;
    int views = self->request.keep_views ? self->request.keep_views : config->sample.views;
    if (takes_rgb(self)) {
        nn_graph_name_ranges(graph, (nn_name){PHOTO_RANGES});
        self->inputs = net_make_photo_input(graph, config);
        return SSK_OK;
    }
    if (views > config->sample.views)
        return FAIL(SSK_INVALID, "the model has %d views, so %d cannot be kept", config->sample.views, views);
    if (points && !config->sample.points)
        return FAIL(SSK_INVALID, "the model reads no points");
    if (points && (points > config->sample.points || points < config->neighbours))
        return FAIL(SSK_INVALID, "the model can keep from %d to %d points", config->neighbours,
                    config->sample.points);
    self->inputs = net_make_inputs(graph, config, 1, points, views);
    return SSK_OK;
}

static void make_outputs(describer *self, nn_graph *graph) {
    const model_config *config = &self->model->config;
    if (self->request.job == DESCRIBE_FEATURES) {
        net_features features = net_extract(graph, config, &self->inputs);
        memcpy(self->outputs, features.levels, sizeof self->outputs);
    } else if (self->request.job == DESCRIBE_TOKENS) {
        self->outputs[0] = net_vit_below(graph, config, self->inputs.views, self->request.frozen_layers);
    } else {
        net_outputs made = net_kind(config)->describe(graph, config, &self->inputs, self->model->class_count);
        self->outputs[0] = config->class_share < 1 ? nn_unit_rows(graph, made.embedding) : NULL;
        self->outputs[1] = config->class_share > 0 ? made.scores : NULL;
    }
    self->width = takes_fingerprint(self) ? FINGERPRINT_SIZE : 0;
    for (int i = 0; i < FEATURE_COUNT; i++)
        self->width += self->outputs[i] ? nn_item_size(nn_shape_of(nn_output(self->outputs[i]))) : 0;
}

static ssk_status compile(describer *self, neural_model *model, const ssk_options *options, int threads) {
    nn_precision precision = NN_F32;
    if (!self->request.calibrating)
        TRY(describer_precision(model, options->precision, takes_rgb(self), &precision));
    nn_graph *graph = nn_graph_create(&model->weights,
                                      self->request.calibrating ? NN_CALIBRATING : NN_INFERENCE, precision);
    if (!graph)
        return SSK_NO_MEMORY;
    nn_graph_fail(graph, make_inputs(self, graph));
    if (self->inputs.views)
        make_outputs(self, graph);
    self->lanes = self->request.threading == NN_ONE_TEAM ? 1 : threads;
    return nn_compile(graph, threads, self->request.threading, &self->program);
}

static size_t bytes_held(const neural_model *model) {
    size_t bytes = PROCESS_ALLOWANCE;
    for (size_t i = 0; i < model->weights.count; i++)
        bytes += model->weights.tensors[i]->count * sizeof(float);
    return bytes;
}

/* Compiles for as many threads as the memory limit allows. */
static ssk_status compile_within_limit(describer *self, neural_model *model, const ssk_options *options) {
    size_t limit = options->memory;
    for (int threads = options->threads;;) {
        TRY(compile(self, model, options, threads));
        size_t held = bytes_held(model) + self->request.other_bytes, room = limit - MIN(held, limit),
               needed = nn_memory_needed(self->program) + (size_t)self->lanes * LANE_ALLOWANCE;
        /* Shapes come first, and must leave room for the photos' network. */
        if (threads > 1 && model_describes_photos(model) && self->request.job == DESCRIBE_SHAPES)
            room /= 2;
        if (needed <= room) {
            self->spare_bytes = room - needed;
            return SSK_OK;
        }
        if (threads == 1)
            return FAIL(SSK_NO_MEMORY,
                        "describing with this model needs %zu MB of memory, and the limit is %zu MB",
                        divide_up(held + needed, MEGABYTE), limit / MEGABYTE);
        threads = MAX((int)(room * (size_t)threads / needed), 1);
        nn_program_free(self->program);
        self->program = NULL;
    }
}

static ssk_status build(describer *self, neural_model *model, const ssk_options *options) {
    TRY(compile_within_limit(self, model, options));
    TRY(sample_spaces_create(&model->config.sample, self->lanes, &self->spaces));
    if (!(self->memory = memory_aligned(nn_memory_needed(self->program))))
        return SSK_NO_MEMORY;
    nn_bind(self->program, self->memory);
    return nn_load(self->program);
}

ssk_status describer_create(neural_model *model, const ssk_options *options, describer_request request,
                            describer **created) {
    describer *self = NEW(describer, 1);
    *created = NULL;
    if (!self)
        return SSK_NO_MEMORY;
    self->model = model;
    self->request = request;
    ssk_status status = build(self, model, options);
    if (status == SSK_OK)
        *created = self;
    else
        describer_free(self);
    return status;
}

static void fill_inputs(const describer *self, int lane) {
    const sample_settings *settings = &self->model->config.sample;
    const sample_space *space = &self->spaces[lane];
    const net_inputs *inputs = &self->inputs;
    if (inputs->points)
        memcpy(nn_data(self->program, lane, inputs->points), space->points,
               nn_item_size(nn_shape_of(inputs->points)) * sizeof(float));
    size_t bytes = nn_item_size(nn_shape_of(inputs->views));
    int32_t *slots = inputs->slots ? nn_data(self->program, lane, inputs->slots) : NULL;
    for (int view = 0, views = nn_shape_of(inputs->views).items; view < views; view++) {
        int camera = view * settings->views / views;
        memcpy((uint8_t *)nn_data(self->program, lane, inputs->views) + view * bytes,
               space->views + camera * bytes, bytes);
        if (slots) {
            slots[0] = 0;
            slots[1 + view] = 1 + camera;
        }
        if (inputs->cameras)
            ((int32_t *)nn_data(self->program, lane, inputs->cameras))[view] = camera;
    }
}

/* Turns the class scores into probabilities, and gives each part its share of a dot product. */
static void blend_classes(const neural_model *model, float *descriptor) {
    const model_config *config = &model->config;
    int width = model_embedding_width(model);
    float *scores = descriptor + width;
    net_soften(scores, model->class_count,
               config->class_sharpness * (net_kind(config)->cosine_scores ? config->scale : 1));
    float gain = sqrtf(config->class_share / simd.dot(scores, scores, model->class_count));
    for (int i = 0; i < width + model->class_count; i++)
        descriptor[i] *= i < width ? sqrtf(1 - config->class_share) : gain;
}

static void append_fingerprint(float *descriptor, float *end, const float *fingerprint) {
    float rest = sqrtf(1 - simd.dot(fingerprint, fingerprint, FINGERPRINT_SIZE));
    memcpy(end, fingerprint, FINGERPRINT_SIZE * sizeof(float));
    while (descriptor < end)
        *descriptor++ *= rest;
}

ssk_status describer_run(const describer *self, int lane, float *result) {
    fill_inputs(self, lane);
    TRY(nn_run(self->program, lane));
    float *to = result;
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (self->outputs[i])
            to = mempcpy(to, nn_data(self->program, lane, self->outputs[i]),
                         nn_item_size(nn_shape_of(self->outputs[i])) * sizeof(float));
    if (self->request.job <= DESCRIBE_PHOTOS && self->outputs[1])
        blend_classes(self->model, result);
    if (takes_fingerprint(self))
        append_fingerprint(result, to, self->spaces[lane].fingerprint);
    return isfinite(simd.dot(result, result, (int)self->width))
               ? SSK_OK
               : FAIL(SSK_DIVERGED, "the model gives numbers that are not finite");
}
