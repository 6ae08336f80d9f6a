/* The SQLite file behind an index: opening it, its model, transactions and statements. */
#ifndef INDEX_DATABASE_H
#define INDEX_DATABASE_H

#include "net/model.h"

#include <sqlite3.h>

enum { INDEX_FORMAT = 1, INDEX_APPLICATION_ID = 0x53534b49 /* "SSKI" */, INDEX_PAGE = 65536 };

typedef struct {
    sqlite3 *connection;
    char *path;
    const ssk_model *model; /* each transaction checks that it is still the file's */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[32];
} database;

typedef enum { DATABASE_READ, DATABASE_WRITE } database_access;

/* `db` needs database_close() even after a failure. Only with DATABASE_WRITE is a file made, or may it be
 * blank: it then has no tables until database_adopt_model(). */
ssk_status database_open(database *db, const char *path, database_access access);
void database_close(database *db);

/* Each sets db->model, which the caller frees after closing. */
ssk_status database_load_model(database *db, const ssk_options *options, ssk_model **model);
/* Turns a blank file into an empty index of `model`. An index of another model is refused. */
ssk_status database_adopt_model(database *db, const ssk_model *model);

/* Gives `db` the whole content of `source`, in one transaction. */
ssk_status database_replace(database *db, database *source);

/* Runs `work` in a transaction, which is rolled back if it fails. All that follows needs one. */
ssk_status database_transact(database *db, database_access access, ssk_status (*work)(void *user),
                             void *user);

/* A blob when `bytes` is set, otherwise a number. */
typedef struct {
    int64_t number;
    const void *bytes;
    size_t size;
} sql_value;

#define SQL_NUMBER(value)                                                                                    \
    { .number = (int64_t)(value) }
#define SQL_BLOB(pointer, length)                                                                            \
    { .bytes = (pointer), .size = (length) }
#define SQL_VALUES(...) ((const sql_value[]){__VA_ARGS__})

/* `sql` is a literal, prepared once. `*row` is the first row, or NULL when there is none. */
ssk_status database_query(database *db, const char *sql, const sql_value *values, sqlite3_stmt **row);
ssk_status database_next(database *db, sqlite3_stmt **row);
ssk_status database_run(database *db, const char *sql, const sql_value *values);
ssk_status database_number(database *db, const char *sql, int64_t *number);

/* Turns SQLite's result code into a status, with a message that names the file. */
ssk_status database_status(const database *db, int code);

#endif
