/* A mesh or a cloud in memory. */
#ifndef GEOMETRY_SHAPE_H
#define GEOMETRY_SHAPE_H

#include "base/error.h"
#include "geometry/vector3.h"

#include <stdbool.h>

typedef struct {
    size_t triangles, points;
    double area, extent[3];
} shape_measures;

enum { SHAPE_MAX_PARTS = 20000, SHAPE_MAX_PLACINGS = 200000, SHAPE_NAME_SIZE = 128 };

/* A thing that the file's own structure sets apart. One that is repeated is one part. */
typedef struct {
    char name[SHAPE_NAME_SIZE]; /* UTF-8 without control characters; "" where the file gives none */
    uint32_t count;             /* of its placings: at least 1 */
    uint32_t first_placing;
} shape_part;

/* Where a part stands in the whole: a range of its triangles, or of a cloud's points. Placings are in order
 * and do not overlap. A range may be empty in a shape that was reduced. */
typedef struct {
    uint32_t part, first, count;
} shape_placing;

/* All but the four arrays is plain data, which may be copied between processes. */
typedef struct {
    double origin[3]; /* the file's first vertex */
    /* Relative to that, so that survey coordinates keep their digits. */
    float (*vertices)[3];
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count; /* a cloud has no triangles */
    size_t vertex_capacity, triangle_capacity;
    /* What the file says of itself, where its format can. */
    bool has_up;
    bool too_many_parts; /* the file passed a limit on parts or placings, and so none is listed */
    ssk_up up;
    double metres;     /* in one of its units; 0 if unknown */
    double deflection; /* how far a CAD file's mesh may lie from its true surface, in its units; else 0 */
    /* None where the file has no structure, and perhaps one that is the whole. */
    shape_part *parts;
    shape_placing *placings;
    size_t part_count, placing_count, part_capacity, placing_capacity;
    /* The file's own, where it was so large that it was reduced on reading; else zeros. */
    shape_measures original;
} shape;

/* The user's word holds over the file's. */
static inline ssk_up shape_up(const shape *source, const ssk_options *options) {
    return source->has_up && !options->up_is_set && options->up == SSK_UP_Z ? source->up : options->up;
}

/* The message of a failure is one line that starts with the path. A shape that is read has finite
 * coordinates, an extent, and no vertex outside its triangles' bounds. */
ssk_status shape_read(const char *path, shape *result);
/* The same in this process, as a worker does it. */
ssk_status shape_parse(const char *path, shape *result);
void shape_free(shape *unused);

/* Whether a file that is met in a folder counts as a shape, readable or not. */
bool shape_is_recognised(const char *path);

ssk_status shape_add_vertex(shape *target, vector3 vertex);
ssk_status shape_add_triangle(shape *target, uint32_t a, uint32_t b, uint32_t c);

/* Adds a placing, after all others. `*part` is SHAPE_NEW_PART for a part's first, and becomes its number;
 * only then is `name` used, which may be any bytes. Passing a limit is no failure. */
#define SHAPE_NEW_PART UINT32_MAX
ssk_status shape_add_placing(shape *target, uint32_t *part, const char *name, size_t first, size_t count);
/* The length of the UTF-8 character at `letter`; 0 for a bad byte, or one that a name may not hold. */
size_t shape_letter_length(const char *letter);
/* Whether parts and placings from another process keep all the promises above. */
bool shape_parts_are_sound(const shape *source);
/* A placing as a shape of its own, where it stands, with the whole's origin and units. */
ssk_status shape_copy_placing(const shape *source, size_t placing, shape *result);

void shape_bounds(const shape *source, float low[3], float high[3]);
double shape_area(const shape *source);
/* Of a shape as it was read: those of its file, reduced or not. */
shape_measures shape_measure(const shape *source);

static inline vector3 shape_corner(const shape *source, size_t triangle, int corner) {
    return vector3_load(source->vertices[source->triangles[triangle][corner]]);
}

/* Its length is twice the triangle's area. */
static inline vector3 shape_normal(const shape *source, size_t triangle) {
    vector3 first = shape_corner(source, triangle, 0);
    return vector3_cross(vector3_sub(shape_corner(source, triangle, 1), first),
                         vector3_sub(shape_corner(source, triangle, 2), first));
}

#endif
