/* Where training's samples come from, and describing many of them with the weights as they are. */
#ifndef TRAIN_SAMPLES_H
#define TRAIN_SAMPLES_H

#include "encode/describer.h"

/* `load` is called from several threads at once. */
typedef struct {
    ssk_status (*load)(const void *user, size_t index, const sample_space *space);
    const void *user;
} sample_source;

typedef struct {
    sample_source source;
    const size_t *indices; /* into the source; NULL for 0, 1, 2, ... */
    size_t count;
    float *results;   /* [count][width] */
    bool *missing;    /* with it, a sample whose file is lost gets zeros; without, that is a failure */
    const char *task; /* for progress; NULL reports none */
} sample_batch;

/* The ranks of a cluster share the work, and all get the results. */
ssk_status describe_samples(const describer *lanes, const ssk_options *options, const sample_batch *batch);

#endif
