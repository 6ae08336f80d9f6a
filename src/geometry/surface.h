/* A shape that is ready to be compared: on its signature's axes, centred, with a radius of 1. */
#ifndef GEOMETRY_SURFACE_H
#define GEOMETRY_SURFACE_H

#include "geometry/signature.h"

/* Where a triangle meets the next at a slight angle, as on a curved face. */
typedef struct {
    float angle; /* 0 at any other edge */
    float width; /* of the narrower of the two, and so of the curve that the angle speaks for */
} bend;

typedef struct {
    const signature *traits;
    /* Equal vertices are one, and are numbered as the triangles first use them. A cloud's point is a triangle
     * with three equal corners. */
    shape mesh;
    double area;
    double thickness; /* of its thinner walls or gaps; infinite for a sheet or a cloud */
    bend (*bends)[3]; /* at the edge from each corner to the next */
    float *sags;      /* the most that surface_sag_at() gives in each triangle */
    /* In a CAD file's mesh, the triangles of curved faces, and the sag that each may have whatever its bends.
     * Else NULL and 0. */
    bool *on_curved_face;
    double mesher_sag;
    uint8_t *open_edges;    /* bit c: no triangle goes on beyond the edge from corner c to the next */
    bool is_torn;           /* a quarter of the triangles have an open edge */
    struct box_node *boxes; /* see nearest.h */
    uint32_t *boxed;
} surface;

/* `traits` must outlive `made`, which needs surface_free() even after a failure. */
ssk_status surface_create(const shape *source, const signature *traits, surface *made);
void surface_free(surface *unused);

/* The most memory that making one takes: the shape, the surface with its boxes, and the tables that weld it.
 */
static inline size_t surface_bytes(const signature *s) {
    return 40 * s->vertices + 114 * (s->triangles ? s->triangles : s->vertices);
}

typedef struct {
    vector3 at;
    size_t triangle;
} surface_point;

/* Points that are spread evenly over the area, or over a cloud's points. Neighbours lie near one another. */
void surface_sample(const surface *s, size_t count, surface_point *points);

static inline vector3 surface_vertex(const surface *s, size_t vertex) {
    return vector3_load(s->mesh.vertices[vertex]);
}

static inline vector3 surface_centroid(const surface *s, size_t triangle) {
    vector3 sum = vector3_add(shape_corner(&s->mesh, triangle, 0), shape_corner(&s->mesh, triangle, 1));
    return vector3_scale(vector3_add(sum, shape_corner(&s->mesh, triangle, 2)), 1.0 / 3);
}

/* The part of `offset` at right angles to the unit vector `axis`. */
static inline vector3 off_axis(vector3 offset, vector3 axis) {
    return vector3_step(offset, axis, -vector3_dot(offset, axis));
}

#endif
