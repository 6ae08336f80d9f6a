/* One primitive of a glTF mesh, in the pose that its file gives it at rest. */
#ifndef FORMATS_SCENE_GLTF_MESH_H
#define FORMATS_SCENE_GLTF_MESH_H

#include "formats/builder.h"
#include "formats/scene/gltf_data.h"
#include "formats/scene/scene.h"

typedef struct {
    const json_t *primitive, *morph_weights;
    const placement *joints; /* NULL without a skin */
    size_t joint_count;
} gltf_part;

/* Sets the vertices and triangles that drawing it costs: none for lines. */
ssk_status gltf_part_measure(const gltf_file *file, const gltf_part *part, scene_group *group);
ssk_status gltf_part_draw(gltf_file *file, const gltf_part *part, const placement *where, builder *build);

#endif
