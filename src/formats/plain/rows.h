/* Clouds that are rows of an HDF5 file, named as FILE.h5#ROW. Messages name the path. */
#ifndef FORMATS_PLAIN_ROWS_H
#define FORMATS_PLAIN_ROWS_H

#include "base/file.h"
#include "formats/builder.h"

/* The length of the file's own path, or 0 where `path` names no row. */
size_t row_file_length(const char *path);

ssk_status row_read(const char *path, builder *build);
ssk_status row_hash(const char *path, content_hash *hash);

/* One label a row. The caller frees them. */
ssk_status rows_read_labels(const char *file, int **labels, size_t *count);

#endif
