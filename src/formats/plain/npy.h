/* The header of a NumPy file. Messages do not name the file. */
#ifndef FORMATS_PLAIN_NPY_H
#define FORMATS_PLAIN_NPY_H

#include "formats/input.h"
#include "formats/scalar.h"

typedef struct {
    scalar_type type; /* of size 0 unless the values are plain numbers */
    bool by_column;
    size_t sizes[4], dimensions; /* further dimensions are not counted */
} npy_header;

/* Leaves `in` at the first value. */
ssk_status npy_read_header(input *in, npy_header *header);

/* Whether the array has the form of a cloud, whatever its type. */
bool npy_is_cloud(const npy_header *header);

#endif
