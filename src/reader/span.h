/* A stretch of an open file, read by position. Messages do not name the file. */
#ifndef READER_SPAN_H
#define READER_SPAN_H

#include "base/file.h"

typedef struct {
    int descriptor;
    uint64_t start, size;
} span;

ssk_status span_of_file(int descriptor, span *whole);

/* Bytes outside the span are a sign of damage. */
ssk_status span_within(span outer, uint64_t at, uint64_t size, span *inner);
ssk_status span_read(span source, uint64_t at, size_t size, void *bytes);
/* The same into memory that the caller frees. */
ssk_status span_load(span source, uint64_t at, size_t size, uint8_t **bytes);

#endif
