/* SigLIP, the model behind --with words. One tower turns pictures into vectors and the other turns text into
 * vectors of the same space. All vectors have unit length. import/words_model.h provides the file. */
#ifndef SIGLIP_SIGLIP_H
#define SIGLIP_SIGLIP_H

#include "nn/program.h"
#include "sample/photo.h"

/* A model's file, wherever it lies. Only the calling thread reads it, and only within `size`. */
typedef struct {
    size_t size;
    ssk_status (*read)(void *user, size_t offset, size_t size, void *bytes);
    void *user;
} siglip_source;

/* `file` must outlast the source. */
siglip_source siglip_source_of(const ssk_buffer *file);

typedef struct {
    char checksum[33];    /* identifies the weights and the settings */
    int width;            /* of a vector */
    photo_settings photo; /* for photo_read(). A view has photo.side pixels a side, too */
    float scale, bias;    /* sigmoid(scale * cosine + bias) is the chance that a text describes a picture */
    size_t parameters;
} siglip_facts;

/* Reads the header alone. */
ssk_status siglip_inspect(const siglip_source *source, siglip_facts *facts);
/* Reads all of the file, and compares it with its checksum. */
ssk_status siglip_verify(const siglip_source *source);

typedef struct siglip_tower siglip_tower;

/* Each reads the header and one contiguous range, and is then done with `source`. `options` are resolved.
 *
 * With NN_LANE_A_THREAD, each of options->threads threads of the caller's parallel region may describe
 * pictures at once, with its number as `lane`. With NN_ONE_TEAM, calls take turns, `lane` is 0, and all the
 * threads work on one picture. Texts are always described in that way.
 *
 * SSK_PRECISION_AUTO is the fastest arithmetic, for indexing. SSK_F32 opens quickest and gives the same
 * vectors on every CPU, to rounding, so it suits queries. Texts always use it. */
ssk_status siglip_open_pictures(const siglip_source *source, const ssk_options *options,
                                nn_threading threading, siglip_tower **tower);
ssk_status siglip_open_texts(const siglip_source *source, const ssk_options *options, siglip_tower **tower);
/* The same, but each text reads the layers from `source`, which must outlast the tower, as it comes to them.
 * That takes a tenth of the memory, and is the quicker way to describe just one. */
ssk_status siglip_stream_texts(const siglip_source *source, const ssk_options *options, siglip_tower **tower);
void siglip_close(siglip_tower *tower);

const siglip_facts *siglip_facts_of(const siglip_tower *tower);
const nn_program *siglip_program_of(const siglip_tower *tower); /* for nn_profile() */

/* `grey` is [side][side] and `rgb` is [side][side][3]. A vector does not depend on the lane or the threads.
 */
ssk_status siglip_describe_view(siglip_tower *pictures, int lane, const uint8_t *grey, float *vector);
ssk_status siglip_describe_photo(siglip_tower *pictures, int lane, const uint8_t *rgb, float *vector);
/* `text` is UTF-8, as typed. Case and ASCII punctuation are dropped, so "spool_holder" becomes one word. What
 * follows the 63rd token is ignored. */
ssk_status siglip_describe_text(siglip_tower *texts, const char *text, float *vector);

#endif
