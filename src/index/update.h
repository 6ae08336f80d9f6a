/* Bringing an index up to date with files and folders. docs/index.md states the rules. */
#ifndef INDEX_UPDATE_H
#define INDEX_UPDATE_H

#include "index/places.h"
#include "index/skips.h"

typedef struct {
    const char *path;
    content_stamp stamp;
} listed_file;

/* A file that is new at its path. One that was moved there has kept both. */
typedef struct {
    content_hash hash;
    int64_t time;
} arrival;

typedef struct {
    database *db;
    ssk_model *model; /* the index's, with the options of this run */
    ssk_changes *changes;

    path_list places;   /* the paths that were named, as they are stored */
    path_list paths;    /* the shapes among them */
    listed_file *files; /* the same, sorted */
    path_list unlisted; /* folders and archives that could not be read */
    ssk_status survey_status;
    skip_list skips;
    arrival *arrivals;
    size_t arrival_count, arrival_capacity;
} index_update;

/* survey.c: fills in the places, the files and the unlisted. It writes nothing, and `db` may be NULL. */
ssk_status survey_paths(index_update *update, const char *const *named, size_t count);
bool is_listed(const index_update *update, const char *path);

/* update.c: adds and refreshes the entries of `files`, a batch to a transaction. */
ssk_status update_entries(index_update *update);
/* Counts `path` as skipped, for the cause in this thread's error message, and reports it. */
ssk_status update_skip(index_update *update, const char *path, ssk_status status,
                       const content_stamp *lasting);
void update_free(index_update *update);

/* prune.c: removes the entries within the places whose files are known to be gone. */
ssk_status prune_entries(index_update *update);
/* Removes all that the index holds within the places. */
ssk_status forget_entries(index_update *update);

#endif
