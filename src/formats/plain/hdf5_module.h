/* What the optional HDF5 module offers. A file has clouds as "data" [rows][points][3 or more], and classes as
 * "label" [rows] or [rows][1]. Calls come one at a time. A failure sets `cause`; the caller frees the rest.
 */
#ifndef FORMATS_PLAIN_HDF5_MODULE_H
#define FORMATS_PLAIN_HDF5_MODULE_H

#include "shapeseek/base.h"

typedef struct {
    size_t first_row, rows, points;
    float *coordinates; /* [rows][points][3] */
} hdf5_block;

typedef struct {
    /* The rows that are compressed together with `row`. */
    ssk_status (*read_block)(const char *path, size_t row, hdf5_block *block, const char **cause);
    ssk_status (*read_labels)(const char *path, int **labels, size_t *count, const char **cause);
} hdf5_module;

#endif
