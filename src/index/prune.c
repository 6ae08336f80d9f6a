/* A file that cannot be found may only be out of reach, on a disk that is not mounted. So its entry goes
 * only on evidence: a readable folder on its file system that holds other things, a readable archive, or the
 * file at a new path. */
#include "index/skips.h"

#include "base/memory.h"
#include "base/options.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum { REMOVALS_PER_TRANSACTION = 2048 };

static const char EMPTY[] = "is empty", UNREADABLE[] = "cannot be read",
                  DANGLING[] = "is a link that leads nowhere", ABSENT[] = "its disk is absent";

typedef struct pruning {
    index_update *update;
    ssk_status (*decide)(struct pruning *self, const char *stored);
    const char *place;
    path_list missing;      /* the next of the place's entries that the survey did not list */
    char witness[PATH_MAX]; /* the latest that was examined, since neighbours share theirs */
    const char *doubt;      /* why it proves nothing, or NULL */
    uint64_t disk;          /* that it lies on */
    enum { UNKNOWN, ALONE, WITH_FILES } company; /* whether the survey has met entries below it */
} pruning;

/* ---- Judging an entry ---- */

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
        p->disk = volume_of(witness);
        p->company = UNKNOWN;
    }
    if (denied)
        p->doubt = UNREADABLE;
}

static ssk_status find_company(pruning *p) {
    index_update *update = p->update;
    char buffer[PATH_MAX];
    sqlite3_stmt *row;
    TRY(database_query(
        &update->old->db, "SELECT key FROM files WHERE " SQL_BELOW("?1"),
        SQL_VALUES(SQL_STRING(update->is_rebuild ? path_as_stored(&update->old_moves, p->witness, buffer)
                                                 : p->witness)),
        &row));
    while (row && !agenda_is_listed(&update->plan, sqlite3_column_int(row, 0)))
        TRY(database_next(&update->old->db, &row));
    p->company = row ? WITH_FILES : ALONE;
    sqlite3_reset(row);
    return SSK_OK;
}

/* The report names what could be forgotten. Where the witness also holds files that are present, that is the
 * thing that is missing from it. */
static ssk_status report_doubt(pruning *p, const char *path, const char *doubt) {
    char subject[PATH_MAX];
    size_t length = strlen(p->witness);
    if (doubt == ABSENT && p->company == UNKNOWN)
        TRY(find_company(p));
    if (doubt == ABSENT && p->company == WITH_FILES)
        length += 1 + strcspn(path + length + 1, "/");
    path_print(subject, "%.*s", (int)length, path);
    error_set("%s: %s, so its entries are kept until they are forgotten", subject, doubt);
    return skip_report(p->update, subject, SSK_IO, NULL);
}

typedef enum { ENTRY_GONE, ENTRY_PRESENT, ENTRY_OUT_OF_REACH } verdict;

/* For an entry whose file the survey did not list. It reports a doubt, unless the survey has. */
static ssk_status judge(pruning *p, const char *path, const entry_state *old, verdict *found) {
    index_update *update = p->update;
    content_stamp now;
    char archive[PATH_MAX];
    bool is_out_of_sight, has_arrived, is_transferred;
    *found = ENTRY_OUT_OF_REACH;
    TRY(agenda_is_out_of_sight(&update->plan, path, &is_out_of_sight));
    if (is_out_of_sight)
        return SSK_OK;
    /* A file that the walk passes over, such as a hidden one, may have been named in an earlier run. */
    size_t length = path_archive_length(path);
    if (length && path_exists(path_print(archive, "%.*s", (int)length, path))) {
        *found = path_is_litter(path + strlen(p->place)) ? ENTRY_PRESENT : ENTRY_GONE;
        return SSK_OK;
    }
    bool exists = !length && collection_take_stamp(path, update->options, &now) == SSK_OK;
    if (exists && now.size == old->stamp.size && now.time == old->stamp.time) {
        *found = ENTRY_PRESENT;
        return SSK_OK;
    }
    examine_witness(p, path, exists);
    TRY(agenda_has_arrival(&update->plan, old->hash, old->stamp.time, &has_arrived));
    TRY(agenda_has_transfer(&update->plan, old->stamp.volume, p->disk, &is_transferred));
    bool is_absent = !exists && old->stamp.volume && old->stamp.volume != p->disk && !is_transferred;
    const char *doubt = p->doubt == EMPTY && has_arrived ? NULL : p->doubt;
    if (doubt || is_absent)
        return report_doubt(p, path, doubt ? doubt : ABSENT);
    *found = ENTRY_GONE;
    return SSK_OK;
}

/* ---- Decisions ---- */

static ssk_status forget_path(pruning *p, const char *path) {
    return entry_remove(p->update->file, path, &p->update->changes->removed);
}

static ssk_status prune_path(pruning *p, const char *path) {
    entry_state old;
    verdict found;
    TRY(entry_find(&p->update->file->db, path, &p->update->read_with, &old));
    TRY(judge(p, path, &old, &found));
    return found == ENTRY_GONE ? forget_path(p, path) : SSK_OK;
}

/* Vectors of another model are of no use. The entry then waits for its file without any. */
static ssk_status take_over(index_update *update, const char *path, int32_t key) {
    entry_source source = {.key = key};
    entry_content content;
    ssk_status status = entry_load(update->old, &source, &content);
    entry_content_convey(&content, update->old, update->file);
    if (status == SSK_OK)
        status = entry_store(update->file, path, &content, &key);
    entry_content_free(&content);
    free(source.path);
    return status;
}

/* A file that was listed but could not be opened, such as a link to an absent disk, is out of reach too. */
static ssk_status keep_if_out_of_reach(pruning *p, const char *stored) {
    index_update *update = p->update;
    char buffer[PATH_MAX];
    const char *path = path_as_present(&update->old_moves, stored, buffer);
    int32_t key;
    entry_state old;
    verdict found = ENTRY_GONE;
    TRY(entry_key_of_path(&update->file->db, path, &key));
    if (key != NO_KEY || !path_within(path, p->place))
        return SSK_OK;
    TRY(entry_find(&update->old->db, stored, &update->read_with, &old));
    if (!agenda_is_listed(&update->plan, old.key))
        TRY(judge(p, path, &old, &found));
    else if (collection_hash(path, update->options, &(content_hash){0}) == SSK_IO)
        found = ENTRY_OUT_OF_REACH;
    return found == ENTRY_OUT_OF_REACH ? take_over(update, path, old.key) : SSK_OK;
}

/* ---- Going through a place ---- */

/* Replaces p->missing with those that follow it. */
static ssk_status find_missing(pruning *p) {
    index_update *update = p->update;
    database *db = &update->old->db;
    const char *range = update->is_rebuild && update->old_moves.to.count ? "" : p->place;
    char *after =
        p->missing.count ? text_copy(p->missing.paths[p->missing.count - 1]) : text_format("%s/", range);
    path_list_free(&p->missing);
    sqlite3_stmt *row = NULL;
    ssk_status status =
        after ? database_query(
                    db,
                    "SELECT key, path FROM files WHERE path > ?1 AND " SQL_BEFORE_END("?2") " ORDER BY path",
                    SQL_VALUES(SQL_STRING(after), SQL_STRING(range)), &row)
              : SSK_NO_MEMORY;
    while (status == SSK_OK && row && p->missing.count < REMOVALS_PER_TRANSACTION) {
        const char *path;
        bool is_wanted = update->is_rebuild || !agenda_is_listed(&update->plan, sqlite3_column_int(row, 0));
        if (is_wanted && (status = database_string(db, row, 1, &path)) == SSK_OK)
            status = path_list_add(&p->missing, text_copy(path));
        if (status == SSK_OK)
            status = database_next(db, &row);
    }
    sqlite3_reset(row);
    free(after);
    return status;
}

static ssk_status decide_some(void *user) {
    pruning *p = user;
    TRY(find_missing(p));
    for (size_t i = 0; i < p->missing.count; i++)
        TRY(p->decide(p, p->missing.paths[i]));
    return SSK_OK;
}

static ssk_status clear_place(pruning *p) {
    index_update *update = p->update;
    do {
        if (p->missing.count)
            TRY(report_progress(update->options, "removing", 0, 0));
        TRY(database_transact(&update->file->db, DATABASE_WRITE, decide_some, p));
    } while (p->missing.count == REMOVALS_PER_TRANSACTION);
    return SSK_OK;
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
    return SSK_OK;
}

static ssk_status keep_out_of_reach(void *update) { return clear_places(update, keep_if_out_of_reach); }
static ssk_status conclude(void *update) { return skips_conclude(update); }

ssk_status prune_entries(index_update *update) {
    if (update->old)
        TRY(update->is_rebuild ? database_transact(&update->old->db, DATABASE_READ, keep_out_of_reach, update)
                               : clear_places(update, prune_path));
    return database_transact(&update->file->db, DATABASE_WRITE, conclude, update);
}

/* A place may be a file. */
static ssk_status forget_places(void *user) {
    index_update *update = user;
    for (size_t i = 0; i < update->places.count; i++)
        TRY(entry_remove(update->file, update->places.paths[i], &update->changes->removed));
    return skips_conclude(update);
}

ssk_status forget_entries(index_update *update) {
    TRY(clear_places(update, forget_path));
    return database_transact(&update->file->db, DATABASE_WRITE, forget_places, update);
}
