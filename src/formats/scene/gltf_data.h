/* What a glTF or GLB file stores: its JSON, and the arrays ("accessors") in its buffers. */
#ifndef FORMATS_SCENE_GLTF_DATA_H
#define FORMATS_SCENE_GLTF_DATA_H

#include "formats/input.h"
#include "formats/scalar.h"
#include "formats/scene/gltf_codecs.h"

#include <jansson.h>

typedef struct {
    input *in;
    json_t *root;
    size_t chunk_start, chunk_size; /* a GLB's own buffer */
    struct gltf_buffer *buffers;    /* the file's, and then one for each view, in case it is packed */
    size_t buffer_count, first_view, open_count;
    const draco_module *draco;
    const json_t *draco_packing; /* that `unpacked` was made from */
    draco_mesh unpacked;
} gltf_file;

/* Call gltf_close() in any case. */
ssk_status gltf_open(gltf_file *file, input *in);
void gltf_close(gltf_file *file);

/* Fails with "its NAME is missing or wrong". */
ssk_status gltf_wrong(const char *name);
/* The number `value`, which must be a place in the file's list of this name. */
ssk_status gltf_place(const gltf_file *file, const char *list, const json_t *value, size_t *place);
/* The entry at that place. */
ssk_status gltf_entry(const gltf_file *file, const char *list, const json_t *value, json_t **entry);
/* Leaves `value` as it is where the key is absent. */
ssk_status gltf_whole(const json_t *object, const char *key, size_t *value);
/* NULL where `owner` does not use it. */
static inline const json_t *gltf_extension(const json_t *owner, const char *name) {
    return json_object_get(json_object_get(owner, "extensions"), name);
}
/* The bytes that a buffer view names, as they are stored. The caller frees them in any case. */
ssk_status gltf_load_view(gltf_file *file, const json_t *view, ssk_buffer *loaded);

typedef struct {
    size_t buffer, start, stride; /* a stride of 0: all values are zero */
    scalar_type type;
    size_t width;
} gltf_span;

typedef struct {
    enum { FROM_BUFFER, FROM_DRACO_ATTRIBUTE, FROM_DRACO_CORNERS } source;
    size_t count, sparse_count, draco_id;
    gltf_span values, sparse_places, sparse_values;
    double unit; /* what a stored 1 stands for */
} gltf_array;

/* The accessor that `value` numbers, whose elements must have `width` components. */
ssk_status gltf_array_find(const gltf_file *file, const json_t *value, size_t width, gltf_array *array);
/* Reads only what is asked for. */
ssk_status gltf_array_read(gltf_file *file, const gltf_array *array, size_t first, size_t count,
                           double *values);

#endif
