/* Models, and the descriptors that they give. */
#ifndef SHAPESEEK_MODELS_H
#define SHAPESEEK_MODELS_H

#include "shapes.h"

typedef struct ssk_model ssk_model;

/* The strings live as long as the model. */
typedef struct {
    int format;
    int descriptor; /* floats in a descriptor */
    int views, points;
    int quantized;
    size_t parameters;
    size_t class_count;
    const char *const *classes;
    const char *checksum;
    const char *settings; /* a whole preset, in INI form */
    const char *network;  /* "sca-pvnet", "t3drn" or "backbone" */
    int photos;           /* whether it describes photos */
    int superseded;       /* whether it is an earlier release's starter */
    uint64_t reserved[8];
} ssk_model_info;

/* A NULL path, or "starter" where no such file exists, is the installed starter model. The model keeps a copy
 * of `options`, which may be NULL, for all that it does later. */
SSK_API ssk_status ssk_model_open(const char *path, const ssk_options *options, ssk_model **model);
SSK_API void ssk_model_close(ssk_model *model);
SSK_API ssk_status ssk_model_inspect(const ssk_model *model, ssk_model_info *info);

/* Turns a pretrained image network into a model. `source` is a hub name, a folder or a safetensors file, and
 * each override is "section.key=value". SigLIP, for SSK_WITH_WORDS, goes to the user's cache if `output` is
 * NULL; ssk_model_open() refuses it as SSK_INVALID. Only this and an update that adds words open a
 * connection.
 */
SSK_API ssk_status ssk_import(const char *source, const char *const *overrides, size_t override_count,
                              const char *output, const ssk_options *options);

/* Writes the descriptor of one shape or photo, of unit length: the dot product of two is their score. */
SSK_API ssk_status ssk_describe(ssk_model *model, const char *path, float *descriptor);

/* Like ssk_describe for a file that holds the same numbers. The data is neither changed nor kept. */
SSK_API ssk_status ssk_describe_shape(ssk_model *model, const ssk_shape *geometry, float *descriptor);
SSK_API ssk_status ssk_describe_image(ssk_model *model, const ssk_image *photo, float *descriptor);

/* What became of one of a batch. */
typedef struct {
    ssk_status status; /* SSK_CANCELLED if the call ended before its turn */
    char cause[252];   /* one line; empty with SSK_OK */
    uint64_t reserved[4];
} ssk_outcome;

/* The same for `count` of them, one a thread, with the same descriptors, a row for each. One that fails gets
 * zeros and its outcome, and does not fail the call. */
SSK_API ssk_status ssk_describe_shapes(ssk_model *model, const ssk_shape *shapes, size_t count,
                                       float *descriptors, ssk_outcome *outcomes);
SSK_API ssk_status ssk_describe_images(ssk_model *model, const ssk_image *photos, size_t count,
                                       float *descriptors, ssk_outcome *outcomes);

/* Describes the shapes among `paths`, which are files or folders. Writes the descriptors to `output`, whose
 * name ends in ".npy", and each row's path to the ".txt" file beside it. */
SSK_API ssk_status ssk_embed(ssk_model *model, const char *const *paths, size_t count, const char *output,
                             size_t *rows);

/* The views that the model sees of a shape, in a grid. A NULL model stands for the paper's twelve. */
SSK_API ssk_status ssk_render_views(const ssk_model *model, const char *path, const ssk_options *options,
                                    ssk_buffer *png);

/* Measures the ranges that int8 needs on up to `limit` shapes of `folder` and as many of `photos`, which may
 * be NULL, and writes the model with them. */
SSK_API ssk_status ssk_quantize(ssk_model *model, const char *folder, const char *photos, size_t limit,
                                const char *output, size_t *used);

#endif
