/* What one pass over a shape says of it: a frame, and traits that its copies share. Every moment is an exact
 * integral over the surface, so cutting triangles changes none. */
#ifndef GEOMETRY_SIGNATURE_H
#define GEOMETRY_SIGNATURE_H

#include "geometry/pose.h"

enum { TRAITS = 8 };

/* No copy's traits lie further away, in Euclidean distance. */
#define TRAIT_REACH 0.03

typedef struct {
    float traits[TRAITS]; /* alike in every pose, size and hand, and continuous where axes tie */
    vector3 centre;       /* from the shape's origin */
    vector3 position;     /* the centre in the file's own coordinates */
    vector3 axes[3];      /* principal and right-handed */
    double radius;        /* root mean square. It is the unit of the lengths below, and of a surface's */
    double spreads[3];    /* deviations along the axes, falling */
    double grain;         /* the step that the file's numbers were rounded to; 0 if too fine to matter */
    double deflection;    /* how far the mesh of a CAD file may lie from its curved faces; else 0 */
    double farthest;      /* of the vertices, from the centre */
    double metres;        /* in one of the file's units; 0 if unknown */
    double full_area;     /* of a mesh that was reduced on reading, as the file has it; else 0 */
    size_t triangles, vertices;
} signature;

ssk_status signature_take(const shape *source, signature *taken);

/* In one of the file's units. A file that states none counts as millimetres. */
static inline double signature_millimetres(const signature *s) {
    return s->metres > 0 ? 1000 * s->metres : 1;
}

/* The scale of a pose from a's surface to b's that keeps the real size. */
static inline double signatures_real_scale(const signature *a, const signature *b) {
    return a->radius * signature_millimetres(a) / (b->radius * signature_millimetres(b));
}

/* From the file's own coordinates to those of its surface. */
pose signature_pose(const signature *s);
/* The turn from its surface's axes to the file's, once the shape stands along Z. */
pose signature_upright(const signature *s, ssk_up up);
/* The pose from a's surface to b's in which nothing has turned, if the files' up axes are these. */
pose signatures_unturned(const signature *a, ssk_up a_up, const signature *b, ssk_up b_up);

static inline double traits_distance(const float a[TRAITS], const float b[TRAITS]) {
    float square = 0;
    for (int t = 0; t < TRAITS; t++)
        square += (a[t] - b[t]) * (a[t] - b[t]);
    return sqrtf(square);
}

/* Whether the two are worth aligning. */
bool signatures_agree(const signature *a, const signature *b, double distance);

/* The same, for two that have not been found near one another. It is false for nearly all but copies. */
static inline bool signatures_may_match(const signature *a, const signature *b) {
    double distance = traits_distance(a->traits, b->traits);
    return distance < TRAIT_REACH && signatures_agree(a, b, distance);
}

#endif
