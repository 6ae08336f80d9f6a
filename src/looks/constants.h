/* The installed files that bench/fit_looks.py makes. */
#ifndef LOOKS_CONSTANTS_H
#define LOOKS_CONSTANTS_H

#include "nn/weights.h"

typedef struct {
    const char *name;
    ssk_buffer file;
    nn_weights weights;
} constants;

/* `loaded` needs constants_free() even after a failure. */
ssk_status constants_load(const char *name, constants *loaded);
void constants_free(constants *unused);

/* A matrix, or with 0 columns a vector. */
ssk_status constants_find(const constants *source, const char *name, int rows, int columns,
                          const float **values);

#endif
