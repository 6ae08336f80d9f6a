/* Calls that take files and data in memory alike. */
#ifndef SHAPESEEK_INPUTS_H
#define SHAPESEEK_INPUTS_H

#include "compare.h"
#include "models.h"

/* Set one of the three. */
typedef struct {
    const char *path;
    const ssk_shape *shape;
    const ssk_image *image; /* a photo */
    uint64_t reserved[4];
} ssk_input;

/* As ssk_describe_shapes(). */
SSK_API ssk_status ssk_describe_inputs(ssk_model *model, const ssk_input *inputs, size_t count,
                                       float *descriptors, ssk_outcome *outcomes);

typedef struct {
    char **paths;
    size_t count;
    uint64_t reserved[2];
} ssk_paths;

/* The files among `paths` that ssk_embed() would describe, in its order. */
SSK_API ssk_status ssk_list_files(ssk_model *model, const char *const *paths, size_t count, ssk_paths *found);
SSK_API void ssk_paths_free(ssk_paths *found);
/* Whether it is a folder or an archive. */
SSK_API int ssk_holds_files(const char *path);

/* What a model's network is fed: all of it, whatever `keep_views` and `keep_points` say. */
typedef struct {
    float (*points)[3]; /* in the unit sphere. Any first n of them cover the shape evenly */
    size_t point_count;
    uint8_t *views; /* [view_count][side][side][channels], from the top left */
    int view_count, side;
    int channels;       /* 1 for a shape's views; 3 for a photo, which is one view */
    float *fingerprint; /* the numbers that end the descriptor, if the model has any */
    size_t fingerprint_size;
    uint64_t reserved[8];
} ssk_sample;

SSK_API ssk_status ssk_sample_input(const ssk_model *model, const ssk_input *input, ssk_sample *sample);
SSK_API void ssk_sample_free(ssk_sample *sample);

/* As ssk_compare(). */
SSK_API ssk_status ssk_compare_inputs(const ssk_input *first, const ssk_input *second,
                                      const ssk_compare_settings *settings, const ssk_options *options,
                                      ssk_comparison *result);

#endif
