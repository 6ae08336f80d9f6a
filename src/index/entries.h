/* An index's entries. Their slots run from 0 without gaps, so a scan meets no dead rows. Removing an entry
 * renumbers another: a slot means nothing outside its transaction. */
#ifndef INDEX_ENTRIES_H
#define INDEX_ENTRIES_H

#include "base/file.h"
#include "index/database.h"
#include "shape/collection.h"

enum { NO_SLOT = -1 };

typedef struct {
    int64_t size, mtime; /* nanoseconds */
} file_stamp;

ssk_status stamp_of(const char *path, const ssk_options *options, file_stamp *stamp);
static inline bool stamp_equal(file_stamp a, file_stamp b) { return a.size == b.size && a.mtime == b.mtime; }

/* An entry is stored with, and compared under, the model's options that change a descriptor. */
typedef struct {
    int64_t slot; /* NO_SLOT when the path has no entry */
    file_stamp stamp;
    content_hash hash;
    bool same_options;
} entry;

ssk_status entries_count(database *db, int64_t *count);
ssk_status entry_find(database *db, const char *path, entry *found);
/* The slot of any entry of this content and these options, or NO_SLOT. */
ssk_status entry_find_content(database *db, content_hash hash, int64_t *slot);
/* The paths below `folder`, which ends in a slash, sorted bytewise. */
ssk_status entries_below(database *db, const char *folder, path_list *list);

ssk_status entry_path(database *db, int64_t slot, char **path);
ssk_status entry_descriptor(database *db, int64_t slot, float *descriptor);

/* Adds the entry of `path`, or replaces it. */
ssk_status entry_store(database *db, const char *path, file_stamp stamp, content_hash hash,
                       const float *descriptor);
/* Adds 1 to `removed` if `path` had an entry. */
ssk_status entry_remove(database *db, const char *path, size_t *removed);

#endif
