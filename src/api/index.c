/* The public calls on indexes. */
#include "base/memory.h"

#include "index/search.h"
#include "index/update.h"
#include "net/describe.h"

#include <errno.h>
#include <unistd.h>

struct ssk_index {
    database db;
    ssk_model *model;
    search_cache cache;
};

typedef struct {
    database *db;
    int64_t entries;
} census;

static ssk_status take_census(void *user) {
    census *c = user;
    return entries_count(c->db, &c->entries);
}

static ssk_status count_entries(database *db, size_t *entries) {
    census c = {.db = db};
    TRY(database_transact(db, DATABASE_READ, take_census, &c));
    *entries = (size_t)c.entries;
    return SSK_OK;
}

/* ---- Writing ---- */

static ssk_status synchronise(index_update *update, database *db) {
    update->db = db;
    if (!db->model)
        TRY(database_adopt_model(db, update->model));
    TRY(collection_list(update->roots, update->root_count, &update->model->options, &update->files));
    update->changes->skipped = update->files.skipped;
    TRY(update_entries(update));
    return prune_entries(update);
}

static ssk_status require_shapes(const index_update *update) {
    if (update->changes->added + update->changes->updated + update->changes->unchanged > 0)
        return SSK_OK;
    return FAIL(SSK_DAMAGED, "%s%s: no shape %s", update->roots[0],
                update->root_count > 1 ? " and the rest" : "",
                update->files.count ? "could be read" : "was found");
}

/* The new index grows beside the old one. It is copied in under SQLite's locks: a rename would leave other
 * processes with the old file and the new one's journal. */
static ssk_status rebuild_index(index_update *update, database *db) {
    replacement draft_file;
    database draft;
    TRY(replacement_open(&draft_file, db->path));
    ssk_status status = database_open(&draft, draft_file.temporary, DATABASE_WRITE);
    if (status == SSK_OK)
        status = synchronise(update, &draft);
    if (status == SSK_OK)
        status = require_shapes(update);
    if (status == SSK_OK)
        status = database_replace(db, &draft);
    update->db = db;
    database_close(&draft);
    replacement_discard(&draft_file);
    return status;
}

/* A first run that stores nothing leaves nothing. */
static ssk_status create_index(index_update *update, database *db) {
    ssk_status status = synchronise(update, db);
    error_slot first = {0};
    error_keep(&first, status == SSK_OK ? require_shapes(update) : status);
    size_t entries;
    bool blank = !db->model && status != SSK_INVALID; /* not another run's, of another model */
    if (first.status != SSK_OK && (blank || (count_entries(db, &entries) == SSK_OK && entries == 0)))
        unlink(sqlite3_db_filename(db->connection, "main"));
    return error_raise(&first);
}

static ssk_status open_and_update(index_update *update, database *db, const char *path, const char *model,
                                  bool rebuild, const ssk_options *options) {
    bool is_new = access(path, F_OK) != 0 && errno == ENOENT;

    TRY(file_check_writable(path));
    if (model || is_new)
        TRY(model_open(model, options, &update->model));
    TRY(database_open(db, path, DATABASE_WRITE));
    if (!update->model)
        TRY(database_load_model(db, options, &update->model));
    if (is_new)
        return create_index(update, db);
    return rebuild ? rebuild_index(update, db) : synchronise(update, db);
}

ssk_status ssk_index_update(const char *index, const char *const *paths, size_t count, const char *model,
                            int rebuild, const ssk_options *options, ssk_changes *changes) {
    *changes = (ssk_changes){0};
    if (count == 0)
        return FAIL(SSK_INVALID, "no file or folder to index");
    database db = {0};
    index_update update = {.roots = paths, .root_count = count, .changes = changes};
    ssk_options alone = options ? *options : (ssk_options){0};
    alone.cluster = NULL;
    ssk_status status = open_and_update(&update, &db, index, model, rebuild, &alone);
    database_close(&db);
    path_list_free(&update.files);
    free(update.arrivals);
    model_free(update.model);
    return status;
}

/* ---- Reading ---- */

ssk_status ssk_index_open(const char *path, const ssk_options *options, ssk_index **index) {
    ssk_index *opened = NEW(ssk_index, 1);
    ssk_status status = opened ? database_open(&opened->db, path, DATABASE_READ) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = database_load_model(&opened->db, options, &opened->model);
    *index = status == SSK_OK ? opened : NULL;
    if (status != SSK_OK)
        ssk_index_close(opened);
    return status;
}

void ssk_index_close(ssk_index *index) {
    if (!index)
        return;
    search_cache_clear(&index->cache);
    database_close(&index->db);
    model_free(index->model);
    free(index);
}

ssk_status ssk_index_inspect(ssk_index *index, ssk_index_info *info) {
    *info = (ssk_index_info){.format = INDEX_FORMAT};
    return count_entries(&index->db, &info->entries);
}

ssk_model *ssk_index_model(ssk_index *index) { return index->model; }

static ssk_status search(ssk_index *index, const float *descriptor, size_t count, bool reranked,
                         ssk_results *results) {
    ssk_status status = search_index(&index->db, &index->cache, descriptor, count, reranked, results);
    if (status != SSK_OK)
        ssk_results_free(results);
    return status;
}

ssk_status ssk_search(ssk_index *index, const char *query, size_t count, ssk_results *results) {
    *results = (ssk_results){0};
    float *descriptor = NEW(float, (size_t)model_width(index->model));
    ssk_status status = descriptor ? describe_file(index->model, query, descriptor) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = search(index, descriptor, count, true, results);
    free(descriptor);
    return status;
}

ssk_status ssk_search_descriptor(ssk_index *index, const float *descriptor, size_t count,
                                 ssk_results *results) {
    return search(index, descriptor, count, false, results);
}

ssk_status ssk_search_reranked(ssk_index *index, const float *descriptor, size_t count,
                               ssk_results *results) {
    return search(index, descriptor, count, true, results);
}

void ssk_results_free(ssk_results *results) {
    for (size_t i = 0; i < results->count; i++)
        free(results->matches[i].path);
    free(results->matches);
    *results = (ssk_results){0};
}
