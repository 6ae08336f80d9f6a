/* A surface's centre, covariance and principal axes. They are exact integrals, so cutting triangles changes
 * none of them. A cloud's point counts as a triangle of no size. */
#ifndef GEOMETRY_MOMENTS_H
#define GEOMETRY_MOMENTS_H

#include "geometry/shape.h"

static inline size_t facet_count(const shape *source) {
    return source->triangle_count ? source->triangle_count : source->vertex_count;
}

/* Gives a facet's corners as seen from `centre`, and returns its weight. */
static inline double facet_corners(const shape *source, size_t index, vector3 centre, vector3 corners[3]) {
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
        corners[c] = vector3_sub(source->triangle_count ? shape_corner(source, index, c)
                                                        : vector3_load(source->vertices[index]),
                                 centre);
    return source->triangle_count ? vector3_length(vector3_cross(vector3_sub(corners[1], corners[0]),
                                                                 vector3_sub(corners[2], corners[0])))
                                  : 1;
}

typedef struct {
    vector3 centre;
    vector3 covariance[3]; /* in the shape's own axes */
    vector3 axes[3];       /* right-handed, by falling variance */
} principal_frame;

/* The sums are taken about `near`, which should lie in or near the shape. */
principal_frame principal_frame_of(const shape *source, vector3 near);

/* The covariance along two of the frame's axes. */
double frame_covariance(const principal_frame *frame, int a, int b);
/* Turns axis a towards axis b. */
void frame_turn(principal_frame *frame, int a, int b, double angle);
/* The turn of a and b that gives a the most variance. */
double frame_principal_angle(const principal_frame *frame, int a, int b);
void frame_sort_axes(principal_frame *frame);

#endif
