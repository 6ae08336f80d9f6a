#include "index/writer.h"

#include "base/memory.h"
#include "base/options.h"
#include "index/check.h"
#include "index/describe.h"
#include "index/fill.h"
#include "index/lock.h"
#include "index/name_table.h"
#include "index/optional.h"
#include "index/salvage.h"
#include "index/skips.h"
#include "index/viewers.h"
#include "model/starters.h"

#include <unistd.h>

/* An update verifies every page of an index that is small beside its own work. */
enum { VERIFIED_FOR_FILES = 16 << 20, VERIFIED_FOR_FOLDERS = 128 << 20 };

typedef struct {
    const write_request *request;
    ssk_options options; /* without the cluster, since all but the pipelines run on this rank alone */
    ssk_cluster *cluster;
    ssk_changes *changes;
    char real[PATH_MAX];
    writer_lock lock;
    index_file file;
    index_update update;
    unsigned with;                       /* the optional spaces that the index is to have */
    space_model models[SSK_SPACE_COUNT]; /* of those, where the update needs them */
} writer;

/* ---- Drafts ---- */

/* An index in a hidden file beside the real one, whose name its messages bear. */
typedef struct {
    replacement place;
    index_file file;
} draft;

static ssk_status draft_open(draft *d, const writer *w, const ssk_model *encoder) {
    *d = (draft){0};
    TRY(replacement_open(&d->place, w->real));
    TRY(index_file_open(&d->file, d->place.temporary, DATABASE_WRITE, VERIFY_ALL));
    free(d->file.db.path);
    if (!(d->file.db.path = text_copy(w->request->index)))
        return SSK_NO_MEMORY;
    /* A draft that fails is discarded. */
    TRY(database_execute(&d->file.db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"));
    return spaces_start(&d->file, encoder->model);
}

static void draft_discard(draft *d) {
    index_file_close(&d->file);
    replacement_discard(&d->place);
}

/* The draft is copied in under SQLite's locks: a rename would leave other processes with the old file and the
 * new one's journal. */
static ssk_status draft_finish(draft *d, const writer *w, ssk_status status) {
    index_file target = {0};
    if (status == SSK_OK)
        status = index_file_open(&target, w->request->index, DATABASE_WRITE, VERIFY_NONE);
    if (status == SSK_OK)
        status = database_replace(&target.db, &d->file.db);
    index_file_close(&target);
    draft_discard(d);
    return status;
}

/* ---- Opening ---- */

static ssk_status read_own_model(index_file *file, const ssk_options *options, ssk_model **encoder) {
    ssk_status status = database_begin(&file->db, DATABASE_READ);
    TRY(database_end(&file->db, status == SSK_OK ? space_read_model(file, 0, options, encoder) : status));
    return *encoder ? SSK_OK : database_damage(&file->db);
}

static ssk_status load_spaces(void *file) { return spaces_load(file); }

/* Leaves a file that is blank as it is. */
static ssk_status open_file(writer *w) {
    index_file_close(&w->file);
    TRY(index_file_open(&w->file, w->request->index, DATABASE_WRITE, VERIFY_ALL));
    return w->file.format ? database_transact(&w->file.db, DATABASE_READ, load_spaces, &w->file) : SSK_OK;
}

/* An earlier starter answers to the name, and gives way to the installed one only in a rebuild. */
static bool keeps_own_model(const writer *w) {
    if (!w->file.format || !is_earlier_starter(w->file.spaces->checksum))
        return w->file.format && !w->request->model;
    return w->request->job != WRITE_REBUILD && names_starter(w->request->model);
}

static ssk_status choose_model(writer *w) {
    ssk_model **encoder = &w->update.encoder;
    bool is_own = keeps_own_model(w);
    TRY(is_own ? read_own_model(&w->file, &w->options, encoder)
               : encoder_open(w->request->model, &w->options, encoder));
    if (!w->file.format || space_adopt_model(w->file.spaces, (*encoder)->model))
        return SSK_OK;
    if (is_own)
        return database_damage(&w->file.db);
    if (w->request->job != WRITE_REBUILD)
        return FAIL(SSK_INVALID, "%s: made with another model; only a rebuild changes that", w->file.db.path);
    /* An older format knows the width of its vectors only from its model. */
    ssk_model *own = NULL;
    if (w->file.format < INDEX_FORMAT)
        TRY(read_own_model(&w->file, &w->options, &own));
    if (own)
        w->file.spaces->set.width = model_width(own->model);
    encoder_free(own);
    return SSK_OK;
}

/* The model of a space that is filled afterwards is read only to be copied into a rebuilt index. */
static ssk_status choose_spaces(void *user) {
    writer *w = user;
    const write_request *request = w->request;
    bool is_rebuild = request->job == WRITE_REBUILD;
    w->with = (optional_bits(&w->file) | request->with) & ~request->without;
    for (int place = 0; place < SSK_SPACE_COUNT && request->job != WRITE_FORGET; place++) {
        const optional_space *kind = &OPTIONAL_SPACES[place];
        const space *own = optional_find(&w->file, place);
        if (!(w->with & optional_bit(place)))
            continue;
        if (!own || (is_rebuild && !kind->outlasts_rebuild))
            TRY(kind->obtain(&w->options, &w->models[place]));
        else if (is_rebuild || !kind->viewer)
            TRY(optional_read_model(&w->file, own, &w->models[place]));
    }
    w->update.sides = w->models[OPTIONAL_SCANS].network;
    return SSK_OK;
}

static ssk_status verify(void *user) {
    writer *w = user;
    const write_request *request = w->request;
    int64_t size, limit = VERIFIED_FOR_FILES;
    if (request->job == WRITE_REPAIR)
        return index_check(&w->file, &w->options);
    TRY(database_size(&w->file.db, &size));
    for (size_t i = 0; i < request->count && size > limit && limit == VERIFIED_FOR_FILES; i++)
        limit = path_is_folder(request->paths[i]) ? VERIFIED_FOR_FOLDERS : limit;
    return size <= limit && w->file.format == INDEX_FORMAT ? database_check_pages(&w->file.db, &w->options)
                                                           : SSK_OK;
}

/* ---- Migrating and repairing ---- */

static ssk_status rewrite(writer *w, const ssk_model *encoder) {
    draft d;
    size_t lost = 0;
    ssk_status status = draft_open(&d, w, encoder);
    if (status == SSK_OK)
        status = salvage_index(&w->file, &d.file, w->request->without, &w->options, &lost);
    TRY(draft_finish(&d, w, status));
    w->changes->lost += lost;
    w->changes->repaired |= lost > 0;
    return SSK_OK;
}

static ssk_status reopen(writer *w, page_verifying verifying) {
    index_file_close(&w->file);
    return index_file_open(&w->file, w->request->index, DATABASE_WRITE, verifying);
}

/* The stored model, or the named one or the starter if that is the same. As a last resort, the stored one
 * despite its pages, since it has a checksum of its own. */
static ssk_status recover_model(writer *w, ssk_model **encoder) {
    TRY(reopen(w, VERIFY_ALL_BUT_SCHEMA));
    ssk_status status = read_own_model(&w->file, &w->options, encoder);
    if (status != SSK_DAMAGED)
        return status;
    TRY(reopen(w, VERIFY_NONE));
    if (database_transact(&w->file.db, DATABASE_READ, load_spaces, &w->file) == SSK_OK &&
        encoder_open(w->request->model, &w->options, encoder) == SSK_OK &&
        space_adopt_model(w->file.spaces, (*encoder)->model))
        return SSK_OK;
    encoder_free(*encoder);
    *encoder = NULL;
    status = read_own_model(&w->file, &w->options, encoder);
    return status != SSK_DAMAGED
               ? status
               : FAIL(SSK_DAMAGED, "%s: its copy of the model is damaged; name that model to mend it",
                      w->request->index);
}

static ssk_status repair(writer *w) {
    ssk_model *encoder = NULL;
    ssk_status status = recover_model(w, &encoder);
    if (status == SSK_OK)
        status = reopen(w, VERIFY_ALL_BUT_SCHEMA);
    if (status == SSK_OK)
        status = rewrite(w, encoder);
    encoder_free(encoder);
    w->changes->repaired |= status == SSK_OK;
    return status;
}

/* A space is dropped in the same way, since only a new file gives its room back. */
static ssk_status migrate(writer *w) {
    if (w->file.format == INDEX_FORMAT && !(optional_bits(&w->file) & w->request->without))
        return SSK_OK;
    TRY(w->file.format ? rewrite(w, w->update.encoder) : spaces_start(&w->file, w->update.encoder->model));
    return open_file(w);
}

/* ---- Jobs ---- */

static ssk_status remember_roots(void *user) {
    index_update *update = user;
    database *db = &update->file->db;
    TRY(moves_settle(db));
    for (size_t i = 0; i < update->places.count; i++) {
        char root[PATH_MAX];
        const char *place = update->places.paths[i];
        size_t length =
            !*place || path_is_folder(place) ? strlen(place) : (size_t)(path_name(place) - place) - 1;
        TRY(root_remember(db, path_print(root, "%.*s", (int)length, place)));
    }
    return update->changes->lost ? skips_plan_mending(update) : SSK_OK;
}

static ssk_status add_spaces(void *user) {
    writer *w = user;
    for (int place = 0; place < SSK_SPACE_COUNT; place++) {
        if (w->with & ~optional_bits(w->update.file) & optional_bit(place))
            TRY(optional_add(w->update.file, place, &w->models[place]));
        if (OPTIONAL_SPACES[place].viewer)
            space_model_free(&w->models[place]);
    }
    return SSK_OK;
}

static ssk_status synchronise(writer *w, index_file *file) {
    index_update *update = &w->update;
    update->file = file;
    TRY(database_transact(&file->db, DATABASE_WRITE, remember_roots, update));
    TRY(database_transact(&file->db, DATABASE_WRITE, add_spaces, w));
    TRY(update_entries(update));
    TRY(prune_entries(update));
    TRY(names_file(&file->db, false));
    return spaces_arrange(file, &w->options);
}

static ssk_status require_shapes(const writer *w, bool found) {
    return found ? SSK_OK
                 : FAIL(SSK_DAMAGED, "%s%s: no shape %s", w->request->paths[0],
                        w->request->count > 1 ? " and the rest" : "",
                        w->update.found ? "could be read" : "was found");
}

static ssk_status count_entries(index_file *file, int64_t *entries) {
    ssk_status status = database_begin(&file->db, DATABASE_READ);
    return database_end(&file->db, status == SSK_OK ? entries_count(&file->db, entries) : status);
}

static ssk_status rebuild(writer *w) {
    draft d;
    int64_t entries = 0;
    ssk_status status = draft_open(&d, w, w->update.encoder);
    if (status == SSK_OK)
        status = synchronise(w, &d.file);
    if (status == SSK_OK)
        status = fill_from_old(&w->update);
    if (status == SSK_OK)
        status = count_entries(&d.file, &entries);
    w->update.file = NULL;
    return draft_finish(&d, w, status == SSK_OK ? require_shapes(w, entries) : status);
}

/* The file appears whole, so that no kill leaves one that does not open. */
static ssk_status create_file(writer *w) {
    draft d;
    char journal[PATH_MAX];
    ssk_status status = draft_open(&d, w, w->update.encoder);
    if (status != SSK_OK) {
        draft_discard(&d);
        return status;
    }
    index_file_close(&d.file);
    unlink(path_print(journal, "%s-journal", w->real)); /* of an index that was deleted */
    TRY(replacement_commit(&d.place, true));
    return open_file(w);
}

/* A first run that stores nothing leaves nothing. */
static ssk_status create(writer *w) {
    TRY(require_shapes(w, w->update.found));
    TRY(create_file(w));
    ssk_status status = synchronise(w, &w->file);
    error_slot first = {0};
    int64_t entries = 0;
    error_keep(&first, status == SSK_OK ? require_shapes(w, w->changes->added) : status);
    if (first.status != SSK_OK && count_entries(&w->file, &entries) == SSK_OK && !entries)
        unlink(w->real);
    return error_raise(&first);
}

static ssk_status find_forgotten(void *user) {
    writer *w = user;
    database *db = &w->file.db;
    TRY(moves_settle(db));
    for (size_t i = 0; i < w->request->count; i++) {
        char place[PATH_MAX];
        bool is_known;
        TRY(place_resolve(db, &(root_moves){0}, w->request->paths[i], place, &is_known));
        if (!is_known)
            return FAIL(SSK_IO, "%s: not in %s, so nothing was removed", w->request->paths[i], db->path);
        TRY(path_list_add(&w->update.places, text_copy(place)));
        TRY(database_run(db, "DELETE FROM roots WHERE " SQL_WITHIN("?1"), SQL_VALUES(SQL_STRING(place))));
    }
    return SSK_OK;
}

static ssk_status forget(writer *w) {
    TRY(migrate(w));
    w->update.old = w->update.file = &w->file;
    TRY(database_transact(&w->file.db, DATABASE_WRITE, find_forgotten, w));
    TRY(forget_entries(&w->update));
    return names_file(&w->file.db, true);
}

/* With `ignores_old`, a rebuild reads nothing of the index that it replaces. */
static ssk_status run_job(writer *w, bool ignores_old) {
    const write_request *request = w->request;
    bool exists = access(w->real, F_OK) == 0;
    if (!exists && (request->job == WRITE_FORGET || !request->count))
        return FAIL_ERRNO(request->index);
    index_file_close(&w->file);
    if (exists && !ignores_old)
        TRY(open_file(w));
    TRY(choose_model(w));
    TRY(w->file.format ? database_transact(&w->file.db, DATABASE_READ, choose_spaces, w) : choose_spaces(w));
    if (w->file.format) {
        TRY(database_transact(&w->file.db, DATABASE_READ, verify, w));
        w->update.old = &w->file;
    }
    TRY(agenda_open(&w->update.plan));
    if (request->job == WRITE_FORGET)
        return forget(w);
    TRY(survey_paths(&w->update, request->paths, request->count));
    if (!exists)
        return create(w);
    if (request->job == WRITE_REBUILD)
        return rebuild(w);
    TRY(migrate(w));
    return synchronise(w, &w->file);
}

static ssk_status count_missing(void *user) {
    writer *w = user;
    TRY(spaces_load(&w->file));
    return optional_count_missing(&w->file, w->changes->missing);
}

static ssk_status complete_spaces(writer *w) {
    if (w->request->job == WRITE_REBUILD)
        TRY(open_file(w));
    if (w->request->job != WRITE_FORGET)
        TRY(fill_spaces(&w->update, &w->file, w->request->steps));
    return database_transact(&w->file.db, DATABASE_READ, count_missing, w);
}

static ssk_status try_job(writer *w, bool ignores_old) {
    index_update *update = &w->update;
    *w->changes = (ssk_changes){.lost = w->changes->lost, .repaired = w->changes->repaired};
    *update = (index_update){.is_rebuild = w->request->job == WRITE_REBUILD,
                             .options = &w->options,
                             .cluster = w->cluster,
                             .read_with = entry_options_of(&w->options),
                             .changes = w->changes};
    ssk_status status = run_job(w, ignores_old);
    agenda_close(&update->plan);
    path_list_free(&update->places);
    moves_free(&update->old_moves);
    encoder_free(update->encoder);
    for (int place = 0; place < SSK_SPACE_COUNT; place++)
        space_model_free(&w->models[place]);
    return status == SSK_OK && w->with ? complete_spaces(w) : status;
}

static ssk_status run(writer *w) {
    const write_request *request = w->request;
    TRY(file_check_writable(request->index));
    TRY(database_real_path(request->index, w->real));
    TRY(lock_take(&w->lock, w->real, &w->options));
    TRY(file_claim(w->real)); /* sweeps away the draft of a run that was killed */
    ssk_status status = try_job(w, false);
    if (status != SSK_DAMAGED || !w->file.db.is_damaged)
        return status;
    status = repair(w);
    /* A file that does not even open is left as it is. */
    bool starts_over = status == SSK_DAMAGED && request->job == WRITE_REBUILD && request->model &&
                       reopen(w, VERIFY_NONE) == SSK_OK;
    return status == SSK_OK || starts_over ? try_job(w, starts_over) : status;
}

static ssk_status lead(void *user) {
    writer *w = user;
    ssk_status status = run(w);
    index_file_close(&w->file);
    lock_release(&w->lock);
    return status;
}

ssk_status index_write(const write_request *request, const ssk_options *options, ssk_changes *changes) {
    writer w = {.request = request, .changes = changes};
    *changes = (ssk_changes){0};
    if (!request->count && (request->job == WRITE_REBUILD || !(request->with | request->without)))
        return FAIL(SSK_INVALID, "no file or folder was named");
    static const task_kind *const shared[] = {&DESCRIBING, &VIEWING, NULL};
    ssk_options resolved;
    TRY(options_resolve(options, &resolved));
    w.options = resolved;
    w.options.cluster = NULL;
    w.cluster = resolved.cluster;
    return pipeline_lead(&resolved, shared, lead, &w, changes, sizeof *changes);
}
