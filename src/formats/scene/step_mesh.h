/* The tessellated parts of a STEP file, which OpenCASCADE 7.6 passes over. Their triangles are read here, and
 * it is left to place a stand-in for each. */
#ifndef FORMATS_SCENE_STEP_MESH_H
#define FORMATS_SCENE_STEP_MESH_H

#include "formats/scene/ready.h"

/* Adds a group for each such part, and replaces the text, which ends in a zero, if there are any. */
ssk_status step_take_meshes(ssk_buffer *text, mesh_store *store, ready_list *found);

#endif
