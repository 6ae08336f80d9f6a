/* Another program's tensors, in one safetensors file or several. */
#ifndef IMPORT_ARCHIVE_H
#define IMPORT_ARCHIVE_H

#include "nn/safetensors.h"

typedef struct {
    char *name;
    char type[16];
    int rank;
    nn_dims dims;
    const char *data;
    bool read;
} foreign_tensor;

typedef struct {
    foreign_tensor *tensors;
    size_t count, capacity;
    ssk_buffer *files; /* mapped */
    size_t file_count, file_capacity;
    bool is_ours; /* a file is a Shapeseek model */
} archive;

/* Messages name the file. */
ssk_status archive_add_file(archive *tensors, const char *path);
void archive_free(archive *tensors);

bool is_safetensors_name(const char *path);
bool is_pickle_name(const char *path);
ssk_status refuse_pickle(const char *path);

ssk_status archive_refuse_unread(const foreign_tensor *tensor);

foreign_tensor *archive_find(const archive *tensors, const char *name);
/* The size of one axis of a tensor that must have this rank. */
ssk_status archive_extent(const archive *tensors, const char *name, int rank, int axis, int *extent);
ssk_status archive_expect(const archive *tensors, const char *name, nn_dims dims);

/* Converts a tensor of the shape `dims` to finite floats, or only one of its `parts` equal parts. */
ssk_status archive_read_part(archive *tensors, const char *name, nn_dims dims, int part, int parts,
                             float *values);
static inline ssk_status archive_read(archive *tensors, const char *name, nn_dims dims, float *values) {
    return archive_read_part(tensors, name, dims, 0, 1, values);
}

#endif
