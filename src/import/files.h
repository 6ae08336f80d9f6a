/* What the importer's parts all do with files. */
#ifndef IMPORT_FILES_H
#define IMPORT_FILES_H

#include "base/error.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

enum { JSON_LIMIT = 16 << 20 };

/* A path that is cut short to fit is still too long for the system, so it never names another file. */
typedef struct {
    char text[PATH_MAX + 1];
} path_text;

path_text path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
path_text path_inside(const char *folder, const char *name);

/* An empty file is an error. munmap() releases `file`. */
ssk_status file_map(const char *path, ssk_buffer *file);

const char *skip_byte_order_mark(const char *text);
/* `object` is the caller's to release even on failure. */
ssk_status file_read_object(const char *path, json_t **object);

#endif
