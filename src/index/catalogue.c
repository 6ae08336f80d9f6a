#include "index/catalogue.h"

#include "base/c_locale.h"
#include "base/memory.h"

ssk_status catalogue_entry(ssk_index *index, int32_t key, ssk_entry *read) {
    char buffer[PATH_MAX];
    TRY(entry_read(&index->file.db, key, read));
    if (path_as_present(&index->moves, read->path, buffer) != buffer)
        return SSK_OK;
    free(read->path);
    return (read->path = text_copy(buffer)) ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status catalogue_key_of_path(ssk_index *index, const char *path, int32_t *key) {
    char buffer[PATH_MAX];
    const char *stored = path_if_stored(&index->moves, path, buffer);
    *key = NO_KEY;
    return stored ? entry_key_of_path(&index->file.db, stored, key) : SSK_OK;
}

/* ---- Walking the rows of a listing ---- */

#define IN_RANGE " WHERE path > ?1 AND " SQL_BEFORE_END("?2") " ORDER BY path"

typedef struct walk {
    ssk_index *index;
    ssk_status (*take)(struct walk *self, sqlite3_stmt *row, const char *path);
    void *target;
    size_t left, capacity; /* rows that are still wanted, and that the target has room for */
    int more;
    bool needs_no_path; /* `take` may then get "", which saves copying each */
} walk;

static bool holds_text(const char *name, const char *text) {
    for (;; name++) {
        size_t i = 0;
        while (text[i] && c_tolower(name[i]) == c_tolower(text[i]))
            i++;
        if (!text[i] || !name[i])
            return !text[i];
    }
}

/* `sql` gives the path first, and ends in IN_RANGE. */
static ssk_status walk_rows(walk *w, const char *sql, const ssk_listing *listing) {
    database *db = &w->index->file.db;
    const root_moves *moves = &w->index->moves;
    char folder[PATH_MAX] = "", buffer[PATH_MAX], stored_folder[PATH_MAX], stored_after[PATH_MAX],
         start[PATH_MAX + 1];
    bool is_known = true;
    if (listing->folder)
        TRY(place_resolve(db, moves, listing->folder, folder, &is_known));
    /* Outside the moved roots, a folder's entries may be stored anywhere. */
    const char *range = path_as_stored(moves, folder, stored_folder);
    range = moves->to.count && range == folder ? "" : range;
    snprintf(start, sizeof start, "%s/", range);
    const char *after = listing->after ? path_as_stored(moves, listing->after, stored_after) : "";
    after = strcmp(after, start) > 0 ? after : start;
    sqlite3_stmt *row = NULL;
    if (is_known)
        TRY(database_query(db, sql, SQL_VALUES(SQL_STRING(after), SQL_STRING(range)), &row));
    while (row) {
        const char *path = "";
        if (!w->needs_no_path || moves->to.count)
            TRY(database_string(db, row, 0, &path));
        path = path_as_present(moves, path, buffer);
        if ((!moves->to.count || path_within(path, folder)) &&
            (!listing->name || holds_text(path_name(path), listing->name))) {
            if ((w->more = w->left-- == 0))
                break;
            TRY(w->take(w, row, path));
        }
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

static const char ENTRIES[] = "SELECT path, key FROM files" IN_RANGE;

static ssk_status take_entry(walk *w, sqlite3_stmt *row, const char *path) {
    (void)path;
    ssk_entries *page = w->target;
    TRY(RESERVE(page->entries, w->capacity, page->count + 1));
    return catalogue_entry(w->index, sqlite3_column_int(row, 1), &page->entries[page->count++]);
}

ssk_status catalogue_list(ssk_index *index, const ssk_listing *listing, size_t count, ssk_entries *page) {
    walk w = {.index = index, .take = take_entry, .target = page, .left = count};
    TRY(walk_rows(&w, ENTRIES, listing));
    page->more = w.more;
    return SSK_OK;
}

static ssk_status take_skip(walk *w, sqlite3_stmt *row, const char *path) {
    ssk_skips *page = w->target;
    const char *cause;
    TRY(database_string(&w->index->file.db, row, 1, &cause));
    TRY(RESERVE(page->skips, w->capacity, page->count + 1));
    ssk_skip *skip = &page->skips[page->count++];
    *skip = (ssk_skip){
        .path = text_copy(path), .cause = text_copy(cause), .status = (ssk_status)sqlite3_column_int(row, 2)};
    return skip->path && skip->cause ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status catalogue_list_skipped(ssk_index *index, const ssk_listing *listing, size_t count,
                                  ssk_skips *page) {
    walk w = {.index = index, .take = take_skip, .target = page, .left = count};
    TRY(walk_rows(&w, "SELECT path, cause, status FROM skipped" IN_RANGE, listing));
    page->more = w.more;
    return SSK_OK;
}

/* ---- Folders ---- */

typedef struct {
    ssk_folders *page;
    char parent[PATH_MAX];
} folder_walk;

static ssk_status add_folder(walk *w, const char *path, size_t length) {
    ssk_folders *page = ((folder_walk *)w->target)->page;
    TRY(RESERVE(page->folders, w->capacity, page->count + 1));
    ssk_folder *added = &page->folders[page->count++];
    *added = (ssk_folder){.path = text_format("%.*s", (int)length, path), .entries = 1};
    return added->path ? SSK_OK : SSK_NO_MEMORY;
}

static ssk_status take_top_folder(walk *w, sqlite3_stmt *row, const char *path) {
    (void)row;
    ssk_folders *page = ((folder_walk *)w->target)->page;
    if (!page->count)
        return add_folder(w, path, MAX((size_t)(path_name(path) - path) - 1, 1));
    for (char *top = page->folders->path; top[1] && !path_within(path, top);)
        top[MAX(strrchr(top, '/') - top, 1)] = '\0';
    page->folders->entries++;
    return SSK_OK;
}

static ssk_status take_child_folder(walk *w, sqlite3_stmt *row, const char *path) {
    (void)row;
    folder_walk *below = w->target;
    ssk_folders *page = below->page;
    const char *end = strchr(path + strlen(below->parent) + 1, '/');
    if (!end)
        return SSK_OK;
    if (!page->count || !path_within(path, page->folders[page->count - 1].path))
        return add_folder(w, path, (size_t)(end - path));
    page->folders[page->count - 1].entries++;
    return SSK_OK;
}

static int by_path(const void *left, const void *right) {
    return strcmp(((const ssk_folder *)left)->path, ((const ssk_folder *)right)->path);
}

/* A folder's entries lie together, unless some of them have moved since the latest update. */
ssk_status catalogue_list_folders(ssk_index *index, const char *folder, size_t count, ssk_folders *page) {
    folder_walk below = {.page = page};
    if (folder)
        TRY(place_resolve(&index->file.db, &index->moves, folder, below.parent, &(bool){0}));
    TRY(walk_rows(&(walk){.index = index,
                          .take = folder ? take_child_folder : take_top_folder,
                          .target = &below,
                          .left = SIZE_MAX},
                  ENTRIES, &(ssk_listing){.folder = folder}));
    if (page->count)
        qsort(page->folders, page->count, sizeof *page->folders, by_path);
    size_t kept = 0;
    for (ssk_folder *next = page->folders; next != page->folders + page->count; next++) {
        bool is_repeat = kept && by_path(next, &page->folders[kept - 1]) == 0;
        if (!is_repeat && kept < count) {
            page->folders[kept++] = *next;
            continue;
        }
        if (is_repeat)
            page->folders[kept - 1].entries += next->entries;
        page->more |= !is_repeat;
        free(next->path);
    }
    page->count = kept;
    return SSK_OK;
}

static ssk_status take_key(walk *w, sqlite3_stmt *row, const char *path) {
    (void)path;
    return owner_set_add(w->target, sqlite3_column_int(row, 1));
}

ssk_status catalogue_folder_keys(ssk_index *index, const char *folder, owner_set *keys) {
    TRY(walk_rows(
        &(walk){.index = index, .take = take_key, .target = keys, .left = SIZE_MAX, .needs_no_path = true},
        ENTRIES, &(ssk_listing){.folder = folder}));
    owner_set_sort(keys);
    return SSK_OK;
}
