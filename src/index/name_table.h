/* The terms of the entries' names, in SQLite's FTS5.
 *
 * A change to an entry only puts its key in `unfiled`. names_file() then writes all their terms in one go,
 * since FTS5 starts a new segment whenever another statement comes between its own. A search reads the names
 * of unfiled entries one by one, and in formats 1 and 2 all entries are unfiled. */
#ifndef INDEX_NAME_TABLE_H
#define INDEX_NAME_TABLE_H

#include "database/database.h"

#define NAME_TABLES                                                                                          \
    "CREATE TABLE unfiled(key INTEGER PRIMARY KEY);"                                                         \
    "CREATE VIRTUAL TABLE names USING fts5(own, around, tokenize = ascii, columnsize = 0);"

/* A name's row holds in its id all that ranking needs: 31 bits of key, 16 of item and 8 of its words' count.
 */
static inline int64_t name_id(int32_t key, uint32_t item, size_t words) {
    return (int64_t)key << 24 | (int64_t)item << 8 | (int64_t)(words < 255 ? words : 255);
}
static inline int32_t name_key(int64_t id) { return (int32_t)(id >> 24); }
static inline uint32_t name_item(int64_t id) { return id >> 8 & 0xffff; }
static inline int name_length(int64_t id) { return (int)(id & 0xff); }

/* Both texts are spelt like name_terms. Around a file's own name lie its extension, and its folders below the
 * outermost one that is indexed. Nothing lies around a part's. */
typedef struct {
    int64_t id;
    const char *own, *around;
} name_row;

/* Gives `take` the rows of the unfiled entries with keys up to `last`, by id. Needs a transaction. */
ssk_status names_read_unfiled(database *db, int64_t last, ssk_status (*take)(void *user, const name_row *row),
                              void *user);

/* In a transaction, for an entry that was added or removed, and for those that lie in a folder. */
ssk_status names_unfile(database *db, int32_t key);
ssk_status names_unfile_folder(database *db, const char *folder);

/* SSK_DAMAGED unless the filed entries, and no others, have their rows. Needs a transaction. */
ssk_status names_check(database *db);

/* In transactions of its own, and in none if nothing is unfiled. With `purges`, no trace of a removed name is
 * left in the file. */
ssk_status names_file(database *db, bool purges);

#endif
