/* A shape that is ready to be compared: on its signature's axes, centred, with a radius of 1. */
#ifndef GEOMETRY_SURFACE_H
#define GEOMETRY_SURFACE_H

#include "geometry/signature.h"

typedef struct {
    const signature *traits;
    /* Equal vertices are one, and are numbered as the triangles first use them. A cloud's point is a triangle
     * with three equal corners. */
    shape mesh;
    /* How far a smooth surface that the mesh stands for may lie from each triangle, and the most of that
     * around each vertex. It is 0 on flat faces. */
    float *sags, *vertex_sags;
    uint8_t *open_edges;    /* bit c: no triangle goes on beyond the edge from corner c to the next */
    struct box_node *boxes; /* see nearest.h */
    uint32_t *boxed;
} surface;

/* `traits` must outlive `made`, which needs surface_free() even after a failure. */
ssk_status surface_create(const shape *source, const signature *traits, surface *made);
void surface_free(surface *unused);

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
