/* The members of an archive of any kind. Messages do not name the archive. */
#ifndef FORMATS_ARCHIVE_DIRECTORY_H
#define FORMATS_ARCHIVE_DIRECTORY_H

#include "formats/archive/span.h"

enum { MAX_MEMBERS = 1000000 };

typedef struct {
    char *name;        /* a tidy relative path, in UTF-8 */
    uint64_t spelling; /* a hash of the name as the archive has it */
    uint64_t offset, packed_size, size;
    uint32_t checksum, time, place;
    uint16_t method, flags;
    bool is_encrypted;
} member;

/* Regular files only, sorted by name. */
typedef struct {
    member *members;
    size_t count, capacity;
} directory;

/* Gives the member its name and its place. One that is named as a folder is left out. */
ssk_status directory_add(directory *list, member added, const void *name, size_t length);
/* Of several members with one spelling, the last counts, as after unpacking. Where other spellings give one
 * name, the earlier ones get a number. */
ssk_status directory_sort(directory *list);
void directory_free(directory *list);

/* The place of the first member whose name is not before `name`. */
size_t directory_seek(const directory *list, const char *name);
/* NULL if there is none. */
const member *directory_find(const directory *list, const char *name);

static inline ssk_status fail_as_crowded(void) {
    return FAIL(SSK_UNSUPPORTED, "the archive holds more than the limit of %d files", MAX_MEMBERS);
}
static inline ssk_status fail_as_encrypted(void) {
    return FAIL(SSK_UNSUPPORTED, "it is encrypted; unpack the archive first");
}

#endif
