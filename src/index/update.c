#include "index/update.h"

#include "base/memory.h"
#include "base/options.h"
#include "encode/describe.h"

#include <omp.h>

enum { CHECKS_PER_TRANSACTION = 2048 };

/* A commit rewrites a page for each place that it touches, so batches grow until one takes about a second. */
enum { LEAST_BATCH = 64, BATCH_PER_THREAD = 16, MOST_GROWTH = 16 };
static const double BATCH_SECONDS = 1;

static ssk_status count_skip(index_update *update, const char *path, ssk_status status,
                             const content_stamp *lasting) {
    update->changes->skipped++;
    return skips_add(&update->skips, path, status, lasting, &update->model->options);
}

ssk_status update_skip(index_update *update, const char *path, ssk_status status,
                       const content_stamp *lasting) {
    report_skipped(&update->model->options);
    return count_skip(update, path, status, lasting);
}

void update_free(index_update *update) {
    path_list_free(&update->places);
    path_list_free(&update->paths);
    path_list_free(&update->unlisted);
    skips_free(&update->skips);
    free(update->files);
    free(update->arrivals);
}

/* ---- Which files differ from their entries ---- */

/* New paths go first: a file that has made way for another of its name then still finds its descriptor. */
typedef struct {
    index_update *update;
    size_t checked;
    const char **paths, **changed;
    size_t count, changed_count;
} comparison;

static ssk_status compare_file(comparison *c, const listed_file *file) {
    index_update *update = c->update;
    entry old;
    bool damaged = false;
    TRY(entry_find(update->db, file->path, &old));
    if (old.slot == NO_SLOT)
        TRY(skip_recall(update->db, file->path, file->stamp, &damaged));
    if (damaged)
        return update_skip(update, file->path, SSK_DAMAGED, &file->stamp);
    if (old.is_current && stamp_equal(file->stamp, old.stamp))
        update->changes->unchanged++;
    else if (old.slot == NO_SLOT)
        c->paths[c->count++] = file->path;
    else
        c->changed[c->changed_count++] = file->path;
    return SSK_OK;
}

static ssk_status compare_some(void *user) {
    comparison *c = user;
    for (size_t end = MIN(c->checked + CHECKS_PER_TRANSACTION, c->update->paths.count); c->checked < end;)
        TRY(compare_file(c, &c->update->files[c->checked++]));
    return SSK_OK;
}

/* ---- A batch of them ---- */

typedef enum {
    FILE_LEFT,        /* not reached, or failed for a cause that may pass: its entry stays as it is */
    FILE_HASHED,      /* needs a descriptor */
    FILE_READY,       /* has one */
    FILE_DAMAGED,     /* its entry no longer tells the truth */
    FILE_UNSUPPORTED, /* nor does this one's, if the content is new */
} file_state;

typedef struct {
    file_state state;
    content_stamp stamp;
    content_hash hash;
    size_t row;
    ssk_status status; /* of hashing it */
    char *cause;
} pending_file;

/* Each content has one row. Rows [0, fresh) are for the network to fill; the last ones are copies from the
 * index. */
typedef struct {
    index_update *update;
    const char *const *paths;
    size_t count, width, fresh;
    pending_file *files;
    const char **sources; /* by row, as are those below */
    float *descriptors;
    bool *described;
    file_outcome *outcomes;
} batch;

static void restore_message(const char *path, const char *cause) {
    cause ? error_set("%s", cause) : error_set("%s: out of memory", path);
}

static ssk_status hash_files(batch *b) {
    const ssk_options *options = &b->update->model->options;
#pragma omp parallel for num_threads(options->threads) schedule(dynamic)
    for (size_t i = 0; i < b->count; i++) {
        pending_file *file = &b->files[i];
        if ((file->status = stamp_of(b->paths[i], options, &file->stamp)) == SSK_OK)
            file->status = collection_hash(b->paths[i], options, &file->hash);
        file->state = file->status == SSK_OK ? FILE_HASHED : FILE_LEFT;
        file->cause = file->status == SSK_OK ? NULL : strdup(error_message());
    }
    for (size_t i = 0; i < b->count; i++)
        if (b->files[i].status != SSK_OK) {
            restore_message(b->paths[i], b->files[i].cause);
            TRY(update_skip(b->update, b->paths[i], b->files[i].status, NULL));
        }
    return SSK_OK;
}

static ssk_status assign_rows(void *user) {
    batch *b = user;
    size_t known = b->count;
    b->fresh = 0;
    for (size_t i = 0; i < b->count; i++) {
        pending_file *file = &b->files[i];
        if (file->state == FILE_LEFT)
            continue;
        size_t twin = 0;
        while (b->files[twin].state == FILE_LEFT || !hash_equal(b->files[twin].hash, file->hash) ||
               !same_reader(b->paths[twin], b->paths[i]))
            twin++;
        if (twin < i) {
            file->state = b->files[twin].state;
            file->row = b->files[twin].row;
            continue;
        }
        int64_t slot;
        float size;
        TRY(entry_slot_of_content(b->update->db, b->paths[i], file->hash, &slot, &size));
        file->row = slot == NO_SLOT ? b->fresh++ : --known;
        b->sources[file->row] = b->paths[i];
        b->outcomes[file->row].size = size;
        if (slot != NO_SLOT) {
            TRY(entry_descriptor(b->update->db, slot, b->descriptors + file->row * b->width));
            file->state = FILE_READY;
        }
    }
    return SSK_OK;
}

static bool has_changed(const batch *b, size_t i) {
    content_stamp now;
    return stamp_of(b->paths[i], &b->update->model->options, &now) != SSK_OK ||
           !stamp_equal(now, b->files[i].stamp);
}

/* A row's source comes before its twins, which share what became of it. */
static ssk_status settle_file(batch *b, size_t i) {
    pending_file *file = &b->files[i];
    file_outcome *outcome = &b->outcomes[file->row];
    const char *path = b->paths[i], *source = b->sources[file->row];
    bool reported = outcome->status != SSK_OK;
    file->state = FILE_LEFT;
    if (outcome->status == SSK_CANCELLED || (!reported && !b->described[file->row]))
        return SSK_OK;
    if (source == path && has_changed(b, i)) {
        error_set("%s: changed while it was being read", path);
        outcome->status = SSK_IO;
        return (reported ? count_skip : update_skip)(b->update, path, SSK_IO, NULL);
    }
    file->state = outcome->status == SSK_OK            ? FILE_READY
                  : outcome->status == SSK_DAMAGED     ? FILE_DAMAGED
                  : outcome->status == SSK_UNSUPPORTED ? FILE_UNSUPPORTED
                                                       : FILE_LEFT;
    const content_stamp *lasting = file->state == FILE_DAMAGED ? &file->stamp : NULL;
    if (file->state == FILE_READY)
        return SSK_OK;
    if (source == path) {
        restore_message(path, outcome->cause);
        return count_skip(b->update, path, outcome->status, lasting);
    }
    /* The cause, without the source's name. */
    size_t length = strlen(source);
    if (outcome->cause && outcome->status != SSK_IO && strncmp(outcome->cause, source, length) == 0)
        error_set("%s%s", path, outcome->cause + length);
    else
        error_set("%s: has the same content as %s, which was skipped", path, source);
    return update_skip(b->update, path, outcome->status, lasting);
}

static ssk_status store_file(batch *b, const char *path, const pending_file *file) {
    index_update *update = b->update;
    entry old;
    TRY(entry_find(update->db, path, &old));
    bool same_content = old.slot != NO_SLOT && hash_equal(old.hash, file->hash);
    if (file->state == FILE_DAMAGED || (file->state == FILE_UNSUPPORTED && !same_content))
        return entry_remove(update->db, path, &update->changes->removed);
    if (file->state != FILE_READY)
        return SSK_OK;
    TRY(skip_drop(update->db, path));
    ++*(same_content && old.same_options ? &update->changes->unchanged
        : old.slot == NO_SLOT            ? &update->changes->added
                                         : &update->changes->updated);
    if (same_content && old.is_current)
        return entry_restamp(update->db, old.slot, file->stamp);
    if (!same_content) {
        TRY(RESERVE(update->arrivals, update->arrival_capacity, update->arrival_count + 1));
        update->arrivals[update->arrival_count++] = (arrival){file->hash, file->stamp.time};
    }
    return entry_store(update->db, path,
                       &(entry_content){file->stamp, file->hash, b->outcomes[file->row].size,
                                        b->descriptors + file->row * b->width});
}

static ssk_status store_files(void *user) {
    batch *b = user;
    for (size_t i = 0; i < b->count; i++)
        if (b->files[i].state != FILE_LEFT)
            TRY(store_file(b, b->paths[i], &b->files[i]));
    return skips_store(&b->update->skips, b->update->db);
}

static ssk_status run_batch(batch *b, size_t before, size_t total) {
    database *db = b->update->db;
    TRY(hash_files(b));
    TRY(database_transact(db, DATABASE_READ, assign_rows, b));
    describe_batch work = {.paths = b->sources,
                           .count = b->fresh,
                           .descriptors = b->descriptors,
                           .described = b->described,
                           .before = before + b->count - b->fresh,
                           .total = total,
                           .outcomes = b->outcomes};
    error_slot stop = {0}; /* what was described before an interruption is still stored */
    error_keep(&stop, b->fresh
                          ? describe_files(b->update->model, &work)
                          : report_progress(&b->update->model->options, "describing", work.before, total));
    if (stop.status != SSK_OK && stop.status != SSK_CANCELLED)
        return error_raise(&stop);
    for (size_t i = 0; i < b->count; i++)
        if (b->files[i].state == FILE_HASHED)
            TRY(settle_file(b, i));
    TRY(database_transact(db, DATABASE_WRITE, store_files, b));
    return error_raise(&stop);
}

static ssk_status run_new_batch(index_update *update, const char *const *paths, size_t first, size_t count,
                                size_t total) {
    size_t width = (size_t)model_width(update->model);
    batch b = {.update = update,
               .paths = paths + first,
               .count = count,
               .width = width,
               .files = NEW(pending_file, count),
               .sources = NEW(const char *, count),
               .descriptors = memory_aligned(count * width * sizeof(float)),
               .described = NEW(bool, count),
               .outcomes = NEW(file_outcome, count)};
    bool whole = b.files && b.sources && b.descriptors && b.described && b.outcomes;
    ssk_status status = whole ? run_batch(&b, first, total) : SSK_NO_MEMORY;
    for (size_t i = 0; whole && i < count; i++) {
        free(b.files[i].cause);
        free(b.outcomes[i].cause);
    }
    free(b.files);
    free(b.sources);
    free(b.descriptors);
    free(b.described);
    free(b.outcomes);
    return status;
}

static ssk_status run_batches(index_update *update, const char *const *paths, size_t total) {
    size_t least = (size_t)MAX(LEAST_BATCH, BATCH_PER_THREAD * update->model->options.threads), size = least;
    for (size_t first = 0, count; first < total; first += count) {
        count = MIN(size, total - first);
        double start = omp_get_wtime();
        TRY(run_new_batch(update, paths, first, count, total));
        double seconds = omp_get_wtime() - start;
        size = seconds < BATCH_SECONDS / 2   ? MIN(2 * size, MOST_GROWTH * least)
               : seconds > 2 * BATCH_SECONDS ? least
                                             : size;
    }
    return SSK_OK;
}

static ssk_status compare_and_run(comparison *c) {
    index_update *update = c->update;
    while (c->checked < update->paths.count) {
        TRY(report_progress(&update->model->options, "checking", c->checked, update->paths.count));
        TRY(database_transact(update->db, DATABASE_READ, compare_some, c));
    }
    memcpy(c->paths + c->count, c->changed, c->changed_count * sizeof *c->changed);
    return run_batches(update, c->paths, c->count + c->changed_count);
}

ssk_status update_entries(index_update *update) {
    comparison c = {.update = update,
                    .paths = NEW(const char *, update->paths.count),
                    .changed = NEW(const char *, update->paths.count)};
    ssk_status status = c.paths && c.changed ? compare_and_run(&c) : SSK_NO_MEMORY;
    free(c.paths);
    free(c.changed);
    return status;
}
