#include "index/skips.h"

#include "base/memory.h"

/* A reader that is short of memory may crash, which looks like damage. */
static int64_t attempt_of(content_stamp stamp, const ssk_options *options) {
    int64_t facts[] = {stamp.size, stamp.time, options->views != 0, (int64_t)options->memory,
                       (int64_t)hash_bytes(PACKAGE_VERSION, sizeof PACKAGE_VERSION).low};
    return (int64_t)(hash_bytes(facts, sizeof facts).low | 1);
}

ssk_status skips_add(skip_list *list, const char *path, ssk_status status, const content_stamp *stamp,
                     const ssk_options *options) {
    const char *cause = error_message();
    size_t length = strlen(path);
    if (strncmp(cause, path, length) == 0 && cause[length] == ':') /* the file may move */
        cause += length + 1 + (cause[length + 1] == ' ');
    TRY(RESERVE(list->items, list->capacity, list->count + 1));
    skip *added = &list->items[list->count++];
    *added = (skip){text_copy(path), text_copy(cause), status, stamp ? attempt_of(*stamp, options) : 0};
    return added->path && added->cause ? SSK_OK : SSK_NO_MEMORY;
}

void skips_free(skip_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
        free(list->items[i].cause);
    }
    free(list->items);
    *list = (skip_list){0};
}

ssk_status skip_recall(database *db, const char *path, content_stamp stamp, bool *holds) {
    sqlite3_stmt *row;
    const char *cause;
    TRY(database_query(db, "SELECT cause FROM skipped WHERE path = ? AND attempt = ?",
                       SQL_VALUES(SQL_STRING(path), SQL_NUMBER(attempt_of(stamp, &db->model->options))),
                       &row));
    if (!(*holds = row != NULL))
        return SSK_OK;
    TRY(database_string(db, row, 0, &cause));
    error_set("%s: %s", path, cause);
    return SSK_OK;
}

/* A record that is already true is left alone, so that a run with no news writes nothing. */
ssk_status skips_store(skip_list *list, database *db) {
    for (; list->stored < list->count; list->stored++) {
        const skip *item = &list->items[list->stored];
        TRY(database_run(
            db,
            "INSERT INTO skipped VALUES(?1, ?2, ?3, ?4) ON CONFLICT(path) DO UPDATE"
            " SET (cause, status, attempt) = (?2, ?3, ?4) WHERE (cause, status, attempt) != (?2, ?3, ?4)",
            SQL_VALUES(SQL_STRING(item->path), SQL_STRING(item->cause), SQL_NUMBER(item->status),
                       SQL_NUMBER(item->attempt))));
    }
    return SSK_OK;
}

ssk_status skip_drop(database *db, const char *path) {
    return database_run(db, "DELETE FROM skipped WHERE path = ?", SQL_VALUES(SQL_STRING(path)));
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const skip *)a)->path, ((const skip *)b)->path);
}

static ssk_status find_stale(const skip_list *list, database *db, const char *place, path_list *stale) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT path FROM skipped WHERE " SQL_WITHIN("?1"), SQL_VALUES(SQL_STRING(place)),
                       &row));
    while (row) {
        const char *path;
        TRY(database_string(db, row, 0, &path));
        if (!list->count ||
            !bsearch(&(skip){.path = (char *)path}, list->items, list->count, sizeof(skip), by_path))
            TRY(path_list_add(stale, text_copy(path)));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

ssk_status skips_conclude(skip_list *list, database *db, const path_list *places) {
    TRY(skips_store(list, db));
    if (list->count)
        qsort(list->items, list->count, sizeof(skip), by_path);
    path_list stale = {0};
    ssk_status status = SSK_OK;
    for (size_t i = 0; i < places->count && status == SSK_OK; i++)
        status = find_stale(list, db, places->paths[i], &stale);
    for (size_t i = 0; i < stale.count && status == SSK_OK; i++)
        status = skip_drop(db, stale.paths[i]);
    path_list_free(&stale);
    return status;
}
