/* Where a reader's bytes come from. Messages do not name the file. */
#ifndef FORMATS_ORIGIN_H
#define FORMATS_ORIGIN_H

#include "formats/stream.h"

#include <limits.h>
#include <stdbool.h>

typedef struct {
    ssk_status (*open)(const char *path, byte_stream **opened);
    void (*allow)(uint64_t size); /* told of bytes that a file unpacks to; may be NULL */
} file_origin;

/* Knows nothing of archives. */
extern const file_origin plain_files;

static inline void origin_allow(const file_origin *from, uint64_t size) {
    if (from && from->allow)
        from->allow(size);
}

/* For a reader that seeks or maps. */
ssk_status origin_open_whole(const file_origin *from, const char *path, int *descriptor, size_t *size);

/* Finds the file that `path` refers to as `relative`, such as a glTF's buffer. It must lie in the same folder
 * or below, links resolved, and not be hidden; for a member, anywhere in the same archive. */
ssk_status origin_find_companion(const char *path, const char *relative, char found[PATH_MAX]);

#endif
