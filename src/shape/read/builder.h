/* Turns a reader's vertices and faces, in any order, into a checked shape. */
#ifndef SHAPE_READ_BUILDER_H
#define SHAPE_READ_BUILDER_H

#include "shape/shape.h"

typedef struct {
    shape made;
    double origin[3];
    /* Faces of over three corners wait here for their vertices, each as its corners and then FACE_END. The
     * face that is being read follows them, from `face_start` on. */
    uint32_t *corners;
    size_t corner_count, corner_capacity, face_start;
    size_t face_count;
} builder;

ssk_status builder_vertex(builder *build, const double point[3]);
/* `vertex` counts from 0. */
ssk_status builder_corner(builder *build, size_t vertex);
ssk_status builder_end_face(builder *build);
ssk_status builder_finish(builder *build);

#endif
