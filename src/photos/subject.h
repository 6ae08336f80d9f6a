/* A shape that is ready to be photographed: smooth, within the unit ball, and with the ways in which it lies.
 */
#ifndef PHOTOS_SUBJECT_H
#define PHOTOS_SUBJECT_H

#include "geometry/shape.h"
#include "studio.h"

enum { SUBJECT_TIPS = 256, SUBJECT_RESTS = 48 };

typedef struct {
    simd_facets facets; /* none for a shape that shows no surface */
    int tip_count;
    float tips[3][SUBJECT_TIPS];   /* corners of the convex hull. The origin is the centre of mass */
    float downs[SUBJECT_RESTS][3]; /* where the desk is, after each of as many throws */
    float proportions[4];          /* the deviations along its principal axes, and a length for its area */
} subject;

/* Free it even after a failure. */
ssk_status subject_prepare(const shape *whole, subject *made);
void subject_free(subject *unused);

/* How far it reaches along a unit vector. */
float subject_reach(const subject *self, vector3 direction);

#endif
