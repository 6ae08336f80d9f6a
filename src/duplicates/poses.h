/* The ways in which one surface might lie on another. */
#ifndef DUPLICATES_POSES_H
#define DUPLICATES_POSES_H

#include "duplicates/surface.h"

/* Takes p on the first surface to scale * turn p + shift on the second. */
typedef struct {
    vector3 turn[3]; /* rows; orthonormal, and may mirror */
    double scale;
    vector3 shift;
} pose;

/* The pose about the centre that takes each of three orthonormal vectors to its partner. */
pose pose_between(const vector3 from[3], const vector3 to[3]);
pose pose_inverse(const pose *forth);

static inline vector3 pose_apply(const pose *p, vector3 point) {
    return vector3_step(p->shift, vector3_transform(p->turn, point), p->scale);
}

/* Starts as zeros. */
typedef struct {
    pose *poses;
    size_t count, capacity;
} pose_list;

ssk_status pose_list_add(pose_list *list, pose added);

/* Adds the likely poses of one hand, the likeliest first. A vertex's partner may be `reach` away. */
ssk_status poses_propose(const surface *a, const surface *b, bool mirrored, double reach, pose_list *list);

#endif
