/* What a glTF or GLB file stores: its JSON, and the arrays ("accessors") in its buffers. */
#ifndef FORMATS_SCENE_GLTF_DATA_H
#define FORMATS_SCENE_GLTF_DATA_H

#include "formats/input.h"
#include "formats/scalar.h"

#include <jansson.h>

typedef struct {
    const char *path;
    json_t *root;
    size_t chunk_start, chunk_size; /* a GLB's own buffer */
    struct gltf_buffer *buffers;
    size_t buffer_count, open_count;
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

typedef struct {
    size_t buffer, start, stride; /* a stride of 0: all values are zero */
    scalar_type type;
    size_t width;
} gltf_span;

typedef struct {
    size_t count, sparse_count;
    gltf_span values, sparse_places, sparse_values;
    double unit; /* what a stored 1 stands for */
} gltf_array;

/* The accessor that `value` numbers, whose elements must have `width` components. */
ssk_status gltf_array_find(const gltf_file *file, const json_t *value, size_t width, gltf_array *array);
/* Reads only what is asked for. */
ssk_status gltf_array_read(gltf_file *file, const gltf_array *array, size_t first, size_t count,
                           double *values);

#endif
