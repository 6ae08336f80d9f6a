/* What one pass over a shape says of it: a frame, and traits that its copies share. Every moment is an exact
 * integral over the surface, so cutting triangles changes none. */
#ifndef GEOMETRY_SIGNATURE_H
#define GEOMETRY_SIGNATURE_H

#include "geometry/shape.h"

enum { TRAITS = 8 };

/* No copy's traits lie further away, in Euclidean distance. */
#define TRAIT_REACH 0.03

typedef struct {
    float traits[TRAITS]; /* alike in every pose, size and hand, and continuous where axes tie */
    vector3 centre;       /* from the shape's origin */
    vector3 axes[3];      /* principal and right-handed */
    double radius;        /* root mean square. It is the unit of the lengths below, and of a surface's */
    double spreads[3];    /* deviations along the axes, falling */
    double grain;         /* the step that the file's numbers were rounded to; 0 if too fine to matter */
    size_t triangles, vertices;
} signature;

void signature_take(const shape *source, signature *taken);

/* Whether two traits are `distance` apart for no other reason than rounding or a flipped diagonal. */
bool signatures_coincide(const signature *a, const signature *b, double distance);

/* Whether the two are worth aligning. */
bool signatures_agree(const signature *a, const signature *b, double distance);

#endif
