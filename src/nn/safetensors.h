/* Safetensors files of f32 tensors, with a checksum over everything in their metadata. */
#ifndef NN_SAFETENSORS_H
#define NN_SAFETENSORS_H

#include "nn/weights.h"

#include <jansson.h>

bool safetensors_recognise(const void *bytes, size_t size);

/* Adds the tensors to `weights` as views into `bytes`. `metadata` is an object of strings, the caller's to
 * release even on failure. The checksum is left to safetensors_verify. */
ssk_status safetensors_parse(void *bytes, size_t size, nn_weights *weights, json_t **metadata);
ssk_status safetensors_verify(const nn_weights *weights, json_t *metadata);

/* Sets "checksum" in `metadata`, and replaces `path` durably. */
ssk_status safetensors_write(const char *path, const nn_weights *weights, json_t *metadata);

#endif
