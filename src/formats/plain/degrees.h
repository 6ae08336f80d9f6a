/* Clouds in longitude, latitude and height, which are a needle if they are taken as lengths. */
#ifndef FORMATS_PLAIN_DEGREES_H
#define FORMATS_PLAIN_DEGREES_H

#include "geometry/shape.h"

/* What the file says of its first two coordinates. */
typedef enum {
    AXES_X_Y,     /* if they are degrees, longitude comes first */
    AXES_UNNAMED, /* either may */
    AXES_DEGREES, /* longitude, then latitude */
    AXES_LENGTHS
} horizontal_axes;

/* Turns degrees, stated or evident, into metres east and north. Heights are taken to be metres. */
ssk_status degrees_to_metres(shape *cloud, horizontal_axes axes);

#endif
