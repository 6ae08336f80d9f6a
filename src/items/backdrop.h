/* What a thing stands on, and is no part of it. Geometry cannot always tell a raft from a model's own base,
 * or a floor from a table's top, so there are two degrees. */
#ifndef ITEMS_BACKDROP_H
#define ITEMS_BACKDROP_H

#include "items/floors.h"

typedef enum {
    BACKDROP_NONE,
    BACKDROP_PERHAPS, /* the whole keeps it, and what stands on it is an item too */
    BACKDROP_SURELY
} backdrop;

/* Each marks the backdrop's facets, which start unmarked, if it finds one. */

/* A sheet or a thin slab that reaches beyond all the rest on every side: a ground plane or a raft. */
ssk_status ground_find(const piece_list *pieces, const floor_plane *plane, bool *marks, backdrop *found);

/* Many thin pillars that lift all the rest, with their raft if they have one. */
ssk_status supports_find(const piece_list *pieces, const floor_plane *floors, size_t floor_count, bool *marks,
                         backdrop *found);

#endif
