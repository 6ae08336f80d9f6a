/* Room for what a network is fed. */
#ifndef ENCODE_SPACE_H
#define ENCODE_SPACE_H

#include "net/config.h"
#include "sample/fingerprint.h"

/* One thread's sampler, and the sample that it last loaded. */
typedef struct {
    sampler *buffers;
    float *points;
    uint8_t *views;     /* follows the points in memory, and has room for a photo too */
    size_t bytes;       /* of both */
    float *fingerprint; /* zeros, unless the model has one and the shape was read from its file */
} sample_space;

ssk_status sample_spaces_create(const sample_settings *settings, int count, sample_space **spaces);
void sample_spaces_free(sample_space *spaces, int count);

#endif
