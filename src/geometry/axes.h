/* A pose that follows from the surface alone, whatever its orientation, handedness or triangles. */
#ifndef GEOMETRY_AXES_H
#define GEOMETRY_AXES_H

#include "geometry/pose.h"

/* Turns a normalised shape so that it spreads most along X and least along Z, and mirrors it so that its
 * longer tail lies on the positive side of each. Returns what it did. */
pose shape_pose_principal(shape *target);

#endif
