/* What the optional modules around libarchive and unarr offer. */
#ifndef FORMATS_ARCHIVE_UNPACK_MODULE_H
#define FORMATS_ARCHIVE_UNPACK_MODULE_H

#include "formats/archive/span.h"

typedef enum {
    UNPACK_ZIP,        /* from its first byte on, with no directory */
    UNPACK_COMPRESSED, /* as one entry */
    UNPACK_SEQUENTIAL, /* 7z, RAR or tar */
    UNPACK_RAR4        /* needs `place`; if solid, starts over unless each entry is read to its end */
} unpack_kind;

typedef struct {
    void *user;
    int64_t (*give)(void *user, const void **block);       /* its size: 0 at the end, -1 on failure */
    int64_t (*seek)(void *user, int64_t offset, int from); /* as lseek(); may be NULL */
    const file_span *place;                                /* of the bytes, if they lie in a file */
    void *reader;                                          /* the module's */
    char cause[200];                                       /* of a failure */
} unpacking;

/* The texts last until the next one. */
typedef struct {
    const char *name;    /* NULL after the last */
    const char *same_as; /* the name of an earlier entry, for a hard link */
    uint64_t size;
    uint64_t offset; /* of the content, where the archive has it as it is; else 0 */
    int64_t time;
    bool is_file, is_encrypted;
} unpack_entry;

typedef struct {
    ssk_status (*open)(unpacking *job, unpack_kind kind);
    ssk_status (*next)(unpacking *job, unpack_entry *entry);
    ssk_status (*read)(unpacking *job, void *bytes, size_t most, size_t *got);
    void (*close)(unpacking *job); /* in any case */
} unpack_module;

#endif
