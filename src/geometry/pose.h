/* Turning shapes. */
#ifndef GEOMETRY_POSE_H
#define GEOMETRY_POSE_H

#include "base/random.h"
#include "geometry/shape.h"

/* Each vertex becomes its dot products with the three axes. */
void shape_transform(shape *target, const vector3 axes[3]);

/* Every orientation is equally likely. */
void shape_turn_at_random(shape *target, random_stream random);

#endif
