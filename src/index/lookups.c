#include "index/lookups.h"

#include "base/memory.h"

/* The new rows take about 140 of the cache's 384 pages. */
enum { MOST_NEW_ROWS = 1 << 19, ROWS_A_COUNT = 1 << 14 };
/* Ten million entries set 7% of the filter's bits. A page costs as much as reading some hundred rows. */
enum { FILTER_SHIFT = 4, FILTER_BYTES = 1 << (32 - FILTER_SHIFT - 3), ENTRIES_A_PAGE_READ = 100 };

#define ROW(digest, key) SQL_NUMBER((int64_t)(digest) << 31 | (key))

/* ---- The filter ---- */

static void note_digest(uint8_t *filter, uint32_t digest) {
    filter[digest >> FILTER_SHIFT >> 3] |= 1 << (digest >> FILTER_SHIFT & 7);
}

bool lookups_may_have(const index_file *file, uint32_t digest) {
    return !file->digests || file->digests[digest >> FILTER_SHIFT >> 3] >> (digest >> FILTER_SHIFT & 7) & 1;
}

static ssk_status read_digests(database *db, uint8_t *filter) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT * FROM lookups UNION ALL SELECT * FROM new_lookups", NULL, &row));
    while (row) {
        note_digest(filter, (uint32_t)(sqlite3_column_int64(row, 0) >> 31));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

ssk_status lookups_expect(index_file *file, size_t entries, size_t memory) {
    int64_t present;
    TRY(database_number(&file->db, "SELECT files FROM totals", NULL, &present));
    if (file->digests || (size_t)present + entries < MOST_NEW_ROWS / 2 ||
        entries < (size_t)present / ENTRIES_A_PAGE_READ || memory < 16 * (size_t)FILTER_BYTES)
        return SSK_OK;
    uint8_t *filter = memory_aligned(FILTER_BYTES);
    ssk_status status = filter ? read_digests(&file->db, memset(filter, 0, FILTER_BYTES)) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        file->digests = filter;
    else
        free(filter);
    return status;
}

/* ---- Changing ---- */

ssk_status lookups_merge(database *db) {
    TRY(database_run(db, "INSERT OR IGNORE INTO lookups SELECT * FROM new_lookups", NULL));
    return database_run(db, "DELETE FROM new_lookups", NULL);
}

ssk_status lookups_add(index_file *file, uint32_t digest, int32_t key) {
    int64_t rows = 0;
    if (file->digests)
        note_digest(file->digests, digest);
    TRY(database_run(&file->db, "INSERT OR IGNORE INTO new_lookups VALUES(?)", SQL_VALUES(ROW(digest, key))));
    if (++file->added_lookups % ROWS_A_COUNT == 0)
        TRY(database_number(&file->db, "SELECT count(*) FROM new_lookups", NULL, &rows));
    return rows >= MOST_NEW_ROWS ? lookups_merge(&file->db) : SSK_OK;
}

/* Calls `visit` with each row that the entries of these keys should have. */
static ssk_status visit_rows(database *db, int32_t first, int32_t last,
                             ssk_status (*visit)(database *db, const sql_value *row)) {
    sqlite3_stmt *row;
    TRY(database_query(db,
                       "SELECT key, hash, id FROM files WHERE key BETWEEN ?1 AND ?2 UNION ALL"
                       " SELECT file, geometry, NULL FROM items WHERE file BETWEEN ?1 AND ?2 AND number > 0",
                       SQL_VALUES(SQL_NUMBER(first), SQL_NUMBER(last)), &row));
    while (row) {
        int32_t key = sqlite3_column_int(row, 0);
        content_hash hash;
        TRY(database_bytes(db, row, 1, &hash, sizeof hash));
        TRY(visit(db, SQL_VALUES(ROW(digest_of_hash(hash), key))));
        if (sqlite3_column_type(row, 2) != SQLITE_NULL)
            TRY(visit(db, SQL_VALUES(ROW(digest_of_id(sqlite3_column_int64(row, 2)), key))));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

static ssk_status remove_row(database *db, const sql_value *row) {
    TRY(database_run(db, "DELETE FROM new_lookups WHERE digest_key = ?", row));
    return sqlite3_changes(db->connection)
               ? SSK_OK
               : database_run(db, "DELETE FROM lookups WHERE digest_key = ?", row);
}

ssk_status lookups_remove(database *db, int32_t key) { return visit_rows(db, key, key, remove_row); }

/* ---- Checking ---- */

static ssk_status require_row(database *db, const sql_value *row) {
    bool has;
    TRY(database_has_row(db, "SELECT 1 WHERE ?1 IN new_lookups OR ?1 IN lookups", row, &has));
    return has ? SSK_OK : database_damage(db);
}

ssk_status lookups_check(database *db) { return visit_rows(db, 0, INT32_MAX, require_row); }
