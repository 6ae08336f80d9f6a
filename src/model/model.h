/* A model: its settings, class names and weights, and its file. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/config.h"
#include "nn/safetensors.h"
#include "shapeseek/models.h"

#include <pthread.h>

enum { MODEL_FORMAT = 1 };

typedef struct describer describer;

struct ssk_model {
    model_config config;
    nn_weights weights;
    json_t *metadata;
    const char **classes; /* the strings belong to `class_names` */
    json_t *class_names;
    int class_count;
    ssk_buffer file; /* the whole file, which the weights point into */
    bool mapped;
    ssk_options options;         /* resolved */
    describer *describers[2][2]; /* [photos][nn_threading]; made on first use */
    pthread_mutex_t lock;        /* guards the describers */
};

/* An untrained model, whose tensors appear as graphs ask for them. */
ssk_status model_create(const model_config *config, const char *const *classes, int class_count,
                        uint64_t seed, const ssk_options *options, ssk_model **model);

/* Creates every tensor that a finished model has. */
ssk_status model_declare(ssk_model *model);

/* A NULL path, or "starter" where no such file exists, is the installed starter. `options` may be NULL.
 * Messages name the file. */
ssk_status model_open(const char *path, const ssk_options *options, ssk_model **model);
/* Takes over `file`, whose bytes come from memory_aligned, even on failure. */
ssk_status model_from_bytes(ssk_buffer file, const ssk_options *options, ssk_model **model);
void model_free(ssk_model *model);

/* Writes `tensors` under the model's metadata. `training`, which may be NULL, marks a checkpoint. */
ssk_status model_write(const ssk_model *model, const nn_weights *tensors, const char *training,
                       const char *path);

/* "" for a key that is absent. */
const char *model_metadata(const ssk_model *model, const char *key);
/* 32 hexadecimal digits that identify the weights and the settings. */
const char *model_checksum(const ssk_model *model);
bool model_is_quantized(const ssk_model *model);
static inline bool model_describes_photos(const ssk_model *model) {
    return model->config.network != NETWORK_SCAPVNET;
}

/* A descriptor is the embedding, then the class probabilities, as far as descriptor.classes keeps them, then
 * any fingerprint. */
int model_embedding_width(const ssk_model *model);
int model_width(const ssk_model *model);

/* Each descriptor's likeliest class. */
ssk_status model_classify(const ssk_model *model, const float *descriptors, size_t count, int *classes);

#endif
