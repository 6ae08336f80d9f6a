/* Shrinks a huge mesh or cloud in bounded memory, a batch at a time, and measures it as it was. A reducer
 * starts as zeros. */
#ifndef FORMATS_REDUCE_H
#define FORMATS_REDUCE_H

#include "base/random.h"
#include "geometry/simplify.h"

/* Up to these sizes, a shape stays as its file has it. */
enum { MAX_WHOLE_TRIANGLES = 2000000, MAX_WHOLE_POINTS = 4000000 };

typedef struct {
    cell_grid grid;
    uint32_t *numbers; /* of the grid's triangles, among all that were given */
    int halvings;
    random_stream random;
    size_t triangle_total;
    double area;
    float low[3], high[3];
} mesh_reducer;

ssk_status mesh_reduce(mesh_reducer *reducer, const shape *batch);
/* Replaces the vertices and triangles of `result`, and fits its placings to them. */
void mesh_reduce_finish(mesh_reducer *reducer, shape *result);
void mesh_reducer_free(mesh_reducer *unused);

typedef struct {
    size_t kept, point_total;
    int halvings;
    random_stream random;
    float lowest[3][3], highest[3][3]; /* the outermost point along each axis */
} cloud_reducer;

/* Thins `cloud` in place. More points may then be added to it. */
void cloud_reduce(cloud_reducer *reducer, shape *cloud);
void cloud_reduce_finish(cloud_reducer *reducer, shape *cloud);

/* True once in 2^halvings calls. */
static inline bool survives_halvings(random_stream *random, int halvings) {
    return !halvings || !(random_bits(random) >> (64 - halvings));
}

#endif
