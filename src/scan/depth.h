/* Depth images, and the clouds that they show. */
#ifndef SCAN_DEPTH_H
#define SCAN_DEPTH_H

#include "geometry/shape.h"

/* From a pinhole at the origin that looks along +Z, with +X to the right and +Y down. */
typedef struct {
    const uint16_t *millimetres; /* Z, row after row; 0 and 65535 mean no reading */
    int width, height;
    double fx, fy, cx, cy; /* in pixels. The first pixel's middle is (0, 0) */
} depth_image;

/* Of a 16-bit PNG. `camera` is fx, fy, cx and cy. free() releases `millimetres`. */
ssk_status depth_read(const char *path, const double camera[4], depth_image *seen);

/* In millimetres. A reading that hangs between a near surface and a far one is left out. */
ssk_status depth_to_cloud(const depth_image *seen, shape *cloud);

/* How far behind `point` the camera's ray ended: the least of four pixels, or NaN without a reading. */
double depth_beyond(const depth_image *seen, vector3 point);

#endif
