/* What one direction shows of a shape: a height for each pixel. */
#ifndef SIDES_RELIEF_H
#define SIDES_RELIEF_H

#include "geometry/pose.h"
#include "sides/canvas.h"

enum { RELIEF_SIDE = 72, RELIEF_STRIDE = RELIEF_SIDE + 2, RELIEFS_AT_ONCE = 6 };
#define RELIEF_EMPTY (-1e6F)

typedef struct {
    pose placing; /* takes the shape to (column, row, height), all in pixels. Heights rise to the camera */
    float heights[RELIEF_STRIDE][RELIEF_STRIDE]; /* the outermost pixels are empty */
} relief;

typedef struct {
    float canvases[RELIEFS_AT_ONCE * RELIEF_SIDE * (RELIEF_SIDE + CANVAS_PADDING)];
} relief_scratch;

/* From each of `count` directions, which point toward the camera. At most RELIEFS_AT_ONCE. */
void reliefs_of_mesh(const shape *mesh, bounding_ball ball, const vector3 *towards, int count,
                     relief_scratch *scratch, relief *made);
/* Of a one-sided cloud, with pixels as fine as its points allow. */
void relief_of_cloud(const shape *cloud, vector3 toward, relief_scratch *scratch, relief *made);

#endif
