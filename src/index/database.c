#include "index/database.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum { BUSY_MS = 30000 };

/* A new index is made in format 1 and migrated. */
static const char FORMAT_1[] =
    "CREATE TABLE model(id INTEGER PRIMARY KEY, checksum BLOB NOT NULL, file BLOB NOT NULL);"
    "CREATE TABLE entries(slot INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, size INTEGER NOT NULL,"
    " mtime INTEGER NOT NULL, hash BLOB NOT NULL, up INTEGER NOT NULL, keep_views INTEGER NOT NULL,"
    " keep_points INTEGER NOT NULL);"
    "CREATE INDEX entries_by_hash ON entries(hash);"
    "CREATE TABLE descriptors(slot INTEGER PRIMARY KEY, floats BLOB NOT NULL);"
    "CREATE TABLE blocks(id INTEGER PRIMARY KEY, codes BLOB NOT NULL);";

#define TABLES_OF_FORMAT_2(schema)                                                                           \
    "CREATE TABLE " schema ".notes(id INTEGER PRIMARY KEY, mark INTEGER NOT NULL, sizes BLOB NOT NULL);"     \
    "CREATE TABLE " schema ".roots(path BLOB PRIMARY KEY, home BLOB NOT NULL) WITHOUT ROWID;"                \
    "CREATE TABLE " schema ".skipped(path BLOB PRIMARY KEY, cause BLOB NOT NULL, status INTEGER NOT NULL,"   \
    " attempt INTEGER NOT NULL) WITHOUT ROWID;"

static const char MIGRATION[] = "ALTER TABLE entries ADD id INTEGER NOT NULL DEFAULT 0;"
                                "ALTER TABLE entries ADD real_size REAL NOT NULL DEFAULT 0;"
                                "ALTER TABLE entries ADD views INTEGER NOT NULL DEFAULT 0;"
                                "ALTER TABLE entries ADD reader BLOB;"
                                "UPDATE entries SET id = id_for_path(path);"
                                "CREATE INDEX entries_by_id ON entries(id);"
                                "PRAGMA user_version = 2;" TABLES_OF_FORMAT_2("main");

/* Shows a reader what the migration would make, without a write: temporary names hide the file's. */
static const char DISGUISE[] =
    "PRAGMA temp_store = MEMORY;"
    "CREATE TEMP VIEW entries AS SELECT *, id_for_path(path) AS id, 0 AS real_size, 0 AS views"
    " FROM main.entries;" TABLES_OF_FORMAT_2("temp");

int64_t id_for_path(const void *path, size_t length) {
    return (int64_t)(hash_bytes(path, length).low >> 2) + 1;
}

static void sql_id_for_path(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    const void *path = sqlite3_value_blob(*values);
    sqlite3_result_int64(context, path ? id_for_path(path, (size_t)sqlite3_value_bytes(*values)) : 0);
}

ssk_status database_status(const database *db, int code) {
    switch (code & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return SSK_OK;
    case SQLITE_NOMEM:
        return FAIL(SSK_NO_MEMORY, "%s: out of memory", db->path);
    case SQLITE_NOTADB:
        return FAIL(SSK_DAMAGED, "%s: not a Shapeseek index", db->path);
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR: /* a table, a row or a part of a blob is missing */
        return FAIL(SSK_DAMAGED, "%s: the index is damaged or cut short", db->path);
    case SQLITE_BUSY:
        return FAIL(SSK_IO, "%s: another program keeps the index locked", db->path);
    case SQLITE_TOOBIG:
        return FAIL(SSK_UNSUPPORTED, "%s: the model is too large for an index", db->path);
    case SQLITE_FULL:
        return FAIL(SSK_IO, "%s: the disk is full", db->path);
    case SQLITE_READONLY:
        if (sqlite3_extended_errcode(db->connection) == SQLITE_READONLY_ROLLBACK)
            return FAIL(SSK_IO,
                        "%s: an update was cut off; run `shapeseek info` once where the index can be written",
                        db->path);
        break;
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        if ((errno = sqlite3_system_errno(db->connection)) != 0)
            return FAIL_ERRNO(db->path);
        break;
    default:
        break;
    }
    return FAIL(SSK_IO, "%s: %s", db->path, sqlite3_errstr(code));
}

/* ---- Statements ---- */

static ssk_status execute(database *db, const char *sql) {
    return database_status(db, sqlite3_exec(db->connection, sql, NULL, NULL, NULL));
}

static ssk_status prepare(database *db, const char *sql, sqlite3_stmt **statement) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(db->prepared) && db->prepared[i].sql && db->prepared[i].sql != sql)
        i++;
    if (db->prepared[i].sql != sql) {
        TRY(database_status(db, sqlite3_prepare_v2(db->connection, sql, -1, statement, NULL)));
        sqlite3_finalize(db->prepared[i].statement);
        db->prepared[i].sql = sql;
        db->prepared[i].statement = *statement;
    }
    sqlite3_reset(*statement = db->prepared[i].statement);
    return SSK_OK;
}

ssk_status database_next(database *db, sqlite3_stmt **row) {
    int code = sqlite3_step(*row);
    if (code != SQLITE_ROW)
        *row = NULL;
    return database_status(db, code);
}

static int bind_value(sqlite3_stmt *statement, int place, sql_value value) {
    if (value.bytes)
        return sqlite3_bind_blob64(statement, place, value.bytes, value.size, SQLITE_STATIC);
    return value.real != 0 ? sqlite3_bind_double(statement, place, value.real)
                           : sqlite3_bind_int64(statement, place, value.number);
}

ssk_status database_query(database *db, const char *sql, const sql_value *values, sqlite3_stmt **row) {
    TRY(prepare(db, sql, row));
    for (int i = 0; values && i < sqlite3_bind_parameter_count(*row); i++)
        TRY(database_status(db, bind_value(*row, i + 1, values[i])));
    return database_next(db, row);
}

ssk_status database_run(database *db, const char *sql, const sql_value *values) {
    sqlite3_stmt *row;
    return database_query(db, sql, values, &row);
}

ssk_status database_number(database *db, const char *sql, int64_t *number) {
    sqlite3_stmt *row;
    TRY(database_query(db, sql, NULL, &row));
    *number = row ? sqlite3_column_int64(row, 0) : 0;
    return SSK_OK;
}

ssk_status database_string(database *db, sqlite3_stmt *row, int column, const char **text) {
    if (row && (*text = (const char *)sqlite3_column_text(row, column)))
        return SSK_OK;
    *text = "";
    return database_status(db,
                           sqlite3_errcode(db->connection) == SQLITE_NOMEM ? SQLITE_NOMEM : SQLITE_CORRUPT);
}

/* ---- Transactions ---- */

ssk_status database_begin(database *db, database_access access) {
    int64_t unused; /* reading it takes the lock */
    TRY(database_run(db, access == DATABASE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", NULL));
    return database_number(db, "PRAGMA schema_version", &unused);
}

/* A statement with rows left would hold the lock, and stop a change of the tables. */
static void reset_statements(database *db) {
    for (size_t i = 0; i < COUNT_OF(db->prepared); i++)
        sqlite3_reset(db->prepared[i].statement);
}

ssk_status database_end(database *db, ssk_status status) {
    reset_statements(db);
    if (status == SSK_OK)
        status = execute(db, "COMMIT");
    if (status != SSK_OK)
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    return status;
}

ssk_status database_transact(database *db, database_access access, ssk_status (*work)(void *user),
                             void *user) {
    ssk_status status = database_begin(db, access);
    return database_end(db, status == SSK_OK ? work(user) : status);
}

/* ---- Opening ---- */

/* Closing a descriptor of our own would drop the locks of every handle in the process. */
static sqlite3_file *file_of(const database *db) {
    sqlite3_file *file;
    sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file;
}

ssk_status database_commits(database *db, uint32_t *commits) {
    return database_status(db, file_of(db)->pMethods->xRead(file_of(db), commits, sizeof *commits, 24));
}

ssk_status database_real_path(const char *path, char real[PATH_MAX]) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    if (!system)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    return (system->xFullPathname(system, path, PATH_MAX, real) & 0xff) == SQLITE_OK ? SSK_OK
                                                                                     : FAIL_ERRNO(path);
}

/* Comes before any SQL, which could replay another program's log into its database. */
static ssk_status check_header(database *db) {
    unsigned char header[100];
    sqlite3_file *file = file_of(db);
    int code = file->pMethods->xRead(file, header, sizeof header, 0);
    if (code != SQLITE_IOERR_SHORT_READ)
        TRY(database_status(db, code));
    /* A run that was killed while it made the file may not have written the header yet. */
    if (code == SQLITE_OK && (header[0] == 0 || memcmp(header + 68, "SSKI", 4) == 0))
        return SSK_OK;
    bool cut = code != SQLITE_OK && memcmp(header, "SQLite format 3", 16) == 0;
    return database_status(db, cut ? SQLITE_CORRUPT : SQLITE_NOTADB);
}

static ssk_status check_format(void *user) {
    database *db = user;
    int64_t pages, format;
    sqlite3_int64 size;
    TRY(database_number(db, "PRAGMA page_count", &pages));
    TRY(database_number(db, "PRAGMA user_version", &format));
    if (format > INDEX_FORMAT)
        return FAIL(SSK_UNSUPPORTED,
                    "%s: index format %" PRId64 " needs a newer Shapeseek; this one reads %d", db->path,
                    format, INDEX_FORMAT);
    db->format = (int)format;
    /* SQLite notices missing pages, but reads the missing end of the last one as zeros. */
    TRY(database_status(db, file_of(db)->pMethods->xFileSize(file_of(db), &size)));
    return database_status(db, pages && (format < 1 || size % INDEX_PAGE) ? SQLITE_CORRUPT : SQLITE_OK);
}

ssk_status database_open(database *db, const char *path, database_access access) {
    struct stat facts;
    *db = (database){.path = text_copy(path)};
    bool exists = stat(path, &facts) == 0;
    if (!exists && (access == DATABASE_READ || errno != ENOENT))
        return FAIL_ERRNO(path);
    if (exists && !S_ISREG(facts.st_mode))
        return FAIL(SSK_IO, "%s: %s", path,
                    S_ISDIR(facts.st_mode) ? "is a folder, not an index" : "not a regular file");
    /* To SQLite, names such as ":memory:" and "file:x" are not files. */
    char *name = text_format("%s%s", *path == '/' ? "" : "./", path);
    if (!db->path || !name) {
        free(name);
        return SSK_NO_MEMORY;
    }
    /* A reader, too, must be able to roll back a killed writer. SQLite falls back to reading only. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (exists ? 0 : SQLITE_OPEN_CREATE);
    int code = sqlite3_open_v2(name, &db->connection, flags, NULL);
    free(name);
    TRY(database_status(db, code));
    sqlite3_busy_timeout(db->connection, BUSY_MS);
    sqlite3_db_config(db->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    if (exists && facts.st_size > 0)
        TRY(check_header(db));
    TRY(execute(db, "PRAGMA page_size = 65536"));
    TRY(database_transact(db, DATABASE_READ, check_format, db));
    TRY(database_status(db, sqlite3_create_function(db->connection, "id_for_path", 1,
                                                    SQLITE_UTF8 | SQLITE_INNOCUOUS, NULL, sql_id_for_path,
                                                    NULL, NULL)));
    /* A writer's pages hold a batch until its commit; a reader's few stay in the CPU's cache. */
    if (access == DATABASE_WRITE)
        return execute(db, "PRAGMA cache_size = 384");
    if (db->format == 0)
        return FAIL(SSK_DAMAGED, "%s: is empty, not an index", path);
    if (db->format == 1)
        TRY(execute(db, DISGUISE));
    return execute(db, "PRAGMA cache_size = 12; PRAGMA query_only = 1");
}

void database_close(database *db) {
    for (size_t i = 0; i < COUNT_OF(db->prepared); i++)
        sqlite3_finalize(db->prepared[i].statement);
    sqlite3_close(db->connection);
    free(db->path);
    *db = (database){0};
}

ssk_status database_replace(database *db, database *source) {
    sqlite3_backup *backup = sqlite3_backup_init(db->connection, "main", source->connection, "main");
    if (!backup)
        return database_status(db, sqlite3_errcode(db->connection));
    ssk_status status = database_status(db, sqlite3_backup_step(backup, -1));
    sqlite3_backup_finish(backup);
    return status;
}

ssk_status database_migrate(database *db) {
    if (db->format == INDEX_FORMAT)
        return SSK_OK;
    reset_statements(db);
    db->format = INDEX_FORMAT;
    return execute(db, MIGRATION);
}

/* ---- The model ---- */

ssk_status database_has_model(database *db, const ssk_model *model, bool *has) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT 1 FROM model WHERE checksum = ?",
                       SQL_VALUES(SQL_STRING(model_checksum(model))), &row));
    *has = row != NULL;
    return SSK_OK;
}

ssk_status database_read_model(database *db, const ssk_options *options, ssk_model **model) {
    sqlite3_blob *blob;
    TRY(database_status(db, sqlite3_blob_open(db->connection, "main", "model", "file", 1, 0, &blob)));
    int size = sqlite3_blob_bytes(blob);
    ssk_buffer file = {memory_aligned((size_t)size), (size_t)size};
    int code = file.bytes ? sqlite3_blob_read(blob, file.bytes, size, 0) : SQLITE_NOMEM;
    sqlite3_blob_close(blob);
    if (code == SQLITE_OK)
        return error_about(db->path, model_from_bytes(file, options, model));
    free(file.bytes);
    return database_status(db, code);
}

static ssk_status require_model(void *user) {
    database *db = user;
    bool has;
    TRY(database_has_model(db, db->model, &has));
    return has ? SSK_OK
               : FAIL(SSK_INVALID, "%s: made with another model; --rebuild replaces the index", db->path);
}

static ssk_status create_tables(void *user) {
    database *db = user;
    const ssk_model *model = db->model;
    char mark[48];
    snprintf(mark, sizeof mark, "PRAGMA application_id = %d", INDEX_APPLICATION_ID);
    TRY(execute(db, mark));
    TRY(execute(db, FORMAT_1));
    TRY(database_migrate(db));
    return database_run(
        db, "INSERT INTO model VALUES(1, ?, ?)",
        SQL_VALUES(SQL_STRING(model_checksum(model)), SQL_BLOB(model->file.bytes, model->file.size)));
}

ssk_status database_adopt_model(database *db, const ssk_model *model) {
    db->model = model;
    return db->format ? database_transact(db, DATABASE_READ, require_model, db)
                      : database_transact(db, DATABASE_WRITE, create_tables, db);
}
