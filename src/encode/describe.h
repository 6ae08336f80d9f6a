/* From files to descriptors of unit length. */
#ifndef ENCODE_DESCRIBE_H
#define ENCODE_DESCRIBE_H

#include "encode/source.h"
#include "model/model.h"
#include "nn/program.h"

/* One shape or photo, with all threads at work on it. An image is a photo unless the options say `views`.
 * Several threads may call it: they read their files at once, and take turns at the network. */
ssk_status describe_file(ssk_model *model, const char *path, float *descriptor);

/* The same for a sample that `source` loads as its index 0, under the model's lock. */
ssk_status describe_sample(ssk_model *model, bool photo, sample_source source, float *descriptor);

/* What became of one file. It stays as it was if the run did not get that far. */
typedef struct {
    ssk_status status;
    char *cause; /* the message of a failure, for the caller to free; NULL for want of memory */
    float size;  /* as sample_space_read_sized() gives it */
} file_outcome;

/* Many, one a thread. A file that cannot be described is reported as skipped, and its `described` is
 * false. Progress is reported as `before` + i of `total`, for a caller that works in batches. */
typedef struct {
    const char *const *paths;
    size_t count;
    float *descriptors; /* [count][model_width] */
    bool *described;
    size_t before, total;
    const ssk_options *reading; /* how files are read, and how much is kept; NULL for the model's options */
    file_outcome *outcomes;     /* may be NULL */
} describe_batch;

ssk_status describe_files(ssk_model *model, const describe_batch *batch);
/* describe_files() in f32, while the model's weights grow the ranges that int8 needs. */
ssk_status calibrate_on_files(ssk_model *model, const describe_batch *batch);

#endif
