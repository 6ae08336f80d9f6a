/* A stretch of an open file, read by position. Messages do not name the file. */
#ifndef FORMATS_ARCHIVE_SPAN_H
#define FORMATS_ARCHIVE_SPAN_H

#include "base/file.h"

typedef struct {
    int descriptor;
    uint64_t start, size;
} file_span;

ssk_status span_of_file(int descriptor, file_span *whole);

/* Bytes outside the span are a sign of damage. */
ssk_status span_within(file_span outer, uint64_t at, uint64_t size, file_span *inner);
ssk_status span_read(file_span source, uint64_t at, size_t size, void *bytes);
/* The same into memory that the caller frees. */
ssk_status span_load(file_span source, uint64_t at, size_t size, uint8_t **bytes);

ssk_status span_write(int descriptor, uint64_t at, size_t size, const void *bytes);

#endif
