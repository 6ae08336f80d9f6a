/* Sags: how far a mesh's flat triangles may lie from the curved faces that they stand for. */
#ifndef GEOMETRY_SAGS_H
#define GEOMETRY_SAGS_H

#include "geometry/surface.h"

/* Fills the bends, sags and open edges of a surface that was welded from the mesh `source`. */
ssk_status sags_prepare(const shape *source, surface *target);

/* How far a smooth surface through the vertices may lie from a point of a triangle. It is 0 on flat faces. */
double surface_sag_at(const surface *s, size_t triangle, vector3 point);

#endif
