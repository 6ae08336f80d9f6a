/* SGD with momentum, plain or Nesterov's, and AdamW. Their state is tensors named "optimizer.*" among the
 * weights, so that a checkpoint holds it. */
#ifndef NN_OPTIMIZER_H
#define NN_OPTIMIZER_H

#include "nn/graph.h"

#define OPTIMIZER_PREFIX "optimizer"

enum { OPTIMIZER_SGD, OPTIMIZER_ADAMW, OPTIMIZER_NESTEROV };
enum { SCHEDULE_CONSTANT, SCHEDULE_COSINE, SCHEDULE_STEP, SCHEDULE_INVERSE };

/* The keys of a preset's [train] that a [stage.NAME] section can override. */
typedef struct {
    int epochs, epoch_steps, batch, optimizer, schedule;
    float learning_rate, backbone_rate, weight_decay, momentum, warmup;
} stage_config;

typedef struct {
    float *weight, *gradient, *first, *second;
    size_t count;
    bool in_backbone;
} optimizer_slice;

typedef struct {
    const stage_config *settings;
    float *gradients; /* of all trained tensors, in one block, in the order of their first use */
    size_t gradient_count;
    optimizer_slice *slices;
    size_t slice_count, slice_capacity;
} optimizer;

/* Gives each tensor that `graph` trains a gradient of zeros. The block's size is a multiple of `padding`. */
ssk_status optimizer_create(optimizer *self, const stage_config *settings, nn_weights *weights,
                            const nn_graph *graph, size_t padding);
void optimizer_free(optimizer *self);

/* Step `step` of a stage's `steps`, from 0, at the schedule's rate. Clears the gradients. */
void optimizer_step(const optimizer *self, int64_t step, int64_t steps, int threads);

#endif
