/* Reading, hashing and atomically replacing files. Messages name the file. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

/* Opens a regular file; a pipe or a device is refused, since reading it might never end. */
ssk_status file_open_regular(const char *path, int *descriptor, size_t *size);

/* The whole file, and a zero byte after it. */
ssk_status file_read(const char *path, size_t limit, ssk_buffer *content);

typedef struct {
    uint64_t low, high;
} content_hash;

content_hash hash_bytes(const void *bytes, size_t size);
/* Of all that is left to read. */
ssk_status descriptor_hash(int descriptor, const char *path, content_hash *hash);
ssk_status file_hash(const char *path, content_hash *hash);
static inline bool hash_equal(content_hash a, content_hash b) { return a.low == b.low && a.high == b.high; }

/* A file that takes its target's place only once it is whole. */
typedef struct {
    FILE *stream;
    char *target, *temporary;
} replacement;

ssk_status replacement_open(replacement *file, const char *path);
/* Checks every write made to the stream. `durable` waits for the disk. Releases `file` in any case. */
ssk_status replacement_commit(replacement *file, bool durable);
void replacement_discard(replacement *file);

ssk_status file_check_writable(const char *path);
/* The same, and removes what a killed writer of `path` has left half written. */
ssk_status file_claim(const char *path);
ssk_status file_write(const char *path, const void *bytes, size_t size, bool durable);

/* Creates a folder and its parents. */
ssk_status folder_create(const char *path);

/* The last component's text after its last dot, or "". */
const char *path_extension(const char *path);

#endif
