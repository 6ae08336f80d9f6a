/* Safetensors files: the header of any, and our own, which hold f32 tensors and a checksum over everything.
 */
#ifndef NN_SAFETENSORS_H
#define NN_SAFETENSORS_H

#include "nn/weights.h"

#include <jansson.h>

enum { SAFETENSORS_MAX_TENSORS = 8192 };

bool safetensors_recognise(const void *bytes, size_t size);

typedef struct {
    const char *name, *type; /* valid during the visit */
    int rank;
    nn_dims dims; /* the first NN_MAX_RANK sizes */
    void *data;   /* within the file, of the size that type and shape give, and perhaps unaligned */
} safetensors_entry;

/* Visits each tensor. `metadata` is an object of strings or NULL, the caller's to release even on failure. */
typedef ssk_status (*safetensors_visit)(void *user, const safetensors_entry *tensor);
ssk_status safetensors_walk(void *bytes, size_t size, safetensors_visit visit, void *user, json_t **metadata);

/* Adds the tensors to `weights` as views into `bytes`. The checksum is left to safetensors_verify. */
ssk_status safetensors_parse(void *bytes, size_t size, nn_weights *weights, json_t **metadata);
ssk_status safetensors_verify(const nn_weights *weights, json_t *metadata);

/* A header's entry for a tensor. NULL when out of memory. */
json_t *safetensors_describe(const char *type, nn_dims dims, size_t begin, size_t end);

/* Sets "checksum" in `metadata`, and replaces `path` durably. */
ssk_status safetensors_write(const char *path, const nn_weights *weights, json_t *metadata);
/* The same file in a block from memory_aligned. */
ssk_status safetensors_encode(const nn_weights *weights, json_t *metadata, ssk_buffer *file);

#endif
