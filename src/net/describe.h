/* From shape files to descriptors of unit length. */
#ifndef NET_DESCRIBE_H
#define NET_DESCRIBE_H

#include "net/model.h"
#include "nn/program.h"

/* One shape, with all threads at work on it. */
ssk_status describe_file(ssk_model *model, const char *path, float *descriptor);

/* Many shapes, one a thread. A file that cannot be described is reported as skipped, and its `described` is
 * false. Progress is reported as `before` + i of `total`, for a caller that works in batches. */
typedef struct {
    const char *const *paths;
    size_t count;
    float *descriptors; /* [count][model_width] */
    bool *described;
    size_t before, total;
} describe_batch;

ssk_status describe_files(ssk_model *model, const describe_batch *batch);
ssk_status describe_files_with(const describer *lanes, const describe_batch *batch);

#endif
