#include "index/fill.h"

#include "base/memory.h"
#include "base/options.h"
#include "index/backlog.h"
#include "photos/adapt.h"

typedef struct {
    const index_update *update;
    index_file *file;
    int place, steps;
    const viewer_kind *kind;
    backlog waiting;
    pthread_mutex_t lock; /* lets one of adapting's threads at a time have the file */
    space_model adapted;
    work_piece *const *batch;
    size_t batch_size;
} filling;

static const space *target_of(const filling *f) { return optional_find(f->file, f->place); }

/* Filling is one long read transaction, which only its own commits interrupt. */
static ssk_status commit(filling *f, ssk_status (*work)(void *user)) {
    database *db = &f->file->db;
    TRY(database_end(db, SSK_OK));
    TRY(database_transact(db, DATABASE_WRITE, work, f));
    return database_begin(db, DATABASE_READ);
}

static ssk_status add_vectors(index_file *file, int32_t key, const entry_vectors *vectors) {
    sqlite3_stmt *row;
    TRY(database_query(&file->db, "SELECT real_size FROM files WHERE key = ?", SQL_VALUES(SQL_NUMBER(key)),
                       &row));
    return entry_add_vectors(file, key, row ? (float)sqlite3_column_double(row, 0) : 0, vectors);
}

/* ---- Vectors of an earlier release ---- */

static ssk_status clear_target(void *user) {
    filling *f = user;
    TRY(space_clear(f->file, target_of(f)));
    return spaces_load(f->file);
}

/* All go at once, so any one tells. */
static ssk_status drop_outdated(filling *f) {
    int64_t version = f->kind->version;
    if (target_of(f)->filled)
        TRY(database_number(&f->file->db, "SELECT sampler FROM readings WHERE space = ?",
                            SQL_VALUES(SQL_NUMBER(optional_number(f->place))), &version));
    return version == f->kind->version ? SSK_OK : commit(f, clear_target);
}

/* ---- Adapting ---- */

static ssk_status supply_shape(void *user, size_t number, shape *result) {
    filling *f = user;
    packet task;
    const char *path;
    *result = (shape){0};
    pthread_mutex_lock(&f->lock);
    ssk_status status = backlog_task(&f->file->db, &f->waiting, number, &task);
    pthread_mutex_unlock(&f->lock);
    if (status == SSK_OK && (status = viewing_read(&task, f->update->options, &path, result)) != SSK_OK)
        shape_free(result);
    packet_free(&task);
    return status;
}

static ssk_status replace_model(void *user) {
    filling *f = user;
    TRY(space_drop(f->file, target_of(f)));
    return optional_add(f->file, f->place, &f->adapted);
}

static ssk_status adapt_from(filling *f, neural_model *base) {
    const ssk_options *options = f->update->options;
    neural_model *adapted;
    if (*model_metadata(base, "adapted"))
        return SSK_OK;
    TRY(backlog_list(&f->file->db, NULL, options, &f->waiting));
    int steps = f->steps ? f->steps : photos_adapting_steps(f->waiting.count, options->precision);
    TRY(photos_adapt(base, &(shape_supply){.count = f->waiting.count, .read = supply_shape, .user = f}, steps,
                     options, &adapted));
    f->adapted = space_model_holding(adapted);
    return adapted == base ? SSK_OK : commit(f, replace_model);
}

/* It happens once, in the first run that has enough shapes to learn from. */
static ssk_status adapt(filling *f) {
    space_model base;
    ssk_status status = optional_read_model(f->file, target_of(f), &base);
    if (status == SSK_OK)
        status = adapt_from(f, base.network);
    space_model_free(&base);
    space_model_free(&f->adapted);
    backlog_free(&f->waiting);
    return status;
}

/* ---- Describing ---- */

static ssk_status send_content(void *user, pipeline *line, work_piece *begun) {
    filling *f = user;
    packet task;
    ssk_status status = backlog_task(&f->file->db, &f->waiting, begun->number, &task);
    if (status == SSK_OK)
        return pipeline_send(line, begun, &task, TASK_USUAL);
    packet_free(&task);
    return status;
}

static ssk_status store_content(filling *f, work_piece *described) {
    const backlog_content *content = &f->waiting.contents[described->number];
    entry_vectors made = {0};
    memcpy(made.space, target_of(f)->name, sizeof made.space);
    ssk_status status = viewing_result(&described->result, target_of(f)->set.width, &made);
    if (status != SSK_OK && status != SSK_CANCELLED) {
        f->update->changes->skipped++;
        report_skipped(f->update->options);
    }
    if (!made.count)
        return SSK_OK;
    ssk_entry first;
    TRY(entry_read(&f->file->db, content->first_key, &first));
    made.read_with = (reading){.reader = reading_now(first.path).reader, .sampler = f->kind->version};
    free(first.path);
    for (uint32_t i = 0; i < content->count; i++)
        TRY(add_vectors(f->file, f->waiting.keys[content->first + i], &made));
    return SSK_OK;
}

static ssk_status store_contents(void *user) {
    filling *f = user;
    for (size_t i = 0; i < f->batch_size; i++)
        TRY(store_content(f, f->batch[i]));
    return SSK_OK;
}

static ssk_status store_batch(void *user, work_piece *const *batch, size_t count) {
    filling *f = user;
    f->batch = batch;
    f->batch_size = count;
    return commit(f, store_contents);
}

static ssk_status describe_waiting(filling *f) {
    const index_update *update = f->update;
    stored_source model;
    viewer *opened;
    TRY(report_progress(update->options, f->kind->activity, 0, f->waiting.count));
    TRY(optional_source(f->file, f->place, &model));
    ssk_status status = space_model_status(
        f->file, viewer_open(f->place, &model.source, update->cluster, update->options, &opened));
    if (status == SSK_OK)
        status = pipeline_run(&(pipeline_plan){.kind = &VIEWING,
                                               .context = opened,
                                               .lanes = update->options->threads,
                                               .cluster = update->cluster,
                                               .options = update->options,
                                               .activity = f->kind->activity,
                                               .count = f->waiting.count,
                                               .piece_size = sizeof(work_piece),
                                               .user = f,
                                               .begin = send_content,
                                               .store = store_batch});
    viewer_close(opened);
    return status;
}

static ssk_status fill_space(void *user) {
    filling *f = user;
    int64_t entries;
    TRY(spaces_load(f->file));
    TRY(drop_outdated(f));
    if (f->kind->adapts && f->steps >= 0)
        TRY(adapt(f));
    TRY(entries_count(&f->file->db, &entries));
    if (target_of(f)->filled == entries)
        return SSK_OK;
    TRY(backlog_list(&f->file->db, target_of(f), f->update->options, &f->waiting));
    return f->waiting.count ? describe_waiting(f) : SSK_OK;
}

ssk_status fill_spaces(const index_update *update, index_file *file, int steps) {
    for (int place = 0; place < SSK_SPACE_COUNT; place++) {
        filling f = {.update = update,
                     .file = file,
                     .place = place,
                     .steps = steps,
                     .kind = OPTIONAL_SPACES[place].viewer,
                     .lock = PTHREAD_MUTEX_INITIALIZER};
        ssk_status status =
            f.kind && target_of(&f) ? database_transact(&file->db, DATABASE_READ, fill_space, &f) : SSK_OK;
        backlog_free(&f.waiting);
        TRY(status);
    }
    return SSK_OK;
}

/* ---- Rebuilding ---- */

static ssk_status take_over_space(index_update *update, const space *old, const space *target) {
    database *db = &update->file->db;
    sqlite3_stmt *row;
    TRY(database_query(db,
                       "SELECT key, path, hash FROM files"
                       " WHERE NOT EXISTS (SELECT 1 FROM readings WHERE file = key AND space = ?)",
                       SQL_VALUES(SQL_NUMBER(target->set.number)), &row));
    while (row) {
        const char *path;
        content_hash hash;
        entry_vectors found;
        TRY(database_string(db, row, 1, &path));
        TRY(database_bytes(db, row, 2, &hash, sizeof hash));
        ssk_status status = entry_recall_vectors(&update->old->db, old, path, hash, &found);
        if (status == SSK_OK && found.count)
            status = add_vectors(update->file, sqlite3_column_int(row, 0), &found);
        entry_vectors_free(&found);
        TRY(status);
        TRY(database_next(db, &row));
    }
    return SSK_OK;
}

static ssk_status take_over_spaces(void *user) {
    index_update *update = user;
    for (int place = 0; place < SSK_SPACE_COUNT; place++) {
        const space *old = optional_find(update->old, place), *target = optional_find(update->file, place);
        if (OPTIONAL_SPACES[place].outlasts_rebuild && old && target)
            TRY(take_over_space(update, old, target));
    }
    return SSK_OK;
}

static ssk_status write_taken_over(void *user) {
    index_update *update = user;
    return database_transact(&update->file->db, DATABASE_WRITE, take_over_spaces, update);
}

ssk_status fill_from_old(index_update *update) {
    return update->old ? database_transact(&update->old->db, DATABASE_READ, write_taken_over, update)
                       : SSK_OK;
}
