/* Compressed glTF: buffer views by meshopt, and whole primitives by Draco. */
#ifndef FORMATS_SCENE_GLTF_PACKED_H
#define FORMATS_SCENE_GLTF_PACKED_H

#include "formats/scene/gltf_data.h"

/* The meshopt extension of a buffer view, or NULL if the view is to be read as it is. */
const json_t *gltf_packing(const gltf_file *file, const json_t *view);
/* The caller frees the bytes in any case. */
ssk_status gltf_unpack_view(gltf_file *file, const json_t *packing, ssk_buffer *unpacked);

/* Makes this Draco extension's mesh the file's current one. */
ssk_status gltf_unpack_mesh(gltf_file *file, const json_t *packing);
/* Points an array at an attribute of that mesh or, for NULL, at its corners. */
ssk_status gltf_use_unpacked(const gltf_file *file, const char *attribute, gltf_array *array);
ssk_status gltf_read_unpacked(const gltf_file *file, const gltf_array *array, size_t first, size_t count,
                              double *values);

#endif
