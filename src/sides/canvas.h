/* The rasteriser's depth buffers, at their full 16 bits. */
#ifndef SIDES_CANVAS_H
#define SIDES_CANVAS_H

#include "geometry/shape.h"
#include "simd.h"

enum { CANVAS_PADDING = 16 };

static inline size_t canvas_floats(int side) { return (size_t)side * (size_t)(side + CANVAS_PADDING); }

/* Draws a mesh for `count` cameras of one side, each on its own canvas_floats() of `canvases`. */
void canvas_draw(const shape *mesh, const simd_camera *cameras, int count, float *canvases);

/* From 0 to 1, or below 0 where nothing was drawn. */
static inline float canvas_nearness(const float *canvas, int side, int x, int y) {
    return canvas[(size_t)y * (size_t)(side + CANVAS_PADDING) + (size_t)x] * (1.0F / 256 / SIMD_DEPTH_LEVELS);
}

/* Right-handed unit axes, whose last is `toward`. */
static inline void canvas_axes(vector3 toward, vector3 axes[3]) {
    axes[2] = vector3_unit(toward);
    axes[0] = vector3_across(axes[2]);
    axes[1] = vector3_cross(axes[2], axes[0]);
}

/* The middle of a shape's box, and the farthest that a vertex lies from it. */
typedef struct {
    vector3 centre;
    double radius;
} bounding_ball;

bounding_ball ball_around(const shape *source);

#endif
