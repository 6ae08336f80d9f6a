/* Candidate points, and the choice among them by farthest-point sampling. */
#ifndef SAMPLE_POINTS_H
#define SAMPLE_POINTS_H

#include "geometry/shape.h"

/* Starts as zeros. */
typedef struct {
    float *columns; /* x, y, z and scratch, each of `stride` */
    int32_t *chosen;
    size_t stride;
    int count;
    double *passed; /* for each triangle, twice the area up to its end */
    size_t passed_capacity;
} point_pool;

/* Empties the pool, with room for `capacity` points. */
ssk_status pool_reset(point_pool *pool, int capacity);
void pool_free(point_pool *pool);

/* Each adds `count` points, one from each of as many equal strata. */
void pool_draw_vertices(point_pool *pool, const shape *cloud, int count);
ssk_status pool_draw_surface(point_pool *pool, const shape *mesh, int count);

/* Drops the points that fail `test`, unless fewer than `least` would be left. */
void pool_filter(point_pool *pool, bool (*test)(const void *user, vector3 point), const void *user,
                 int least);

/* Fills `chosen` with `count` places. Returns how many of them, from the first on, are distinct points. */
int pool_choose(point_pool *pool, int count);

static inline vector3 pool_point(const point_pool *pool, int place) {
    const float *x = pool->columns + place;
    return (vector3){x[0], x[pool->stride], x[2 * pool->stride]};
}

static inline vector3 pool_chosen(const point_pool *pool, int rank) {
    return pool_point(pool, pool->chosen[rank]);
}

#endif
