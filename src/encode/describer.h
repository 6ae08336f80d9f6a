/* A model compiled for inference. Each shape runs alone, so nothing else can affect its result. */
#ifndef ENCODE_DESCRIBER_H
#define ENCODE_DESCRIBER_H

#include "encode/space.h"
#include "model/model.h"
#include "nn/program.h"

typedef enum {
    DESCRIBE_SHAPES,
    DESCRIBE_PHOTOS,
    DESCRIBE_FEATURES, /* of SCA-PVNet's branches: their outputs, one after another */
    DESCRIBE_TOKENS    /* of an RGB image, as they leave T3DRN's frozen layers */
} describer_job;

typedef struct {
    describer_job job;
    nn_threading threading;
    int keep_views, keep_points; /* 0: all */
    bool prepared;               /* the samples come from the training cache, which holds no fingerprints */
    bool calibrating;            /* runs in f32 and widens the ranges that int8 needs */
    int frozen_layers;           /* for DESCRIBE_TOKENS */
    size_t other_bytes;          /* of other programs, which share the memory limit */
} describer_request;

typedef struct {
    const neural_model *model;
    describer_request request;
    nn_program *program;
    void *memory;
    int lanes;
    sample_space *spaces;
    net_inputs inputs;
    nn_value *outputs[FEATURE_COUNT]; /* some may be NULL */
    size_t width;                     /* floats in one result */
    size_t spare_bytes;               /* that the memory limit leaves for large files */
} describer;

/* What `wanted` comes to with this model on this CPU, for shapes or for photos. */
ssk_status describer_precision(const neural_model *model, ssk_precision wanted, bool photos,
                               nn_precision *precision);

/* Takes fewer threads than the options give where their memory limit demands it. Call nn_load on its program
 * after the weights change. */
ssk_status describer_create(neural_model *model, const ssk_options *options, describer_request request,
                            describer **created);
void describer_free(describer *unused);

/* Runs the sample that lies in the lane's space. */
ssk_status describer_run(const describer *self, int lane, float *result);

#endif
