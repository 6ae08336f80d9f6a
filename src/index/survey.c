/* Finding the files that an update is about, and which of them differ from their entries. */
#include "index/skips.h"

#include "base/memory.h"
#include "base/options.h"

typedef struct {
    index_update *update;
    const char *const *named;
    size_t count;
    int64_t entries;
    entry_cursor cursor;
    int64_t has_axes;      /* whether any entry was given one; -1 until that is known */
    char folder[PATH_MAX]; /* of the latest new file, with its slash, and the axis that it has */
    int folder_up;
    error_slot failure; /* of a hook that cannot return one */
} survey;

static ssk_status find_old(index_update *update, entry_cursor *cursor, const char *path, entry_state *old) {
    char buffer[PATH_MAX];
    const char *stored = path_if_stored(&update->old_moves, path, buffer);
    *old = (entry_state){.key = NO_KEY};
    if (!update->old || !stored)
        return SSK_OK;
    TRY(cursor ? entry_find_next(&update->old->db, cursor, stored, &update->read_with, old)
               : entry_find(&update->old->db, stored, &update->read_with, old));
    return update_require_sides(update, update->old, old->key, &old->is_current);
}

static bool is_known(void *user, const char *path, content_stamp stamp) {
    entry_state old;
    return find_old(((survey *)user)->update, NULL, path, &old) == SSK_OK && old.is_current &&
           stamp_equal(old.stamp, stamp);
}

static void note_unlisted(void *user, const char *path, ssk_status status) {
    survey *s = user;
    error_keep(&s->failure, skip_count(s->update, path, status, NULL));
    error_keep(&s->failure, agenda_add_unlisted(&s->update->plan, path));
}

/* The axis that all entries have in the nearest folder that holds any, as far up as was ever indexed. */
static ssk_status find_folder_axis(database *db, const char *path, int *up) {
    *up = UP_OF_FILE;
    bool is_indexed = true;
    for (const char *end = strrchr(path, '/'); is_indexed && end;
         end = memrchr(path, '/', (size_t)(end - path))) {
        const sql_value folder[] = {SQL_BLOB(path, (size_t)(end - path))};
        sqlite3_stmt *row;
        TRY(database_query(db, "SELECT min(up), max(up), count(*) FROM files WHERE " SQL_BELOW("?1"), folder,
                           &row));
        if (row && sqlite3_column_int(row, 2)) {
            *up = sqlite3_column_int(row, 0) == sqlite3_column_int(row, 1) ? sqlite3_column_int(row, 0)
                                                                           : UP_OF_FILE;
            break;
        }
        TRY(database_has_row(
            db, "SELECT 1 FROM roots WHERE substr(?1, 1, length(path) + 1) = CAST(path || '/' AS BLOB)",
            folder, &is_indexed));
    }
    return SSK_OK;
}

/* A run that gives no axis keeps each entry's, and gives a new file its folder's. */
static ssk_status choose_axis(survey *s, const char *path, const entry_state *old, int *up) {
    index_update *update = s->update;
    char buffer[PATH_MAX];
    size_t length = (size_t)(path_name(path) - path);
    *up = update->read_with.up;
    if (*up != UP_OF_FILE || !update->old || update->is_rebuild)
        return SSK_OK;
    if (s->has_axes < 0 && old->key == NO_KEY)
        TRY(database_number(&update->old->db, "SELECT 1 FROM files WHERE up", NULL, &s->has_axes));
    if (old->key == NO_KEY && s->has_axes &&
        (strlen(s->folder) != length || strncmp(s->folder, path, length) != 0)) {
        path_print(s->folder, "%.*s", (int)length, path);
        TRY(find_folder_axis(&update->old->db, path_as_stored(&update->old_moves, path, buffer),
                             &s->folder_up));
    }
    *up = old->key == NO_KEY ? s->folder_up : old->up;
    return SSK_OK;
}

static ssk_status compare_file(survey *s, const found_file *file) {
    index_update *update = s->update;
    entry_state old;
    int up;
    TRY(find_old(update, &s->cursor, file->path, &old));
    bool has_entry = old.key != NO_KEY;
    if (has_entry && agenda_is_listed(&update->plan, old.key)) /* through another of the named paths */
        return SSK_OK;
    if (has_entry)
        TRY(agenda_mark_listed(&update->plan, old.key));
    bool same_disk = old.stamp.volume == file->stamp.volume;
    if (has_entry && !same_disk && old.stamp.size == file->stamp.size && old.stamp.time == file->stamp.time)
        TRY(agenda_add_transfer(&update->plan, old.stamp.volume, file->stamp.volume));
    bool is_same = has_entry && stamp_equal(file->stamp, old.stamp) && !update->is_rebuild;
    if (is_same && old.is_current && same_disk) {
        update->changes->unchanged++;
        return SSK_OK;
    }
    TRY(choose_axis(s, file->path, &old, &up));
    return agenda_add(&update->plan, &(pending_file){.path = file->path,
                                                     .has_entry = has_entry && !update->is_rebuild,
                                                     .stamp = file->stamp,
                                                     .is_hashed = is_same && old.is_current,
                                                     .hash = old.hash,
                                                     .up = up});
}

static ssk_status compare_files(void *user, const found_file *files, size_t count) {
    survey *s = user;
    index_update *update = s->update;
    TRY(report_progress(update->options, "checking", update->found,
                        MAX(update->found + count, (size_t)s->entries)));
    update->found += count;
    for (size_t i = 0; i < count; i++)
        TRY(compare_file(s, &files[i]));
    return SSK_OK;
}

/* A member of an archive, or a row of a file, is resolved as far as it is on the disk. */
static ssk_status add_place(index_update *update, const char *named) {
    char start[PATH_MAX], real[PATH_MAX], *place;
    size_t length = path_archive_length(named);
    length = length ? length : strlen(named);
    if (realpath(path_print(start, "%.*s", (int)length, named), real))
        place = text_format("%s%s", real[1] ? real : "", named + length);
    else
        TRY(path_resolve_folder(named, &place));
    for (char *end = place ? strchr(place, '\0') : NULL; end != place && end[-1] == '/';)
        *--end = '\0';
    return path_list_add(&update->places, place);
}

static ssk_status walk_paths(void *user) {
    survey *s = user;
    index_update *update = s->update;
    const survey_hooks hooks = {
        .is_known = is_known, .unlisted = note_unlisted, .found = compare_files, .user = s};
    if (update->old) {
        TRY(moves_find(&update->old->db, &update->old_moves));
        TRY(entries_count(&update->old->db, &s->entries));
    }
    for (size_t i = 0; i < s->count; i++) {
        TRY(collection_walk(s->named[i], update->options, &hooks, &(size_t){0}));
        TRY(add_place(update, s->named[i]));
    }
    return error_raise(&s->failure);
}

/* Only this run can commit, so a long transaction keeps nobody waiting. */
ssk_status survey_paths(index_update *update, const char *const *named, size_t count) {
    survey s = {.update = update, .named = named, .count = count, .has_axes = -1};
    return update->old ? database_transact(&update->old->db, DATABASE_READ, walk_paths, &s) : walk_paths(&s);
}
