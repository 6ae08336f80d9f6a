#include "index/skips.h"

#include "base/memory.h"
#include "base/options.h"

enum { ATTEMPT_OF_LOSS = 2 }; /* those of failures are odd, or 0 */

/* A reader that is short of memory may crash, which looks like damage. */
static int64_t attempt_of(const char *path, content_stamp stamp, const ssk_options *options) {
    int64_t facts[] = {stamp.size,
                       stamp.time,
                       (int64_t)stamp.identity,
                       options->views != 0,
                       (int64_t)options->memory,
                       reading_now(path).reader,
                       (int64_t)hash_bytes(PACKAGE_VERSION, sizeof PACKAGE_VERSION).low};
    return (int64_t)(hash_bytes(facts, sizeof facts).low | 1);
}

ssk_status skip_count(index_update *update, const char *path, ssk_status status,
                      const content_stamp *lasting) {
    database *db = &update->plan.db;
    const char *cause = error_message();
    size_t length = strlen(path);
    if (strncmp(cause, path, length) == 0 && cause[length] == ':') /* the file may move */
        cause += length + 1 + (cause[length + 1] == ' ');
    TRY(database_run(db, "INSERT OR IGNORE INTO skips VALUES(?, ?, ?, ?)",
                     SQL_VALUES(SQL_STRING(path), SQL_STRING(cause), SQL_NUMBER(status),
                                SQL_NUMBER(lasting ? attempt_of(path, *lasting, update->options) : 0))));
    update->changes->skipped += (size_t)sqlite3_changes(db->connection);
    return SSK_OK;
}

ssk_status skip_report(index_update *update, const char *path, ssk_status status,
                       const content_stamp *lasting) {
    size_t before = update->changes->skipped;
    TRY(skip_count(update, path, status, lasting));
    if (update->changes->skipped > before)
        report_skipped(update->options);
    return SSK_OK;
}

ssk_status skip_recall(index_update *update, const char *path, content_stamp stamp, bool *holds) {
    database *db = &update->file->db;
    sqlite3_stmt *row;
    const char *cause;
    TRY(database_query(db, "SELECT cause, attempt FROM skipped WHERE path = ?", SQL_VALUES(SQL_STRING(path)),
                       &row));
    if (!(*holds = row && sqlite3_column_int64(row, 1) == attempt_of(path, stamp, update->options)))
        return SSK_OK;
    TRY(database_string(db, row, 0, &cause));
    error_set("%s: %s", path, cause);
    return SSK_OK;
}

/* A record that is already true is left alone, so that a run with no news writes nothing. */
static const char RECORD_SKIP[] =
    "INSERT INTO skipped VALUES(?1, ?2, ?3, ?4) ON CONFLICT(path) DO UPDATE"
    " SET (cause, status, attempt) = (?2, ?3, ?4) WHERE (cause, status, attempt) != (?2, ?3, ?4)";

/* The agenda's rows are numbered from 1, as they were counted. */
ssk_status skips_store(index_update *update) {
    size_t stored = update->stored_skips;
    update->stored_skips = update->changes->skipped;
    return database_copy_rows(&update->plan.db, "SELECT * FROM skips WHERE rowid > ?",
                              SQL_VALUES(SQL_NUMBER(stored)), &update->file->db, RECORD_SKIP);
}

ssk_status skip_drop(database *db, const char *path) {
    return database_run(db, "DELETE FROM skipped WHERE path = ?", SQL_VALUES(SQL_STRING(path)));
}

/* SQLite allows deleting the row that a query stands on. */
static ssk_status drop_stale(index_update *update, const char *place) {
    database *db = &update->file->db;
    sqlite3_stmt *row;
    TRY(database_query(
        db, "SELECT path FROM skipped WHERE path >= ?1 AND " SQL_BEFORE_END("?1") " AND " SQL_WITHIN("?1"),
        SQL_VALUES(SQL_STRING(place)), &row));
    while (row) {
        const char *path;
        bool is_current;
        TRY(database_string(db, row, 0, &path));
        TRY(database_has_row(&update->plan.db, "SELECT 1 FROM skips WHERE path = ?",
                             SQL_VALUES(SQL_STRING(path)), &is_current));
        if (!is_current)
            TRY(skip_drop(db, path));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

ssk_status skips_conclude(index_update *update) {
    TRY(skips_store(update));
    for (size_t i = 0; i < update->places.count; i++)
        TRY(drop_stale(update, update->places.paths[i]));
    return SSK_OK;
}

/* ---- Losses ---- */

ssk_status skip_note_loss(database *db, const char *path) {
    return database_run(
        db, RECORD_SKIP,
        SQL_VALUES(SQL_STRING(path),
                   SQL_STRING("its entry was damaged; indexing its folder describes it again"),
                   SQL_NUMBER(SSK_DAMAGED), SQL_NUMBER(ATTEMPT_OF_LOSS)));
}

ssk_status skips_plan_mending(index_update *update) {
    database *db = &update->file->db;
    sqlite3_stmt *row;
    TRY(database_query(db,
                       "SELECT path, up FROM skipped CROSS JOIN files USING(path)"
                       " WHERE attempt = ? AND ? IN (0, up) AND (views, keep_views, keep_points) = (?, ?, ?)",
                       SQL_VALUES(SQL_NUMBER(ATTEMPT_OF_LOSS), SQL_OPTIONS(&update->read_with)), &row));
    while (row) {
        const char *path;
        content_stamp stamp;
        TRY(database_string(db, row, 0, &path));
        if (collection_take_stamp(path, update->options, &stamp) == SSK_OK)
            TRY(agenda_add(&update->plan, &(pending_file){.path = (char *)path,
                                                          .has_entry = true,
                                                          .stamp = stamp,
                                                          .up = sqlite3_column_int(row, 1)}));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}
