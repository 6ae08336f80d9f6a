/* A file that cannot be found may only be out of reach, on a disk that is not mounted. So its entry goes
 * only on evidence: a readable folder that holds other things, a readable archive, or the file at a new path.
 */
#include "index/update.h"

#include "base/memory.h"
#include "base/options.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum { REMOVALS_PER_TRANSACTION = 2048 };

static const char EMPTY[] = "is empty", UNREADABLE[] = "cannot be read",
                  DANGLING[] = "is a link that leads nowhere";

typedef struct pruning {
    index_update *update;
    ssk_status (*decide)(struct pruning *self, const char *path);
    const char *place;
    path_list missing; /* the place's entries that the survey did not list */
    size_t next;
    char witness[PATH_MAX]; /* the latest that was examined, since neighbours share theirs */
    const char *doubt;      /* why it proves nothing, or NULL */
    bool reported;
} pruning;

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}
static int compare_arrivals(const void *a, const void *b) { return memcmp(a, b, sizeof(arrival)); }

/* Whether the survey could not look into something on the way to `path`. It has reported that. */
static bool is_out_of_sight(const index_update *update, const char *path) {
    const path_list *unlisted = &update->unlisted;
    if (!unlisted->count)
        return false;
    char buffer[PATH_MAX], *above = buffer;
    path_print(above, "%s", path);
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        if (bsearch(&above, unlisted->paths, unlisted->count, sizeof above, compare_paths))
            return true;
    }
    return false;
}

static const char *doubt_about(const char *witness) {
    DIR *folder = opendir(witness);
    if (!folder)
        return errno == ENOTDIR ? NULL : errno == ENOENT ? DANGLING : UNREADABLE;
    const struct dirent *item;
    while ((item = readdir(folder)) && path_is_litter(item->d_name))
        ;
    closedir(folder);
    return item ? NULL : EMPTY;
}

/* The witness is the nearest thing on the way to `path` that exists, other than a file at `path` itself. */
static void examine_witness(pruning *p, const char *path, bool exists) {
    char witness[PATH_MAX], *slash;
    struct stat facts;
    bool denied = false;
    snprintf(witness, sizeof witness, "%s", path);
    while (strlen(witness) > MAX(strlen(p->place), 1) && (slash = strrchr(witness, '/'))) {
        if (!exists && lstat(witness, &facts) == 0)
            break;
        denied |= !exists && errno != ENOENT && errno != ENOTDIR;
        exists = false;
        slash[slash == witness] = '\0';
    }
    if (strcmp(witness, p->witness) != 0) {
        memcpy(p->witness, witness, strlen(witness) + 1);
        p->doubt = doubt_about(witness);
        p->reported = false;
    }
    if (denied)
        p->doubt = UNREADABLE;
}

static bool has_arrived_elsewhere(const index_update *update, const entry *old) {
    return update->arrival_count && bsearch(&(arrival){old->hash, old->stamp.time}, update->arrivals,
                                            update->arrival_count, sizeof(arrival), compare_arrivals);
}

static ssk_status prune_path(pruning *p, const char *path) {
    index_update *update = p->update;
    entry old;
    content_stamp now;
    char archive[PATH_MAX];
    if (is_out_of_sight(update, path))
        return SSK_OK;
    /* A file that the walk passes over, such as a hidden one, may have been named in an earlier run. */
    size_t length = path_archive_length(path);
    if (length && path_exists(path_print(archive, "%.*s", (int)length, path)))
        return path_is_litter(path + strlen(p->place))
                   ? SSK_OK
                   : entry_remove(update->db, path, &update->changes->removed);
    TRY(entry_find(update->db, path, &old));
    bool exists = !length && stamp_of(path, &update->model->options, &now) == SSK_OK;
    if (exists && stamp_equal(now, old.stamp))
        return SSK_OK;
    examine_witness(p, path, exists);
    if (!p->doubt || (p->doubt == EMPTY && has_arrived_elsewhere(update, &old)))
        return entry_remove(update->db, path, &update->changes->removed);
    if (p->reported)
        return SSK_OK;
    p->reported = true;
    error_set("%s: %s, so its entries are kept; `shapeseek index --forget` removes them", p->witness,
              p->doubt);
    return update_skip(update, p->witness, SSK_IO, NULL);
}

static ssk_status forget_path(pruning *p, const char *path) {
    return entry_remove(p->update->db, path, &p->update->changes->removed);
}

static ssk_status decide_some(void *user) {
    pruning *p = user;
    for (size_t end = MIN(p->next + REMOVALS_PER_TRANSACTION, p->missing.count); p->next < end; p->next++)
        TRY(p->decide(p, p->missing.paths[p->next]));
    return SSK_OK;
}

static ssk_status find_missing(pruning *p) {
    database *db = p->update->db;
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT path FROM entries WHERE " SQL_BELOW("?1") " ORDER BY path",
                       SQL_VALUES(SQL_STRING(p->place)), &row));
    while (row) {
        const char *path;
        TRY(database_string(db, row, 0, &path));
        if (!p->update->files || !is_listed(p->update, path))
            TRY(path_list_add(&p->missing, text_copy(path)));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

static ssk_status clear_place(pruning *p) {
    database *db = p->update->db;
    ssk_status status = database_begin(db, DATABASE_READ);
    TRY(database_end(db, status == SSK_OK ? find_missing(p) : status));
    if (p->decide == forget_path)
        TRY(path_list_add(&p->missing, text_copy(p->place)));
    while (p->next < p->missing.count) {
        TRY(report_progress(&p->update->model->options, "removing", p->next, p->missing.count));
        TRY(database_transact(db, DATABASE_WRITE, decide_some, p));
    }
    return SSK_OK;
}

static ssk_status conclude(void *user) {
    index_update *update = user;
    return skips_conclude(&update->skips, update->db, &update->places);
}

static ssk_status clear_places(index_update *update, ssk_status (*decide)(pruning *, const char *)) {
    path_list *places = &update->places;
    path_list_sort(places, 0);
    for (size_t i = 0; i < places->count; i++) {
        if (i && strcmp(places->paths[i], places->paths[i - 1]) == 0)
            continue;
        pruning p = {.update = update, .decide = decide, .place = places->paths[i]};
        ssk_status status = clear_place(&p);
        path_list_free(&p.missing);
        TRY(status);
    }
    return database_transact(update->db, DATABASE_WRITE, conclude, update);
}

ssk_status prune_entries(index_update *update) {
    if (update->arrival_count)
        qsort(update->arrivals, update->arrival_count, sizeof(arrival), compare_arrivals);
    return clear_places(update, prune_path);
}

ssk_status forget_entries(index_update *update) { return clear_places(update, forget_path); }
