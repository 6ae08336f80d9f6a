/* How far two surfaces lie from one another in a pose. Lengths are the first side's. */
#ifndef GEOMETRY_DEVIATION_H
#define GEOMETRY_DEVIATION_H

#include "geometry/fitting.h"

typedef struct {
    double mean; /* over the area of both */
    double most;
    double shared; /* the part of that area that lies within `near` of the other surface */
} sampled_deviation;

/* From `count` points on each side. */
ssk_status deviation_sample(const crossing *way, size_t count, double near, int threads,
                            sampled_deviation *result);

/* Raises `greatest` to the Hausdorff distance. The result is some point's true distance, and within 0.5% of
 * the greatest unless the search ends first, after a number of steps that is linear in the triangles. */
ssk_status deviation_find_greatest(const crossing *way, double *greatest);

/* A point's distance from the other side. `hint` is a triangle there, and becomes the nearest. */
double deviation_at(const crossing *way, int side, vector3 point, size_t *hint);

#endif
