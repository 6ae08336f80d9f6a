/* A simulated depth camera, with the flaws of real ones. */
#ifndef SIDES_SENSOR_H
#define SIDES_SENSOR_H

#include "base/random.h"
#include "geometry/shape.h"

/* A pinhole at the origin that looks along +Z, with +X to the right and +Y down. */
typedef struct {
    int width, height;
    double fx, fy, cx, cy;
} sensor_camera;

/* Zeros are a perfect sensor. Lengths are in pixels, and a depth of one pixel is a pixel's width there. */
typedef struct {
    float noise, waves; /* deviations of depth: from pixel to pixel, and over about eight pixels */
    int rounding;       /* passes of a small blur, which rounds edges and fills small steps */
    int fattening;      /* how far outlines grow, or below 0 shrink */
    float ragged;       /* the deviation of an outline's place */
    float steep;        /* the cosine of the angle past which a surface is lost */
    float dark;         /* roughly the share that is lost in patches */
    float flying;       /* the share of an edge's pixels that land somewhere behind it */
} sensor_flaws;

/* How one thing is scanned. */
typedef struct {
    sensor_flaws flaws;
    int pixels;        /* across its bounding ball */
    float distance;    /* from its middle, in the ball's radii: above 1 */
    float missing_end; /* the share of the scan's length that is cut off, in some direction */
    float table;       /* in radii: how much of its bottom goes when the table under it is removed */
} sensor_setup;

/* From nearly perfect to a cheap stereo camera with a small thing before it. */
sensor_setup sensor_draw_setup(random_stream *random);

/* Fills depth[height][width] with the Z of a mesh that lies wholly before the camera, or 0 for no reading. */
ssk_status sensor_depth(const shape *mesh, const sensor_camera *camera, const sensor_flaws *flaws,
                        random_stream random, float *depth);

/* Replaces the points of `cloud` with a scan of `mesh` from the direction `toward`, in the mesh's own
 * coordinates. A mesh that is seen edge on may give none. */
ssk_status sensor_scan(const shape *mesh, vector3 toward, const sensor_setup *setup, random_stream random,
                       shape *cloud);

#endif
