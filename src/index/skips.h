/* The files and folders that one update leaves out, and their record in the index. */
#ifndef INDEX_SKIPS_H
#define INDEX_SKIPS_H

#include "index/entries.h"

typedef struct {
    char *path, *cause;
    ssk_status status;
    int64_t attempt; /* what tells that another try would fail alike; 0 if it might not */
} skip;

/* Starts as zeros. */
typedef struct {
    skip *items;
    size_t count, capacity, stored;
} skip_list;

/* Adds `path` with this thread's error message. With a `stamp`, the failure holds for as long as the stamp,
 * the options and the release stay the same. */
ssk_status skips_add(skip_list *list, const char *path, ssk_status status, const content_stamp *stamp,
                     const ssk_options *options);
void skips_free(skip_list *list);

/* Whether such a failure is on record. If so, it sets the error message. */
ssk_status skip_recall(database *db, const char *path, content_stamp stamp, bool *holds);

/* Records those that were added since the last call. */
ssk_status skips_store(skip_list *list, database *db);
/* Records the rest, and drops any other records within `places`. */
ssk_status skips_conclude(skip_list *list, database *db, const path_list *places);
ssk_status skip_drop(database *db, const char *path);

#endif
