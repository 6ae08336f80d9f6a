/* Bytes of a known number, read in order. Messages do not name the file. */
#ifndef FORMATS_STREAM_H
#define FORMATS_STREAM_H

#include "formats/archive/span.h"

/* What some bytes account for in the file on the disk, however many archives deep they lie. */
typedef struct {
    double bytes, fraction;
} footprint;

static inline footprint footprint_part(footprint whole, double fraction) {
    return (footprint){whole.bytes * fraction, whole.fraction * fraction};
}

/* A kind of stream has this as its first field. */
typedef struct byte_stream {
    /* `*got` is 0 only at the end. What can be checked has been, by the time that the last byte is given. */
    ssk_status (*read)(struct byte_stream *self, void *bytes, size_t most, size_t *got);
    void (*release)(struct byte_stream *self); /* may be NULL */
    struct byte_stream *inner;                 /* what it reads from, if anything; closed with it */
    uint64_t size;
    footprint on_disk;
} byte_stream;

static inline ssk_status stream_read(byte_stream *source, void *bytes, size_t most, size_t *got) {
    return source->read(source, bytes, most, got);
}

/* Takes NULL too. */
void stream_close(byte_stream *unused);
/* Reads on to the end, where a checksum is. */
ssk_status stream_drain(byte_stream *source);

/* Has a descriptor of its own. Whatever opens a stream leaves NULL on failure. */
ssk_status stream_of_span(file_span bytes, byte_stream **opened);
ssk_status stream_of_file(const char *path, byte_stream **opened);
/* Puts a stream of `size` bytes of memory, `self` first, on top of `*top`. On failure closes all, as does
 * stream_settle(), which passes the status on. */
ssk_status stream_push(byte_stream **top, byte_stream self, size_t size);
ssk_status stream_settle(byte_stream **top, ssk_status status);

/* Where the bytes lie as they are in a file, or NULL. */
const file_span *stream_span(const byte_stream *source);
/* A new, empty file in memory. */
ssk_status memory_file(int *descriptor);
/* Writes what is left, but no more than `most` bytes, at `*at`, which it advances. */
ssk_status stream_copy(byte_stream *source, uint64_t most, int descriptor, uint64_t *at);
/* All of it as a file to seek in or map: itself, or else a copy in memory of a stream that is still unread.
 */
ssk_status stream_as_file(byte_stream *source, int *descriptor);

#endif
