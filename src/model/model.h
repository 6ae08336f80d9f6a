/* A model: its settings, class names and weights, and its file. Only training and importing change one, while
 * they make it. An encoder runs it. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/config.h"
#include "net/network.h"
#include "nn/safetensors.h"

enum { MODEL_FORMAT = 1 };

typedef struct {
    model_config config;
    nn_weights weights;
    json_t *metadata;
    const char **classes; /* the strings belong to `class_names` */
    json_t *class_names;
    int class_count;
    ssk_buffer file; /* the whole file, which the weights point into */
    bool mapped;
    _Atomic int references;
} neural_model;

/* An untrained model, whose tensors appear as graphs ask for them. */
ssk_status model_new(const model_config *config, const char *const *classes, int class_count, uint64_t seed,
                     neural_model **model);
/* Creates every tensor that a finished model has. */
ssk_status model_declare(neural_model *model);
/* Records how the model is trained, as an object of settings that describing never reads. */
ssk_status model_note_recipe(neural_model *model, json_t *recipe);

/* Also the installed starter, where names_starter(). Messages name the file. */
ssk_status model_load(const char *path, neural_model **model);
/* The installed model for scans. */
ssk_status model_load_sides(neural_model **model);
/* The installed model for photos of parts. */
ssk_status model_load_studio(neural_model **model);
/* Takes over `file`, whose bytes come from memory_aligned, even on failure. */
ssk_status model_parse(ssk_buffer file, neural_model **model);

/* A model comes with one reference, and goes with its last. */
neural_model *model_retain(neural_model *model);
void model_release(neural_model *model);

/* Writes `tensors` under the model's metadata. `training`, which may be NULL, marks a checkpoint. */
ssk_status model_write(const neural_model *model, const nn_weights *tensors, const char *training,
                       const char *path);

/* "" for a key that is absent. */
const char *model_metadata(const neural_model *model, const char *key);
/* 32 hexadecimal digits that identify the weights and the settings. */
const char *model_checksum(const neural_model *model);
bool model_is_quantized(const neural_model *model);
static inline bool model_describes_photos(const neural_model *model) {
    return net_kind(&model->config)->takes_photos;
}

/* A descriptor is the embedding, then the class probabilities, as far as descriptor.classes keeps them, then
 * any fingerprint. */
int model_embedding_width(const neural_model *model);
int model_width(const neural_model *model);

/* Each descriptor's likeliest class. */
ssk_status model_classify(const neural_model *model, const float *descriptors, size_t count, int *classes);

#endif
