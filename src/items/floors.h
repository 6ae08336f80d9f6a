/* The planes that a shape may be standing on. */
#ifndef ITEMS_FLOORS_H
#define ITEMS_FLOORS_H

#include "items/pieces.h"

enum { MOST_FLOORS = 3 };

typedef struct {
    vector3 at, up; /* `up` is of unit length, to either side */
    double share;   /* of the shape's weight that lies in it, roughly */
    double noise;   /* how far that lies from it */
} floor_plane;

/* Finds planes that hold much of the shape and have nearly all the rest on one side, the fullest first, no
 * two of them parallel. Returns how many. */
size_t floors_find(const piece_list *pieces, floor_plane floors[MOST_FLOORS]);

static inline double floor_height(const floor_plane *plane, vector3 point) {
    return vector3_dot(plane->up, vector3_sub(point, plane->at));
}

#endif
