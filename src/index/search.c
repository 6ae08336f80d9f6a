#include "index/search.h"

#include "base/memory.h"
#include "index/catalogue.h"
#include "simd.h"
#include "vectors/rerank.h"

#include <omp.h>

enum { CHUNK_ROWS = 2048, ROWS_PER_THREAD = 4 * CHUNK_ROWS };
enum { KEPT_ROWS = 2 * RERANK_SHORTLIST };

/* A copy scores 1 give or take rounding, and a size that is typed has few digits. */
static const float HIGHEST_LIMIT = 0.99999F;
static const double SIZE_TOLERANCE = 1e-5;

/* One search's large buffers, which the next takes over. */
struct search_space {
    search_space *next;
    const ssk_model *model;
    reranker *ranker;
    float
        *rows; /* the descriptors of the first KEPT_ROWS candidates, one for any other, and an entry's own */
};

/* What one thread has found. */
typedef struct {
    _Alignas(CACHE_LINE) shortlist certain; /* the highest lower bounds */
    scored_slot *candidates;                /* with their upper bounds */
    size_t count, capacity;
} findings;

typedef struct {
    ssk_index *index;
    const ssk_query *query;
    size_t named; /* of the `wanted` best, so many are the results */
    ssk_results *results;
    bool is_foreign;

    search_space *space;
    const float *descriptor;
    int64_t own_slot; /* that is left out, or NO_SLOT */
    int width, threads;
    size_t entries, wanted;
    float least_score;
    bool *allowed; /* by slot; NULL for all */
    coded_query coded;
    findings *found; /* one a thread */
    shortlist best;
} search;

/* ---- Buffers ---- */

static void space_free(search_space *space) {
    reranker_free(space->ranker);
    free(space->rows);
    free(space);
}

void search_release(ssk_index *index) {
    for (search_space *space; (space = index->idle_spaces); space_free(space))
        index->idle_spaces = space->next;
    code_cache_free(&index->cache);
}

static ssk_status take_space(search *s) {
    ssk_index *index = s->index;
    while ((s->space = index->idle_spaces)) {
        index->idle_spaces = s->space->next;
        if (s->space->model == index->model)
            return SSK_OK;
        space_free(s->space);
    }
    search_space *space = NEW(search_space, 1);
    if (!space)
        return SSK_NO_MEMORY;
    space->model = index->model;
    if (!(space->rows = NEW(float, (KEPT_ROWS + 2) * (size_t)s->width)) ||
        reranker_create(s->width, index->model->config.fingerprint, &space->ranker) != SSK_OK) {
        space_free(space);
        return SSK_NO_MEMORY;
    }
    s->space = space;
    return SSK_OK;
}

static float *row_at(const search *s, size_t place) { return s->space->rows + place * (size_t)s->width; }

static ssk_status allocate(search *s, size_t threads) {
    s->coded.codes = memory_aligned((size_t)s->width * sizeof(int16_t));
    s->best = (shortlist){.items = NEW(scored_slot, s->wanted), .limit = s->wanted};
    s->found = memory_aligned(threads * sizeof *s->found);
    if (!s->coded.codes || !s->best.items || !s->found)
        return SSK_NO_MEMORY;
    for (; (size_t)s->threads < threads; s->threads++) {
        s->found[s->threads] =
            (findings){.certain = {.items = NEW(scored_slot, s->wanted), .limit = s->wanted}};
        if (!s->found[s->threads].certain.items)
            return SSK_NO_MEMORY;
    }
    return SSK_OK;
}

/* ---- The query ---- */

static ssk_status find_descriptor(search *s) {
    ssk_index *index = s->index;
    const ssk_query *query = s->query;
    if (query->descriptor) {
        const ssk_model *maker = query->model ? query->model : index->models[0];
        if ((s->is_foreign = strcmp(model_checksum(maker), model_checksum(index->model)) != 0))
            return query->model
                       ? FAIL(SSK_INVALID, "%s: has another model than the descriptor", index->db.path)
                       : FAIL(SSK_IO, "%s: rebuilt with another model since it was opened", index->db.path);
        s->descriptor = query->descriptor;
    } else {
        int64_t slot;
        TRY(entry_slot_of_id(&index->db, (int64_t)query->entry, &slot));
        if (slot == NO_SLOT)
            return FAIL(SSK_INVALID, "%s: has no such entry", index->db.path);
        TRY(entry_descriptor(&index->db, slot, row_at(s, KEPT_ROWS + 1)));
        s->descriptor = row_at(s, KEPT_ROWS + 1);
        s->own_slot = query->without_self ? slot : NO_SLOT;
    }
    return isfinite(simd.dot(s->descriptor, s->descriptor, s->width))
               ? SSK_OK
               : FAIL(SSK_INVALID, "the query's descriptor is not finite");
}

static ssk_status apply_filter(search *s) {
    const ssk_filter *filter = &s->query->filter;
    database *db = &s->index->db;
    if (!(filter->least_size >= 0 && filter->greatest_size >= 0) || isnan(filter->least_score))
        return FAIL(SSK_INVALID, "a limit of the filter is not a number, or a negative size");
    s->least_score = filter->has_least_score ? filter->least_score : -INFINITY;
    if (s->least_score <= 1)
        s->least_score = MIN(s->least_score, HIGHEST_LIMIT);
    bool by_size = filter->least_size > 0 || filter->greatest_size > 0;
    if (by_size && db->format == 1)
        return FAIL(SSK_UNSUPPORTED, "%s: holds no sizes yet; `shapeseek index` adds them", db->path);
    if (!by_size && !filter->folder)
        return SSK_OK;
    if (!(s->allowed = NEW(bool, s->entries)))
        return SSK_NO_MEMORY;
    if (filter->folder)
        TRY(catalogue_mark_folder(s->index, filter->folder, s->allowed));
    else
        memset(s->allowed, true, s->entries);
    double greatest = filter->greatest_size > 0 ? filter->greatest_size : INFINITY;
    return by_size ? codes_filter_sizes(db, s->entries, filter->least_size * (1 - SIZE_TOLERANCE),
                                        greatest * (1 + SIZE_TOLERANCE), s->allowed)
                   : SSK_OK;
}

/* ---- Scanning ---- */

static bool any_allowed(const search *s, size_t first, size_t count) {
    return !s->allowed || memchr(s->allowed + first, true, count);
}

static float floor_of(const search *s, const shortlist *list) {
    return MAX(s->least_score, shortlist_floor(list));
}

static ssk_status scan_rows(const search *s, findings *found, const int8_t *codes, const float *scales,
                            size_t first, size_t count) {
    if (!any_allowed(s, first, count))
        return SSK_OK;
    float scores[CHUNK_ROWS], floor = floor_of(s, &found->certain);
    const coded_query query = s->coded;
    simd.scan(codes, scales, (int)count, s->width, query.codes, scores);
    for (size_t r = 0; r < count; r++) {
        float highest = scores[r] * query.unit + scales[r] * query.above;
        if (!(highest >= floor) || (s->allowed && !s->allowed[first + r]))
            continue;
        int32_t slot = (int32_t)(first + r);
        TRY(RESERVE(found->candidates, found->capacity, found->count + 1));
        found->candidates[found->count++] = (scored_slot){highest, slot};
        shortlist_offer(&found->certain,
                        (scored_slot){scores[r] * query.unit + scales[r] * query.below, slot});
        floor = floor_of(s, &found->certain);
    }
    return SSK_OK;
}

static ssk_status scan_file(search *s) {
    TRY(allocate(s, 1));
    codes_for_query(s->descriptor, s->width, &s->coded);
    size_t rows = (size_t)codes_per_block(s->width);
    int8_t *codes = memory_aligned(rows * (size_t)s->width);
    float *scales = NEW(float, rows);
    ssk_status status = codes && scales ? SSK_OK : SSK_NO_MEMORY;
    for (size_t first = 0; first < s->entries && status == SSK_OK; first += rows) {
        size_t count = MIN(rows, s->entries - first);
        if (!any_allowed(s, first, count))
            continue;
        status = codes_read(&s->index->db, first, count, codes, scales);
        for (size_t r = 0; r < count && status == SSK_OK; r += CHUNK_ROWS)
            status = scan_rows(s, s->found, codes + r * (size_t)s->width, scales + r, first + r,
                               MIN(CHUNK_ROWS, count - r));
    }
    free(codes);
    free(scales);
    return status;
}

/* OpenMP keeps a team of threads for every thread that has led one. So only one may lead, when it is alone.
 */
static ssk_status scan_cache(search *s) {
    ssk_index *index = s->index;
    bool leads =
        index->active == 1 && !index->first_waiter && pthread_equal(index->first_searcher, pthread_self());
    TRY(allocate(s, leads ? MIN(divide_up(s->entries, ROWS_PER_THREAD), (size_t)index->options.threads) : 1));
    codes_for_query(s->descriptor, s->width, &s->coded);
    const code_cache *cache = &index->cache;
    error_slot failure = {0};
    pthread_mutex_unlock(&index->lock);
#pragma omp parallel for num_threads(s->threads) schedule(dynamic)
    for (size_t first = 0; first < s->entries; first += CHUNK_ROWS)
        error_keep(&failure,
                   scan_rows(s, &s->found[omp_get_thread_num()], cache->codes + first * (size_t)s->width,
                             cache->scales + first, first, MIN(CHUNK_ROWS, s->entries - first)));
    pthread_mutex_lock(&index->lock);
    return error_raise(&failure);
}

/* A first search may be the only one, and does without the cache. Once refreshed, the cache stays as it is
 * until the snapshot ends, so it can be scanned without the lock. */
static ssk_status scan(search *s) {
    ssk_index *index = s->index;
    if (!index->searched) {
        index->searched = true;
        index->first_searcher = pthread_self();
    } else if (index->cached_revision != index->info.revision) {
        TRY(code_cache_refresh(&index->cache, &index->db, s->entries, index->options.memory / 4));
        index->cached_revision = index->info.revision;
    }
    return index->cache.codes ? scan_cache(s) : scan_file(s);
}

/* ---- Scoring exactly ---- */

static int by_slot(const void *left, const void *right) {
    return ((const scored_slot *)left)->slot - ((const scored_slot *)right)->slot;
}

/* Gathers in found[0] the candidates that no thread's certain ones rule out. The best come first. The rest,
 * which only a tight cluster has, follow in the order of the file, so that each page is read once. */
static ssk_status merge_findings(search *s) {
    findings *all = s->found;
    float floor = -INFINITY;
    for (int t = 0; t < s->threads; t++)
        floor = MAX(floor, shortlist_floor(&s->found[t].certain));
    size_t kept = 0;
    for (int t = 0; t < s->threads; t++) {
        TRY(RESERVE(all->candidates, all->capacity, kept + s->found[t].count + 1));
        for (size_t i = 0; i < s->found[t].count; i++)
            if (s->found[t].candidates[i].score >= floor)
                all->candidates[kept++] = s->found[t].candidates[i];
    }
    qsort(all->candidates, all->count = kept, sizeof *all->candidates, compare_scored);
    if (kept > KEPT_ROWS)
        qsort(all->candidates + KEPT_ROWS, kept - KEPT_ROWS, sizeof *all->candidates, by_slot);
    return SSK_OK;
}

static ssk_status score_candidates(search *s) {
    database *db = &s->index->db;
    for (size_t i = 0; i < s->found->count; i++) {
        scored_slot candidate = s->found->candidates[i];
        if (candidate.score < floor_of(s, &s->best))
            continue;
        float *exact = row_at(s, MIN(i, KEPT_ROWS));
        TRY(entry_descriptor(db, candidate.slot, exact));
        float score = simd.dot(s->descriptor, exact, s->width);
        if (!isfinite(score))
            return database_status(db, SQLITE_CORRUPT);
        if (score >= s->least_score)
            shortlist_offer(&s->best, (scored_slot){score, candidate.slot});
    }
    shortlist_sort(&s->best);
    return SSK_OK;
}

static ssk_status rerank_best(search *s) {
    size_t count = MIN(s->best.count, RERANK_SHORTLIST), kept = MIN(s->found->count, KEPT_ROWS);
    for (size_t i = 0; i < count; i++) {
        float *row = reranker_row(s->space->ranker, i);
        size_t place = 0;
        while (place < kept && s->found->candidates[place].slot != s->best.items[i].slot)
            place++;
        if (place < kept)
            memcpy(row, row_at(s, place), (size_t)s->width * sizeof *row);
        else
            TRY(entry_descriptor(&s->index->db, s->best.items[i].slot, row));
    }
    pthread_mutex_unlock(&s->index->lock);
    rerank(s->space->ranker, s->descriptor, s->best.items, count);
    pthread_mutex_lock(&s->index->lock);
    return SSK_OK;
}

static ssk_status name_results(search *s) {
    ssk_results *results = s->results;
    if (!(results->matches = NEW(ssk_match, MIN(s->best.count, s->named))))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < s->best.count && results->count < s->named; i++) {
        if (s->best.items[i].slot == s->own_slot)
            continue;
        ssk_match *match = &results->matches[results->count];
        TRY(catalogue_entry(s->index, s->best.items[i].slot, &match->entry));
        match->path = match->entry.path;
        match->score = s->best.items[i].score;
        results->count++;
    }
    return SSK_OK;
}

/* ---- One search ---- */

static ssk_status find_best(search *s) {
    TRY(take_space(s));
    TRY(find_descriptor(s));
    TRY(apply_filter(s));
    if ((s->named = MIN(s->named, s->entries)) == 0)
        return SSK_OK;
    s->wanted = s->named + (s->own_slot != NO_SLOT);
    if (!s->query->no_rerank)
        s->wanted = MAX(s->wanted, RERANK_SHORTLIST);
    TRY(scan(s));
    TRY(merge_findings(s));
    TRY(score_candidates(s));
    if (!s->query->no_rerank)
        TRY(rerank_best(s));
    return name_results(s);
}

static ssk_status run_search(void *user) {
    search *s = user;
    s->width = model_width(s->index->model);
    s->entries = s->index->info.entries;
    ssk_status status = find_best(s);
    if (s->space) {
        s->space->next = s->index->idle_spaces;
        s->index->idle_spaces = s->space;
    }
    return status;
}

ssk_status search_index(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results,
                        bool *is_foreign) {
    search s = {.index = index, .query = query, .named = count, .results = results, .own_slot = NO_SLOT};
    ssk_status status = index_read(index, run_search, &s);
    *is_foreign = s.is_foreign;
    for (int t = 0; t < s.threads; t++) {
        free(s.found[t].certain.items);
        free(s.found[t].candidates);
    }
    free(s.found);
    free(s.best.items);
    free(s.coded.codes);
    free(s.allowed);
    return status;
}
