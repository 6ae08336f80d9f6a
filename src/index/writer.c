#include "index/writer.h"

#include "base/memory.h"
#include "base/options.h"
#include "index/update.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    const write_request *request;
    ssk_options options;
    char real[PATH_MAX], lock_path[PATH_MAX];
    int lock; /* -1 until it is held */
    database db;
    index_update update;
} writer;

/* ---- One writer at a time ---- */

/* The lock is on a file of its own: closing a descriptor of the index would drop SQLite's locks. A holder
 * removes the file before letting go, so a lock counts only while its file still has the name. */
static ssk_status try_lock(writer *w) {
    struct stat held, named;
    int lock = open(w->lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock < 0 && errno == EACCES) /* another user's */
        lock = open(w->lock_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (lock < 0)
        return FAIL_ERRNO(w->lock_path);
    bool locked = flock(lock, LOCK_EX | LOCK_NB) == 0;
    ssk_status status = locked || errno == EWOULDBLOCK || errno == EINTR ? SSK_OK : FAIL_ERRNO(w->lock_path);
    if (locked && fstat(lock, &held) == 0 && stat(w->lock_path, &named) == 0 && held.st_ino == named.st_ino)
        w->lock = lock;
    else
        close(lock);
    return status;
}

static ssk_status take_lock(writer *w) {
    TRY(file_check_writable(w->request->index));
    TRY(database_real_path(w->request->index, w->real));
    path_print(w->lock_path, "%s-lock", w->real);
    for (;;) {
        TRY(try_lock(w));
        if (w->lock >= 0)
            return file_claim(w->real); /* sweeps away the draft of a run that was killed */
        TRY(report_progress(&w->options, "waiting", 0, 0));
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
}

/* ---- Steps ---- */

static ssk_status read_own_model(void *user) {
    writer *w = user;
    return database_read_model(&w->db, &w->options, &w->update.model);
}

static ssk_status choose_model(writer *w) {
    if (w->request->model || !w->db.format)
        return model_open(w->request->model, &w->options, &w->update.model);
    return database_transact(&w->db, DATABASE_READ, read_own_model, w);
}

/* Catches up with what has happened since the last update. */
static ssk_status modernise(database *db) {
    TRY(database_migrate(db));
    return moves_settle(db);
}

static ssk_status remember_roots(void *user) {
    const index_update *update = user;
    TRY(modernise(update->db));
    for (size_t i = 0; i < update->places.count; i++) {
        char root[PATH_MAX];
        const char *place = update->places.paths[i];
        size_t length =
            !*place || path_is_folder(place) ? strlen(place) : (size_t)(path_name(place) - place) - 1;
        TRY(root_remember(update->db, path_print(root, "%.*s", (int)length, place)));
    }
    return SSK_OK;
}

static ssk_status synchronise(index_update *update, database *db) {
    update->db = db;
    TRY(database_transact(db, DATABASE_WRITE, remember_roots, update));
    TRY(update_entries(update));
    return prune_entries(update);
}

static ssk_status require_shapes(const writer *w, bool found) {
    return found ? SSK_OK
                 : FAIL(SSK_DAMAGED, "%s%s: no shape %s", w->request->paths[0],
                        w->request->count > 1 ? " and the rest" : "",
                        w->update.paths.count ? "could be read" : "was found");
}

/* An empty index in a hidden file beside the real one, whose name its messages bear. */
static ssk_status open_draft(writer *w, replacement *file, database *draft) {
    *draft = (database){0};
    TRY(replacement_open(file, w->real));
    TRY(database_open(draft, file->temporary, DATABASE_WRITE));
    free(draft->path);
    if (!(draft->path = text_copy(w->request->index)))
        return SSK_NO_MEMORY;
    return database_adopt_model(draft, w->update.model);
}

/* ---- Jobs ---- */

/* The new index is copied in under SQLite's locks: a rename would leave other processes with the old file and
 * the new one's journal. */
static ssk_status rebuild(writer *w) {
    replacement file;
    database draft;
    ssk_status status = open_draft(w, &file, &draft);
    if (status == SSK_OK)
        status = synchronise(&w->update, &draft);
    if (status == SSK_OK)
        status = require_shapes(w, w->update.changes->added);
    if (status == SSK_OK)
        status = database_replace(&w->db, &draft);
    w->update.db = NULL;
    database_close(&draft);
    replacement_discard(&file);
    return status;
}

/* The file appears whole, so that no kill leaves one that does not open. */
static ssk_status create_file(writer *w) {
    replacement file;
    database draft;
    char journal[PATH_MAX];
    ssk_status status = open_draft(w, &file, &draft);
    database_close(&draft);
    if (status != SSK_OK) {
        replacement_discard(&file);
        return status;
    }
    unlink(path_print(journal, "%s-journal", w->real)); /* of an index that was deleted */
    TRY(replacement_commit(&file, true));
    TRY(database_open(&w->db, w->request->index, DATABASE_WRITE));
    return database_adopt_model(&w->db, w->update.model);
}

static bool is_surely_empty(database *db) {
    int64_t entries = 0;
    ssk_status status = database_begin(db, DATABASE_READ);
    return database_end(db, status == SSK_OK ? entries_count(db, &entries) : status) == SSK_OK && !entries;
}

/* A first run that stores nothing leaves nothing. */
static ssk_status create(writer *w) {
    TRY(require_shapes(w, w->update.paths.count));
    TRY(create_file(w));
    ssk_status status = synchronise(&w->update, &w->db);
    error_slot first = {0};
    error_keep(&first, status == SSK_OK ? require_shapes(w, w->update.changes->added) : status);
    if (first.status != SSK_OK && is_surely_empty(&w->db))
        unlink(w->real);
    return error_raise(&first);
}

static ssk_status find_forgotten(void *user) {
    writer *w = user;
    TRY(modernise(&w->db));
    for (size_t i = 0; i < w->request->count; i++) {
        char place[PATH_MAX];
        bool is_known;
        TRY(place_resolve(&w->db, &(root_moves){0}, w->request->paths[i], place, &is_known));
        if (!is_known)
            return FAIL(SSK_IO, "%s: not in %s, so nothing was removed", w->request->paths[i], w->db.path);
        TRY(path_list_add(&w->update.places, text_copy(place)));
        TRY(database_run(&w->db, "DELETE FROM roots WHERE " SQL_WITHIN("?1"), SQL_VALUES(SQL_STRING(place))));
    }
    return SSK_OK;
}

static ssk_status run(writer *w) {
    const write_request *request = w->request;
    TRY(take_lock(w));
    bool exists = access(w->real, F_OK) == 0;
    if (!exists && request->job == WRITE_FORGET)
        return FAIL_ERRNO(request->index);
    if (exists)
        TRY(database_open(&w->db, request->index, DATABASE_WRITE));
    TRY(choose_model(w));
    if (exists && request->job != WRITE_REBUILD) {
        TRY(database_adopt_model(&w->db, w->update.model));
        w->update.db = &w->db;
    }
    if (request->job == WRITE_FORGET) {
        TRY(database_transact(&w->db, DATABASE_WRITE, find_forgotten, w));
        return forget_entries(&w->update);
    }
    TRY(survey_paths(&w->update, request->paths, request->count));
    return !exists ? create(w) : request->job == WRITE_REBUILD ? rebuild(w) : synchronise(&w->update, &w->db);
}

ssk_status index_write(const write_request *request, const ssk_options *options, ssk_changes *changes) {
    writer w = {.request = request, .lock = -1, .update = {.changes = changes}};
    *changes = (ssk_changes){0};
    if (request->count == 0)
        return FAIL(SSK_INVALID, "no file or folder was named");
    TRY(options_resolve(options, &w.options));
    w.options.cluster = NULL;
    ssk_status status = run(&w);
    database_close(&w.db);
    update_free(&w.update);
    model_free(w.update.model);
    if (w.lock >= 0) {
        unlink(w.lock_path);
        close(w.lock);
    }
    return status;
}
