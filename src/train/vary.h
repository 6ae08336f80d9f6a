/* Random changes to a shape before it is sampled: into a scan, and to its pose and proportions. */
#ifndef TRAIN_VARY_H
#define TRAIN_VARY_H

#include "base/random.h"
#include "encode/space.h"
#include "train/preset.h"

/* `load` is called from several threads at once. */
typedef struct {
    ssk_status (*load)(const void *user, size_t index, random_stream random, shape *made);
    const void *user;
} shape_source;

ssk_status sample_varied_shape(const training_preset *preset, shape_source source, size_t index,
                               random_stream random, const sample_space *space);

#endif
