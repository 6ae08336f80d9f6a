#include "index/search.h"

#include "base/memory.h"
#include "index/catalogue.h"
#include "simd.h"
#include "vectors/nearest.h"
#include "vectors/rerank.h"

/* A copy scores 1 give or take rounding, and a size that is typed has few digits. */
static const float HIGHEST_LIMIT = 0.99999F;
static const double SIZE_TOLERANCE = 1e-5;

/* One search's large buffers, which the next takes over. */
struct search_buffers {
    search_buffers *next;
    int width;
    bool fingerprinted;
    reranker *ranker;
    float *rows; /* an entry's own vector, then those of nearest_score() */
};

typedef struct {
    ssk_index *index;
    const search_request *request;
    ssk_results *results;
    bool is_foreign;

    database *db;
    const space *space;
    search_buffers *buffers;
    int32_t own_key; /* that is left out, or NO_KEY */
    owner_set folder;
    nearest_search nearest;
} search;

/* ---- Buffers ---- */

static void buffers_free(search_buffers *buffers) {
    reranker_free(buffers->ranker);
    free(buffers->rows);
    free(buffers);
}

void search_release(ssk_index *index) {
    for (search_buffers *buffers; (buffers = index->idle_buffers); buffers_free(buffers))
        index->idle_buffers = buffers->next;
    for (size_t i = 0; i < index->cache_count; i++)
        code_cache_free(&index->caches[i].codes);
    free(index->caches);
}

static ssk_status take_buffers(search *s) {
    ssk_index *index = s->index;
    int width = s->space->set.width;
    bool fingerprinted = s->space == index->file.spaces && index->model->model->config.fingerprint;
    while ((s->buffers = index->idle_buffers)) {
        index->idle_buffers = s->buffers->next;
        if (s->buffers->width == width && s->buffers->fingerprinted == fingerprinted)
            return SSK_OK;
        buffers_free(s->buffers);
    }
    search_buffers *buffers = NEW(search_buffers, 1);
    if (!buffers)
        return SSK_NO_MEMORY;
    *buffers = (search_buffers){.width = width,
                                .fingerprinted = fingerprinted,
                                .rows = NEW(float, (1 + NEAREST_ROWS) * (size_t)width)};
    if (!buffers->rows || reranker_create(width, fingerprinted, &buffers->ranker) != SSK_OK) {
        buffers_free(buffers);
        return SSK_NO_MEMORY;
    }
    s->buffers = buffers;
    return SSK_OK;
}

/* ---- The query ---- */

/* An entry stands for its whole file. */
static ssk_status read_own_vector(search *s) {
    const ssk_query *query = s->request->query;
    int32_t key, slot = NO_SLOT;
    vector_label label;
    TRY(entry_key_of_id(s->db, (int64_t)query->entry, &key));
    if (key == NO_KEY)
        return FAIL(SSK_INVALID, "%s: has no such entry", s->db->path);
    s->own_key = query->without_self ? key : NO_KEY;
    do {
        TRY(vectors_next(s->db, &s->space->set, key, &slot));
        if (slot == NO_SLOT)
            return FAIL(SSK_INVALID, "%s: that entry has yet to be described", s->db->path);
        TRY(vectors_read(s->db, &s->space->set, slot, &label, s->buffers->rows));
    } while (label.place.item || label.place.view);
    return SSK_OK;
}

static ssk_status find_vector(search *s) {
    const ssk_query *query = s->request->query;
    const ssk_model *maker = query->model ? query->model : s->index->models[0];
    const float *vector = s->nearest.query.vector = query->descriptor ? query->descriptor : s->buffers->rows;
    if (!query->descriptor)
        TRY(read_own_vector(s));
    else if ((s->is_foreign = strcmp(model_checksum(maker->model), s->space->checksum) != 0))
        return query->model ? FAIL(SSK_INVALID, "%s: has another model than the descriptor", s->db->path)
                            : FAIL(SSK_IO, "%s: rebuilt with another model since it was opened", s->db->path);
    return isfinite(simd.dot(vector, vector, s->space->set.width))
               ? SSK_OK
               : FAIL(SSK_INVALID, "the query's descriptor is not finite");
}

static ssk_status apply_filter(search *s) {
    const ssk_filter *filter = &s->request->query->filter;
    nearest_query *query = &s->nearest.query;
    if (!(filter->least_size >= 0 && filter->greatest_size >= 0) || isnan(filter->least_score))
        return FAIL(SSK_INVALID, "a limit of the filter is not a number, or a negative size");
    query->least_score = filter->has_least_score ? filter->least_score : -INFINITY;
    if (query->least_score <= 1)
        query->least_score = MIN(query->least_score, HIGHEST_LIMIT);
    query->by_size = filter->least_size > 0 || filter->greatest_size > 0;
    query->least_size = filter->least_size * (1 - SIZE_TOLERANCE);
    query->greatest_size =
        filter->greatest_size > 0 ? filter->greatest_size * (1 + SIZE_TOLERANCE) : INFINITY;
    if (query->by_size && s->index->file.format == 1)
        return FAIL(SSK_UNSUPPORTED, "%s: holds no sizes yet; an update adds them", s->db->path);
    if (!filter->folder)
        return SSK_OK;
    query->owners = &s->folder;
    return catalogue_folder_keys(s->index, filter->folder, &s->folder);
}

/* ---- Scanning ---- */

/* Only a snapshot's first search can change the caches' places, or refresh one that another would be using.
 */
static ssk_status find_cache(search *s, const code_cache **codes) {
    ssk_index *index = s->index;
    size_t before = index->cache_count;
    TRY(RESERVE(index->caches, index->cache_count, index->file.space_count));
    memset(index->caches + before, 0, (index->cache_count - before) * sizeof *index->caches);
    space_cache *cache = &index->caches[s->space - index->file.spaces];
    if (cache->revision != index->info.revision)
        TRY(code_cache_refresh(&cache->codes, s->db, &s->space->set, s->nearest.query.slots,
                               index->options.memory / 4 / index->file.space_count));
    cache->revision = index->info.revision;
    *codes = cache->codes.rows.codes ? &cache->codes : NULL;
    return SSK_OK;
}

/* A first search may be the only one, and does without the cache. Once refreshed, the cache stays as it is
 * until the snapshot ends, so it can be scanned without the lock. */
static ssk_status scan(search *s) {
    ssk_index *index = s->index;
    const code_cache *cache = NULL;
    if (index->searched)
        TRY(find_cache(s, &cache));
    else
        index->first_searcher = pthread_self();
    index->searched = true;
    if (!cache)
        return nearest_scan_file(&s->nearest, s->db);
    /* OpenMP keeps a team of threads for every thread that has led one. So only one may lead, when alone. */
    bool leads =
        index->active == 1 && !index->first_waiter && pthread_equal(index->first_searcher, pthread_self());
    pthread_mutex_unlock(&index->lock);
    ssk_status status = nearest_scan_cache(&s->nearest, cache, leads ? index->options.threads : 1);
    pthread_mutex_lock(&index->lock);
    return status;
}

/* ---- Results ---- */

static ssk_status rerank_best(search *s) {
    const shortlist *best = &s->nearest.best;
    size_t count = MIN(best->count, RERANK_SHORTLIST);
    for (size_t i = 0; i < count; i++) {
        float *row = reranker_row(s->buffers->ranker, i);
        const float *kept = nearest_neighbour(&s->nearest, best->items[i].slot)->vector;
        if (kept)
            memcpy(row, kept, (size_t)s->space->set.width * sizeof *row);
        else
            TRY(vectors_read(s->db, &s->space->set, best->items[i].slot, &(vector_label){0}, row));
    }
    pthread_mutex_unlock(&s->index->lock);
    rerank(s->buffers->ranker, s->nearest.query.vector, best->items, count);
    pthread_mutex_lock(&s->index->lock);
    return SSK_OK;
}

/* Re-ranking has left the scores in their places, so each result's own comes from its neighbour. */
static ssk_status name_results(search *s, size_t count) {
    const shortlist *best = &s->nearest.best;
    ssk_results *results = s->results;
    if (!(results->matches = NEW(ssk_match, MIN(best->count, count))))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < best->count && results->count < count; i++) {
        const neighbour *found = nearest_neighbour(&s->nearest, best->items[i].slot);
        if (found->owner == s->own_key)
            continue;
        ssk_match *match = &results->matches[results->count];
        TRY(catalogue_entry(s->index, found->owner, &match->entry));
        match->path = match->entry.path;
        match->score = found->best.score;
        results->count++;
    }
    return SSK_OK;
}

static ssk_status find_best(search *s) {
    nearest_query *query = &s->nearest.query;
    bool reranks = !s->request->query->no_rerank;
    query->set = &s->space->set;
    TRY(take_buffers(s));
    TRY(find_vector(s));
    TRY(apply_filter(s));
    TRY(vectors_count_slots(s->db, query->set, &query->slots));
    size_t count = MIN(s->request->count, MIN(query->slots, s->index->info.entries));
    if (count == 0)
        return SSK_OK;
    query->wanted = MAX(count + (s->own_key != NO_KEY), reranks ? RERANK_SHORTLIST : 0);
    TRY(scan(s));
    TRY(nearest_score(&s->nearest, s->db, s->buffers->rows + query->set->width));
    if (reranks)
        TRY(rerank_best(s));
    return name_results(s, count);
}

static ssk_status run_search(void *user) {
    search *s = user;
    s->db = &s->index->file.db;
    if (!(s->space = space_named(&s->index->file, s->request->space)))
        return FAIL(SSK_INVALID, "%s: has no space for %s", s->db->path, s->request->space);
    ssk_status status = find_best(s);
    if (s->buffers) {
        s->buffers->next = s->index->idle_buffers;
        s->index->idle_buffers = s->buffers;
    }
    return status;
}

ssk_status search_index(ssk_index *index, const search_request *request, ssk_results *results,
                        bool *is_foreign) {
    search s = {.index = index, .request = request, .results = results, .own_key = NO_KEY};
    ssk_status status = index_read(index, run_search, &s);
    *is_foreign = s.is_foreign;
    nearest_free(&s.nearest);
    free(s.folder.runs);
    return status;
}
