/* The meshes of a text FBX file, for which Assimp takes twenty times their size in memory. They are read
 * here, and it is left to place a stand-in for each. */
#ifndef FORMATS_SCENE_FBX_TEXT_H
#define FORMATS_SCENE_FBX_TEXT_H

#include "formats/scene/ready.h"

/* Adds a group for each mesh, and replaces the text, which ends in a zero, if there are any. Assimp keeps the
 * meshes of a file with deformers, which name their vertices. */
ssk_status fbx_take_meshes(ssk_buffer *text, mesh_store *store, ready_list *found);

#endif
