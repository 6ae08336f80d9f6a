/* A scene whose meshes are held in memory, for formats that give them before they say where they go. */
#ifndef FORMATS_SCENE_STOCK_H
#define FORMATS_SCENE_STOCK_H

#include "formats/builder.h"
#include "formats/scene/scene.h"

/* Starts as zeros. */
typedef struct {
    scene graph;
    shape all; /* the meshes, one after another */
    struct stock_mesh *meshes;
    uint32_t *corners;
    size_t mesh_capacity, corner_capacity;
    polygon_splitter splitter;
} stock;

/* Vertices, and then faces that count them from 0, go to the latest group. */
ssk_status stock_add_group(stock *store, size_t *group);
ssk_status stock_add_vertex(stock *store, const double point[3]);
ssk_status stock_add_face(stock *store, const uint32_t *corners, size_t count);
/* Leaves out a group's triangles from `first` to `last`. */
ssk_status stock_drop_triangles(stock *store, size_t group, size_t first, size_t last);

ssk_status stock_build(stock *store, builder *build);
void stock_free(stock *unused);

#endif
