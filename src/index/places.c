#include "index/places.h"

#include "base/memory.h"
#include "index/name_table.h"

#include <unistd.h>

void moves_free(root_moves *moves) {
    path_list_free(&moves->from);
    path_list_free(&moves->to);
}

static const char *translate(const path_list *from, const path_list *to, const char *path, char *buffer) {
    for (size_t i = 0; i < from->count; i++)
        if (path_within(path, from->paths[i]))
            return path_print(buffer, "%s%s", to->paths[i], path + strlen(from->paths[i]));
    return path;
}

const char *path_as_present(const root_moves *moves, const char *path, char buffer[PATH_MAX]) {
    return translate(&moves->from, &moves->to, path, buffer);
}

const char *path_as_stored(const root_moves *moves, const char *path, char buffer[PATH_MAX]) {
    return translate(&moves->to, &moves->from, path, buffer);
}

const char *path_if_stored(const root_moves *moves, const char *path, char buffer[PATH_MAX]) {
    char back[PATH_MAX];
    const char *stored = path_as_stored(moves, path, buffer);
    return !moves->to.count || strcmp(path_as_present(moves, stored, back), path) == 0 ? stored : NULL;
}

/* ---- Telling whether a root has moved ---- */

static const char *home_of(const database *db, char home[PATH_MAX]) {
    const char *file = db->real;
    return path_print(home, "%.*s", (int)(path_name(file) - file) - 1, file);
}

/* The place that lies to the index's present home as `root` lay to its old one, if there is such a place. */
static bool follow_index(const char *root, const char *old_home, const char *home, char place[PATH_MAX]) {
    char shared[PATH_MAX], base[PATH_MAX];
    path_print(shared, "%s", old_home);
    path_print(base, "%s", home);
    while (!path_within(root, shared)) {
        char *ends[] = {strrchr(shared, '/'), strrchr(base, '/')};
        if (!ends[0] || !ends[1])
            return false;
        *ends[0] = *ends[1] = '\0';
    }
    path_print(place, "%s%s", base, root + strlen(shared));
    return true;
}

/* 0 if nothing is at `path`, 2 if a file of the entry's size is, else 1. A member's archive will do. */
static int likeness(const char *path, int64_t size, int views) {
    char archive[PATH_MAX];
    size_t length = path_archive_length(path);
    content_stamp stamp;
    if (length)
        return 2 * path_exists(path_print(archive, "%.*s", (int)length, path));
    return collection_take_stamp(path, &(ssk_options){.views = views}, &stamp) != SSK_OK
               ? 0
               : 1 + (stamp.size == size);
}

typedef enum { ROOT_LOST, ROOT_STAYED, ROOT_MOVED } root_verdict;

/* Looks for the root's first and last few files in both places. A copy that came along wins over the
 * original. */
static ssk_status judge_root(database *db, const char *root, const char *place, root_verdict *verdict) {
#define WITNESSES(order)                                                                                     \
    "SELECT * FROM (SELECT path, size, views FROM files WHERE " SQL_BELOW("?1") " ORDER BY path " order      \
                                                                                " LIMIT 16)"
    sqlite3_stmt *row;
    int old_score = 0, new_score = 0;
    bool left_behind = false, taken_along = false;
    TRY(database_query(db, WITNESSES("ASC") " UNION " WITNESSES("DESC"), SQL_VALUES(SQL_STRING(root)), &row));
    while (row) {
        const char *path;
        char moved[PATH_MAX];
        TRY(database_string(db, row, 0, &path));
        int64_t size = sqlite3_column_int64(row, 1);
        int views = sqlite3_column_int(row, 2), at_old = likeness(path, size, views);
        int at_new = likeness(path_print(moved, "%s%s", place, path + strlen(root)), size, views);
        old_score += at_old;
        new_score += at_new;
        left_behind |= at_old && !at_new;
        taken_along |= at_new && !at_old;
        TRY(database_next(db, &row));
    }
    bool moved = new_score && 4 * new_score >= 3 * old_score && !(left_behind && taken_along);
    *verdict = moved ? ROOT_MOVED : old_score ? ROOT_STAYED : ROOT_LOST;
    return SSK_OK;
}

/* Whether `place` already belongs to other entries than the root's. */
static ssk_status is_taken(database *db, const root_moves *moves, const char *root, const char *place,
                           bool *taken) {
    sqlite3_stmt *row;
    TRY(database_query(db, "SELECT 1 FROM files WHERE " SQL_BELOW("?1") " AND NOT " SQL_BELOW("?2"),
                       SQL_VALUES(SQL_STRING(place), SQL_STRING(root)), &row));
    *taken = row != NULL;
    for (size_t i = 0; i < moves->to.count; i++)
        *taken |= path_within(place, moves->to.paths[i]) || path_within(moves->to.paths[i], place);
    return SSK_OK;
}

/* `found`, unless NULL, gets the roots whose place is certain, moved or not. */
static ssk_status examine_root(database *db, sqlite3_stmt *row, const char *home, root_moves *moves,
                               path_list *found) {
    const char *root, *old_home;
    char place[PATH_MAX];
    TRY(database_string(db, row, 0, &root));
    TRY(database_string(db, row, 1, &old_home));
    root_verdict verdict = ROOT_STAYED;
    bool inside_moved = path_as_present(moves, root, place) != root, taken = false;
    if (!inside_moved && follow_index(root, old_home, home, place) && strcmp(place, root) != 0)
        TRY(judge_root(db, root, place, &verdict));
    if (verdict == ROOT_MOVED)
        TRY(is_taken(db, moves, root, place, &taken));
    if (verdict == ROOT_MOVED && !taken) {
        TRY(path_list_add(&moves->from, text_copy(root)));
        TRY(path_list_add(&moves->to, text_copy(place)));
    }
    return found && verdict != ROOT_LOST ? path_list_add(found, text_copy(root)) : SSK_OK;
}

static ssk_status examine_roots(database *db, root_moves *moves, path_list *found) {
    sqlite3_stmt *row;
    char home[PATH_MAX];
    home_of(db, home);
    TRY(database_query(db, "SELECT path, home FROM roots WHERE home != ? ORDER BY path",
                       SQL_VALUES(SQL_STRING(home)), &row));
    while (row) {
        TRY(examine_root(db, row, home, moves, found));
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

ssk_status moves_find(database *db, root_moves *moves) {
    moves_free(moves);
    ssk_status status = examine_roots(db, moves, NULL);
    if (status != SSK_OK)
        moves_free(moves);
    return status;
}

/* ---- Writing ---- */

/* Names start below the outermost root, so a new one gives its entries more of them. */
ssk_status root_remember(database *db, const char *folder) {
    char home[PATH_MAX];
    bool is_known;
    home_of(db, home);
    TRY(database_has_row(db, "SELECT 1 FROM roots WHERE path = ?", SQL_VALUES(SQL_STRING(folder)),
                         &is_known));
    if (!is_known)
        TRY(names_unfile_folder(db, folder));
    return database_run(
        db, "INSERT INTO roots VALUES(?1, ?2) ON CONFLICT(path) DO UPDATE SET home = ?2 WHERE home != ?2",
        SQL_VALUES(SQL_STRING(folder), SQL_STRING(home)));
}

/* The old and the new place may overlap, so paths go by way of a form that starts with a dash. */
#define LIFT(table)                                                                                          \
    "UPDATE " table                                                                                          \
    " SET path = CAST('-' || ?2 || substr(path, length(?1) + 1) AS BLOB) WHERE " SQL_WITHIN("?1")
#define DROP(table)                                                                                          \
    "UPDATE OR REPLACE " table " SET path = substr(path, 2) WHERE path >= x'2d' AND path < x'2e'"

static ssk_status rewrite_paths(database *db, const root_moves *moves) {
    static const char *const lifts[] = {LIFT("files"), LIFT("skipped"), LIFT("roots")};
    static const char *const drops[] = {DROP("files"), DROP("skipped"), DROP("roots")};
    for (size_t table = 0; table < COUNT_OF(lifts) && moves->from.count; table++) {
        for (size_t i = 0; i < moves->from.count; i++)
            TRY(database_run(db, lifts[table],
                             SQL_VALUES(SQL_STRING(moves->from.paths[i]), SQL_STRING(moves->to.paths[i]))));
        TRY(database_run(db, drops[table], NULL));
    }
    for (size_t i = 0; i < moves->to.count; i++)
        TRY(names_unfile_folder(db, moves->to.paths[i]));
    return SSK_OK;
}

ssk_status moves_settle(database *db) {
    root_moves moves = {0};
    path_list found = {0};
    ssk_status status = examine_roots(db, &moves, &found);
    for (size_t i = 0; i < found.count && status == SSK_OK; i++)
        status = root_remember(db, found.paths[i]);
    if (status == SSK_OK)
        status = rewrite_paths(db, &moves);
    moves_free(&moves);
    path_list_free(&found);
    return status;
}

/* ---- Places that users name ---- */

static ssk_status knows(database *db, const root_moves *moves, const char *place, bool *is_known) {
    sqlite3_stmt *row;
    char buffer[PATH_MAX];
    const char *stored = path_as_stored(moves, place, buffer);
    TRY(database_query(
        db,
        "SELECT 1 FROM files WHERE " SQL_WITHIN("?1") " UNION ALL "
                                                      "SELECT 1 FROM skipped WHERE " SQL_WITHIN("?1"),
        SQL_VALUES(SQL_STRING(stored)), &row));
    *is_known = row != NULL;
    for (size_t i = 0; i < moves->to.count; i++)
        *is_known |= path_within(moves->to.paths[i], place);
    return SSK_OK;
}

/* `folder`, then the parts of `rest` that are neither empty nor a dot. False if that is too long. */
static bool join(char place[PATH_MAX], const char *folder, const char *rest) {
    size_t used = strlen(path_print(place, "%s", folder[1] ? folder : ""));
    for (size_t length; (length = strcspn(rest += strspn(rest, "/"), "/")); rest += length)
        if ((length > 1 || *rest != '.') &&
            (used += (size_t)snprintf(place + used, PATH_MAX - used, "/%.*s", (int)length, rest)) >= PATH_MAX)
            return false;
    return true;
}

ssk_status place_resolve(database *db, const root_moves *moves, const char *typed, char place[PATH_MAX],
                         bool *is_known) {
    char start[PATH_MAX], real[PATH_MAX];
    *is_known = false;
    if (!*typed || strlen(typed) + 2 >= PATH_MAX)
        return FAIL(SSK_INVALID, "the name of a file or folder is %s", *typed ? "too long" : "empty");
    *place = '\0';
    for (const char *rest = typed; !*is_known; rest += 1 + strcspn(rest + 1, "/")) {
        path_print(start, "%s%.*s", *typed == '/' ? "/" : "./", (int)(rest - typed), typed);
        if (!realpath(start, real))
            return rest == typed ? FAIL_ERRNO(typed) : SSK_OK;
        if (!join(place, real, rest))
            return FAIL(SSK_INVALID, "the name of a file or folder is too long");
        TRY(knows(db, moves, place, is_known));
        if (!*rest)
            break;
    }
    return SSK_OK;
}
