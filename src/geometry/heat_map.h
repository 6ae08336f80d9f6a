/* A mesh for a picture of how far one surface lies from another. */
#ifndef GEOMETRY_HEAT_MAP_H
#define GEOMETRY_HEAT_MAP_H

#include "geometry/fitting.h"

typedef struct {
    shape mesh;       /* in its own surface's frame */
    float *distances; /* of each vertex from the other side, in the first side's lengths */
    size_t capacity;
} heat_map;

/* Has at most `limit` vertices and as many triangles. Triangles are cut where blending their corners'
 * distances would be wrong by more than `step`. `made` needs heat_map_free() even after a failure. */
ssk_status heat_map_create(const crossing *way, int side, size_t limit, double step, heat_map *made);
void heat_map_free(heat_map *unused);

#endif
