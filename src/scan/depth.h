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

/* `camera` is fx, fy, cx and cy. */
static inline depth_image depth_image_of(const uint16_t *millimetres, int width, int height,
                                         const double camera[4]) {
    return (depth_image){.millimetres = millimetres,
                         .width = width,
                         .height = height,
                         .fx = camera[0],
                         .fy = camera[1],
                         .cx = camera[2],
                         .cy = camera[3]};
}

/* Of a 16-bit PNG. free() releases `millimetres`. */
ssk_status depth_read(const char *path, const double camera[4], depth_image *seen);

/* In millimetres. A reading that hangs between a near surface and a far one is left out. */
ssk_status depth_to_cloud(const depth_image *seen, shape *cloud);

/* Whether its readings run off the picture, as a table's do and those of a thing that was cut out do not. */
bool depth_is_filled(const depth_image *seen);

/* How far behind `point` the camera's ray ended: the least of four pixels, or NaN without a reading. */
double depth_beyond(const depth_image *seen, vector3 point);

#endif
