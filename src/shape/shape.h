/* A mesh or a cloud in memory. */
#ifndef SHAPE_SHAPE_H
#define SHAPE_SHAPE_H

#include "base/error.h"

typedef struct {
    float (
        *vertices)[3]; /* relative to the file's first vertex, so that survey coordinates keep their digits */
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count; /* a cloud has no triangles */
    size_t vertex_capacity, triangle_capacity;
} shape;

/* The message of a failure is one line that starts with the path. A shape that is read has finite
 * coordinates, an extent, and no vertex outside its triangles' bounds. */
ssk_status shape_read(const char *path, shape *result);
void shape_free(shape *unused);

#endif
