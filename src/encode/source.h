/* Where samples come from: files, the training cache or memory. */
#ifndef ENCODE_SOURCE_H
#define ENCODE_SOURCE_H

#include "model/config.h"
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

/* Poses `source` in place, and samples it into `space`. */
ssk_status sample_space_fill(const sample_space *space, const model_config *config,
                             const ssk_options *reading, shape *source, int threads);
/* Reads a shape, or its ready-made views, into `space`. `reading` gives the up axis, `views` and `turn`. */
ssk_status sample_space_read(const sample_space *space, const model_config *config,
                             const ssk_options *reading, const char *path, int threads);

/* The same, and the shape's diameter in millimetres: 0 for ready-made views. `size` may be NULL. */
ssk_status sample_space_read_sized(const sample_space *space, const model_config *config,
                                   const ssk_options *reading, const char *path, int threads, float *size);

/* `load` is called from several threads at once. */
typedef struct {
    ssk_status (*load)(const void *user, size_t index, const sample_space *space);
    const void *user;
} sample_source;

#endif
