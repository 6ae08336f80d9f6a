#include "index/agenda.h"

#include "base/memory.h"

static const char TABLES[] = "CREATE TABLE pending(has_entry, path, stamp, is_hashed, hash, up, PRIMARY "
                             "KEY(has_entry, up, path)) WITHOUT ROWID;"
                             "CREATE TABLE unlisted(path PRIMARY KEY) WITHOUT ROWID;"
                             "CREATE TABLE arrivals(hash, time);"
                             "CREATE TABLE transfers(old, new, PRIMARY KEY(old, new)) WITHOUT ROWID;"
                             "CREATE TABLE skips(path UNIQUE, cause, status, attempt);";

ssk_status agenda_open(agenda *plan) {
    *plan = (agenda){0};
    return database_open_scratch(&plan->db, TABLES);
}

void agenda_close(agenda *plan) {
    database_close(&plan->db);
    free(plan->listed);
    *plan = (agenda){0};
}

ssk_status agenda_mark_listed(agenda *plan, int32_t key) {
    size_t before = plan->listed_bytes;
    TRY(RESERVE(plan->listed, plan->listed_bytes, (size_t)key / 8 + 1));
    memset(plan->listed + before, 0, plan->listed_bytes - before);
    plan->listed[key / 8] |= 1 << key % 8;
    return SSK_OK;
}

bool agenda_is_listed(const agenda *plan, int32_t key) {
    return (size_t)key / 8 < plan->listed_bytes && plan->listed[key / 8] >> key % 8 & 1;
}

ssk_status agenda_add(agenda *plan, const pending_file *file) {
    TRY(database_run(&plan->db, "INSERT OR IGNORE INTO pending VALUES(?, ?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(file->has_entry), SQL_STRING(file->path), SQL_OBJECT(file->stamp),
                                SQL_NUMBER(file->is_hashed), SQL_OBJECT(file->hash), SQL_NUMBER(file->up))));
    plan->pending += (size_t)sqlite3_changes(plan->db.connection);
    return SSK_OK;
}

ssk_status agenda_take(agenda *plan, pending_file *file) {
    database *db = &plan->db;
    const char *path;
    *file = (pending_file){0};
    TRY(plan->taken
            ? database_next(db, &plan->taken)
            : database_query(db, "SELECT * FROM pending ORDER BY has_entry, up, path", NULL, &plan->taken));
    sqlite3_stmt *row = plan->taken;
    TRY(database_string(db, row, 1, &path));
    *file = (pending_file){.path = text_copy(path),
                           .has_entry = sqlite3_column_int(row, 0),
                           .is_hashed = sqlite3_column_int(row, 3),
                           .up = sqlite3_column_int(row, 5)};
    if (!file->path)
        return SSK_NO_MEMORY;
    TRY(database_bytes(db, row, 2, &file->stamp, sizeof file->stamp));
    TRY(database_bytes(db, row, 4, &file->hash, sizeof file->hash));
    if (--plan->pending == 0)
        sqlite3_reset(row);
    return SSK_OK;
}

ssk_status agenda_add_unlisted(agenda *plan, const char *path) {
    plan->has_unlisted = true;
    return database_run(&plan->db, "INSERT OR IGNORE INTO unlisted VALUES(?)", SQL_VALUES(SQL_STRING(path)));
}

ssk_status agenda_is_out_of_sight(agenda *plan, const char *path, bool *is) {
    *is = false;
    for (const char *slash = path; plan->has_unlisted && !*is && (slash = strchr(slash, '/')); slash++)
        TRY(database_has_row(&plan->db, "SELECT 1 FROM unlisted WHERE path = ?",
                             SQL_VALUES(SQL_BLOB(path, (size_t)(slash - path))), is));
    return SSK_OK;
}

ssk_status agenda_add_arrival(agenda *plan, content_hash hash, int64_t time) {
    return database_run(&plan->db, "INSERT INTO arrivals VALUES(?, ?)",
                        SQL_VALUES(SQL_OBJECT(hash), SQL_NUMBER(time)));
}

/* Most runs never ask, and sorting all at once is faster too. */
ssk_status agenda_has_arrival(agenda *plan, content_hash hash, int64_t time, bool *has) {
    TRY(database_run(&plan->db, "CREATE INDEX IF NOT EXISTS arrivals_by_hash ON arrivals(hash, time)", NULL));
    return database_has_row(&plan->db, "SELECT 1 FROM arrivals WHERE hash = ? AND time = ?",
                            SQL_VALUES(SQL_OBJECT(hash), SQL_NUMBER(time)), has);
}

ssk_status agenda_add_transfer(agenda *plan, uint64_t from, uint64_t to) {
    return database_run(&plan->db, "INSERT OR IGNORE INTO transfers VALUES(?, ?)",
                        SQL_VALUES(SQL_NUMBER(from), SQL_NUMBER(to)));
}

ssk_status agenda_has_transfer(agenda *plan, uint64_t from, uint64_t to, bool *has) {
    return database_has_row(&plan->db, "SELECT 1 FROM transfers WHERE old = ? AND new = ?",
                            SQL_VALUES(SQL_NUMBER(from), SQL_NUMBER(to)), has);
}
