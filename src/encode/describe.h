/* The former interface, for the callers that have not yet moved to encode/encode.h. */
#ifndef ENCODE_DESCRIBE_H
#define ENCODE_DESCRIBE_H

#include "model/model.h"
#include "shapeseek/models.h"

typedef struct {
    ssk_status status;
    char *cause;
    float size;
} file_outcome;

typedef struct {
    const char *const *paths;
    size_t count;
    float *descriptors;
    bool *described;
    size_t before, total;
    file_outcome *outcomes;
} describe_batch;

ssk_status describe_file(ssk_model *model, const char *path, float *descriptor);
ssk_status describe_files(ssk_model *model, const describe_batch *batch);
ssk_status model_create(const model_config *config, const char *const *classes, int class_count,
                        uint64_t seed, const ssk_options *options, ssk_model **model);
neural_model *old_model(const void *encoder);
void old_refresh(ssk_model *encoder);
ssk_status old_declare(ssk_model *encoder);

#define model_open encoder_open
#define model_from_bytes encoder_from_bytes
#define model_free encoder_free
#define AS_MODEL(m) _Generic((m), ssk_model * : old_model(m), const ssk_model * : old_model(m), default : (m))
#define model_width(m) model_width(AS_MODEL(m))
#define model_checksum(m) model_checksum(AS_MODEL(m))
#define model_write(m, ...) model_write(AS_MODEL(m), __VA_ARGS__)
#define model_declare(m) _Generic((m), ssk_model * : old_declare, default : model_declare)(m)

#endif
