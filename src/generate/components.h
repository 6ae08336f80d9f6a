/* Parts that many families share. Lengths named x and y are half-widths. */
#ifndef GENERATE_COMPONENTS_H
#define GENERATE_COMPONENTS_H

#include "generate/outline.h"

/* Rises along Z, with its chord along X about the origin. The tip is `taper` times as wide, and `sweep` back.
 */
void draw_fin(pen p, double chord, double span, double taper, double sweep, double thickness);
/* Rises along Z and curls toward X by `curl` degrees. */
void draw_leaf(pen p, double length, double width, double curl);
/* Blades about Z. */
void draw_rotor(pen p, int blades, double radius, double chord, double taper, double twist);
/* About Z, from -half_width to half_width; solid without spokes. */
void draw_wheel(pen p, double radius, double half_width, int spokes);
/* Rungs between two rails, in the plane X = 0. */
void draw_ladder(pen p, double y, double height, int rungs, double bar);
/* A braced square tower. */
void draw_truss(pen p, double foot, double top, double height, int bays, double bar);
/* An open box. */
void draw_tray(pen p, double x, double y, double height, double wall, double flare);
/* A loop in the plane Y = 0 that leaves a wall at (x, z) and returns at (last_x, last_z). */
void draw_handle(pen p, double x, double z, double last_x, double last_z, double reach, double wire);

enum {
    SUPPORT_LEGS,
    SUPPORT_PANELS,
    SUPPORT_CROSSED,
    SUPPORT_TRESTLES,
    SUPPORT_PEDESTAL,
    SUPPORT_PLINTH,
    SUPPORT_PIERS,
    SUPPORT_BAYS
};
enum { SCREEN_RAILS, SCREEN_SLATS, SCREEN_PANEL, SCREEN_PAD };

/* What holds up a top at `height`. `bar` is the half-width of a leg. */
void draw_support(pen p, int style, double x, double y, double height, double bar);
/* A back or a side that stands in the plane X = 0. */
void draw_screen(pen p, int style, double y, double height, double thick);
/* Knobs, keys or panels on the plane Z = 0, which fill `share` of their cells. */
void draw_studs(pen p, int columns, int rows, double x, double y, double share, double height);

/* One bone of a limb, along Z with a rounded end. Returns the pen at the joint. */
pen draw_bone(pen p, double length, double radius, double last_radius);
/* Rises along Z and curls toward X by `curl` degrees. Returns the pen at its tip. */
pen draw_horn(pen p, double length, double radius, double last_radius, double curl);

typedef struct {
    int forks;
    double spread, shrink;
    double foliage; /* the radius of a clump on each last twig, or 0 */
} branching;

void draw_branches(pen p, const branching *habit, int levels, double length, double radius);

#endif
