#include "index/handle.h"

#include "base/memory.h"
#include "base/options.h"

#include <sys/stat.h>
#include <unistd.h>

/* A writer can commit only between snapshots, so a stream of calls must not keep one open for ever. */
enum { CALLS_PER_THREAD = 8 };

struct waiter {
    pthread_cond_t turn;
    waiter *next;
};

/* ---- Following the file ---- */

/* A file that is gone, perhaps to be replaced, stays in use meanwhile. */
static bool file_has_changed(const ssk_index *index, file_signature *now) {
    struct stat facts;
    if (stat(index->path, &facts) != 0)
        return false;
    *now = (file_signature){(int64_t)facts.st_dev, (int64_t)facts.st_ino, facts.st_size, facts.st_mtim.tv_sec,
                            facts.st_mtim.tv_nsec};
    return memcmp(now, &index->signature, sizeof *now) != 0;
}

/* SQLite would notice a commit, but not a file that was copied or renamed over its own. */
static ssk_status reconnect(ssk_index *index) {
    file_signature now;
    if (!file_has_changed(index, &now))
        return SSK_OK;
    database fresh;
    ssk_status status = database_open(&fresh, index->path, DATABASE_READ);
    database_close(status == SSK_OK ? &index->db : &fresh);
    TRY(status);
    index->db = fresh;
    index->signature = now;
    return SSK_OK;
}

static ssk_status find_model(ssk_index *index) {
    bool has = false;
    size_t place = 0;
    for (; place < index->model_count && !has; place += !has)
        TRY(database_has_model(&index->db, index->models[place], &has));
    if (!has) {
        if (place == index->model_capacity)
            TRY(memory_reserve(&index->models, &index->model_capacity, place + 1, sizeof(ssk_model *)));
        TRY(database_read_model(&index->db, &index->options, &index->models[place]));
        index->model_count++;
    }
    index->db.model = index->model = index->models[place];
    return SSK_OK;
}

static ssk_status catch_up(ssk_index *index) {
    database *db = &index->db;
    uint32_t commits;
    int64_t entries, skipped;
    TRY(database_commits(db, &commits));
    uint64_t revision =
        (hash_bytes(&index->signature, sizeof index->signature).low + 2 * (uint64_t)commits) | 1;
    if (revision == index->info.revision && db->model)
        return SSK_OK;
    index->info.revision = 0;
    TRY(find_model(index));
    TRY(moves_find(db, &index->moves));
    TRY(entries_count(db, &entries));
    TRY(database_number(db, "SELECT count(*) FROM skipped", &skipped));
    index->info = (ssk_index_info){
        .format = db->format, .entries = (size_t)entries, .skipped = (size_t)skipped, .revision = revision};
    return SSK_OK;
}

static ssk_status take_snapshot(ssk_index *index) {
    index->admitted = 0;
    TRY(reconnect(index));
    ssk_status status = database_begin(&index->db, DATABASE_READ);
    if (status == SSK_OK)
        status = catch_up(index);
    return status == SSK_OK ? SSK_OK : database_end(&index->db, status);
}

/* ---- Taking turns ---- */

static bool has_room(const ssk_index *index) {
    file_signature now;
    return index->active == 0 ||
           (index->active < index->options.threads &&
            index->admitted < CALLS_PER_THREAD * index->options.threads && !file_has_changed(index, &now));
}

static void wake_next(ssk_index *index) {
    if (index->first_waiter)
        pthread_cond_signal(&index->first_waiter->turn);
}

static void wait_for_turn(ssk_index *index) {
    waiter self = {.turn = PTHREAD_COND_INITIALIZER};
    *(index->last_waiter ? &index->last_waiter->next : &index->first_waiter) = &self;
    index->last_waiter = &self;
    while (index->first_waiter != &self || !has_room(index))
        pthread_cond_wait(&self.turn, &index->lock);
    index->first_waiter = self.next;
    if (index->last_waiter == &self)
        index->last_waiter = NULL;
    pthread_cond_destroy(&self.turn);
    wake_next(index);
}

ssk_status index_read(ssk_index *index, ssk_status (*work)(void *user), void *user) {
    pthread_mutex_lock(&index->lock);
    wait_for_turn(index);
    ssk_status status = index->active ? SSK_OK : take_snapshot(index);
    if (status == SSK_OK) {
        index->active++;
        index->admitted++;
        status = work(user);
        if (--index->active == 0)
            status = database_end(&index->db, status);
    }
    wake_next(index);
    pthread_mutex_unlock(&index->lock);
    return status;
}

/* ---- Opening ---- */

ssk_status index_open(ssk_index *index, const char *path, const ssk_options *options) {
    char folder[PATH_MAX] = "";
    pthread_mutex_init(&index->lock, NULL);
    TRY(options_resolve(options, &index->options));
    if (*path != '/' && !getcwd(folder, sizeof folder))
        return FAIL_ERRNO(path);
    if (!(index->path = text_format("%s%s%s", folder, *folder ? "/" : "", path)))
        return SSK_NO_MEMORY;
    file_signature now;
    if (file_has_changed(index, &now))
        index->signature = now;
    TRY(database_open(&index->db, path, DATABASE_READ));
    TRY(take_snapshot(index));
    return database_end(&index->db, SSK_OK);
}

void index_close(ssk_index *index) {
    database_close(&index->db);
    for (size_t i = 0; i < index->model_count; i++)
        model_free(index->models[i]);
    free(index->models);
    moves_free(&index->moves);
    free(index->path);
    pthread_mutex_destroy(&index->lock);
}
