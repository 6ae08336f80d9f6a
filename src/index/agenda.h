/* What one update has yet to do, and has learnt. It lies in a scratch database, so that memory does not grow
 * with the collection: only one bit for each entry stays. */
#ifndef INDEX_AGENDA_H
#define INDEX_AGENDA_H

#include "index/entries.h"

typedef struct {
    database db; /* skips.c has a table here too */
    uint8_t *listed;
    size_t listed_bytes;
    size_t pending;
    sqlite3_stmt *taken; /* the row of the latest file that was */
    bool has_unlisted;
} agenda;

/* `plan` needs agenda_close() even after a failure. */
ssk_status agenda_open(agenda *plan);
void agenda_close(agenda *plan);

/* The entries whose files this run has met. */
ssk_status agenda_mark_listed(agenda *plan, int32_t key);
bool agenda_is_listed(const agenda *plan, int32_t key);

/* A file to look at. */
typedef struct {
    char *path;
    bool has_entry;
    content_stamp stamp;
    bool is_hashed; /* the stamp is its entry's, and so is the hash */
    content_hash hash;
    int up; /* to read it with, as in entry_options */
} pending_file;

/* A path counts once. */
ssk_status agenda_add(agenda *plan, const pending_file *file);
/* The next file, once all have been added. The caller frees its path. New paths go first: a file that has
 * made way for another of its name then still finds its descriptor. Each kind goes by axis and path. */
ssk_status agenda_take(agenda *plan, pending_file *file);

/* Folders and archives that could not be read. */
ssk_status agenda_add_unlisted(agenda *plan, const char *path);
/* Whether one of them is on the way to `path`. */
ssk_status agenda_is_out_of_sight(agenda *plan, const char *path, bool *is);

/* Files that are new at their paths. One that was moved there has kept its content and time. */
ssk_status agenda_add_arrival(agenda *plan, content_hash hash, int64_t time);
ssk_status agenda_has_arrival(agenda *plan, content_hash hash, int64_t time, bool *has);

/* An entry's very content was found at its path on another file system: the collection was moved or copied,
 * or the disk has a new name. */
ssk_status agenda_add_transfer(agenda *plan, uint64_t from, uint64_t to);
ssk_status agenda_has_transfer(agenda *plan, uint64_t from, uint64_t to, bool *has);

#endif
