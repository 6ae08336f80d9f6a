/* The SQLite file behind an index: opening it, transactions and statements. It knows no tables. */
#ifndef DATABASE_DATABASE_H
#define DATABASE_DATABASE_H

#include "base/error.h"
#include "database/pages.h"

#include <limits.h>
#include <string.h>

typedef struct {
    sqlite3 *connection;
    char *path;      /* for messages */
    char *real;      /* without links */
    int folder;      /* 1 + the descriptor through which a long path is reached, or 0 */
    bool is_writing; /* in the present transaction */
    bool is_damaged; /* as a call has found */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[96];
    struct open_blob {
        const char *table;
        int64_t id;
        sqlite3_blob *handle;
    } blobs[12];
    size_t opened_blobs; /* in the present transaction */
} database;

typedef enum { DATABASE_READ, DATABASE_WRITE } database_access;

/* The file that `path` leads to, or would if it existed. Its journal lies beside that. */
ssk_status database_real_path(const char *path, char real[PATH_MAX]);

/* Reads nothing yet. Only with DATABASE_WRITE is a file made. `db` needs database_close() even after a
 * failure. */
ssk_status database_open(database *db, const char *path, database_access access);
/* A database of `tables` that lasts until it is closed. What passes a few megabytes goes to a temporary file.
 * It is always in a transaction. */
ssk_status database_open_scratch(database *db, const char *tables);
void database_close(database *db);

/* Closing a descriptor of one's own would drop the locks of every connection in the process. */
sqlite3_file *database_file(const database *db);
static inline page_state *database_pages(const database *db) { return pages_state(database_file(db)); }

/* Gives `db` the whole content of `source`, in one transaction. After that, `db` can only be closed. */
ssk_status database_replace(database *db, database *source);

/* Runs `work` in a transaction, which is rolled back if it fails. */
ssk_status database_transact(database *db, database_access access, ssk_status (*work)(void *user),
                             void *user);
/* The same in two halves. The second takes the work's status, and is due even if the first has failed. */
ssk_status database_begin(database *db, database_access access);
ssk_status database_end(database *db, ssk_status status);

/* Statements that run once. */
ssk_status database_execute(database *db, const char *sql);

/* ---- All that follows needs a transaction ---- */

/* SQLite's count of the commits to the file. */
ssk_status database_commits(database *db, uint32_t *commits);
ssk_status database_size(database *db, int64_t *bytes);
/* Reads every page, for its checksum. */
ssk_status database_check_pages(database *db, const ssk_options *options);

/* A blob when `bytes` is set, otherwise `real` unless that is 0, otherwise `number`. */
typedef struct {
    int64_t number;
    double real;
    const void *bytes;
    size_t size;
} sql_value;

#define SQL_NUMBER(value)                                                                                    \
    { .number = (int64_t)(value) }
#define SQL_REAL(value)                                                                                      \
    { .real = (value) }
#define SQL_BLOB(pointer, length)                                                                            \
    { .bytes = (pointer), .size = (length) }
#define SQL_STRING(text) SQL_BLOB(text, strlen(text))
#define SQL_OBJECT(object) SQL_BLOB(&(object), sizeof(object))
#define SQL_VALUES(...) ((const sql_value[]){__VA_ARGS__})

/* `sql` is a literal, prepared once. `*row` is the first row, or NULL when there is none. */
ssk_status database_query(database *db, const char *sql, const sql_value *values, sqlite3_stmt **row);
ssk_status database_next(database *db, sqlite3_stmt **row);
ssk_status database_run(database *db, const char *sql, const sql_value *values);
/* The first column of the first row, or 0. */
ssk_status database_number(database *db, const char *sql, const sql_value *values, int64_t *number);
ssk_status database_has_row(database *db, const char *sql, const sql_value *values, bool *has);
/* A column as a string, which lasts until the statement's next row. A missing `row` is damage. */
ssk_status database_string(database *db, sqlite3_stmt *row, int column, const char **text);
/* Copies a column. A missing `row`, or a blob of another size, is damage. */
ssk_status database_bytes(database *db, sqlite3_stmt *row, int column, void *bytes, size_t size);
/* Runs `insert` in `target` with each row that `select` gives in `db`. */
ssk_status database_copy_rows(database *db, const char *select, const sql_value *values, database *target,
                              const char *insert);

/* The latest few blobs stay open for writing until the transaction ends, since opening one costs more than
 * filling in a row. `table` is a literal. No statement may change the row of one that is open. */
ssk_status database_open_blob(database *db, const char *table, const char *column, int64_t id,
                              sqlite3_blob **blob);
/* NULL unless it is still open. */
sqlite3_blob *database_find_blob(const database *db, const char *table, int64_t id);
void database_close_blobs(database *db);

/* Turns SQLite's result code into a status, with a message that names the file. */
ssk_status database_status(database *db, int code);
static inline ssk_status database_damage(database *db) {
    database_status(db, SQLITE_CORRUPT);
    return SSK_DAMAGED;
}

#endif
