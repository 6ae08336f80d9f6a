/* A size that does not depend on a shape's pose. */
#ifndef GEOMETRY_DIAMETER_H
#define GEOMETRY_DIAMETER_H

#include "geometry/shape.h"

/* The greatest distance between two vertices, in linear time. It is exact up to 384 vertices. With more, it
 * may settle on a pair that is a few percent closer, where many are nearly as far apart. */
double shape_diameter(const shape *source);

#endif
