/* Where the indexed files are now. Paths are stored as they were at the latest update. Each folder that was
 * indexed, a root, also remembers where the index then lay, so that the two can move together. */
#ifndef INDEX_PLACES_H
#define INDEX_PLACES_H

#include "index/entries.h"

/* Whether `path` is `folder` or lies below it. */
static inline bool path_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* Root from.paths[i] is now at to.paths[i]. No two of either list overlap. Starts as zeros. */
typedef struct {
    path_list from, to;
} root_moves;

ssk_status moves_find(database *db, root_moves *moves);
void moves_free(root_moves *moves);

/* Each returns `path` itself, or its other form in `buffer`. */
const char *path_as_present(const root_moves *moves, const char *path, char buffer[PATH_MAX]);
const char *path_as_stored(const root_moves *moves, const char *path, char buffer[PATH_MAX]);
/* The same, but NULL for a place that a root has left. */
const char *path_if_stored(const root_moves *moves, const char *path, char buffer[PATH_MAX]);

/* For a writer: finds the moves and rewrites the stored paths, so that none is left. */
ssk_status moves_settle(database *db);
ssk_status root_remember(database *db, const char *folder);

/* The present path of a file or folder as a user has typed it. It need not exist. Entries keep the names of
 * links below a root, so this resolves as few links as lead to something that the index knows. */
ssk_status place_resolve(database *db, const root_moves *moves, const char *typed, char place[PATH_MAX],
                         bool *is_known);

#endif
