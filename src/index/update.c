#include "index/update.h"

#include "base/memory.h"
#include "base/options.h"
#include "net/describe.h"

#include <string.h>

enum { CHECKS_PER_TRANSACTION = 2048, LEAST_BATCH = 64, BATCH_PER_THREAD = 16 };

void update_skip(index_update *update) {
#pragma omp atomic
    update->changes->skipped++;
    report_skipped(&update->model->options);
}

/* ---- Which files differ from their entries ---- */

typedef struct {
    index_update *update;
    size_t checked;
    const char **paths; /* of those that differ */
    size_t count;
} survey;

static ssk_status check_stamps(void *user) {
    survey *s = user;
    const path_list *files = &s->update->files;
    for (size_t end = MIN(s->checked + CHECKS_PER_TRANSACTION, files->count); s->checked < end;
         s->checked++) {
        const char *path = files->paths[s->checked];
        entry old;
        file_stamp stamp;
        TRY(entry_find(s->update->db, path, &old));
        if (old.same_options && stamp_of(path, &s->update->model->options, &stamp) == SSK_OK &&
            stamp_equal(stamp, old.stamp))
            s->update->changes->unchanged++;
        else
            s->paths[s->count++] = path;
    }
    return SSK_OK;
}

/* ---- A batch of them ---- */

typedef enum {
    FILE_LEFT,     /* unreadable, changing or not reached: its entry stays as it is */
    FILE_HASHED,   /* needs a descriptor */
    FILE_READY,    /* has one */
    FILE_NO_SHAPE, /* its entry no longer tells the truth */
} file_state;

typedef struct {
    file_state state;
    file_stamp stamp;
    content_hash hash;
    size_t row; /* in `descriptors` */
} pending_file;

/* Rows [0, fresh) of `descriptors` are for the network to fill; the last ones are copies from the index. */
typedef struct {
    index_update *update;
    const char *const *paths;
    size_t count, width, fresh;
    pending_file *files;
    const char **fresh_paths;
    float *descriptors;
    bool *described;
} batch;

static void hash_files(batch *b) {
    const ssk_options *options = &b->update->model->options;
#pragma omp parallel for num_threads(options->threads) schedule(dynamic)
    for (size_t i = 0; i < b->count; i++) {
        pending_file *file = &b->files[i];
        bool read = stamp_of(b->paths[i], options, &file->stamp) == SSK_OK &&
                    collection_hash(b->paths[i], options, &file->hash) == SSK_OK;
        file->state = read ? FILE_HASHED : FILE_LEFT;
        if (!read)
            update_skip(b->update);
    }
}

/* Gives each content one row, and fills it where the index knows that content. */
static ssk_status assign_rows(void *user) {
    batch *b = user;
    size_t known = b->count;
    b->fresh = 0;
    for (pending_file *file = b->files; file < b->files + b->count; file++) {
        if (file->state == FILE_LEFT)
            continue;
        const pending_file *twin = b->files;
        while (twin->state == FILE_LEFT || !hash_equal(twin->hash, file->hash))
            twin++;
        if (twin != file) {
            file->state = twin->state;
            file->row = twin->row;
            continue;
        }
        int64_t slot;
        TRY(entry_find_content(b->update->db, file->hash, &slot));
        file->row = slot == NO_SLOT ? b->fresh++ : --known;
        b->fresh_paths[file->row] = b->paths[file - b->files];
        if (slot != NO_SLOT) {
            TRY(entry_descriptor(b->update->db, slot, b->descriptors + file->row * b->width));
            file->state = FILE_READY;
        }
    }
    return SSK_OK;
}

/* `finished` is false when the network did not get to every file. */
static void settle_file(batch *b, size_t i, bool finished) {
    pending_file *file = &b->files[i];
    const char *path = b->paths[i], *source = b->fresh_paths[file->row];
    file_stamp now;
    if (!b->described[file->row] && !finished) {
        file->state = FILE_LEFT;
    } else if (!b->described[file->row]) {
        file->state = FILE_NO_SHAPE;
        if (source == path) {
            b->update->changes->skipped++; /* and already reported */
        } else {
            error_set("%s: has the same content as %s, which was skipped", path, source);
            update_skip(b->update);
        }
    } else if (source == path && (stamp_of(path, &b->update->model->options, &now) != SSK_OK ||
                                  !stamp_equal(now, file->stamp))) {
        file->state = FILE_LEFT;
        b->described[file->row] = false;
        error_set("%s: changed while it was being read", path);
        update_skip(b->update);
    } else {
        file->state = FILE_READY;
    }
}

static ssk_status store_file(batch *b, const char *path, const pending_file *file) {
    index_update *update = b->update;
    entry old;
    TRY(entry_find(update->db, path, &old));
    bool same = old.same_options && hash_equal(old.hash, file->hash);
    ++*(same                  ? &update->changes->unchanged
        : old.slot == NO_SLOT ? &update->changes->added
                              : &update->changes->updated);
    if (!same) {
        TRY(RESERVE(update->arrivals, update->arrival_capacity, update->arrival_count + 1));
        update->arrivals[update->arrival_count++] = file->hash;
    }
    return entry_store(update->db, path, file->stamp, file->hash, b->descriptors + file->row * b->width);
}

static ssk_status store_files(void *user) {
    batch *b = user;
    for (size_t i = 0; i < b->count; i++) {
        if (b->files[i].state == FILE_READY)
            TRY(store_file(b, b->paths[i], &b->files[i]));
        if (b->files[i].state == FILE_NO_SHAPE)
            TRY(entry_remove(b->update->db, b->paths[i], &b->update->changes->removed));
    }
    return SSK_OK;
}

static ssk_status run_batch(batch *b, size_t before, size_t total) {
    database *db = b->update->db;
    hash_files(b);
    TRY(database_transact(db, DATABASE_READ, assign_rows, b));
    memset(b->described, 0, b->count * sizeof *b->described);
    describe_batch work = {
        b->fresh_paths, b->fresh, b->descriptors, b->described, before + b->count - b->fresh, total, NULL};
    error_slot stop = {0}; /* what was described before an interruption is still stored */
    error_keep(&stop, b->fresh
                          ? describe_files(b->update->model, &work)
                          : report_progress(&b->update->model->options, "describing", work.before, total));
    if (stop.status != SSK_OK && stop.status != SSK_CANCELLED)
        return error_raise(&stop);
    for (size_t i = 0; i < b->count; i++)
        if (b->files[i].state == FILE_HASHED)
            settle_file(b, i, stop.status == SSK_OK);
    TRY(database_transact(db, DATABASE_WRITE, store_files, b));
    return error_raise(&stop);
}

static ssk_status run_batches(index_update *update, const char *const *paths, size_t count) {
    size_t size = (size_t)MAX(LEAST_BATCH, BATCH_PER_THREAD * update->model->options.threads);
    size_t width = (size_t)model_width(update->model);
    batch b = {.update = update,
               .width = width,
               .files = NEW(pending_file, size),
               .fresh_paths = NEW(const char *, size),
               .descriptors = memory_aligned(size * width * sizeof(float)),
               .described = NEW(bool, size)};
    ssk_status status = b.files && b.fresh_paths && b.descriptors && b.described ? SSK_OK : SSK_NO_MEMORY;
    for (size_t first = 0; first < count && status == SSK_OK; first += size) {
        b.paths = paths + first;
        b.count = MIN(size, count - first);
        status = run_batch(&b, first, count);
    }
    free(b.files);
    free(b.fresh_paths);
    free(b.descriptors);
    free(b.described);
    return status;
}

static ssk_status survey_and_run(survey *s) {
    index_update *update = s->update;
    while (s->checked < update->files.count) {
        TRY(report_progress(&update->model->options, "checking", s->checked, update->files.count));
        TRY(database_transact(update->db, DATABASE_READ, check_stamps, s));
    }
    return run_batches(update, s->paths, s->count);
}

ssk_status update_entries(index_update *update) {
    survey s = {.update = update, .paths = NEW(const char *, update->files.count)};
    ssk_status status = s.paths ? survey_and_run(&s) : SSK_NO_MEMORY;
    free(s.paths);
    return status;
}
