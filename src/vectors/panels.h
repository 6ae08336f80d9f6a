/* Scoring many descriptors against many others. */
#ifndef VECTORS_PANELS_H
#define VECTORS_PANELS_H

#include "base/memory.h"

/* Descriptors, transposed in groups that suit the product kernel. free() releases `floats`. */
typedef struct {
    float *floats;
    int count, width;
} panels;

/* With room for `capacity` descriptors. `floats` is NULL when out of memory. */
panels panels_create(int capacity, int width);
void panels_fill(panels *target, const float *descriptors, int count);
/* Up to PANELS_PART of the descriptors, in place, from a multiple of that on. Their scores stay in cache. */
enum { PANELS_PART = 256, PANELS_PART_STRIDE = PANELS_PART + CACHE_LINE / sizeof(float) };
panels panels_part(const panels *whole, int first);

/* The floats between the rows of a score matrix that has `count` columns. */
size_t panels_stride(int count);
/* scores[row * panels_stride(count) + i] is the dot product of that query and descriptor i. */
void panels_score(const panels *source, const float *queries, int rows, float *scores);

#endif
