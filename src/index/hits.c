#include "index/hits.h"

#include "base/memory.h"
#include "index/catalogue.h"
#include "vectors/rerank.h"

/* A copy scores 1 give or take rounding, and a size that is typed has few digits. */
static const float HIGHEST_LIMIT = 0.99999F;
static const double SIZE_TOLERANCE = 1e-5;
/* Two meshes of one shape are measured this much apart at most. */
static const double SAME_SIZE_TOLERANCE = 0.04;

/* One search's large buffers, which the next takes over. */
struct search_buffers {
    search_buffers *next;
    int width;
    bool fingerprinted;
    reranker *ranker;
    float *rows; /* for nearest_score() */
};

typedef struct {
    ssk_index *index;
    const finder *from;
    database *db;
    const space *space;
    search_buffers *buffers;
    nearest_search nearest;
} search;

/* ---- Buffers ---- */

static void buffers_free(search_buffers *buffers) {
    reranker_free(buffers->ranker);
    free(buffers->rows);
    free(buffers);
}

void hits_release(ssk_index *index) {
    for (search_buffers *buffers; (buffers = index->idle_buffers); buffers_free(buffers))
        index->idle_buffers = buffers->next;
    for (size_t i = 0; i < index->cache_count; i++)
        code_cache_free(&index->caches[i].codes);
    free(index->caches);
}

static ssk_status take_buffers(search *s) {
    ssk_index *index = s->index;
    int width = s->space->set.width;
    bool fingerprinted = strcmp(s->space->checksum, index->file.spaces->checksum) == 0 &&
                         index->model->model->config.fingerprint;
    while ((s->buffers = index->idle_buffers)) {
        index->idle_buffers = s->buffers->next;
        if (s->buffers->width == width && s->buffers->fingerprinted == fingerprinted)
            return SSK_OK;
        buffers_free(s->buffers);
    }
    search_buffers *buffers = NEW(search_buffers, 1);
    if (!buffers)
        return SSK_NO_MEMORY;
    *buffers = (search_buffers){
        .width = width, .fingerprinted = fingerprinted, .rows = NEW(float, NEAREST_ROWS *(size_t)width)};
    if (!buffers->rows || reranker_create(width, fingerprinted, &buffers->ranker) != SSK_OK) {
        buffers_free(buffers);
        return SSK_NO_MEMORY;
    }
    s->buffers = buffers;
    return SSK_OK;
}

/* ---- Filters ---- */

ssk_status finder_start(finder *started, ssk_index *index, const ssk_filter *filter, bool is_repeated) {
    *started = (finder){.index = index, .is_first = !index->searched, .is_repeated = is_repeated};
    nearest_query *query = &started->filter;
    if (!index->searched)
        index->first_searcher = pthread_self();
    index->searched = true;
    if (!(filter->least_size >= 0 && filter->greatest_size >= 0) || isnan(filter->least_score))
        return FAIL(SSK_INVALID, "a limit of the filter is not a number, or a negative size");
    query->least_score = filter->has_least_score ? filter->least_score : -INFINITY;
    if (query->least_score <= 1)
        query->least_score = MIN(query->least_score, HIGHEST_LIMIT);
    query->by_size = filter->least_size > 0 || filter->greatest_size > 0;
    query->least_size = filter->least_size * (1 - SIZE_TOLERANCE);
    query->greatest_size =
        filter->greatest_size > 0 ? filter->greatest_size * (1 + SIZE_TOLERANCE) : INFINITY;
    if (!filter->folder)
        return SSK_OK;
    query->owners = &started->folder;
    return catalogue_folder_keys(index, filter->folder, &started->folder);
}

void finder_free(finder *unused) { free(unused->folder.runs); }

ssk_status finder_check_sizes(const ssk_index *index, const nearest_query *filter) {
    return filter->by_size && index->file.format == 1
               ? FAIL(SSK_UNSUPPORTED, "%s: holds no sizes yet; an update adds them", index->file.db.path)
               : SSK_OK;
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

/* A handle's first search may be its only one. It fills the cache only to scan several times, and not with a
 * large set that has cells, of which it reads little. */
static bool uses_cache(const search *s) {
    enum { MOST_FIRST_BYTES = 128 << 20 };
    const vector_set *set = &s->space->set;
    return !s->from->is_first ||
           (s->from->is_repeated &&
            (!set_has_cells(set) || s->nearest.query.slots * (size_t)set->width <= MOST_FIRST_BYTES));
}

/* Once refreshed, the cache stays as it is until the snapshot ends, so it can be scanned without the lock. */
static ssk_status scan(search *s) {
    ssk_index *index = s->index;
    const code_cache *cache = NULL;
    if (uses_cache(s))
        TRY(find_cache(s, &cache));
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
static ssk_status list_hits(const search *s, hit_list *hits) {
    const shortlist *best = &s->nearest.best;
    if (!(hits->items = NEW(hit, best->count)))
        return SSK_NO_MEMORY;
    for (; hits->count < best->count; hits->count++) {
        const neighbour *found = nearest_neighbour(&s->nearest, best->items[hits->count].slot);
        hits->items[hits->count] = (hit){.key = found->label.owner,
                                         .place = found->label.place,
                                         .score = found->best.score,
                                         .rank = best->items[hits->count].score};
    }
    return SSK_OK;
}

static ssk_status find_best(search *s, const hit_query *asked, hit_list *hits) {
    nearest_query *query = &s->nearest.query;
    query->set = &s->space->set;
    query->vector = asked->vector;
    query->more_vectors = asked->more_vectors;
    query->least_score = MAX(query->least_score, asked->least_score);
    if (asked->around_size > 0) {
        query->by_size = true;
        query->least_size = MAX(query->least_size, asked->around_size * (1 - SAME_SIZE_TOLERANCE));
        query->greatest_size = MIN(query->greatest_size, asked->around_size * (1 + SAME_SIZE_TOLERANCE));
    }
    TRY(finder_check_sizes(s->index, query));
    TRY(vectors_count_slots(s->db, query->set, &query->slots));
    if (!(query->wanted = MIN(asked->count, query->slots)))
        return SSK_OK;
    TRY(take_buffers(s));
    TRY(scan(s));
    TRY(nearest_score(&s->nearest, s->db, s->buffers->rows));
    if (asked->reranks)
        TRY(rerank_best(s));
    return list_hits(s, hits);
}

ssk_status hits_find(const finder *from, const hit_query *query, hit_list *found) {
    ssk_index *index = from->index;
    search s = {.index = index,
                .from = from,
                .db = &index->file.db,
                .space = query->space,
                .nearest = {.query = from->filter}};
    *found = (hit_list){0};
    ssk_status status = find_best(&s, query, found);
    if (s.buffers) {
        s.buffers->next = index->idle_buffers;
        index->idle_buffers = s.buffers;
    }
    nearest_free(&s.nearest);
    return status;
}
