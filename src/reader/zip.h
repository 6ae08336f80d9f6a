/* A ZIP archive's directory. libarchive unpacks the members, but could reach one only by passing all before
 * it, and keeps their checksums to itself. Messages do not name the archive. */
#ifndef READER_ZIP_H
#define READER_ZIP_H

#include "reader/span.h"

enum { ZIP_MAX_MEMBERS = 1000000 };
enum { ZIP_STORED = 0 };                          /* a method */
enum { ZIP_ENCRYPTED = 1, ZIP_SIZES_FOLLOW = 8 }; /* flags */

typedef struct {
    char *name; /* a tidy relative path, in UTF-8 */
    uint64_t header, packed_size, size;
    uint32_t checksum, time, place;
    uint16_t method, flags;
} zip_member;

/* Regular files only, sorted by name. Of several with one name, the last counts, as after unpacking. */
typedef struct {
    span bytes;
    zip_member *members;
    size_t count, capacity;
} zip;

/* Takes over the descriptor. Call zip_close() in any case. */
ssk_status zip_open(span bytes, zip *archive);
void zip_close(zip *archive);

/* The first member whose name is not before `name`, or the end of them. */
const zip_member *zip_seek(const zip *archive, const char *name);
/* NULL if there is none. */
const zip_member *zip_find(const zip *archive, const char *name);
ssk_status zip_packed_bytes(const zip *archive, const zip_member *member, span *packed);

#endif
