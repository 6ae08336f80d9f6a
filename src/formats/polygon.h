/* Splitting faces into triangles: a fan when convex, ear clipping otherwise. */
#ifndef FORMATS_POLYGON_H
#define FORMATS_POLYGON_H

#include "geometry/shape.h"

/* Starts as zeros, and serves all the faces of one file. */
typedef struct {
    struct ring_corner *ring, **holes;
    size_t capacity, hole_capacity;
    size_t corners, tests; /* so far */
} polygon_splitter;

/* Adds count - 2 triangles to `mesh`, or none if a corner is not finite. */
ssk_status polygon_split(polygon_splitter *splitter, shape *mesh, const uint32_t *corners, size_t count);
/* `corners` holds the outline and then each hole, wound either way, and `sizes` the count of each. A hole
 * that has no area, or lies outside the outline, is passed over. */
ssk_status polygon_split_with_holes(polygon_splitter *splitter, shape *mesh, const uint32_t *corners,
                                    const size_t *sizes, size_t ring_count);
void polygon_splitter_free(polygon_splitter *splitter);

#endif
