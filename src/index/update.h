/* Bringing an index up to date with files and folders. docs/index.md states the rules. */
#ifndef INDEX_UPDATE_H
#define INDEX_UPDATE_H

#include "index/entries.h"

typedef struct {
    database *db;
    ssk_model *model; /* the index's, with the options of this run */
    const char *const *roots;
    size_t root_count;
    path_list files; /* the shapes among the roots */
    ssk_changes *changes;
    content_hash *arrivals; /* of the files that are new at their path */
    size_t arrival_count, arrival_capacity;
} index_update;

/* update.c: adds and refreshes the entries of `files`, a batch to a transaction. */
ssk_status update_entries(index_update *update);
/* Counts and reports this thread's error message as a skipped file. */
void update_skip(index_update *update);

/* prune.c: removes the entries below the roots whose files are known to be gone. Sorts `files`. */
ssk_status prune_entries(index_update *update);

#endif
