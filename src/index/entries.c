#include "index/entries.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "index/codes.h"

#define SQL_OPTIONS(db)                                                                                      \
    SQL_NUMBER(stored_up(&(db)->model->options)), SQL_NUMBER((db)->model->options.keep_views),               \
        SQL_NUMBER((db)->model->options.keep_points), SQL_NUMBER((db)->model->options.views != 0)
#define SAME_OPTIONS "(up = ? AND keep_views = ? AND keep_points = ? AND views = ?)"

ssk_status stamp_of(const char *path, const ssk_options *options, content_stamp *stamp) {
    return collection_stamp(path, options, &stamp->size, &stamp->time);
}

/* The extension chooses the reader. SQLite's lower() knows no locale. */
#define SQL_READER(path) SQL_STRING(path_extension(path))
#define READER "CAST(lower(?) AS BLOB)"
bool same_reader(const char *a, const char *b) {
    return c_strcasecmp(path_extension(a), path_extension(b)) == 0;
}

static size_t descriptor_bytes(const database *db) { return (size_t)model_width(db->model) * sizeof(float); }

static ssk_status copy_blob(database *db, sqlite3_stmt *row, int column, void *bytes, size_t size) {
    const void *blob = row ? sqlite3_column_blob(row, column) : NULL;
    if (!blob || (size_t)sqlite3_column_bytes(row, column) != size)
        return database_status(db, SQLITE_CORRUPT);
    memcpy(bytes, blob, size);
    return SSK_OK;
}

ssk_status entries_count(database *db, int64_t *count) {
    TRY(database_number(db, "SELECT max(slot) + 1 FROM main.entries", count));
    return database_status(db, *count < 0 || *count > INT32_MAX ? SQLITE_CORRUPT : SQLITE_OK);
}

ssk_status entry_find(database *db, const char *path, entry *found) {
    sqlite3_stmt *row;
    *found = (entry){.slot = NO_SLOT};
    TRY(database_query(db,
                       "SELECT slot, id, size, mtime, hash, " SAME_OPTIONS
                       ", reader NOTNULL FROM entries WHERE path = ?",
                       SQL_VALUES(SQL_OPTIONS(db), SQL_STRING(path)), &row));
    if (!row)
        return SSK_OK;
    found->slot = sqlite3_column_int64(row, 0);
    found->id = sqlite3_column_int64(row, 1);
    found->stamp = (content_stamp){sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)};
    found->same_options = sqlite3_column_int(row, 5);
    found->is_current = found->same_options && sqlite3_column_int(row, 6);
    return copy_blob(db, row, 4, &found->hash, sizeof found->hash);
}

static ssk_status select_slot(database *db, const char *sql, const sql_value *values, int64_t *slot) {
    sqlite3_stmt *row;
    TRY(database_query(db, sql, values, &row));
    *slot = row ? sqlite3_column_int64(row, 0) : NO_SLOT;
    return SSK_OK;
}

ssk_status entry_slot_of_id(database *db, int64_t id, int64_t *slot) {
    return select_slot(db, "SELECT slot FROM entries WHERE id = ?", SQL_VALUES(SQL_NUMBER(id)), slot);
}

ssk_status entry_slot_of_path(database *db, const char *path, int64_t *slot) {
    return select_slot(db, "SELECT slot FROM entries WHERE path = ?", SQL_VALUES(SQL_STRING(path)), slot);
}

ssk_status entry_slot_of_content(database *db, const char *path, content_hash hash, int64_t *slot,
                                 float *size) {
    sqlite3_stmt *row;
    TRY(database_query(
        db, "SELECT slot, real_size FROM entries WHERE hash = ? AND reader = " READER " AND " SAME_OPTIONS,
        SQL_VALUES(SQL_BLOB(&hash, sizeof hash), SQL_READER(path), SQL_OPTIONS(db)), &row));
    *slot = row ? sqlite3_column_int64(row, 0) : NO_SLOT;
    *size = row ? (float)sqlite3_column_double(row, 1) : 0;
    return SSK_OK;
}

ssk_status entry_read(database *db, int64_t slot, ssk_entry *read) {
    sqlite3_stmt *row;
    const char *path;
    *read = (ssk_entry){0};
    TRY(database_query(db, "SELECT path, hash, id, real_size, up, views FROM entries WHERE slot = ?",
                       SQL_VALUES(SQL_NUMBER(slot)), &row));
    TRY(database_string(db, row, 0, &path));
    TRY(copy_blob(db, row, 1, read->hash, sizeof read->hash));
    read->id = (uint64_t)sqlite3_column_int64(row, 2);
    read->size = sqlite3_column_double(row, 3);
    int up = sqlite3_column_int(row, 4);
    read->up = up == SSK_UP_Y || up == SSK_UP_X ? (ssk_up)up : SSK_UP_Z;
    read->up_is_set = up != SSK_UP_Z;
    read->views = sqlite3_column_int(row, 5);
    return (read->path = text_copy(path)) ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status entry_descriptor(database *db, int64_t slot, float *descriptor) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT floats FROM descriptors WHERE slot = ?", SQL_VALUES(SQL_NUMBER(slot)),
                       &row));
    return copy_blob(db, row, 0, descriptor, descriptor_bytes(db));
}

static ssk_status store_descriptor(database *db, int64_t slot, const float *descriptor, float size) {
    TRY(database_run(db, "REPLACE INTO descriptors VALUES(?, ?)",
                     SQL_VALUES(SQL_NUMBER(slot), SQL_BLOB(descriptor, descriptor_bytes(db)))));
    return codes_store(db, slot, descriptor, size);
}

/* An id follows from the path, so it outlasts a rebuild. An entry that has moved away may still hold it. */
static ssk_status free_id(database *db, const char *path, int64_t *id) {
    for (*id = id_for_path(path, strlen(path));; ++*id) {
        int64_t holder;
        TRY(entry_slot_of_id(db, *id, &holder));
        if (holder == NO_SLOT)
            return SSK_OK;
    }
}

ssk_status entry_store(database *db, const char *path, const entry_content *content) {
    entry place;
    TRY(entry_find(db, path, &place));
    if (place.slot == NO_SLOT) {
        TRY(entries_count(db, &place.slot));
        TRY(free_id(db, path, &place.id));
    }
    TRY(database_run(
        db,
        "REPLACE INTO entries(slot, id, path, size, mtime, hash, real_size, reader, up, keep_views,"
        " keep_points, views) VALUES(?, ?, ?, ?, ?, ?, ?, " READER ", ?, ?, ?, ?)",
        SQL_VALUES(SQL_NUMBER(place.slot), SQL_NUMBER(place.id), SQL_STRING(path),
                   SQL_NUMBER(content->stamp.size), SQL_NUMBER(content->stamp.time),
                   SQL_BLOB(&content->hash, sizeof content->hash), {.real = content->size}, SQL_READER(path),
                   SQL_OPTIONS(db))));
    return store_descriptor(db, place.slot, content->descriptor, content->size);
}

ssk_status entry_restamp(database *db, int64_t slot, content_stamp stamp) {
    return database_run(db, "UPDATE entries SET size = ?, mtime = ? WHERE slot = ?",
                        SQL_VALUES(SQL_NUMBER(stamp.size), SQL_NUMBER(stamp.time), SQL_NUMBER(slot)));
}

static ssk_status move_entry(database *db, int64_t from, int64_t to) {
    ssk_entry moved;
    TRY(entry_read(db, from, &moved));
    free(moved.path);
    float *descriptor = memory_aligned(descriptor_bytes(db));
    ssk_status status = descriptor ? entry_descriptor(db, from, descriptor) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = store_descriptor(db, to, descriptor, (float)moved.size);
    free(descriptor);
    TRY(status);
    return database_run(db, "UPDATE entries SET slot = ? WHERE slot = ?",
                        SQL_VALUES(SQL_NUMBER(to), SQL_NUMBER(from)));
}

ssk_status entry_remove(database *db, const char *path, size_t *removed) {
    int64_t slot, count;
    TRY(entry_slot_of_path(db, path, &slot));
    if (slot == NO_SLOT)
        return SSK_OK;
    TRY(entries_count(db, &count));
    int64_t last = count - 1;
    TRY(database_run(db, "DELETE FROM entries WHERE slot = ?", SQL_VALUES(SQL_NUMBER(slot))));
    if (slot != last)
        TRY(move_entry(db, last, slot));
    TRY(database_run(db, "DELETE FROM descriptors WHERE slot = ?", SQL_VALUES(SQL_NUMBER(last))));
    ++*removed;
    return codes_trim(db, last);
}
