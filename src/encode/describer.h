/* A model compiled for inference. Each shape runs alone, so nothing else can affect its result. */
#ifndef ENCODE_DESCRIBER_H
#define ENCODE_DESCRIBER_H

#include "encode/source.h"
#include "model/model.h"
#include "net/network.h"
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
} describer_request;

struct describer {
    const ssk_model *model;
    describer_request request;
    nn_program *program;
    void *memory;
    int lanes;
    sample_space *spaces;
    net_inputs inputs;
    nn_value *outputs[FEATURE_COUNT]; /* some may be NULL */
    size_t width;                     /* floats in one result */
    size_t spare_bytes;               /* that the memory limit leaves for large files */
};

/* The precision that the model's options ask for on this CPU, for shapes or for photos. */
ssk_status model_precision(const ssk_model *model, bool photos, nn_precision *precision);

/* Takes fewer threads than the options give where their memory limit demands it. Call nn_load on its program
 * after the weights change. */
ssk_status describer_create(ssk_model *model, describer_request request, describer **created);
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
    bool by_index; /* `results` and `done` are indexed as the source is, and `indices` rise */
} describer_batch;

/* The ranks of a cluster share the work, and all get the results. */
ssk_status describer_run_all(const describer *self, const describer_batch *batch);
/* The same for a source that reads `paths`. Large files wait for each other where they would not fit. */
ssk_status describer_run_files(const describer *self, const char *const *paths, const describer_batch *batch);

#endif
