/* Turns a reader's vertices and faces, in any order, into a checked shape. A large one is reduced as it
 * comes. */
#ifndef FORMATS_BUILDER_H
#define FORMATS_BUILDER_H

#include "formats/closure.h"
#include "formats/plain/degrees.h"
#include "formats/polygon.h"
#include "formats/reduce.h"

/* Starts as zeros. */
typedef struct {
    shape made;
    size_t vertex_total, face_count;
    size_t lost_vertices; /* of these, the ones that are not finite; a mesh holds them as NaN until the end */
    bool has_origin;
    horizontal_axes axes;          /* a reader of clouds may set it */
    size_t part_start, part_needs; /* the part's first vertex in `made`, and how many its faces need */
    /* Faces of over three corners wait here for their vertices, each as its corners and then FACE_END. The
     * face that is being read follows them, from `face_start` on. */
    uint32_t *corners;
    size_t corner_count, corner_capacity, face_start, waiting_triangles;
    polygon_splitter splitter;
    mesh_reducer coarse;
    cloud_reducer thin;
    shape faint;
    cloud_reducer thin_faint;
    struct {
        size_t triangles, points; /* so far, when it began */
    } placing;
    bool places_points;
    closure seams;
    char doubt[128];
} builder;

/* A point of a cloud. One that is not finite is a scanner's hole, and is left out. */
ssk_status builder_point(builder *build, const double point[3]);
/* A point that can hardly be seen. It counts in the file's own measures only, unless nearly all are so. */
ssk_status builder_faint_point(builder *build, const double point[3]);

/* One that is not finite keeps its number, and its faces are left out. */
ssk_status builder_vertex(builder *build, const double point[3]);
/* Vertices count from 0 in each part. */
ssk_status builder_corner(builder *build, size_t vertex);
ssk_status builder_end_face(builder *build);
ssk_status builder_triangle(builder *build, size_t a, size_t b, size_t c);
/* The corner at `place` in a strip of triangles. `earlier` carries the two before it from call to call. */
ssk_status builder_strip_corner(builder *build, size_t place, size_t vertex, size_t earlier[2]);
/* No later face uses the vertices so far, so they need not be kept. */
ssk_status builder_end_part(builder *build);

/* What is added between these is one placing, if it is anything; `part` and `name` are shape_add_placing()'s.
 * Its vertices come before its faces. Points are a placing only in a file without faces. */
ssk_status builder_begin_placing(builder *build);
ssk_status builder_end_placing(builder *build, uint32_t *part, const char *name);

/* Takes a failure that says that faces may be missing or surplus. It is put off, and dropped if the faces
 * turn out to close a solid. */
void builder_doubt(builder *build, ssk_status failure);

ssk_status builder_finish(builder *build);
/* Frees all but `made`. */
void builder_free(builder *build);

#endif
