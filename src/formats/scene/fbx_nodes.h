/* The nodes of an FBX scene as Assimp gives them, and which of them are the thing itself. */
#ifndef FORMATS_SCENE_FBX_NODES_H
#define FORMATS_SCENE_FBX_NODES_H

#include "formats/scene/fbx_bytes.h"
#include "formats/scene/placement.h"

#include <assimp/scene.h>

/* Hidden, a hull for collisions, or a coarser level of detail. */
typedef enum { FBX_SHOWN, FBX_STAND_IN, FBX_HIDDEN } fbx_role;

typedef struct {
    const struct aiNode *source;
    size_t parent;
    placement local, world;
    fbx_role role;
    size_t stem; /* the length of its name before any level of detail */
    unsigned long level;
    size_t group; /* for the reader */
} fbx_node;

/* Starts as zeros. The root is first, and a node's descendants follow it. */
typedef struct {
    fbx_node *nodes, **by_name;
    size_t count;
    fbx_role last_shown; /* a file of nothing but hulls, or of hidden nodes, shows those */
} fbx_nodes;

/* The root's own transform is left out: some releases put a change of unit and axes there. False if memory
 * runs out. */
bool fbx_nodes_list(fbx_nodes *all, const struct aiNode *root, const fbx_models *detail_groups);
void fbx_nodes_free(fbx_nodes *unused);
/* NULL if there is none. */
const fbx_node *fbx_node_named(const fbx_nodes *all, const char *name);
/* The geometric transform, which moves a model's mesh and not its children. */
placement fbx_mesh_to_model(const fbx_nodes *all, const fbx_node *holder);

double fbx_setting(const struct aiMetadata *settings, const char *name, double otherwise);
placement fbx_placement(const struct aiMatrix4x4 *m);

#endif
