/* Streams that unpack the one below them, as stream_push() puts them there. Their sizes are not known. */
#ifndef FORMATS_ARCHIVE_DECOMPRESS_H
#define FORMATS_ARCHIVE_DECOMPRESS_H

#include "formats/archive/unpack_module.h"
#include "formats/stream.h"

typedef enum { COMPRESSED_NOT, COMPRESSED_GZIP, COMPRESSED_OTHER /* bzip2, xz or Zstandard */ } compression;

compression compression_of(const void *start, size_t size);
ssk_status decompress_push(byte_stream **top, compression kind);

ssk_status inflate_push(byte_stream **top, bool gzip);
ssk_status inflate64_push(byte_stream **top);

/* By a module. The stream gives the content of the entry that unpacker_next() has last found. */
ssk_status unpacker_push(byte_stream **top, unpack_kind kind);
ssk_status unpacker_next(byte_stream *archive, unpack_entry *entry);
/* Both at once, for what has one entry. */
ssk_status unpacker_push_first(byte_stream **top, unpack_kind kind);

static inline ssk_status fail_to_unpack(const char *why) {
    return FAIL(SSK_DAMAGED, "the archive is damaged: %s", why);
}

#endif
