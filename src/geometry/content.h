/* What identifies a shape in memory. */
#ifndef GEOMETRY_CONTENT_H
#define GEOMETRY_CONTENT_H

#include "base/file.h"
#include "geometry/shape.h"

/* Of the vertices and triangles, in their order. */
static inline content_hash hash_geometry(const shape *source) {
    content_hash parts[2] = {hash_bytes(source->vertices, source->vertex_count * sizeof *source->vertices)};
    if (source->triangle_count)
        parts[1] = hash_bytes(source->triangles, source->triangle_count * sizeof *source->triangles);
    return hash_bytes(parts, sizeof parts);
}

#endif
