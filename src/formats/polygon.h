/* Splitting faces into triangles: a fan when convex, ear clipping otherwise. */
#ifndef FORMATS_POLYGON_H
#define FORMATS_POLYGON_H

#include "geometry/shape.h"

/* Starts as zeros, and serves all the faces of one file. */
typedef struct {
    struct ring_corner *ring;
    size_t capacity;
    size_t corners, tests; /* so far */
} polygon_splitter;

/* Adds count - 2 triangles to `mesh`. */
ssk_status polygon_split(polygon_splitter *splitter, shape *mesh, const uint32_t *corners, size_t count);
void polygon_splitter_free(polygon_splitter *splitter);

#endif
