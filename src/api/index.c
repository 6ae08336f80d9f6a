/* The public calls on indexes. */
#include "base/memory.h"

#include "encode/encode.h"
#include "index/catalogue.h"
#include "index/check.h"
#include "index/search.h"
#include "index/writer.h"

/* ---- Writing ---- */

ssk_status ssk_index_update(const char *index, const char *const *paths, size_t count, const char *model,
                            int rebuild, const ssk_options *options, ssk_changes *changes) {
    NOT_NULL(index, changes);
    NONE_NULL(paths, count);
    return index_write(&(write_request){.job = rebuild ? WRITE_REBUILD : WRITE_UPDATE,
                                        .index = index,
                                        .paths = paths,
                                        .count = count,
                                        .model = model},
                       options, changes);
}

ssk_status ssk_index_repair(const char *index, const char *const *paths, size_t count, const char *model,
                            const ssk_options *options, ssk_changes *changes) {
    NOT_NULL(index, changes);
    NONE_NULL(paths, count);
    return index_write(
        &(write_request){.job = WRITE_REPAIR, .index = index, .paths = paths, .count = count, .model = model},
        options, changes);
}

ssk_status ssk_index_forget(const char *index, const char *const *paths, size_t count,
                            const ssk_options *options, ssk_changes *changes) {
    NOT_NULL(index, changes);
    NONE_NULL(paths, count);
    return index_write(&(write_request){.job = WRITE_FORGET, .index = index, .paths = paths, .count = count},
                       options, changes);
}

/* ---- The handle ---- */

ssk_status ssk_index_open(const char *path, const ssk_options *options, ssk_index **index) {
    NOT_NULL(path, index);
    ssk_index *opened = NEW(ssk_index, 1);
    ssk_status status = opened ? index_open(opened, path, options) : SSK_NO_MEMORY;
    *index = status == SSK_OK ? opened : NULL;
    if (status != SSK_OK)
        ssk_index_close(opened);
    return status;
}

void ssk_index_close(ssk_index *index) {
    if (!index)
        return;
    search_release(index);
    index_close(index);
    free(index);
}

/* The arguments of whichever call is passed to index_read(). */
typedef struct {
    ssk_index *index;
    const ssk_listing *listing;
    size_t count;
    const char *path;
    uint64_t id;
    void *result;
} call;

static ssk_status copy_info(void *user) {
    const call *c = user;
    *(ssk_index_info *)c->result = c->index->info;
    return SSK_OK;
}

ssk_status ssk_index_inspect(ssk_index *index, ssk_index_info *info) {
    NOT_NULL(index, info);
    *info = (ssk_index_info){0};
    return index_read(index, copy_info, &(call){.index = index, .result = info});
}

static ssk_status check_file(void *user) {
    ssk_index *index = user;
    return index_check(&index->file, &index->options);
}

ssk_status ssk_index_check(ssk_index *index) {
    NOT_NULL(index);
    return index_read(index, check_file, index);
}

/* If the file cannot be read now, the next call will say so. */
ssk_model *ssk_index_model(ssk_index *index) {
    ssk_index_info unused;
    if (!index)
        return NULL;
    ssk_index_inspect(index, &unused);
    pthread_mutex_lock(&index->lock);
    ssk_model *model = index->model;
    pthread_mutex_unlock(&index->lock);
    return model;
}

/* ---- Entries ---- */

static const ssk_listing EVERYTHING = {0};

void ssk_entries_free(ssk_entries *entries) {
    if (!entries)
        return;
    for (size_t i = 0; i < entries->count; i++)
        free(entries->entries[i].path);
    free(entries->entries);
    *entries = (ssk_entries){0};
}

static ssk_status read_entries(ssk_status (*work)(void *user), call c) {
    *(ssk_entries *)c.result = (ssk_entries){0};
    ssk_status status = index_read(c.index, work, &c);
    if (status != SSK_OK)
        ssk_entries_free(c.result);
    return status;
}

static ssk_status list_entries(void *user) {
    const call *c = user;
    return catalogue_list(c->index, c->listing ? c->listing : &EVERYTHING, c->count, c->result);
}

ssk_status ssk_index_list(ssk_index *index, const ssk_listing *listing, size_t count, ssk_entries *page) {
    NOT_NULL(index, page);
    *page = (ssk_entries){0};
    CLEARED(listing);
    return read_entries(list_entries,
                        (call){.index = index, .listing = listing, .count = count, .result = page});
}

static ssk_status find_entry(void *user) {
    const call *c = user;
    ssk_entries *found = c->result;
    int32_t key;
    TRY(c->path ? catalogue_key_of_path(c->index, c->path, &key)
                : entry_key_of_id(&c->index->file.db, (int64_t)c->id, &key));
    if (key == NO_KEY)
        return SSK_OK;
    if (!(found->entries = NEW(ssk_entry, 1)))
        return SSK_NO_MEMORY;
    found->count = 1;
    return catalogue_entry(c->index, key, found->entries);
}

ssk_status ssk_index_find(ssk_index *index, uint64_t id, ssk_entries *found) {
    NOT_NULL(index, found);
    return read_entries(find_entry, (call){.index = index, .id = id, .result = found});
}

ssk_status ssk_index_find_path(ssk_index *index, const char *path, ssk_entries *found) {
    NOT_NULL(index, path, found);
    return read_entries(find_entry, (call){.index = index, .path = path, .result = found});
}

void ssk_skips_free(ssk_skips *skips) {
    if (!skips)
        return;
    for (size_t i = 0; i < skips->count; i++) {
        free(skips->skips[i].path);
        free(skips->skips[i].cause);
    }
    free(skips->skips);
    *skips = (ssk_skips){0};
}

static ssk_status list_skipped(void *user) {
    const call *c = user;
    return catalogue_list_skipped(c->index, c->listing ? c->listing : &EVERYTHING, c->count, c->result);
}

ssk_status ssk_index_list_skipped(ssk_index *index, const ssk_listing *listing, size_t count,
                                  ssk_skips *page) {
    NOT_NULL(index, page);
    *page = (ssk_skips){0};
    CLEARED(listing);
    ssk_status status = index_read(
        index, list_skipped, &(call){.index = index, .listing = listing, .count = count, .result = page});
    if (status != SSK_OK)
        ssk_skips_free(page);
    return status;
}

/* ---- Searching ---- */

static ssk_status search_shapes(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results,
                                bool *is_foreign) {
    return search_index(index, &(search_request){.query = query, .space = SHAPES_SPACE, .count = count},
                        results, is_foreign);
}

static ssk_status search_with_file(ssk_index *index, ssk_query query, size_t count, ssk_results *results,
                                   bool *is_foreign) {
    ssk_model *model = ssk_index_model(index);
    float *descriptor = NEW(float, (size_t)model_width(model->model));
    ssk_status status =
        descriptor ? encode_query(model, (encode_input){.path = query.path}, descriptor) : SSK_NO_MEMORY;
    query.descriptor = descriptor;
    query.model = model;
    *is_foreign = false;
    if (status == SSK_OK)
        status = search_shapes(index, &query, count, results, is_foreign);
    free(descriptor);
    return status;
}

ssk_status ssk_search_query(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results) {
    NOT_NULL(index, query, results);
    *results = (ssk_results){0};
    CLEARED(query);
    CLEARED(&query->filter);
    if (!!query->path + !!query->entry + !!query->descriptor != 1)
        return FAIL(SSK_INVALID, "a query needs one of a path, an entry and a descriptor");
    ssk_status status;
    bool is_foreign; /* for a file: the index was rebuilt while it was being described */
    do
        status = query->path ? search_with_file(index, *query, count, results, &is_foreign)
                             : search_shapes(index, query, count, results, &is_foreign);
    while (query->path && is_foreign);
    if (status != SSK_OK)
        ssk_results_free(results);
    return status;
}

ssk_status ssk_search(ssk_index *index, const char *query, size_t count, ssk_results *results) {
    NOT_NULL(index, query, results);
    return ssk_search_query(index, &(ssk_query){.path = query}, count, results);
}

ssk_status ssk_search_descriptor(ssk_index *index, const float *descriptor, size_t count,
                                 ssk_results *results) {
    NOT_NULL(index, descriptor, results);
    return ssk_search_query(index, &(ssk_query){.descriptor = descriptor, .no_rerank = true}, count, results);
}

ssk_status ssk_search_reranked(ssk_index *index, const float *descriptor, size_t count,
                               ssk_results *results) {
    NOT_NULL(index, descriptor, results);
    return ssk_search_query(index, &(ssk_query){.descriptor = descriptor}, count, results);
}

void ssk_results_free(ssk_results *results) {
    if (!results)
        return;
    for (size_t i = 0; i < results->count; i++)
        free(results->matches[i].path);
    free(results->matches);
    *results = (ssk_results){0};
}
