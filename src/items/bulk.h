/* Sums over triangles or points, from which size and closedness follow whatever the pose and the triangles.
 */
#ifndef ITEMS_BULK_H
#define ITEMS_BULK_H

#include "geometry/moments.h"

/* A facet is a mesh's triangle, or a cloud's point as a triangle of no size. */
static inline size_t facet_vertex(const shape *source, size_t facet, int corner) {
    return source->triangle_count ? source->triangles[facet][corner] : facet;
}

static inline void load_facet(const shape *source, size_t facet, vector3 corners[3]) {
    corners[0] = vector3_load(source->vertices[facet_vertex(source, facet, 0)]);
    corners[1] = vector3_load(source->vertices[facet_vertex(source, facet, 1)]);
    corners[2] = vector3_load(source->vertices[facet_vertex(source, facet, 2)]);
}

/* Its length is twice the area. */
static inline vector3 corners_normal(const vector3 corners[3]) {
    return vector3_cross(vector3_sub(corners[1], corners[0]), vector3_sub(corners[2], corners[0]));
}

static inline vector3 corners_centre(const vector3 corners[3]) {
    return vector3_scale(vector3_add(vector3_add(corners[0], corners[1]), corners[2]), 1.0 / 3);
}

static inline double squared(vector3 v) { return vector3_dot(v, v); }

typedef struct {
    double weight;   /* area, or a count of points */
    vector3 moment;  /* the integral of x */
    double square;   /* of x.x */
    vector3 normal;  /* of n */
    vector3 flux[3]; /* of x n' */
} bulk;

static inline void bulk_add_facet(bulk *sum, const vector3 corners[3], double weight) {
    vector3 centre = corners_centre(corners), normal = vector3_scale(corners_normal(corners), 0.5);
    double squares = squared(corners[0]) + squared(corners[1]) + squared(corners[2]) + 9 * squared(centre);
    sum->weight += weight;
    sum->moment = vector3_step(sum->moment, centre, weight);
    sum->square += weight * squares * (1.0 / 12);
    sum->normal = vector3_add(sum->normal, normal);
    sum->flux[0] = vector3_step(sum->flux[0], normal, centre.x);
    sum->flux[1] = vector3_step(sum->flux[1], normal, centre.y);
    sum->flux[2] = vector3_step(sum->flux[2], normal, centre.z);
}

void bulk_add(bulk *sum, const bulk *more);

vector3 bulk_centre(const bulk *sum);
/* That of a ball which would about hold it: a multiple of the root mean square, which no spike moves. */
double bulk_radius(const bulk *sum);
/* The volume of the cones from `apex` to its faces: negative if they face inward. */
double bulk_flux(const bulk *sum, vector3 apex);
/* What a closed surface holds, negative if it faces inward. 0 for one that is not closed but for small holes.
 */
double bulk_volume(const bulk *sum);

#endif
