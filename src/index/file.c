#include "index/file.h"

#include "base/file.h"
#include "base/memory.h"
#include "index/lookups.h"
#include "index/name_table.h"

#include <inttypes.h>
#include <sys/stat.h>

/* ---- The schema. docs/index-format.md explains each column. ---- */

#define ITEMS(temp)                                                                                          \
    "CREATE " temp "TABLE items(file INTEGER, number INTEGER, name BLOB NOT NULL, count INTEGER NOT NULL,"   \
    " share REAL NOT NULL, span REAL NOT NULL, extent BLOB NOT NULL, volume REAL NOT NULL,"                  \
    " geometry BLOB NOT NULL, outline BLOB NOT NULL, PRIMARY KEY(file, number)) WITHOUT ROWID;"              \
    "CREATE " temp "TABLE surfels(id INTEGER PRIMARY KEY, content BLOB NOT NULL);"
#define PLACES(temp)                                                                                         \
    "CREATE " temp "TABLE roots(path BLOB PRIMARY KEY, home BLOB NOT NULL) WITHOUT ROWID;"                   \
    "CREATE " temp "TABLE skipped(path BLOB PRIMARY KEY, cause BLOB NOT NULL, status INTEGER NOT NULL,"      \
    " attempt INTEGER NOT NULL) WITHOUT ROWID;"

static const char SCHEMA[] =
    "PRAGMA application_id = 0x53534b49; PRAGMA user_version = 3;"
    "CREATE TABLE spaces(number INTEGER PRIMARY KEY, name BLOB NOT NULL, checksum BLOB NOT NULL,"
    " width INTEGER NOT NULL, bits INTEGER NOT NULL, has_groups INTEGER NOT NULL, filled INTEGER NOT NULL);"
    "CREATE TABLE chunks(id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);"
    "CREATE TABLE totals(files INTEGER NOT NULL); INSERT INTO totals VALUES(0);"
    "CREATE TABLE files(key INTEGER PRIMARY KEY, id INTEGER NOT NULL, path BLOB NOT NULL UNIQUE,"
    " size INTEGER NOT NULL, mtime INTEGER NOT NULL, identity INTEGER NOT NULL, disk INTEGER NOT NULL,"
    " hash BLOB NOT NULL, real_size REAL NOT NULL, up INTEGER NOT NULL, views INTEGER NOT NULL,"
    " keep_views INTEGER NOT NULL, keep_points INTEGER NOT NULL, modified INTEGER NOT NULL);"
    "CREATE INDEX files_with_axis ON files(up) WHERE up;"
    "CREATE TABLE readings(file INTEGER, space INTEGER, reader INTEGER NOT NULL, sampler INTEGER NOT NULL,"
    " PRIMARY KEY(file, space)) WITHOUT ROWID;" ITEMS(
        "") "CREATE INDEX items_by_geometry ON items(file, geometry) WHERE number > 0;" //
    VECTOR_TABLES LOOKUP_TABLES NAME_TABLES PLACES("");

/* ---- Older formats, as temporary views of today's tables. Migrating is copying what they show. ---- */

#define OLDER_FORMAT(id, real_size, views, reader)                                                           \
    "PRAGMA temp_store = MEMORY;"                                                                            \
    "CREATE TEMP VIEW totals AS SELECT max(slot) + 1 AS files FROM entries;"                                 \
    "CREATE TEMP VIEW spaces AS SELECT 0 AS number, 'shapes' AS name, checksum, 0 AS width, 32 AS bits,"     \
    " 0 AS has_groups, (SELECT files FROM totals) AS filled FROM model;"                                     \
    "CREATE TEMP VIEW chunks AS SELECT id, file AS bytes FROM model;"                                        \
    "CREATE TEMP VIEW files AS SELECT slot AS key, " id " AS id, path, size, mtime, 0 AS identity,"          \
    " 0 AS disk, hash, " real_size " AS real_size, up, " views " AS views, keep_views, keep_points,"         \
    " mtime / 1000000000 AS modified, " reader " AS reader FROM entries;"                                    \
    "CREATE TEMP VIEW readings AS SELECT key AS file, 0 AS space, reader, 1 AS sampler FROM files;"          \
    "CREATE TEMP VIEW vectors AS SELECT slot AS id, slot AS owner, 0 AS item, 0 AS view, floats AS content"  \
    " FROM descriptors;"                                                                                     \
    "CREATE TEMP VIEW unfiled AS SELECT slot AS key FROM entries;"                                           \
    "CREATE TEMP TABLE vacancies(id);" ITEMS("TEMP ") CELL_TABLES("TEMP ")

/* The reader -1 knew no sizes and no file's own axis. */
static const char *const OLDER_FORMATS[INDEX_FORMAT] = {
    [1] = OLDER_FORMAT("id_for_path(path)", "0", "0", "-1")
        PLACES("TEMP ") "CREATE TEMP TABLE notes(id INTEGER PRIMARY KEY, mark, labels);",
    [2] = OLDER_FORMAT("id", "real_size", "views", "-(reader ISNULL)") //
    "CREATE TEMP VIEW notes AS SELECT id, mark, sizes AS labels FROM main.notes;"};

int64_t id_for_path(const void *path, size_t length) {
    return (int64_t)(hash_bytes(path, length).low >> 2) + 1;
}

static void sql_id_for_path(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    const void *path = sqlite3_value_blob(*values);
    sqlite3_result_int64(context, path ? id_for_path(path, (size_t)sqlite3_value_bytes(*values)) : 0);
}

static ssk_status show_as_present_format(index_file *file) {
    database *db = &file->db;
    TRY(database_status(db, sqlite3_create_function(db->connection, "id_for_path", 1,
                                                    SQLITE_UTF8 | SQLITE_INNOCUOUS, NULL, sql_id_for_path,
                                                    NULL, NULL)));
    return database_execute(db, OLDER_FORMATS[file->format]);
}

/* ---- Opening ---- */

/* Comes before any SQL, which could replay another program's log into its database. */
static ssk_status check_header(database *db) {
    unsigned char header[100];
    struct stat facts; /* SQLite takes a file of one byte for empty */
    if (stat(db->real, &facts) == 0 && facts.st_size == 0)
        return SSK_OK;
    sqlite3_file *file = database_file(db);
    int code = file->pMethods->xRead(file, header, sizeof header, 0);
    if (code != SQLITE_IOERR_SHORT_READ)
        TRY(database_status(db, code));
    if (code != SQLITE_OK)
        return database_status(db, memcmp(header, "SQLite format 3", 16) ? SQLITE_NOTADB : SQLITE_CORRUPT);
    /* A run that was killed while it made the file may not have written the header yet. */
    if (header[0] != 0 && memcmp(header + 68, "SSKI", 4) != 0)
        return database_status(db, SQLITE_NOTADB);
    uint32_t format = (uint32_t)header[60] << 24 | (uint32_t)header[61] << 16 | header[62] << 8 | header[63];
    return format <= INDEX_FORMAT
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED,
                      "%s: index format %" PRIu32 " needs a newer Shapeseek; this one reads %d", db->path,
                      format, INDEX_FORMAT);
}

static ssk_status check_format(void *user) {
    index_file *file = user;
    database *db = &file->db;
    int64_t pages, format, size;
    TRY(database_number(db, "PRAGMA page_count", NULL, &pages));
    TRY(database_number(db, "PRAGMA user_version", NULL, &format));
    TRY(database_size(db, &size));
    file->format = (int)format;
    /* SQLite notices missing pages, but reads the missing end of the last one as zeros. */
    bool is_sound = format >= 1 && format <= INDEX_FORMAT && size % PAGE_BYTES == 0 &&
                    database_pages(db)->is_sealed == (format >= 3);
    return pages && !is_sound ? database_damage(db) : SSK_OK;
}

ssk_status index_file_open(index_file *file, const char *path, database_access access,
                           page_verifying verifying) {
    database *db = &file->db;
    *file = (index_file){0};
    TRY(database_open(db, path, access));
    database_pages(db)->verifying = verifying;
    TRY(check_header(db));
    TRY(database_execute(db, "PRAGMA page_size = 65536"));
    TRY(database_transact(db, DATABASE_READ, check_format, file));
    if (file->format == 0 && access == DATABASE_READ)
        return FAIL(SSK_DAMAGED, "%s: is empty, not an index", path);
    if (file->format == 0)
        sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){SEAL_BYTES});
    else if (file->format < INDEX_FORMAT)
        TRY(show_as_present_format(file));
    /* A writer's pages hold a batch until its commit; a reader's few stay in the CPU's cache. */
    if (access == DATABASE_READ)
        return database_execute(db, "PRAGMA cache_size = 12; PRAGMA query_only = 1");
    database_pages(db)->seals = file->format == 0 || file->format == INDEX_FORMAT;
    /* Without secure_delete, a free page may never be written, and then has no checksum. */
    return database_execute(db, "PRAGMA cache_size = 384; PRAGMA secure_delete = ON");
}

void index_file_close(index_file *file) {
    database_close(&file->db);
    free(file->spaces);
    free(file->digests);
    *file = (index_file){0};
}

ssk_status index_file_create_tables(index_file *file) {
    file->format = INDEX_FORMAT;
    return database_execute(&file->db, SCHEMA);
}
