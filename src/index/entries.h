/* An index's entries. Their slots run from 0 without gaps, so a scan meets no dead rows. Removing an entry
 * renumbers another: a slot means nothing outside its transaction. Paths are the stored ones (places.h). */
#ifndef INDEX_ENTRIES_H
#define INDEX_ENTRIES_H

#include "base/file.h"
#include "index/database.h"
#include "shapeseek/index.h"
#include "source/collection.h"

enum { NO_SLOT = -1 };

ssk_status stamp_of(const char *path, const ssk_options *options, content_stamp *stamp);
static inline bool stamp_equal(content_stamp a, content_stamp b) {
    return a.size == b.size && a.time == b.time;
}

/* The up axis as it is stored: an ssk_up, or this for a Z that overrides the file's own. */
enum { UP_Z_GIVEN = 3 };
static inline int stored_up(const ssk_options *options) {
    return options->up == SSK_UP_Z && options->up_is_set ? UP_Z_GIVEN : (int)options->up;
}

/* An entry is stored with, and compared under, the model's options that change a descriptor. */
typedef struct {
    int64_t slot, id; /* the slot is NO_SLOT when the path has no entry */
    content_stamp stamp;
    content_hash hash;
    bool same_options;
    bool is_current; /* that, and it is not left from format 1, which knew no sizes and no file's own axis */
} entry;

typedef struct {
    content_stamp stamp;
    content_hash hash;
    float size; /* in millimetres */
    const float *descriptor;
} entry_content;

ssk_status entries_count(database *db, int64_t *count);
ssk_status entry_find(database *db, const char *path, entry *found);
/* These three give NO_SLOT where there is none. */
ssk_status entry_slot_of_id(database *db, int64_t id, int64_t *slot);
ssk_status entry_slot_of_path(database *db, const char *path, int64_t *slot);
/* Any entry that has what describing `path` would give, if it has this content. */
ssk_status entry_slot_of_content(database *db, const char *path, content_hash hash, int64_t *slot,
                                 float *size);

/* Whether the same bytes are the same shape under both names. */
bool same_reader(const char *a, const char *b);

/* The caller frees the path. */
ssk_status entry_read(database *db, int64_t slot, ssk_entry *read);
ssk_status entry_descriptor(database *db, int64_t slot, float *descriptor);

/* Adds the entry of `path`, or replaces it. */
ssk_status entry_store(database *db, const char *path, const entry_content *content);
ssk_status entry_restamp(database *db, int64_t slot, content_stamp stamp);
/* Adds 1 to `removed` if `path` had an entry. */
ssk_status entry_remove(database *db, const char *path, size_t *removed);

#endif
