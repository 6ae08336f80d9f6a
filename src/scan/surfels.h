/* A shape's outside as small discs, each of which knows the directions that it is seen from. This is all that
 * alignment needs of a model or of a scan. */
#ifndef SCAN_SURFELS_H
#define SCAN_SURFELS_H

#include "geometry/shape.h"

enum { SURFEL_COUNT = 1536, SCAN_SURFELS = 640, SURFEL_VIEWS = 64, SURFEL_UNIT = 32000 };

/* Of the discs that one view shows. */
typedef struct {
    float centre[3];
    float spreads[3]; /* standard deviations, falling */
    float axes[2][3]; /* of the first two */
} surfel_moments;

/* Any bytes are safe to use. Lengths are in radii. */
typedef struct {
    double centre[3], radius; /* in the file's coordinates */
    double metres;            /* in one of its units; 0 if unknown */
    uint32_t count;
    float spacing;                            /* no point of the surface is farther from a disc's centre */
    surfel_moments moments[SURFEL_VIEWS + 1]; /* the last is of all discs */
    /* Any number of discs from the first on are spread evenly. */
    uint64_t views[SURFEL_COUNT]; /* bit v: a camera toward surfel_views()[v] sees it */
    int16_t places[SURFEL_COUNT][3];
    int8_t normals[SURFEL_COUNT][3]; /* to either side */
} surfel_model;

/* Of a mesh or a cloud. */
ssk_status surfels_make(const shape *source, surfel_model *made);
/* The same with at most `count` discs. */
ssk_status surfels_make_few(const shape *source, int count, surfel_model *made);

/* Unit vectors, spread evenly. Views v and v + SURFEL_VIEWS / 2 are opposite. */
const vector3 *surfel_views(void);

static inline vector3 surfel_place(const surfel_model *model, size_t i) {
    const int16_t *p = model->places[i];
    return vector3_scale((vector3){p[0], p[1], p[2]}, 1.0 / SURFEL_UNIT);
}

static inline vector3 surfel_normal(const surfel_model *model, size_t i) {
    const int8_t *n = model->normals[i];
    return vector3_scale((vector3){n[0], n[1], n[2]}, 1.0 / INT8_MAX);
}

/* Right-handed. */
static inline void surfel_axes(const surfel_moments *moments, vector3 axes[3]) {
    axes[0] = vector3_load(moments->axes[0]);
    axes[1] = vector3_load(moments->axes[1]);
    axes[2] = vector3_cross(axes[0], axes[1]);
}

#endif
