/* The SQLite file behind an index: opening it, its model, transactions and statements. */
#ifndef INDEX_DATABASE_H
#define INDEX_DATABASE_H

#include "model/model.h"

#include <limits.h>
#include <sqlite3.h>
#include <string.h>

enum { INDEX_FORMAT = 2, INDEX_APPLICATION_ID = 0x53534b49 /* "SSKI" */, INDEX_PAGE = 65536 };

typedef struct {
    sqlite3 *connection;
    char *path;
    int format;             /* when it was opened; 0 for a blank file */
    const ssk_model *model; /* the file's, with the options that entries are stored under */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[48];
} database;

typedef enum { DATABASE_READ, DATABASE_WRITE } database_access;

/* The file that `path` leads to, or would if it existed. Its journal lies beside that. */
ssk_status database_real_path(const char *path, char real[PATH_MAX]);

/* `db` needs database_close() even after a failure. Only with DATABASE_WRITE is a file made, or may it be
 * blank: it then has no tables until database_adopt_model(). For a reader, format 1 looks like today's. */
ssk_status database_open(database *db, const char *path, database_access access);
void database_close(database *db);

/* Turns a blank file into an empty index of `model`, and sets db->model, which the caller frees after
 * closing. An index of another model is refused. */
ssk_status database_adopt_model(database *db, const ssk_model *model);

/* Gives `db` the whole content of `source`, in one transaction. */
ssk_status database_replace(database *db, database *source);

/* Runs `work` in a transaction, which is rolled back if it fails. */
ssk_status database_transact(database *db, database_access access, ssk_status (*work)(void *user),
                             void *user);
/* The same in two halves. The second takes the work's status, and is due even if the first has failed. */
ssk_status database_begin(database *db, database_access access);
ssk_status database_end(database *db, ssk_status status);

/* ---- All that follows needs a transaction ---- */

ssk_status database_read_model(database *db, const ssk_options *options, ssk_model **model);
ssk_status database_has_model(database *db, const ssk_model *model, bool *has);
/* Brings an older format up to date. */
ssk_status database_migrate(database *db);
/* SQLite's count of the commits to the file. */
ssk_status database_commits(database *db, uint32_t *commits);

/* Where the search for a new entry's id starts: from 1 to 2^62. */
int64_t id_for_path(const void *path, size_t length);

/* A blob when `bytes` is set, otherwise `real` unless that is 0, otherwise `number`. */
typedef struct {
    int64_t number;
    double real;
    const void *bytes;
    size_t size;
} sql_value;

#define SQL_NUMBER(value)                                                                                    \
    { .number = (int64_t)(value) }
#define SQL_BLOB(pointer, length)                                                                            \
    { .bytes = (pointer), .size = (length) }
#define SQL_STRING(text) SQL_BLOB(text, strlen(text))
#define SQL_VALUES(...) ((const sql_value[]){__VA_ARGS__})

/* Conditions on `path`. Paths are blobs, and a folder's has no slash at its end: the top folder is "". */
#define SQL_BEFORE_END(folder) "path < CAST(" folder " || '0' AS BLOB)"
#define SQL_BELOW(folder) "(path > CAST(" folder " || '/' AS BLOB) AND " SQL_BEFORE_END(folder) ")"
#define SQL_WITHIN(folder) "(path = " folder " OR " SQL_BELOW(folder) ")"

/* `sql` is a literal, prepared once. `*row` is the first row, or NULL when there is none. */
ssk_status database_query(database *db, const char *sql, const sql_value *values, sqlite3_stmt **row);
ssk_status database_next(database *db, sqlite3_stmt **row);
ssk_status database_run(database *db, const char *sql, const sql_value *values);
ssk_status database_number(database *db, const char *sql, int64_t *number);
/* A column as a string, which lasts until the statement's next row. A missing `row` is damage. */
ssk_status database_string(database *db, sqlite3_stmt *row, int column, const char **text);

/* Turns SQLite's result code into a status, with a message that names the file. */
ssk_status database_status(const database *db, int code);

#endif
