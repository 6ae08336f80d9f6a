/* Where a reader's bytes come from. The message of a failure names the file that was to be opened. */
#ifndef FORMATS_ORIGIN_H
#define FORMATS_ORIGIN_H

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>

/* Opens a file, or a member of an archive, for reading in order. */
ssk_status origin_open(const char *path, int *descriptor, size_t *size);
/* The same for a reader that seeks or maps. */
ssk_status origin_open_seekable(const char *path, int *descriptor, size_t *size);

/* Finds the file that `path` refers to as `relative`, such as a glTF's buffer. It must lie in the same folder
 * or below, links resolved, and not be hidden; for a member, anywhere in the same archive. */
ssk_status origin_find_companion(const char *path, const char *relative, char found[PATH_MAX]);
/* Opens that file, seekably. */
ssk_status origin_open_companion(const char *path, const char *relative, int *descriptor, size_t *size);

/* What a worker adds. Without it, there are only plain files. */
typedef struct {
    ssk_status (*open_member)(const char *path, bool seekable, int *descriptor, size_t *size);
    void (*opened)(uint64_t size); /* told of each plain file */
} origin_host;

void origin_set_host(const origin_host *host);

#endif
