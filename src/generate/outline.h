/* Flat outlines with holes, and the plates made from them. */
#ifndef GENERATE_OUTLINE_H
#define GENERATE_OUTLINE_H

#include "generate/solids.h"

enum { OUTLINE_MAX_POINTS = 320, OUTLINE_MAX_HOLES = 24 };

/* The rim comes first, and then each hole. */
typedef struct {
    point2 points[OUTLINE_MAX_POINTS];
    int ends[OUTLINE_MAX_HOLES + 1], loops;
} outline;

/* Each of these starts an outline. The rim may run either way, and must not cross itself. */
void outline_through(outline *o, point2 *rim, int count, bool curved);
/* {x, half-width} from one end to the other, mirrored about Y = 0. */
void outline_mirrored(outline *o, point2 *half, int count, bool curved);
/* {share of a period, radius}, repeated about the origin. */
void outline_radial(outline *o, int periods, point2 *period, int count);
/* `tip` is the share of a period that a tooth's top takes. */
void outline_gear(outline *o, int teeth, double radius, double depth, double tip);
/* A rectangle of half-widths x and y, whose corners have a radius of `corner` times the lesser. */
void outline_rounded(outline *o, double x, double y, double corner);

/* A hole of that form. One that does not lie clear of the rim and of the other holes is left out. */
void outline_slot(outline *o, double middle_x, double middle_y, double x, double y, double corner);
static inline void outline_drill(outline *o, double x, double y, double radius) {
    outline_slot(o, x, y, radius, radius, 1);
}
void outline_drill_circle(outline *o, int count, double distance, double radius);
/* The outermost holes lie at x and y either side of the origin. */
void outline_drill_grid(outline *o, int columns, int rows, double x, double y, double radius);

void draw_outline(pen p, const outline *o, double bottom, double top);

/* Plates without holes, which a smooth pen curves. */
void draw_plate(pen p, double bottom, double top, point2 *rim, int count);
void draw_mirrored_plate(pen p, double bottom, double top, point2 *half, int count);

#define PLATE(p, bottom, top, ...) draw_plate(p, bottom, top, LIST(point2, __VA_ARGS__))
#define MIRRORED_PLATE(p, bottom, top, ...) draw_mirrored_plate(p, bottom, top, LIST(point2, __VA_ARGS__))
/* A side view {x, z}, from -y to y. */
#define PROFILE(p, y, ...) PLATE(side_on(p), -(y), y, __VA_ARGS__)

#endif
