/* Where samples come from: files, the training cache or memory. */
#ifndef NET_SOURCE_H
#define NET_SOURCE_H

#include "shape/sample.h"

/* One thread's sampler, and the sample that it last loaded. */
typedef struct {
    sampler *buffers;
    float *points;
    uint8_t *views; /* follows the points in memory */
    size_t bytes;   /* of both */
} sample_space;

ssk_status sample_spaces_create(const sample_settings *settings, int count, sample_space **spaces);
void sample_spaces_free(sample_space *spaces, int count);

/* `load` is called from several threads at once. */
typedef struct {
    ssk_status (*load)(const void *user, size_t index, const sample_space *space);
    const void *user;
} sample_source;

#endif
