/* A scene: groups that hold a mesh, other groups or both. A group may be placed many times, so a small file
 * can describe a vast shape; the limits are checked before anything is placed. */
#ifndef FORMATS_SCENE_SCENE_H
#define FORMATS_SCENE_SCENE_H

#include "formats/builder.h"
#include "formats/scene/placement.h"

typedef struct {
    double groups, vertices, triangles;
    int depth; /* 0 until it is known, and -1 while it is being found */
} scene_load;

typedef struct {
    size_t vertices, triangles;   /* of its own mesh */
    size_t first_link, last_link; /* counted from 1 */
    size_t name;                  /* its place in the scene's `names`; 0 for none */
    /* Alike in groups that hold the same. A reader may set it for a mesh that it has put in several. */
    uint64_t likeness;
    bool is_part;    /* with all that it holds; it goes by the nearest name, its own or above */
    scene_load load; /* with all that it holds */
} scene_group;

/* Starts as zeros. The first group is the root. */
typedef struct {
    scene_group *groups;
    struct scene_link *links;
    char *names;
    size_t group_count, group_capacity, link_count, link_capacity, names_size, names_capacity;
} scene;

ssk_status scene_add_group(scene *graph, size_t *group);
/* `where` may be NULL, for no change. */
ssk_status scene_add_link(scene *graph, size_t parent, size_t child, const placement *where);

/* An empty name changes nothing. */
ssk_status scene_name(scene *graph, size_t group, const char *name);

typedef ssk_status scene_drawer(void *user, size_t group, const placement *where);
/* Refuses a loop or a load beyond the limits, and then calls `draw` for each placing of a group that has
 * vertices, from `top` down. */
ssk_status scene_visit(scene *graph, size_t top, const placement *where, scene_drawer *draw, void *user);
/* The same from the root, where `draw` adds to `build`. Tells `build` of the parts. */
ssk_status scene_draw(scene *graph, scene_drawer *draw, void *user, builder *build);
void scene_free(scene *unused);

#endif
