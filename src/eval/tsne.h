/* Van der Maaten and Hinton's t-SNE, in its exact form: time and memory grow with the square of the count. */
#ifndef EVAL_TSNE_H
#define EVAL_TSNE_H

#include "base/error.h"
#include "shapeseek/scoring.h"

/* Places descriptors of unit length in the plane, as `x` and `y` from 0 to 1. `count` is at least 2. */
ssk_status tsne_place(const float *descriptors, int count, int width, uint64_t seed,
                      const ssk_options *options, ssk_place *places);

#endif
