/* An index's file: its schema, its formats, and opening it. */
#ifndef INDEX_FILE_H
#define INDEX_FILE_H

#include "vectors/store.h"

enum { INDEX_FORMAT = 3 };

/* One encoder's vectors. */
typedef struct {
    vector_set set;
    char name[32];
    char checksum[33]; /* of its model */
    int64_t filled;    /* entries that it has described, when the spaces were loaded */
} space;

/* Whatever its format, a file shows the tables of today's. Only that one can be written to. */
typedef struct {
    database db;
    int format;    /* 0 for a blank file */
    space *spaces; /* by number, as spaces_load() found them. The first is that of shapes */
    size_t space_count, space_capacity;
    /* For lookups.c: */
    uint8_t *digests;
    size_t added_lookups;
} index_file;

/* `file` needs index_file_close() even after a failure. Only with DATABASE_WRITE is a file made, or may it be
 * blank. */
ssk_status index_file_open(index_file *file, const char *path, database_access access,
                           page_verifying verifying);
void index_file_close(index_file *file);

/* Gives a blank file its tables, in the caller's transaction. */
ssk_status index_file_create_tables(index_file *file);

/* Conditions on `path`. Paths are blobs, and a folder's has no slash at its end: the top folder is "". */
#define SQL_BEFORE_END(folder) "path < CAST(" folder " || '0' AS BLOB)"
#define SQL_BELOW(folder) "(path > CAST(" folder " || '/' AS BLOB) AND " SQL_BEFORE_END(folder) ")"
#define SQL_WITHIN(folder) "(path = " folder " OR " SQL_BELOW(folder) ")"

/* Where the search for a new entry's id starts: from 1 to 2^62. */
int64_t id_for_path(const void *path, size_t length);

#endif
