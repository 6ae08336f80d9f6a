/* An output may replace an empty file or an earlier output of its own kind, and nothing else. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/file.h"

enum { OUTPUT_START_SIZE = 1 << 20 };

typedef struct {
    const char *name; /* completes "it is not ...", as in "a PNG picture" */
    /* `start` is the file's first OUTPUT_START_SIZE bytes at most, and a zero byte follows it. */
    bool (*recognise)(const char *start, size_t size, const void *user);
    const void *user;
} output_kind;

extern const output_kind output_page, output_picture, output_model, output_checkpoint;

/* Fails if a file of another kind is at `path`. */
ssk_status output_check(const char *path, const output_kind *kind);
/* The same, and then file_claim(). */
ssk_status output_claim(const char *path, const output_kind *kind);

#endif
