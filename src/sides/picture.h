/* What the network sees of a relief. Its surface is drawn again from along its mean normal, centred, turned
 * onto its longer axis and scaled by its spread. So the picture hardly changes while the camera sees the same
 * faces, and a plate looks alike from every angle. */
#ifndef SIDES_PICTURE_H
#define SIDES_PICTURE_H

#include "net/network.h"
#include "sides/relief.h"

enum { PICTURE_BYTES = SIDE_PICTURE_SIZE * SIDE_PICTURE_SIZE * 3, PICTURE_MOST_TURNS = 12 };

/* A pixel of a relief, as a piece of surface. */
typedef struct {
    float at[3], slope[2], area;
} facet;

typedef struct {
    facet facets[RELIEF_SIDE * RELIEF_SIDE];
    int count;
    pose placing;            /* the relief's */
    vector3 centre, axes[3]; /* in the relief: the longer axis, the shorter one and the mean normal */
    double spreads[2];       /* the deviations along the first two */
} seen_surface;

/* Its count is 0 if the relief shows too little to draw. */
void surface_of_relief(const relief *source, seen_surface *made);

/* The turns about the normal, in radians, among which a scan has one that suits the side that it shows. The
 * rounder the surface, the less its longer axis says, and the more there are. Returns their number. */
int picture_turns(const seen_surface *surface, double turns[PICTURE_MOST_TURNS]);

/* Takes the shape to the picture's centre and axes, in units of the surface's spread. */
pose picture_frame(const seen_surface *surface, double turn);

/* Three bytes a pixel: how much of it is covered, how far that rises, and how far it sinks. */
void picture_draw(const seen_surface *surface, double turn, uint8_t picture[PICTURE_BYTES]);

#endif
