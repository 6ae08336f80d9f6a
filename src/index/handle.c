#include "index/handle.h"

#include "base/memory.h"
#include "base/options.h"
#include "index/optional.h"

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
    *now = (file_signature){.device = (int64_t)facts.st_dev,
                            .inode = (int64_t)facts.st_ino,
                            .size = facts.st_size,
                            .seconds = facts.st_mtim.tv_sec,
                            .nanoseconds = facts.st_mtim.tv_nsec};
    return memcmp(now, &index->signature, sizeof *now) != 0;
}

/* SQLite would notice a commit, but not a file that was copied or renamed over its own. */
static ssk_status reconnect(ssk_index *index) {
    file_signature now;
    if (!file_has_changed(index, &now))
        return SSK_OK;
    index_file fresh;
    ssk_status status = index_file_open(&fresh, index->path, DATABASE_READ, VERIFY_ALL);
    index_file_close(status == SSK_OK ? &index->file : &fresh);
    TRY(status);
    index->file = fresh;
    index->info.revision = 0;
    index->signature = now;
    return SSK_OK;
}

ssk_status index_model_of(ssk_index *index, space *wanted, ssk_model **model) {
    size_t place = 0;
    while (place < index->model_count && !space_adopt_model(wanted, index->models[place]->model))
        place++;
    if (place == index->model_count) {
        if (place == index->model_capacity)
            TRY(memory_reserve(&index->models, &index->model_capacity, place + 1, sizeof(ssk_model *)));
        TRY(space_read_model(&index->file, wanted->set.number, &index->options, &index->models[place]));
        if (!space_adopt_model(wanted, index->models[place]->model)) {
            encoder_free(index->models[place]);
            return database_damage(&index->file.db);
        }
        index->model_count++;
    }
    *model = index->models[place];
    return SSK_OK;
}

static ssk_status catch_up(ssk_index *index) {
    database *db = &index->file.db;
    uint32_t commits;
    int64_t entries, skipped;
    TRY(database_commits(db, &commits));
    uint64_t revision =
        (hash_bytes(&index->signature, sizeof index->signature).low + 2 * (uint64_t)commits) | 1;
    if (revision == index->info.revision)
        return SSK_OK;
    index->info.revision = 0;
    index->has_model = false;
    TRY(spaces_load(&index->file));
    TRY(moves_find(db, &index->moves));
    TRY(entries_count(db, &entries));
    TRY(database_number(db, "SELECT count(*) FROM skipped", NULL, &skipped));
    index->info = (ssk_index_info){.format = index->file.format,
                                   .entries = (size_t)entries,
                                   .skipped = (size_t)skipped,
                                   .with = optional_bits(&index->file),
                                   .undescribed = (size_t)(entries - index->file.spaces->filled)};
    TRY(optional_count_missing(&index->file, index->info.missing));
    index->info.revision = revision;
    return SSK_OK;
}

static ssk_status take_snapshot(ssk_index *index) {
    index->admitted = 0;
    TRY(reconnect(index));
    ssk_status status = database_begin(&index->file.db, DATABASE_READ);
    if (status == SSK_OK)
        status = catch_up(index);
    return status == SSK_OK ? SSK_OK : database_end(&index->file.db, status);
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

ssk_status index_read_tables(ssk_index *index, ssk_status (*work)(void *user), void *user) {
    pthread_mutex_lock(&index->lock);
    wait_for_turn(index);
    ssk_status status = index->active ? SSK_OK : take_snapshot(index);
    if (status == SSK_OK) {
        index->active++;
        index->admitted++;
        status = work(user);
        if (--index->active == 0)
            status = database_end(&index->file.db, status);
    }
    wake_next(index);
    pthread_mutex_unlock(&index->lock);
    return status;
}

typedef struct {
    ssk_index *index;
    ssk_status (*work)(void *user);
    void *user;
} modelled_work;

static ssk_status work_with_model(void *user) {
    const modelled_work *w = user;
    ssk_index *index = w->index;
    if (!index->has_model)
        TRY(index_model_of(index, index->file.spaces, &index->model));
    index->has_model = true;
    if (!index->first_model)
        index->first_model = index->model;
    return w->work(w->user);
}

ssk_status index_read(ssk_index *index, ssk_status (*work)(void *user), void *user) {
    return index_read_tables(index, work_with_model, &(modelled_work){index, work, user});
}

static ssk_status do_nothing(void *user) {
    (void)user;
    return SSK_OK;
}

ssk_status index_load_model(ssk_index *index) { return index_read(index, do_nothing, NULL); }

/* If the file cannot be read now, the next call will say so. */
ssk_model *index_model(ssk_index *index) {
    index_load_model(index);
    pthread_mutex_lock(&index->lock);
    ssk_model *model = index->model;
    pthread_mutex_unlock(&index->lock);
    return model;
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
    TRY(index_file_open(&index->file, path, DATABASE_READ, VERIFY_ALL));
    TRY(take_snapshot(index));
    return database_end(&index->file.db, SSK_OK);
}

void index_close(ssk_index *index) {
    index_file_close(&index->file);
    for (size_t i = 0; i < index->model_count; i++)
        encoder_free(index->models[i]);
    free(index->models);
    moves_free(&index->moves);
    free(index->path);
    pthread_mutex_destroy(&index->lock);
}
