#include "nn/optimizer.h"

#include "base/memory.h"

#include <string.h>

enum { SLICE = 1 << 14 };

static ssk_status add_tensor(optimizer *self, nn_weights *weights, const nn_tensor *tensor) {
    nn_tensor *state[2] = {NULL, NULL};
    for (int i = 0; i < (self->settings->optimizer == OPTIMIZER_ADAMW ? 2 : 1); i++)
        TRY(nn_weights_require(weights,
                               nn_child((nn_name){OPTIMIZER_PREFIX}, "%d.%s", i, tensor->name.text).text,
                               tensor->dims, (nn_initial){NN_CONSTANT, 0}, &state[i]));
    for (size_t at = 0; at < tensor->count; at += SLICE) {
        TRY(RESERVE(self->slices, self->slice_capacity, self->slice_count + 1));
        self->slices[self->slice_count++] =
            (optimizer_slice){.weight = tensor->data + at,
                              .gradient = tensor->gradient + at,
                              .first = state[0]->data + at,
                              .second = state[1] ? state[1]->data + at : NULL,
                              .count = MIN(SLICE, tensor->count - at),
                              .in_backbone = nn_is_under(tensor, "vit") || nn_is_under(tensor, "view_net")};
    }
    return SSK_OK;
}

ssk_status optimizer_create(optimizer *self, const stage_config *settings, nn_weights *weights,
                            const nn_graph *graph, size_t padding) {
    *self = (optimizer){.settings = settings};
    size_t floats = 0;
    bool trained;
    nn_tensor *tensor;
    for (int i = 0; (tensor = nn_graph_tensor(graph, i, &trained)); i++)
        floats += trained ? round_up(tensor->count, 16) : 0;
    self->gradient_count = floats = round_up(floats, padding);
    if (!(self->gradients = memory_aligned(floats * sizeof(float))))
        return SSK_NO_MEMORY;
    float *next = memset(self->gradients, 0, floats * sizeof(float));
    for (int i = 0; (tensor = nn_graph_tensor(graph, i, &trained)); i++)
        if (trained) {
            tensor->gradient = next;
            next += round_up(tensor->count, 16);
            TRY(add_tensor(self, weights, tensor));
        }
    return SSK_OK;
}

void optimizer_free(optimizer *self) {
    free(self->gradients);
    free(self->slices);
    *self = (optimizer){0};
}

static double scheduled_rate(const stage_config *settings, int64_t step, int64_t steps) {
    double done = (double)step / (double)steps, rate = settings->learning_rate;
    if (settings->warmup > 0)
        rate *= fmin(1, (double)(step + 1) / (settings->warmup * (double)steps));
    if (settings->schedule == SCHEDULE_COSINE)
        rate *= (1 + cos(M_PI * done)) / 2;
    if (settings->schedule == SCHEDULE_STEP)
        rate *= pow(0.3, floor(4 * done));
    if (settings->schedule == SCHEDULE_INVERSE)
        rate *= pow(1 + 0.001 * (double)step, -0.75);
    return rate;
}

void optimizer_step(const optimizer *self, int64_t step, int64_t steps, int threads) {
    const stage_config *settings = self->settings;
    const double beta2 = 0.999, taken = (double)step + 1;
    simd_update whole = {.rate = (float)scheduled_rate(settings, step, steps),
                         .decay = settings->weight_decay,
                         .momentum = settings->momentum,
                         .beta2 = (float)beta2,
                         .first_bias = (float)(1 - pow(settings->momentum, taken)),
                         .second_bias = (float)(1 - pow(beta2, taken)),
                         .nesterov = settings->optimizer == OPTIMIZER_NESTEROV};
#pragma omp parallel num_threads(threads)
    {
        uint64_t mode = simd_flush_subnormals();
#pragma omp for schedule(static, 4)
        for (size_t i = 0; i < self->slice_count; i++) {
            optimizer_slice slice = self->slices[i];
            simd_update update = whole;
            update.rate *= slice.in_backbone ? settings->backbone_rate : 1;
            if (slice.second)
                simd.adamw(slice.weight, slice.gradient, slice.first, slice.second, slice.count, &update);
            else
                simd.sgd(slice.weight, slice.gradient, slice.first, slice.count, &update);
        }
        simd_restore_subnormals(mode);
    }
}
