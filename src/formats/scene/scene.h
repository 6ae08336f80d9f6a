/* A scene: groups that hold a mesh, other groups or both. A group may be placed many times, so a small file
 * can describe a vast shape; the limits are checked before anything is placed. */
#ifndef FORMATS_SCENE_SCENE_H
#define FORMATS_SCENE_SCENE_H

#include "base/error.h"
#include "formats/scene/placement.h"

typedef struct {
    double groups, vertices, triangles;
    int depth; /* 0 until it is known, and -1 while it is being found */
} scene_load;

typedef struct {
    size_t vertices, triangles;   /* of its own mesh */
    size_t first_link, last_link; /* counted from 1 */
    scene_load load;              /* with all that it holds */
} scene_group;

/* Starts as zeros. The first group is the root. */
typedef struct {
    scene_group *groups;
    struct scene_link *links;
    size_t group_count, group_capacity, link_count, link_capacity;
} scene;

ssk_status scene_add_group(scene *graph, size_t *group);
/* `where` may be NULL, for no change. */
ssk_status scene_add_link(scene *graph, size_t parent, size_t child, const placement *where);

/* Finds the root's load, and refuses a loop or a load beyond the limits. */
ssk_status scene_check(scene *graph);

typedef ssk_status scene_drawer(void *user, size_t group, const placement *where);
/* Checks the scene, and calls `draw` for each placing of a group that has vertices. */
ssk_status scene_draw(scene *graph, scene_drawer *draw, void *user);
void scene_free(scene *unused);

#endif
