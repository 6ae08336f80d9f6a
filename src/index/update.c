/* The leader's part of an update. Each file of the agenda is a piece: a lane hashes it, another describes
 * it unless the index or another file in hand has that content, and it is then stored. */
#include "index/update.h"

#include "base/memory.h"
#include "formats/traits.h"
#include "index/describe.h"
#include "index/lookups.h"
#include "index/skips.h"

enum { MOST_BUCKETS = 1 << 16, LARGE_FILE = 16 << 20 };

/* One content, read in one way. The files in hand that have it share what becomes of it. */
typedef struct shared_content {
    content_hash hash;
    int up;
    char *path; /* of the file that is read for it */
    size_t users;
    struct shared_content *next; /* in its bucket */
    struct file_in_hand *waiting;
    bool is_settled;

    entry_content known; /* from an entry, if it has spaces. Otherwise: */
    packet result;
    description described;
    ssk_status status;
    char *cause;
} shared_content;

typedef enum {
    FILE_LEFT,        /* failed for a cause that may pass: its entry stays as it is */
    FILE_UNCHANGED,   /* its entry needs at most a new stamp */
    FILE_READY,       /* has its vectors */
    FILE_DAMAGED,     /* its entry no longer tells the truth */
    FILE_UNSUPPORTED, /* nor does this one's, if the content is new */
} file_state;

typedef struct file_in_hand {
    work_piece base;
    pending_file is;
    int64_t modified;
    file_state state;
    entry_state old;
    shared_content *content;
    struct file_in_hand *next_waiting;
} file_in_hand;

typedef struct {
    index_update *update;
    shared_content **buckets; /* of the contents in hand */
    size_t bucket_count;
    work_piece *const *batch;
    size_t batch_size;
} updater;

static entry_options options_of(const updater *u, const file_in_hand *file) {
    entry_options options = u->update->read_with;
    options.up = file->is.up;
    return options;
}

ssk_status update_require_sides(const index_update *update, index_file *file, int32_t key, bool *is_current) {
    return *is_current && update->sides && !update->read_with.views
               ? entry_is_in_space(&file->db, key, space_named(file, SCANS_SPACE), is_current)
               : SSK_OK;
}

/* ---- Contents ---- */

static shared_content **bucket_of(const updater *u, content_hash hash) {
    return &u->buckets[hash.low % u->bucket_count];
}

/* Whether its failure says nothing about the same bytes in another file. */
static bool is_misread(const shared_content *content) {
    return content->described.has_changed || content->status == SSK_IO;
}

static shared_content *find_content(const updater *u, const pending_file *file) {
    shared_content *content = *bucket_of(u, file->hash);
    while (content && (!hash_equal(content->hash, file->hash) || content->up != file->up ||
                       is_misread(content) || !same_reader(content->path, file->path)))
        content = content->next;
    return content;
}

static ssk_status add_content(updater *u, file_in_hand *file) {
    shared_content **bucket = bucket_of(u, file->is.hash), *added = NEW(shared_content, 1);
    if (!added)
        return SSK_NO_MEMORY;
    *added = (shared_content){.hash = file->is.hash,
                              .up = file->is.up,
                              .path = text_copy(file->is.path),
                              .users = 1,
                              .next = *bucket};
    *bucket = file->content = added;
    return added->path ? SSK_OK : SSK_NO_MEMORY;
}

static void release_content(updater *u, shared_content *content) {
    if (!content || --content->users)
        return;
    shared_content **link = bucket_of(u, content->hash);
    while (*link != content)
        link = &(*link)->next;
    *link = content->next;
    entry_content_free(&content->known);
    packet_free(&content->result);
    free(content->cause);
    free(content->path);
    free(content);
}

static size_t bytes_of(const index_file *file, const shared_content *content) {
    const entry_content *known = &content->known;
    size_t bytes = sizeof *content + content->result.capacity + known->item_count * sizeof *known->items +
                   known->surfel_count * sizeof *known->surfels;
    for (size_t i = 0; i < known->space_count; i++)
        bytes += known->spaces[i].count * (size_t)space_named(file, known->spaces[i].space)->set.width *
                 sizeof(float);
    return bytes;
}

/* ---- Which files need describing ---- */

static bool has_same_content(const file_in_hand *file) {
    return file->old.key != NO_KEY && hash_equal(file->old.hash, file->is.hash);
}

static ssk_status load_known(updater *u, file_in_hand *file) {
    index_update *update = u->update;
    entry_options options = options_of(u, file);
    entry_source known = {0};
    if (!lookups_may_have(update->file, digest_of_hash(file->is.hash)))
        return SSK_OK;
    TRY(entry_key_of_content(&update->file->db, file->is.path, file->is.hash, &options, &known.key));
    bool is_whole = known.key != NO_KEY;
    TRY(update_require_sides(update, update->file, known.key, &is_whole));
    ssk_status status = is_whole ? entry_load(update->file, &known, &file->content->known) : SSK_OK;
    free(known.path);
    file->content->is_settled = is_whole;
    return status;
}

/* Such a file starts early, so that no lane is left alone with it in the end. */
static bool is_slow(const pending_file *file) {
    const format_traits *format = format_of(file->path);
    return (format && format->is_meshed) || file->stamp.size > LARGE_FILE;
}

static ssk_status seek_content(updater *u, pipeline *self, file_in_hand *file, file_print print) {
    shared_content *twin = file->content = find_content(u, &file->is);
    if (twin) {
        twin->users++;
        if (twin->is_settled) {
            pipeline_finish(self, &file->base, 0);
        } else {
            file->next_waiting = twin->waiting;
            twin->waiting = file;
        }
        return SSK_OK;
    }
    TRY(add_content(u, file));
    TRY(load_known(u, file));
    if (file->content->is_settled) {
        pipeline_finish(self, &file->base, bytes_of(u->update->file, file->content));
        return SSK_OK;
    }
    packet task = describing_task(file->is.path, file->is.up, print);
    return pipeline_send(self, &file->base, &task, is_slow(&file->is) ? TASK_SLOW : TASK_USUAL);
}

/* Other nodes may know the disk by another name, so the survey's stamp stays while it can. */
static ssk_status compare_with_entry(updater *u, pipeline *self, file_in_hand *file, file_print print) {
    index_update *update = u->update;
    entry_options options = options_of(u, file);
    if (print.stamp.size != file->is.stamp.size || print.stamp.time != file->is.stamp.time)
        file->is.stamp = print.stamp;
    file->is.hash = print.hash;
    file->modified = print.modified;
    file->old = (entry_state){.key = NO_KEY};
    if (file->is.has_entry)
        TRY(entry_find(&update->file->db, file->is.path, &options, &file->old));
    TRY(update_require_sides(update, update->file, file->old.key, &file->old.is_current));
    if (has_same_content(file) && file->old.stamp.volume != file->is.stamp.volume)
        TRY(agenda_add_transfer(&update->plan, file->old.stamp.volume, file->is.stamp.volume));
    if (!has_same_content(file) || !file->old.is_current)
        return seek_content(u, self, file, print);
    file->state = FILE_UNCHANGED;
    pipeline_finish(self, &file->base, 0);
    return SSK_OK;
}

static ssk_status begin_file(void *user, pipeline *self, work_piece *begun) {
    updater *u = user;
    file_in_hand *file = (file_in_hand *)begun;
    pending_file *is = &file->is;
    bool is_damaged = false;
    TRY(agenda_take(&u->update->plan, is));
    if (!is->has_entry)
        TRY(skip_recall(u->update, is->path, is->stamp, &is_damaged));
    if (is_damaged) {
        pipeline_finish(self, begun, 0);
        return skip_report(u->update, is->path, SSK_DAMAGED, &is->stamp);
    }
    if (is->is_hashed)
        return compare_with_entry(
            u, self, file, (file_print){.stamp = is->stamp, .modified = date_of(is->path), .hash = is->hash});
    packet task = hashing_task(is->path);
    return pipeline_send(self, begun, &task, TASK_PRELIMINARY);
}

static ssk_status receive_hash(updater *u, pipeline *self, file_in_hand *file) {
    file_print print;
    ssk_status status = hashing_result(&file->base.result, &print);
    packet_free(&file->base.result);
    if (status == SSK_OK)
        return compare_with_entry(u, self, file, print);
    pipeline_finish(self, &file->base, 0);
    return skip_report(u->update, file->is.path, status, NULL);
}

static ssk_status receive_description(updater *u, pipeline *self, file_in_hand *file) {
    shared_content *content = file->content;
    content->result = file->base.result;
    file->base.result = (packet){0};
    content->is_settled = true;
    if ((content->status = describing_result(&content->result, &content->described)) != SSK_OK &&
        !(content->cause = text_copy(error_message())))
        return SSK_NO_MEMORY;
    pipeline_finish(self, &file->base, bytes_of(u->update->file, content));
    for (file_in_hand *twin = content->waiting; twin; twin = twin->next_waiting)
        pipeline_finish(self, &twin->base, 0);
    return SSK_OK;
}

static ssk_status receive(void *user, pipeline *self, work_piece *answered) {
    file_in_hand *file = (file_in_hand *)answered;
    return (file->content ? receive_description : receive_hash)(user, self, file);
}

static ssk_status answer(void *user, packet *question, packet *reply) {
    return parts_recall(((updater *)user)->update->file, question, reply);
}

/* ---- What became of them ---- */

static ssk_status settle_file(index_update *update, file_in_hand *file) {
    const shared_content *content = file->content;
    const char *path = file->is.path;
    if (is_misread(content) && strcmp(path, content->path) != 0)
        return skip_report(
            update, path,
            FAIL(SSK_IO, "%s: has the same content as %s, which was skipped", path, content->path), NULL);
    if (content->described.has_changed)
        return skip_report(update, path, FAIL(SSK_IO, "%s: changed while it was being read", path), NULL);
    file->state = content->status == SSK_OK            ? FILE_READY
                  : content->status == SSK_DAMAGED     ? FILE_DAMAGED
                  : content->status == SSK_UNSUPPORTED ? FILE_UNSUPPORTED
                                                       : FILE_LEFT;
    if (file->state == FILE_READY)
        return SSK_OK;
    return skip_report(update, path, FAIL(content->status, "%s: %s", path, content->cause),
                       file->state == FILE_DAMAGED ? &file->is.stamp : NULL);
}

static ssk_status store_content(updater *u, const file_in_hand *file, entry_content content) {
    index_update *update = u->update;
    ssk_changes *changes = update->changes;
    bool is_only_measured =
        has_same_content(file) && file->old.same_options && file->old.reader == READER_OF_FORMAT_1;
    int32_t key;
    ++*(file->old.key == NO_KEY ? &changes->added
        : is_only_measured      ? &changes->unchanged
                                : &changes->updated);
    content.stamp = file->is.stamp;
    content.modified = file->modified;
    content.hash = file->is.hash;
    content.options = options_of(u, file);
    TRY(entry_store(update->file, file->is.path, &content, &key));
    return update->is_rebuild ? SSK_OK : agenda_mark_listed(&update->plan, key);
}

static ssk_status store_file(updater *u, const file_in_hand *file) {
    index_update *update = u->update;
    ssk_changes *changes = update->changes;
    bool same_content = has_same_content(file);
    if (file->state == FILE_DAMAGED || (file->state == FILE_UNSUPPORTED && !same_content))
        return entry_remove(update->file, file->is.path, &changes->removed);
    if (file->state == FILE_UNSUPPORTED)
        return SSK_OK;
    TRY(skip_drop(&update->file->db, file->is.path));
    if (file->state == FILE_UNCHANGED) {
        changes->unchanged++;
        return entry_restamp(&update->file->db, file->old.key, file->is.stamp, file->modified);
    }
    if (!same_content)
        TRY(agenda_add_arrival(&update->plan, file->is.hash, file->is.stamp.time));
    if (file->content->known.space_count)
        return store_content(u, file, file->content->known);
    description *described = &file->content->described;
    changes->too_many_parts += described->too_many_parts;
    TRY(parts_unify(update->file, described));
    return store_content(u, file, described->content);
}

static ssk_status store_files(void *user) {
    updater *u = user;
    for (size_t i = 0; i < u->batch_size; i++) {
        const file_in_hand *file = (const file_in_hand *)u->batch[i];
        if (file->state != FILE_LEFT)
            TRY(store_file(u, file));
    }
    return skips_store(u->update);
}

static ssk_status store_batch(void *user, work_piece *const *batch, size_t count) {
    updater *u = user;
    database *db = &u->update->file->db;
    for (size_t i = 0; i < count; i++)
        if (((file_in_hand *)batch[i])->content)
            TRY(settle_file(u->update, (file_in_hand *)batch[i]));
    u->batch = batch;
    u->batch_size = count;
    TRY(database_end(db, SSK_OK));
    TRY(database_transact(db, DATABASE_WRITE, store_files, u));
    return database_begin(db, DATABASE_READ);
}

static void release_file(void *user, work_piece *unused) {
    file_in_hand *file = (file_in_hand *)unused;
    release_content(user, file->content);
    free(file->is.path);
}

static ssk_status run_pipeline(void *user) {
    const pipeline_plan *plan = user;
    TRY(lookups_expect(((updater *)plan->user)->update->file, plan->count, plan->options->memory));
    return pipeline_run(plan);
}

/* Between its commits, it is in one long transaction. Only this run can commit, so that keeps nobody waiting.
 */
ssk_status update_entries(index_update *update) {
    size_t count = update->plan.pending;
    if (!count)
        return SSK_OK;
    updater u = {.update = update, .bucket_count = MIN(count, (size_t)MOST_BUCKETS)};
    file_describer *context;
    TRY(file_describer_create(update->encoder, update->sides, update->options, &update->places, &context));
    pipeline_plan plan = {.kind = &DESCRIBING,
                          .context = context,
                          .lanes = update->options->threads,
                          .cluster = update->cluster,
                          .options = update->options,
                          .activity = "describing",
                          .count = count,
                          .piece_size = sizeof(file_in_hand),
                          .user = &u,
                          .begin = begin_file,
                          .receive = receive,
                          .answer = answer,
                          .store = store_batch,
                          .release = release_file};
    ssk_status status = (u.buckets = NEW(shared_content *, u.bucket_count))
                            ? database_transact(&update->file->db, DATABASE_READ, run_pipeline, &plan)
                            : SSK_NO_MEMORY;
    free(u.buckets);
    file_describer_free(context);
    return status;
}
