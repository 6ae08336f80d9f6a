#include "index/database.h"

#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { BUSY_MS = 30000 };

static const char SCHEMA[] =
    "CREATE TABLE model(id INTEGER PRIMARY KEY, checksum BLOB NOT NULL, file BLOB NOT NULL);"
    "CREATE TABLE entries(slot INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, size INTEGER NOT NULL,"
    " mtime INTEGER NOT NULL, hash BLOB NOT NULL, up INTEGER NOT NULL, keep_views INTEGER NOT NULL,"
    " keep_points INTEGER NOT NULL);"
    "CREATE INDEX entries_by_hash ON entries(hash);"
    "CREATE TABLE descriptors(slot INTEGER PRIMARY KEY, floats BLOB NOT NULL);"
    "CREATE TABLE blocks(id INTEGER PRIMARY KEY, codes BLOB NOT NULL);";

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

ssk_status database_query(database *db, const char *sql, const sql_value *values, sqlite3_stmt **row) {
    TRY(prepare(db, sql, row));
    for (int i = 0; values && i < sqlite3_bind_parameter_count(*row); i++)
        TRY(database_status(db, values[i].bytes ? sqlite3_bind_blob64(*row, i + 1, values[i].bytes,
                                                                      values[i].size, SQLITE_STATIC)
                                                : sqlite3_bind_int64(*row, i + 1, values[i].number)));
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

/* ---- Transactions ---- */

static sql_value checksum_of(const ssk_model *model) {
    return (sql_value)SQL_BLOB(model_checksum(model), strlen(model_checksum(model)));
}

static ssk_status require_model(database *db, const ssk_model *model, ssk_status refusal, const char *cause) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT 1 FROM model WHERE checksum = ?", SQL_VALUES(checksum_of(model)), &row));
    return row ? SSK_OK : FAIL(refusal, "%s: %s", db->path, cause);
}

ssk_status database_transact(database *db, database_access access, ssk_status (*work)(void *user),
                             void *user) {
    TRY(execute(db, access == DATABASE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN"));
    ssk_status status = SSK_OK;
    if (db->model)
        status = require_model(db, db->model, SSK_IO, "rebuilt with another model since it was opened");
    if (status == SSK_OK)
        status = work(user);
    /* A statement with rows left would hold the lock. */
    for (size_t i = 0; i < COUNT_OF(db->prepared); i++)
        sqlite3_reset(db->prepared[i].statement);
    if (status == SSK_OK)
        status = execute(db, "COMMIT");
    if (status != SSK_OK)
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    return status;
}

/* ---- Opening ---- */

/* Closing a descriptor of our own would drop the locks of every handle in the process. */
static sqlite3_file *file_of(const database *db) {
    sqlite3_file *file;
    sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file;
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
    /* A reader's few pages stay in the CPU's cache; a writer's hold a batch until its commit. */
    return execute(db, access == DATABASE_READ ? "PRAGMA cache_size = 8; PRAGMA query_only = 1"
                                               : "PRAGMA cache_size = 1024");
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

/* ---- The model ---- */

typedef struct {
    database *db;
    const ssk_model *model;
    ssk_buffer file;
} model_transfer;

static ssk_status read_model(void *user) {
    model_transfer *transfer = user;
    database *db = transfer->db;
    int64_t format;
    sqlite3_blob *blob;
    TRY(database_number(db, "PRAGMA user_version", &format));
    if (format == 0)
        return FAIL(SSK_DAMAGED, "%s: is empty, not an index", db->path);
    TRY(database_status(db, sqlite3_blob_open(db->connection, "main", "model", "file", 1, 0, &blob)));
    int size = sqlite3_blob_bytes(blob);
    transfer->file = (ssk_buffer){memory_aligned((size_t)size), (size_t)size};
    int code = transfer->file.bytes ? sqlite3_blob_read(blob, transfer->file.bytes, size, 0) : SQLITE_NOMEM;
    sqlite3_blob_close(blob);
    return database_status(db, code);
}

ssk_status database_load_model(database *db, const ssk_options *options, ssk_model **model) {
    model_transfer transfer = {.db = db};
    ssk_status status = database_transact(db, DATABASE_READ, read_model, &transfer);
    if (status != SSK_OK) {
        free(transfer.file.bytes);
        return status;
    }
    TRY(error_about(db->path, model_from_bytes(transfer.file, options, model)));
    db->model = *model;
    return SSK_OK;
}

static ssk_status write_model(void *user) {
    const model_transfer *transfer = user;
    database *db = transfer->db;
    const ssk_model *model = transfer->model;
    int64_t format;
    TRY(database_number(db, "PRAGMA user_version", &format));
    if (format != 0)
        return require_model(db, model, SSK_INVALID, "made with another model; --rebuild replaces the index");
    char marks[96];
    snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             INDEX_APPLICATION_ID, INDEX_FORMAT);
    TRY(execute(db, marks));
    TRY(execute(db, SCHEMA));
    return database_run(db, "INSERT INTO model VALUES(1, ?, ?)",
                        SQL_VALUES(checksum_of(model), SQL_BLOB(model->file.bytes, model->file.size)));
}

ssk_status database_adopt_model(database *db, const ssk_model *model) {
    TRY(database_transact(db, DATABASE_WRITE, write_model, &(model_transfer){.db = db, .model = model}));
    db->model = model;
    return SSK_OK;
}
