#include "database/database.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BUSY_MS = 30000 };
enum { LONGEST_NAME = 500 };                 /* SQLite takes 512 bytes, with the journal's suffix */
enum { LOCK_PAGE = (1 << 30) / PAGE_BYTES }; /* which SQLite never writes */

ssk_status database_status(database *db, int code) {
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
        db->is_damaged = true;
        return FAIL(SSK_DAMAGED, "%s: the index is damaged or cut short", db->path);
    case SQLITE_BUSY:
        return FAIL(SSK_IO, "%s: another program keeps the index locked", db->path);
    case SQLITE_TOOBIG:
        return FAIL(SSK_UNSUPPORTED, "%s: a row is too large for an index", db->path);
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

ssk_status database_execute(database *db, const char *sql) {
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

ssk_status database_number(database *db, const char *sql, const sql_value *values, int64_t *number) {
    sqlite3_stmt *row;
    TRY(database_query(db, sql, values, &row));
    *number = row ? sqlite3_column_int64(row, 0) : 0;
    return SSK_OK;
}

ssk_status database_has_row(database *db, const char *sql, const sql_value *values, bool *has) {
    sqlite3_stmt *row;
    TRY(database_query(db, sql, values, &row));
    *has = row != NULL;
    return SSK_OK;
}

static ssk_status lacks_column(database *db) {
    return database_status(db,
                           sqlite3_errcode(db->connection) == SQLITE_NOMEM ? SQLITE_NOMEM : SQLITE_CORRUPT);
}

ssk_status database_string(database *db, sqlite3_stmt *row, int column, const char **text) {
    if (row && (*text = (const char *)sqlite3_column_text(row, column)))
        return SSK_OK;
    *text = "";
    return lacks_column(db);
}

ssk_status database_bytes(database *db, sqlite3_stmt *row, int column, void *bytes, size_t size) {
    const void *blob = row ? sqlite3_column_blob(row, column) : NULL;
    if (!blob || (size_t)sqlite3_column_bytes(row, column) != size)
        return lacks_column(db);
    memcpy(bytes, blob, size);
    return SSK_OK;
}

ssk_status database_copy_rows(database *db, const char *select, const sql_value *values, database *target,
                              const char *insert) {
    sqlite3_stmt *row, *copy;
    TRY(database_query(db, select, values, &row));
    while (row) {
        TRY(prepare(target, insert, &copy));
        for (int i = 0; i < sqlite3_column_count(row); i++)
            TRY(database_status(target, sqlite3_bind_value(copy, i + 1, sqlite3_column_value(row, i))));
        TRY(database_next(target, &copy));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

/* ---- Blobs ---- */

ssk_status database_open_blob(database *db, const char *table, const char *column, int64_t id,
                              sqlite3_blob **blob) {
    struct open_blob *oldest = &db->blobs[db->opened_blobs++ % COUNT_OF(db->blobs)];
    sqlite3_blob_close(oldest->handle);
    int code = sqlite3_blob_open(db->connection, "main", table, column, id, true, blob);
    *oldest = (struct open_blob){.table = table, .id = id, .handle = *blob};
    return database_status(db, code);
}

sqlite3_blob *database_find_blob(const database *db, const char *table, int64_t id) {
    for (const struct open_blob *blob = db->blobs; blob < db->blobs + COUNT_OF(db->blobs); blob++)
        if (blob->handle && blob->table == table && blob->id == id)
            return blob->handle;
    return NULL;
}

void database_close_blobs(database *db) {
    for (size_t i = 0; i < COUNT_OF(db->blobs); i++) {
        sqlite3_blob_close(db->blobs[i].handle);
        db->blobs[i].handle = NULL;
    }
}

/* ---- Transactions ---- */

ssk_status database_begin(database *db, database_access access) {
    int64_t unused; /* reading it takes the lock */
    db->is_writing = access == DATABASE_WRITE;
    TRY(database_run(db, access == DATABASE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", NULL));
    return database_number(db, "PRAGMA schema_version", NULL, &unused);
}

/* A statement with rows left would hold the lock, and stop a change of the tables. */
static void reset_statements(database *db) {
    database_close_blobs(db);
    for (size_t i = 0; i < COUNT_OF(db->prepared); i++)
        sqlite3_reset(db->prepared[i].statement);
}

ssk_status database_end(database *db, ssk_status status) {
    reset_statements(db);
    if (status == SSK_OK) /* SQLite commits nothing that has met damage, not even a reading */
        status = database_execute(db, db->is_writing ? "COMMIT" : "ROLLBACK");
    if (status != SSK_OK)
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    return status;
}

ssk_status database_transact(database *db, database_access access, ssk_status (*work)(void *user),
                             void *user) {
    ssk_status status = database_begin(db, access);
    return database_end(db, status == SSK_OK ? work(user) : status);
}

/* ---- The file ---- */

sqlite3_file *database_file(const database *db) {
    sqlite3_file *file;
    sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file;
}

static int read_file(const database *db, void *bytes, int size, int64_t offset) {
    sqlite3_file *file = database_file(db);
    return file->pMethods->xRead(file, bytes, size, offset);
}

ssk_status database_commits(database *db, uint32_t *commits) {
    return database_status(db, read_file(db, commits, sizeof *commits, 24));
}

ssk_status database_size(database *db, int64_t *bytes) {
    sqlite3_int64 size = 0;
    sqlite3_file *file = database_file(db);
    int code = file->pMethods->xFileSize(file, &size);
    *bytes = size;
    return database_status(db, code);
}

ssk_status database_check_pages(database *db, const ssk_options *options) {
    enum { PAGES_A_REPORT = 1024 };
    int64_t size;
    TRY(database_size(db, &size));
    void *page = memory_aligned(PAGE_BYTES);
    ssk_status status = page ? SSK_OK : SSK_NO_MEMORY;
    for (int64_t i = 0, pages = size / PAGE_BYTES; i < pages && status == SSK_OK; i++) {
        if (i % PAGES_A_REPORT == PAGES_A_REPORT - 1)
            status = report_progress(options, "verifying", (size_t)i, (size_t)pages);
        if (status == SSK_OK && i != LOCK_PAGE)
            status = database_status(db, read_file(db, page, PAGE_BYTES, i * PAGE_BYTES));
    }
    free(page);
    return status;
}

/* ---- Opening ---- */

ssk_status database_real_path(const char *path, char real[PATH_MAX]) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    if (!system)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    return (system->xFullPathname(system, path, PATH_MAX, real) & 0xff) == SQLITE_OK ? SSK_OK
                                                                                     : FAIL_ERRNO(path);
}

/* A path that is too long for SQLite goes by way of a descriptor of its folder. */
static ssk_status shorten(database *db, char name[PATH_MAX]) {
    const char *last = path_name(db->real);
    if (strlen(db->real) <= LONGEST_NAME)
        return SSK_OK;
    db->folder = 1 + open(path_print(name, "%.*s", (int)(last - db->real), db->real), O_PATH | O_CLOEXEC);
    if (!db->folder)
        return FAIL_ERRNO(db->path);
    path_print(name, "/proc/self/fd/%d/%s", db->folder - 1, last);
    return SSK_OK;
}

ssk_status database_open(database *db, const char *path, database_access access) {
    struct stat facts;
    char name[PATH_MAX];
    *db = (database){0};
    bool exists = stat(path, &facts) == 0;
    if (!exists && (access == DATABASE_READ || errno != ENOENT))
        return FAIL_ERRNO(path);
    if (exists && !S_ISREG(facts.st_mode))
        return FAIL(SSK_IO, "%s: %s", path,
                    S_ISDIR(facts.st_mode) ? "is a folder, not an index" : "not a regular file");
    TRY(database_real_path(path, name));
    if (!(db->path = text_copy(path)) || !(db->real = text_copy(name)))
        return SSK_NO_MEMORY;
    TRY(shorten(db, name));
    const char *system = pages_file_system();
    /* A reader, too, must be able to roll back a killed writer. SQLite falls back to reading only. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (exists ? 0 : SQLITE_OPEN_CREATE);
    TRY(database_status(db, system ? sqlite3_open_v2(name, &db->connection, flags, system) : SQLITE_NOMEM));
    sqlite3_busy_timeout(db->connection, BUSY_MS);
    sqlite3_db_config(db->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return SSK_OK;
}

ssk_status database_open_scratch(database *db, const char *tables) {
    *db = (database){.path = text_copy("a temporary file")};
    if (!db->path)
        return SSK_NO_MEMORY;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    TRY(database_status(db, sqlite3_open_v2("", &db->connection, flags, NULL)));
    TRY(database_execute(db, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -4000; BEGIN"));
    return database_execute(db, tables);
}

void database_close(database *db) {
    database_close_blobs(db);
    for (size_t i = 0; i < COUNT_OF(db->prepared); i++)
        sqlite3_finalize(db->prepared[i].statement);
    sqlite3_close(db->connection);
    if (db->folder)
        close(db->folder - 1);
    free(db->path);
    free(db->real);
    *db = (database){0};
}

/* The source's pages are sealed already, and those that they replace may be damaged or unsealed. */
ssk_status database_replace(database *db, database *source) {
    *database_pages(db) = (page_state){.verifying = VERIFY_NONE};
    sqlite3_backup *backup = sqlite3_backup_init(db->connection, "main", source->connection, "main");
    if (!backup)
        return database_status(db, sqlite3_errcode(db->connection));
    ssk_status status = database_status(db, sqlite3_backup_step(backup, -1));
    sqlite3_backup_finish(backup);
    return status;
}
