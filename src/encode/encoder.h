/* An encoder runs a model: it holds the options of a run, the compiled programs and their locks. The public
 * ssk_model is one. Several encoders may share a model. */
#ifndef ENCODE_ENCODER_H
#define ENCODE_ENCODER_H

#include "encode/describer.h"
#include "shapeseek/models.h"

#include <pthread.h>

/* The programs for one way of using the threads, each made on first use. */
typedef struct {
    describer *for_shapes, *for_photos;
    pthread_mutex_t lock; /* held while either is made or runs */
} encoder_programs;

struct ssk_model {
    neural_model *model;
    ssk_options options; /* resolved */
    bool calibrating;    /* runs in f32, and widens the ranges among the model's weights that int8 needs */
    encoder_programs queries, batches;
    _Atomic size_t program_bytes;
};

/* Takes a reference of its own to `model`. `options` may be NULL. */
ssk_status encoder_create(neural_model *model, const ssk_options *options, ssk_model **encoder);
/* model_load(), and an encoder for it. */
ssk_status encoder_open(const char *path, const ssk_options *options, ssk_model **encoder);
/* model_parse(), and an encoder for it. Takes over `file` even on failure, and copies nothing of it. */
ssk_status encoder_from_bytes(ssk_buffer file, const ssk_options *options, ssk_model **encoder);
void encoder_free(ssk_model *encoder);

/* The program that keeps as much as `reading` says. The caller holds the lock of `programs`. */
ssk_status encoder_program(ssk_model *encoder, encoder_programs *programs, bool photos,
                           const ssk_options *reading, const describer **found);

#endif
