/* A model compiled for inference. Each shape runs alone, so nothing else can affect its result. */
#ifndef NET_DESCRIBER_H
#define NET_DESCRIBER_H

#include "net/model.h"
#include "net/network.h"
#include "net/source.h"
#include "nn/program.h"

typedef enum {
    DESCRIBE_DESCRIPTORS,
    DESCRIBE_FEATURES, /* the branches' FEATURE_COUNT outputs, one after another */
    DESCRIBE_RANGES    /* descriptors in f32, while calibrating for int8 */
} describer_job;

struct describer {
    const ssk_model *model;
    nn_program *program;
    void *memory;
    int lanes;
    sample_space *spaces;
    net_inputs inputs;
    nn_value *outputs[FEATURE_COUNT];
    size_t width; /* floats in one shape's result */
};

/* The precision that the model's options ask for on this CPU. */
ssk_status model_precision(const ssk_model *model, nn_precision *precision);

/* Call nn_load on its program after the weights change. */
ssk_status describer_create(ssk_model *model, describer_job job, nn_threading threading, describer **created);
void describer_free(describer *unused);

/* Runs the sample that lies in the lane's space. */
ssk_status describer_run(const describer *self, int lane, float *result);

typedef struct {
    sample_source source;
    const size_t *indices; /* into the source; NULL for 0, 1, 2, ... */
    size_t count;
    float *results;
    bool
        *done; /* with it, a sample that fails to load is reported and left out; without, that is a failure */
    const char *task; /* for progress, as `before` + i of `total`; NULL reports none */
    size_t before, total;
} describer_batch;

ssk_status describer_run_all(const describer *self, const describer_batch *batch);

#endif
