#include "net/describer.h"

#include "base/memory.h"
#include "base/options.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

ssk_status model_precision(const ssk_model *model, nn_precision *precision) {
    ssk_precision wanted = model->options.precision;
    bool quantized = model_is_quantized(model);
    if (!simd_cap_is_known())
        return FAIL(SSK_INVALID, "SHAPESEEK_SIMD is not one of: portable avx2 avx512 avx512bf16 neon");
    if (wanted == SSK_BF16 && !nn_has_bf16())
        return FAIL(SSK_UNSUPPORTED, "this CPU has no bf16 instructions; use the precision f32 or auto");
    if (wanted == SSK_INT8 && !quantized)
        return FAIL(SSK_INVALID,
                    "int8 needs a model that `shapeseek quantize` has written, and does not train");
    *precision = wanted == SSK_F32    ? NN_F32
                 : wanted == SSK_BF16 ? NN_BF16
                 : quantized          ? NN_INT8
                 : nn_has_bf16()      ? NN_BF16
                                      : NN_F32;
    return SSK_OK;
}

void describer_free(describer *unused) {
    if (unused) {
        nn_program_free(unused->program);
        sample_spaces_free(unused->spaces, unused->lanes);
        free(unused->memory);
        free(unused);
    }
}

static ssk_status build(describer *self, ssk_model *model, describer_job job, nn_threading threading) {
    const model_config *config = &model->config;
    const ssk_options *options = &model->options;
    int points = options->keep_points ? options->keep_points : config->sample.points;
    int views = options->keep_views ? options->keep_views : config->sample.views;
    if (views > config->sample.views)
        return FAIL(SSK_INVALID, "the model has %d views, so %d cannot be kept", config->sample.views, views);
    if (points > config->sample.points || points < config->neighbours)
        return FAIL(SSK_INVALID, "the model can keep from %d to %d points", config->neighbours,
                    config->sample.points);
    nn_precision precision = NN_F32;
    if (job != DESCRIBE_RANGES)
        TRY(model_precision(model, &precision));
    TRY(sample_spaces_create(&config->sample, self->lanes, &self->spaces));
    nn_graph *graph =
        nn_graph_create(&model->weights, job == DESCRIBE_RANGES ? NN_CALIBRATING : NN_INFERENCE, precision);
    if (!graph)
        return SSK_NO_MEMORY;
    self->inputs = net_make_inputs(graph, config, 1, points, views);
    net_features features = net_extract(graph, config, &self->inputs);
    if (job == DESCRIBE_FEATURES)
        memcpy(self->outputs, features.levels, sizeof self->outputs);
    else
        self->outputs[0] = nn_unit_rows(graph, net_aggregate(graph, config, &features, self->inputs.slots));
    for (int i = 0; i < FEATURE_COUNT && self->outputs[i]; i++)
        self->width += nn_item_size(nn_shape_of(nn_output(self->outputs[i])));
    TRY(nn_compile(graph, options->threads, threading, &self->program));
    if (!(self->memory = memory_aligned(nn_memory_needed(self->program))))
        return SSK_NO_MEMORY;
    nn_bind(self->program, self->memory);
    return nn_load(self->program);
}

ssk_status describer_create(ssk_model *model, describer_job job, nn_threading threading,
                            describer **created) {
    describer *self = *created = NEW(describer, 1);
    if (!self)
        return SSK_NO_MEMORY;
    self->model = model;
    self->lanes = threading == NN_ONE_TEAM ? 1 : model->options.threads;
    ssk_status status = build(self, model, job, threading);
    if (status != SSK_OK) {
        describer_free(self);
        *created = NULL;
    }
    return status;
}

ssk_status describer_run(const describer *self, int lane, float *result) {
    const sample_settings *settings = &self->model->config.sample;
    const sample_space *space = &self->spaces[lane];
    const net_inputs *inputs = &self->inputs;
    memcpy(nn_data(self->program, lane, inputs->points), space->points,
           nn_item_size(nn_shape_of(inputs->points)) * sizeof(float));
    size_t bytes = sample_view_bytes(settings);
    int32_t *slots = inputs->slots ? nn_data(self->program, lane, inputs->slots) : NULL;
    for (int view = 0, views = nn_shape_of(inputs->views).items; view < views; view++) {
        int camera = view * settings->views / views;
        memcpy((uint8_t *)nn_data(self->program, lane, inputs->views) + view * bytes,
               space->views + camera * bytes, bytes);
        if (slots) {
            slots[0] = 0;
            slots[1 + view] = 1 + camera;
        }
    }
    TRY(nn_run(self->program, lane));
    float *to = result;
    for (int i = 0; i < FEATURE_COUNT && self->outputs[i]; i++)
        to = mempcpy(to, nn_data(self->program, lane, self->outputs[i]),
                     nn_item_size(nn_shape_of(self->outputs[i])) * sizeof(float));
    return isfinite(simd.dot(result, result, (int)self->width))
               ? SSK_OK
               : FAIL(SSK_DIVERGED, "the model gives numbers that are not finite");
}

static ssk_status run_one(const describer *self, const describer_batch *batch, size_t i, int lane) {
    ssk_status status =
        batch->source.load(batch->source.user, batch->indices ? batch->indices[i] : i, &self->spaces[lane]);
    if (status == SSK_OK) {
        TRY(describer_run(self, lane, batch->results + i * self->width));
        if (batch->done)
            batch->done[i] = true;
        return SSK_OK;
    }
    if (!batch->done)
        return status;
    report_skipped(&self->model->options);
    return SSK_OK;
}

ssk_status describer_run_all(const describer *self, const describer_batch *batch) {
    error_slot failure = {0};
    atomic_size_t finished = batch->before;
    if (batch->done)
        memset(batch->done, 0, batch->count * sizeof *batch->done);
        /* One lane may be a team, which opens a region of its own. */
#pragma omp parallel for schedule(dynamic) num_threads(self->lanes) if (self->lanes > 1)
    for (size_t i = 0; i < batch->count; i++) {
        if (failure.status == SSK_OK)
            error_keep(&failure, run_one(self, batch, i, omp_get_thread_num()));
        if (failure.status == SSK_OK && batch->task)
            error_keep(&failure,
                       report_progress(&self->model->options, batch->task, ++finished, batch->total));
    }
    return error_raise(&failure);
}
