/* Finding entries by their id, their content's hash, or a part's geometry.
 *
 * These values are random, so in an SQL index each new entry would rewrite a page of its own. Instead, new
 * rows go into a table that fits in the cache, which is merged into the large one when it is full. A row is
 * one number: 32 bits of the value, its digest, and then the entry's key. All of this needs a transaction. */
#ifndef INDEX_LOOKUPS_H
#define INDEX_LOOKUPS_H

#include "base/file.h"
#include "index/file.h"

#define LOOKUP_TABLES                                                                                        \
    "CREATE TABLE lookups(digest_key INTEGER PRIMARY KEY);"                                                  \
    "CREATE TABLE new_lookups(digest_key INTEGER PRIMARY KEY);"

/* The column `key` of the entries that may have the value whose digest is ?1. */
#define SQL_LOOKED_UP_IN(table)                                                                              \
    "SELECT digest_key & 0x7fffffff AS key FROM " table                                                      \
    " WHERE digest_key BETWEEN ?1 << 31 AND ?1 << 31 | 0x7fffffff"
#define SQL_LOOKED_UP "(" SQL_LOOKED_UP_IN("lookups") " UNION ALL " SQL_LOOKED_UP_IN("new_lookups") ")"

static inline uint32_t digest_of_id(int64_t id) { return (uint32_t)id; }
static inline uint32_t digest_of_hash(content_hash hash) { return (uint32_t)hash.low; }

ssk_status lookups_add(index_file *file, uint32_t digest, int32_t key);
/* All of an entry's, while it still has its rows. */
ssk_status lookups_remove(database *db, int32_t key);
ssk_status lookups_merge(database *db);

/* Before so many entries are added. Where it pays, it reads all digests into a filter of a fixed size. */
ssk_status lookups_expect(index_file *file, size_t entries, size_t memory);
/* False only if the filter shows that no entry has it, which spares reading a page. */
bool lookups_may_have(const index_file *file, uint32_t digest);

/* SSK_DAMAGED unless every entry can be found. A row too many would do no harm. */
ssk_status lookups_check(database *db);

#endif
