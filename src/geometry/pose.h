/* Turning, scaling and moving. */
#ifndef GEOMETRY_POSE_H
#define GEOMETRY_POSE_H

#include "base/random.h"
#include "geometry/shape.h"

/* Takes p to scale * turn p + shift. */
typedef struct {
    vector3 turn[3]; /* rows; orthonormal, and may mirror */
    double scale;
    vector3 shift;
} pose;

/* The pose about the origin that takes each of three orthonormal vectors to its partner. */
pose pose_between(const vector3 from[3], const vector3 to[3]);
pose pose_inverse(const pose *forth);
/* Applies `first`, and then `second`. */
pose pose_then(const pose *first, const pose *second);
/* As rows that act on (x, y, z, 1). */
void pose_matrix(const pose *p, double matrix[4][4]);

static inline vector3 pose_apply(const pose *p, vector3 point) {
    return vector3_step(p->shift, vector3_transform(p->turn, point), p->scale);
}

static inline bool pose_mirrors(const pose *p) {
    return vector3_dot(vector3_cross(p->turn[0], p->turn[1]), p->turn[2]) < 0;
}

/* Each vertex becomes its dot products with the three axes. */
void shape_transform(shape *target, const vector3 axes[3]);

/* Every orientation is equally likely. */
void shape_turn_at_random(shape *target, random_stream random);

#endif
