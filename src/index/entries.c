#include "index/entries.h"

#include "base/memory.h"
#include "index/codes.h"

#include <string.h>

#define SQL_PATH(path) SQL_BLOB(path, strlen(path))
#define SQL_OPTIONS(db)                                                                                      \
    SQL_NUMBER((db)->model->options.up), SQL_NUMBER((db)->model->options.keep_views),                        \
        SQL_NUMBER((db)->model->options.keep_points)
#define SAME_OPTIONS "(up = ? AND keep_views = ? AND keep_points = ?)"

ssk_status stamp_of(const char *path, const ssk_options *options, file_stamp *stamp) {
    return collection_stamp(path, options, &stamp->size, &stamp->mtime);
}

static size_t descriptor_bytes(const database *db) { return (size_t)model_width(db->model) * sizeof(float); }

static ssk_status copy_blob(database *db, sqlite3_stmt *row, int column, void *bytes, size_t size) {
    const void *blob = row ? sqlite3_column_blob(row, column) : NULL;
    if (!blob || (size_t)sqlite3_column_bytes(row, column) != size)
        return database_status(db, SQLITE_CORRUPT);
    memcpy(bytes, blob, size);
    return SSK_OK;
}

static ssk_status copy_path(database *db, sqlite3_stmt *row, char **path) {
    const char *bytes = row ? sqlite3_column_blob(row, 0) : NULL;
    if (!bytes)
        return database_status(db, SQLITE_CORRUPT);
    *path = text_format("%.*s", sqlite3_column_bytes(row, 0), bytes);
    return *path ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status entries_count(database *db, int64_t *count) {
    TRY(database_number(db, "SELECT max(slot) + 1 FROM entries", count));
    return database_status(db, *count < 0 || *count > INT32_MAX ? SQLITE_CORRUPT : SQLITE_OK);
}

ssk_status entry_find(database *db, const char *path, entry *found) {
    sqlite3_stmt *row;
    *found = (entry){.slot = NO_SLOT};
    TRY(database_query(db, "SELECT slot, size, mtime, hash, " SAME_OPTIONS " FROM entries WHERE path = ?",
                       SQL_VALUES(SQL_OPTIONS(db), SQL_PATH(path)), &row));
    if (!row)
        return SSK_OK;
    found->slot = sqlite3_column_int64(row, 0);
    found->stamp = (file_stamp){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
    found->same_options = sqlite3_column_int(row, 4);
    return copy_blob(db, row, 3, &found->hash, sizeof found->hash);
}

ssk_status entry_find_content(database *db, content_hash hash, int64_t *slot) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT slot FROM entries WHERE hash = ? AND " SAME_OPTIONS " LIMIT 1",
                       SQL_VALUES(SQL_BLOB(&hash, sizeof hash), SQL_OPTIONS(db)), &row));
    *slot = row ? sqlite3_column_int64(row, 0) : NO_SLOT;
    return SSK_OK;
}

ssk_status entries_below(database *db, const char *folder, path_list *list) {
    sqlite3_stmt *row;
    size_t length = strlen(folder);
    TRY(database_query(db, "SELECT path FROM entries WHERE path > ? ORDER BY path",
                       SQL_VALUES(SQL_PATH(folder)), &row));
    while (row && (size_t)sqlite3_column_bytes(row, 0) > length &&
           memcmp(sqlite3_column_blob(row, 0), folder, length) == 0) {
        TRY(RESERVE(list->paths, list->capacity, list->count + 1));
        TRY(copy_path(db, row, &list->paths[list->count]));
        list->count++;
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

ssk_status entry_path(database *db, int64_t slot, char **path) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT path FROM entries WHERE slot = ?", SQL_VALUES(SQL_NUMBER(slot)), &row));
    return copy_path(db, row, path);
}

ssk_status entry_descriptor(database *db, int64_t slot, float *descriptor) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT floats FROM descriptors WHERE slot = ?", SQL_VALUES(SQL_NUMBER(slot)),
                       &row));
    return copy_blob(db, row, 0, descriptor, descriptor_bytes(db));
}

static ssk_status store_descriptor(database *db, int64_t slot, const float *descriptor) {
    TRY(database_run(db, "REPLACE INTO descriptors VALUES(?, ?)",
                     SQL_VALUES(SQL_NUMBER(slot), SQL_BLOB(descriptor, descriptor_bytes(db)))));
    return codes_store(db, slot, descriptor);
}

ssk_status entry_store(database *db, const char *path, file_stamp stamp, content_hash hash,
                       const float *descriptor) {
    entry old;
    TRY(entry_find(db, path, &old));
    int64_t slot = old.slot;
    if (slot == NO_SLOT)
        TRY(entries_count(db, &slot));
    TRY(database_run(db, "REPLACE INTO entries VALUES(?, ?, ?, ?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(slot), SQL_PATH(path), SQL_NUMBER(stamp.size),
                                SQL_NUMBER(stamp.mtime), SQL_BLOB(&hash, sizeof hash), SQL_OPTIONS(db))));
    return store_descriptor(db, slot, descriptor);
}

static ssk_status move_entry(database *db, int64_t from, int64_t to) {
    float *descriptor = memory_aligned(descriptor_bytes(db));
    ssk_status status = descriptor ? entry_descriptor(db, from, descriptor) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = store_descriptor(db, to, descriptor);
    free(descriptor);
    TRY(status);
    return database_run(db, "UPDATE entries SET slot = ? WHERE slot = ?",
                        SQL_VALUES(SQL_NUMBER(to), SQL_NUMBER(from)));
}

ssk_status entry_remove(database *db, const char *path, size_t *removed) {
    entry old;
    int64_t count;
    TRY(entry_find(db, path, &old));
    if (old.slot == NO_SLOT)
        return SSK_OK;
    TRY(entries_count(db, &count));
    int64_t last = count - 1;
    TRY(database_run(db, "DELETE FROM entries WHERE slot = ?", SQL_VALUES(SQL_NUMBER(old.slot))));
    if (old.slot != last)
        TRY(move_entry(db, last, old.slot));
    TRY(database_run(db, "DELETE FROM descriptors WHERE slot = ?", SQL_VALUES(SQL_NUMBER(last))));
    ++*removed;
    return codes_trim(db, last);
}
