/* The ways in which one surface might lie on another. */
#ifndef GEOMETRY_PROPOSALS_H
#define GEOMETRY_PROPOSALS_H

#include "geometry/pose.h"
#include "geometry/surface.h"

/* Starts as zeros. */
typedef struct {
    pose *poses;
    size_t count, capacity;
} pose_list;

ssk_status pose_list_add(pose_list *list, pose added);

/* Adds the likely poses of one hand, the likeliest first. A vertex's partner may be `reach` away. */
ssk_status poses_propose(const surface *a, const surface *b, bool mirrored, double reach, pose_list *list);

#endif
