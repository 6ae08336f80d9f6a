/* Where a reader's bytes come from. */
#ifndef SHAPE_ORIGIN_H
#define SHAPE_ORIGIN_H

#include "base/error.h"

/* Opens a file, or a member of an archive, for reading in order. */
ssk_status origin_open(const char *path, int *descriptor, size_t *size);
/* The same for a reader that seeks or maps. */
ssk_status origin_open_seekable(const char *path, int *descriptor, size_t *size);
/* Opens, seekably, the file that `path` refers to as `relative`, such as a glTF's buffer. One that lies
 * outside the collection is refused. */
ssk_status origin_open_companion(const char *path, const char *relative, int *descriptor, size_t *size);

#endif
