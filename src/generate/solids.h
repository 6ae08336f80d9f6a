/* Closed solids whose skin passes through a series of sections. */
#ifndef GENERATE_SOLIDS_H
#define GENERATE_SOLIDS_H

#include "generate/pen.h"

enum { SOLID_MAX_KNOTS = 160, SOLID_MAX_SIDES = 48 }; /* a smooth pen doubles the knots */

typedef double knot[4];
typedef double point2[2];

/* Doubles the knots of a curve, in place, and returns their count. */
int knots_refine(knot *knots, int count, bool closed);

/* Level sections {z, half-width in x, half-width in y, middle in x}. */
void draw_loft(pen p, knot *sections, int count);
/* {radius, z}, with a straight hole through it unless `bore` is 0. */
void draw_lathe(pen p, double bore, point2 *profile, int count);
/* Sections along X: {x, half-width, bottom, top}. */
void draw_hull(pen p, knot *ribs, int count);
/* {x, y, z, radius}. */
void draw_tube(pen p, knot *path, int count);

#define LOFT(p, ...) draw_loft(p, LIST(knot, __VA_ARGS__))
#define BORED_LATHE(p, bore, ...) draw_lathe(p, bore, LIST(point2, __VA_ARGS__))
#define LATHE(p, ...) BORED_LATHE(p, 0, __VA_ARGS__)
#define HULL(p, ...) draw_hull(p, LIST(knot, __VA_ARGS__))
#define TUBE(p, ...) draw_tube(p, LIST(knot, __VA_ARGS__))

/* A superellipsoid, by the pen's roundness. */
void draw_egg(pen p, vector3 centre, vector3 radii);
/* An egg with swellings of about `roughness` times its size: some are the family's, and some the member's. */
void draw_lump(pen p, vector3 centre, vector3 radii, double roughness);
/* A wire about Z that runs from {angle, distance from Z, z, wire radius} to the same four. */
void draw_coil(pen p, const knot from, const knot to);
/* A screw thread about Z. With `nut` above the radius, it is cut inside a hexagon of that radius. */
void draw_thread(pen p, double radius, double bottom, double top, int turns, double nut);

#define COIL(p, ...) draw_coil(p, ((knot[]){__VA_ARGS__})[0], ((knot[]){__VA_ARGS__})[1])

static inline void cone(pen p, vector3 from, vector3 to, double radius, double last_radius) {
    TUBE(p, {from.x, from.y, from.z, radius}, {to.x, to.y, to.z, last_radius});
}
static inline void rod(pen p, vector3 from, vector3 to, double radius) { cone(p, from, to, radius, radius); }
static inline void beam(pen p, vector3 from, vector3 to, double half) { rod(squared(p), from, to, half); }
static inline void disc(pen p, double radius, double bottom, double top) {
    LATHE(p, {radius, bottom}, {radius, top});
}
static inline void sleeve(pen p, double radius, double bore, double bottom, double top) {
    disc(hollow(p, radius - bore), radius, bottom, top);
}
static inline void ball(pen p, vector3 centre, double radius) {
    draw_egg(p, centre, V(radius, radius, radius));
}
static inline void arc(pen p, double radius, double wire, double from, double to) {
    COIL(p, {from, radius, 0, wire}, {to, radius, 0, wire});
}
static inline void hoop(pen p, double radius, double wire) { arc(p, radius, wire, 0, 360); }
/* The pen's section, with half-widths x and y. */
static inline void column(pen p, double x, double y, double bottom, double top) {
    LOFT(p, {bottom, x, y, 0}, {top, x, y, 0});
}
static inline void slab(pen p, double x, double y, double bottom, double top) {
    column(squared(p), x, y, bottom, top);
}
/* From -y to y. */
static inline void box(pen p, double back, double front, double y, double bottom, double top) {
    slab(at(p, (back + front) / 2, 0, 0), fabs(front - back) / 2, y, bottom, top);
}
/* A box with the pen's roundness at every edge. */
static inline void cushion(pen p, double back, double front, double y, double bottom, double top) {
    if (p.roundness < 0.1)
        box(p, back, front, y, bottom, top);
    else
        draw_egg(sided(p, 12), V((back + front) / 2, 0, (bottom + top) / 2),
                 V((front - back) / 2, y, (top - bottom) / 2));
}

#endif
