/* Takes a slicer's negative volumes out of an object. The result is a surface to draw and to measure: its
 * triangles meet, but need not share their corners. */
#ifndef FORMATS_SCENE_CUT_H
#define FORMATS_SCENE_CUT_H

#include "formats/scene/mesh_store.h"

/* Starts as zeros. */
typedef struct {
    struct cut_face *faces;
    size_t count, capacity;
    uint32_t volumes;
} cutting;

/* Adds a closed volume: a group's triangles from `first` up to `end`, but for those that are left out. */
ssk_status cut_add(cutting *job, const mesh_store *store, size_t group, size_t first, size_t end,
                   const placement *where, bool is_negative);
/* Makes what is left all that `group` holds. Where no negative volume reaches another, nothing changes. */
ssk_status cut_replace(cutting *job, mesh_store *store, size_t group);
void cut_free(cutting *unused);

#endif
