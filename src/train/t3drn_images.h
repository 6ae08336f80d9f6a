/* The images that T3DRN trains on: photos and single views, varied, and passed through the frozen layers. */
#ifndef TRAIN_T3DRN_IMAGES_H
#define TRAIN_T3DRN_IMAGES_H

#include "net/t3drn.h"
#include "train/cache.h"
#include "train/context.h"
#include "train/part.h"

/* The arrays are by domain. Sample s of the views is camera s % views of shape s / views. */
typedef struct {
    const training_context *context;
    sample_cache caches[2];
    data_part parts[2];
    sample_space *spaces;
    uint8_t *varied;     /* a grey view for each thread */
    describer *frozen;   /* NULL when all layers train */
    content_hash layers; /* of all that decides their output */
    simd_type stored;
    void *tokens; /* one image's for each thread, as stored */
} t3drn_images;

/* After `context`, `caches` and `parts` are set. */
ssk_status t3drn_images_open(t3drn_images *self);
void t3drn_images_close(t3drn_images *self);

size_t t3drn_image_count(const t3drn_images *self, int domain);

/* As t3drn_batch's `load`. Without `chance`, the image is not varied. Another stands in for one whose file is
 * lost. Safe in a parallel region. */
ssk_status t3drn_image_load(const t3drn_images *self, int domain, size_t sample, const random_stream *chance,
                            void *image, int32_t *tag);

#endif
