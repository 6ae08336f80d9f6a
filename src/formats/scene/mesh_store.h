/* A scene whose meshes are held in memory, for formats that give them before they say where they go. */
#ifndef FORMATS_SCENE_MESH_STORE_H
#define FORMATS_SCENE_MESH_STORE_H

#include "formats/builder.h"
#include "formats/scene/scene.h"

/* Starts as zeros. */
typedef struct {
    scene graph;
    shape all; /* the meshes, one after another */
    struct stored_mesh *meshes;
    uint32_t *corners;
    size_t mesh_capacity, corner_capacity;
    polygon_splitter splitter;
} mesh_store;

/* Vertices, and then faces that count them from 0, go to the latest group. */
ssk_status store_add_group(mesh_store *store, size_t *group);
ssk_status store_add_vertex(mesh_store *store, const double point[3]);
ssk_status store_add_face(mesh_store *store, const uint32_t *corners, size_t count);
/* `corners` holds the outline and then each hole, and `sizes` the count of each. */
ssk_status store_add_face_with_holes(mesh_store *store, const uint32_t *corners, const size_t *sizes,
                                     size_t ring_count);
/* Leaves out a group's triangles from `first` up to `end`. */
ssk_status store_drop_triangles(mesh_store *store, size_t group, size_t first, size_t end);
/* The corners of one of a group's triangles, placed. False if there is no such triangle, or it is left out.
 */
bool store_triangle(const mesh_store *store, size_t group, size_t triangle, const placement *where,
                    double corners[3][3]);

ssk_status store_build(mesh_store *store, builder *build);
void store_free(mesh_store *unused);

#endif
