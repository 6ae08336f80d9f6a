#include "index/update.h"

#include "base/memory.h"
#include "base/options.h"
#include "index/describe.h"
#include "index/skips.h"

#include <omp.h>

/* A commit rewrites a page for each place that it touches, so batches grow until one takes about a second. */
enum { LEAST_BATCH = 64, BATCH_PER_THREAD = 16, MOST_GROWTH = 16 };
static const double BATCH_SECONDS = 1;

typedef enum {
    FILE_LEFT,        /* not reached, or failed for a cause that may pass: its entry stays as it is */
    FILE_WAITING,     /* needs its hash, and then vectors */
    FILE_UNCHANGED,   /* its entry needs at most a new stamp */
    FILE_READY,       /* has its vectors */
    FILE_DAMAGED,     /* its entry no longer tells the truth */
    FILE_UNSUPPORTED, /* nor does this one's, if the content is new */
} file_state;

/* The first file of each content is the source of its twins. */
typedef struct batch_file {
    pending_file is;
    file_state state;
    ssk_status status; /* of hashing it */
    char *message;
    entry_state old;
    struct batch_file *source;
    /* Of a source: */
    entry_content known; /* from an entry of the same content, if it has spaces */
    size_t input;        /* otherwise, its place in the encoding */
    bool has_changed;    /* while it was being read */
} batch_file;

typedef struct {
    index_update *update;
    batch_file *files;
    size_t count;
    encode_input *inputs;
    size_t input_count;
    description described;
} batch;

/* ---- Which files need describing ---- */

ssk_status update_require_sides(const index_update *update, index_file *file, int32_t key, bool *is_current) {
    return *is_current && update->sides && !update->read_with.views
               ? entry_is_in_space(&file->db, key, space_named(file, SCANS_SPACE), is_current)
               : SSK_OK;
}

static ssk_status recall_failures(void *user) {
    batch *b = user;
    for (batch_file *file = b->files; file < b->files + b->count; file++) {
        bool is_damaged = false;
        if (!file->is.has_entry)
            TRY(skip_recall(b->update, file->is.path, file->is.stamp, &is_damaged));
        file->state = is_damaged ? FILE_LEFT : FILE_WAITING;
        if (is_damaged)
            TRY(skip_report(b->update, file->is.path, SSK_DAMAGED, &file->is.stamp));
    }
    return SSK_OK;
}

static ssk_status hash_files(batch *b) {
    const ssk_options *options = b->update->options;
#pragma omp parallel for num_threads(options->threads) schedule(dynamic)
    for (size_t i = 0; i < b->count; i++) {
        batch_file *file = &b->files[i];
        if (file->state == FILE_LEFT || file->is.is_hashed)
            continue;
        if ((file->status = collection_take_stamp(file->is.path, options, &file->is.stamp)) == SSK_OK)
            file->status = collection_hash(file->is.path, options, &file->is.hash);
        file->message = file->status == SSK_OK ? NULL : strdup(error_message());
    }
    for (batch_file *file = b->files; file < b->files + b->count; file++) {
        if (file->status == SSK_OK)
            continue;
        file->state = FILE_LEFT;
        file->message ? error_set("%s", file->message) : error_set("%s: out of memory", file->is.path);
        TRY(skip_report(b->update, file->is.path, file->status, NULL));
    }
    return SSK_OK;
}

static bool has_same_content(const batch_file *file) {
    return file->old.key != NO_KEY && hash_equal(file->old.hash, file->is.hash);
}

static ssk_status find_source(batch *b, batch_file *file) {
    index_update *update = b->update;
    batch_file *twin = b->files;
    while (twin < file && (twin->source != twin || !hash_equal(twin->is.hash, file->is.hash) ||
                           !same_reader(twin->is.path, file->is.path)))
        twin++;
    if ((file->source = twin) < file)
        return SSK_OK;
    entry_source known = {0};
    TRY(entry_key_of_content(&update->file->db, file->is.path, file->is.hash, &update->read_with,
                             &known.key));
    bool is_whole = known.key != NO_KEY;
    TRY(update_require_sides(update, update->file, known.key, &is_whole));
    if (!is_whole) {
        b->inputs[file->input = b->input_count++] = (encode_input){.path = file->is.path};
        return SSK_OK;
    }
    ssk_status status = entry_load(update->file, &known, &file->known);
    free(known.path);
    return status;
}

static ssk_status find_sources(void *user) {
    batch *b = user;
    index_update *update = b->update;
    for (batch_file *file = b->files; file < b->files + b->count; file++) {
        if (file->state == FILE_LEFT)
            continue;
        file->old = (entry_state){.key = NO_KEY};
        if (file->is.has_entry)
            TRY(entry_find(&update->file->db, file->is.path, &update->read_with, &file->old));
        TRY(update_require_sides(update, update->file, file->old.key, &file->old.is_current));
        if (has_same_content(file) && file->old.stamp.volume != file->is.stamp.volume)
            TRY(agenda_add_transfer(&update->plan, file->old.stamp.volume, file->is.stamp.volume));
        if (has_same_content(file) && file->old.is_current)
            file->state = FILE_UNCHANGED;
        else
            TRY(find_source(b, file));
    }
    return SSK_OK;
}

/* ---- What became of them ---- */

static bool has_changed(const batch *b, const batch_file *file) {
    content_stamp now;
    return collection_take_stamp(file->is.path, b->update->options, &now) != SSK_OK ||
           !stamp_equal(now, file->is.stamp);
}

/* A source comes before its twins, which share what became of it. */
static ssk_status settle_file(batch *b, batch_file *file) {
    batch_file *source = file->source;
    const char *path = file->is.path;
    file->state = source->known.space_count ? FILE_READY : FILE_LEFT;
    if (file->state == FILE_READY || !b->described.encoded.outcomes)
        return SSK_OK;
    const encode_outcome *outcome = &b->described.encoded.outcomes[source->input];
    if (outcome->status == SSK_CANCELLED)
        return SSK_OK;
    if (source == file && (file->has_changed = has_changed(b, file)))
        return skip_report(b->update, path, FAIL(SSK_IO, "%s: changed while it was being read", path), NULL);
    if (source != file && (source->has_changed || outcome->status == SSK_IO))
        return skip_report(
            b->update, path,
            FAIL(SSK_IO, "%s: has the same content as %s, which was skipped", path, source->is.path), NULL);
    file->state = outcome->status == SSK_OK            ? FILE_READY
                  : outcome->status == SSK_DAMAGED     ? FILE_DAMAGED
                  : outcome->status == SSK_UNSUPPORTED ? FILE_UNSUPPORTED
                                                       : FILE_LEFT;
    if (file->state == FILE_READY)
        return SSK_OK;
    return skip_report(b->update, path, encode_failure(path, outcome),
                       file->state == FILE_DAMAGED ? &file->is.stamp : NULL);
}

/* A member's own date says little, so it has its archive's. */
static int64_t date_of(const char *path) {
    char archive[PATH_MAX];
    struct stat facts;
    size_t length = path_archive_length(path);
    return path_facts(length ? path_print(archive, "%.*s", (int)length, path) : path, &facts) == SSK_OK
               ? facts.st_mtim.tv_sec
               : 0;
}

static ssk_status store_content(index_update *update, const batch_file *file, entry_content content) {
    ssk_changes *changes = update->changes;
    bool is_only_measured =
        has_same_content(file) && file->old.same_options && file->old.reader == READER_OF_FORMAT_1;
    int32_t key;
    ++*(file->old.key == NO_KEY ? &changes->added
        : is_only_measured      ? &changes->unchanged
                                : &changes->updated);
    content.stamp = file->is.stamp;
    content.modified = date_of(file->is.path);
    content.hash = file->is.hash;
    content.options = update->read_with;
    TRY(entry_store(update->file, file->is.path, &content, &key));
    return update->is_rebuild ? SSK_OK : agenda_mark_listed(&update->plan, key);
}

static ssk_status store_described(batch *b, const batch_file *file) {
    const encoding *encoded = &b->described.encoded;
    size_t input = file->source->input;
    entry_content content;
    b->update->changes->too_many_parts += encoded->items[encoded->outcomes[input].first_item].too_many_parts;
    ssk_status status = description_content(&b->described, input, reading_now(file->is.path), &content);
    if (status == SSK_OK)
        status = store_content(b->update, file, content);
    entry_content_free(&content);
    return status;
}

static ssk_status store_file(batch *b, const batch_file *file) {
    index_update *update = b->update;
    ssk_changes *changes = update->changes;
    const entry_state *old = &file->old;
    bool same_content = has_same_content(file);
    if (file->state == FILE_DAMAGED || (file->state == FILE_UNSUPPORTED && !same_content))
        return entry_remove(update->file, file->is.path, &changes->removed);
    if (file->state == FILE_UNSUPPORTED)
        return SSK_OK;
    TRY(skip_drop(&update->file->db, file->is.path));
    if (file->state == FILE_UNCHANGED) {
        changes->unchanged++;
        return entry_restamp(&update->file->db, old->key, file->is.stamp, date_of(file->is.path));
    }
    if (!same_content)
        TRY(agenda_add_arrival(&update->plan, file->is.hash, file->is.stamp.time));
    return file->source->known.space_count ? store_content(update, file, file->source->known)
                                           : store_described(b, file);
}

static ssk_status store_files(void *user) {
    batch *b = user;
    for (const batch_file *file = b->files; file < b->files + b->count; file++)
        if (file->state != FILE_LEFT)
            TRY(store_file(b, file));
    return skips_store(b->update);
}

/* ---- Batches ---- */

static ssk_status run_batch(batch *b, size_t total) {
    index_update *update = b->update;
    database *db = &update->file->db;
    for (size_t i = 0; i < b->count; i++)
        TRY(agenda_take(&update->plan, &b->files[i].is));
    ssk_options read_as = *update->options;
    int up = update->read_with.up = b->files->is.up;
    read_as.up = entry_axis(up);
    read_as.up_is_set = up != UP_OF_FILE;
    TRY(database_transact(db, DATABASE_READ, recall_failures, b));
    TRY(hash_files(b));
    TRY(database_transact(db, DATABASE_READ, find_sources, b));
    encode_request request = {.inputs = b->inputs,
                              .count = b->input_count,
                              .reading = &read_as,
                              .before = total - update->plan.pending - b->input_count,
                              .total = total};
    error_slot stop = {0}; /* what was described before an interruption is still stored */
    error_keep(&stop, request.count ? description_make(&b->described, request)
                                    : report_progress(update->options, "describing", request.before, total));
    if (stop.status != SSK_OK && stop.status != SSK_CANCELLED)
        return error_raise(&stop);
    for (batch_file *file = b->files; file < b->files + b->count; file++)
        if (file->state == FILE_WAITING)
            TRY(settle_file(b, file));
    TRY(database_transact(db, DATABASE_WRITE, store_files, b));
    return error_raise(&stop);
}

static ssk_status run_new_batch(index_update *update, size_t count, size_t total) {
    batch b = {.update = update,
               .files = NEW(batch_file, count),
               .count = count,
               .inputs = NEW(encode_input, count),
               .described = {.file = update->file, .encoder = update->encoder, .sides = update->sides}};
    ssk_status status = b.files && b.inputs ? run_batch(&b, total) : SSK_NO_MEMORY;
    for (size_t i = 0; b.files && i < count; i++) {
        free(b.files[i].is.path);
        free(b.files[i].message);
        entry_content_free(&b.files[i].known);
    }
    description_free(&b.described);
    free(b.files);
    free(b.inputs);
    return status;
}

ssk_status update_entries(index_update *update) {
    size_t least = (size_t)MAX(LEAST_BATCH, BATCH_PER_THREAD * update->options->threads), size = least;
    for (size_t total = update->plan.pending; update->plan.pending;) {
        double start = omp_get_wtime();
        size_t count;
        TRY(agenda_count_alike(&update->plan, size, &count));
        TRY(run_new_batch(update, count, total));
        double seconds = omp_get_wtime() - start;
        size = seconds < BATCH_SECONDS / 2   ? MIN(2 * size, MOST_GROWTH * least)
               : seconds > 2 * BATCH_SECONDS ? least
                                             : size;
    }
    return SSK_OK;
}
