#include "index/search.h"

#include "base/memory.h"
#include "index/codes.h"
#include "index/entries.h"
#include "rank/rerank.h"
#include "simd.h"

#include <omp.h>
#include <string.h>

enum { CHUNK_ROWS = 2048, ROWS_PER_THREAD = 4 * CHUNK_ROWS };

/* What one thread has found. */
typedef struct {
    _Alignas(CACHE_LINE) shortlist certain; /* the highest lower bounds */
    scored_slot *candidates;                /* with their upper bounds */
    size_t count, capacity;
} findings;

typedef struct {
    database *db;
    search_cache *cache;
    const float *descriptor;
    int width, threads;
    size_t entries, wanted, named; /* of the `wanted` best, the first `named` are the results */
    bool reranked;
    coded_query query;
    findings *found; /* one a thread */
    shortlist best;
    float *exact; /* one entry's descriptor */
    ssk_results *results;
} search;

/* ---- Scanning ---- */

static ssk_status scan_rows(const search *s, findings *found, const int8_t *codes, const float *scales,
                            size_t first, size_t count) {
    float scores[CHUNK_ROWS], floor = shortlist_floor(&found->certain);
    const coded_query query = s->query;
    simd.scan(codes, scales, (int)count, s->width, query.codes, scores);
    for (size_t r = 0; r < count; r++) {
        float highest = scores[r] * query.unit + scales[r] * query.above;
        if (!(highest >= floor))
            continue;
        int32_t slot = (int32_t)(first + r);
        TRY(RESERVE(found->candidates, found->capacity, found->count + 1));
        found->candidates[found->count++] = (scored_slot){highest, slot};
        shortlist_offer(&found->certain,
                        (scored_slot){scores[r] * query.unit + scales[r] * query.below, slot});
        floor = shortlist_floor(&found->certain);
    }
    return SSK_OK;
}

static ssk_status scan_file(search *s) {
    size_t rows = (size_t)codes_per_block(s->width);
    int8_t *codes = memory_aligned(rows * (size_t)s->width);
    float *scales = NEW(float, rows);
    ssk_status status = codes && scales ? SSK_OK : SSK_NO_MEMORY;
    for (size_t first = 0; first < s->entries && status == SSK_OK; first += rows) {
        size_t count = MIN(rows, s->entries - first);
        status = codes_read(s->db, first, count, codes, scales);
        for (size_t r = 0; r < count && status == SSK_OK; r += CHUNK_ROWS)
            status = scan_rows(s, s->found, codes + r * (size_t)s->width, scales + r, first + r,
                               MIN(CHUNK_ROWS, count - r));
    }
    free(codes);
    free(scales);
    return status;
}

static ssk_status scan_cache(search *s) {
    error_slot failure = {0};
#pragma omp parallel for num_threads(s->threads) schedule(dynamic)
    for (size_t first = 0; first < s->entries; first += CHUNK_ROWS)
        error_keep(&failure,
                   scan_rows(s, &s->found[omp_get_thread_num()], s->cache->codes + first * (size_t)s->width,
                             s->cache->scales + first, first, MIN(CHUNK_ROWS, s->entries - first)));
    return error_raise(&failure);
}

void search_cache_clear(search_cache *cache) {
    free(cache->codes);
    free(cache->scales);
    *cache = (search_cache){.searched = cache->searched};
}

/* Leaves the cache empty for a first search, which may be the only one, and where memory is short. */
static ssk_status refresh_cache(search *s) {
    search_cache *cache = s->cache;
    int64_t version;
    TRY(database_number(s->db, "PRAGMA data_version", &version));
    if (!cache->searched || (cache->codes && cache->version == version))
        return SSK_OK;
    search_cache_clear(cache);
    size_t bytes = s->entries * (size_t)s->width;
    if (bytes > memory_limit() / 2 || !(cache->scales = memory_aligned(s->entries * sizeof(float))) ||
        !(cache->codes = memory_aligned(bytes)))
        return SSK_OK;
    cache->version = version;
    ssk_status status = codes_read(s->db, 0, s->entries, cache->codes, cache->scales);
    if (status != SSK_OK)
        search_cache_clear(cache);
    return status;
}

/* ---- Scoring exactly ---- */

/* Gathers in found[0], best first, the candidates that no thread's certain ones rule out. */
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
    return SSK_OK;
}

static ssk_status score_candidates(search *s) {
    const scored_slot *candidates = s->found->candidates;
    for (size_t i = 0; i < s->found->count && candidates[i].score >= shortlist_floor(&s->best); i++) {
        TRY(entry_descriptor(s->db, candidates[i].slot, s->exact));
        float score = simd.dot(s->descriptor, s->exact, s->width);
        if (!isfinite(score))
            return database_status(s->db, SQLITE_CORRUPT);
        shortlist_offer(&s->best, (scored_slot){score, candidates[i].slot});
    }
    return SSK_OK;
}

static ssk_status rerank_best(search *s) {
    size_t count = MIN(s->best.count, RERANK_SHORTLIST);
    reranker *buffers;
    ssk_status status = reranker_create(s->width, s->db->model->config.fingerprint, &buffers);
    for (size_t i = 0; i < count && status == SSK_OK; i++)
        status = entry_descriptor(s->db, s->best.items[i].slot, reranker_row(buffers, i));
    if (status == SSK_OK)
        rerank(buffers, s->descriptor, s->best.items, count);
    reranker_free(buffers);
    return status;
}

static ssk_status name_results(search *s) {
    ssk_results *results = s->results;
    size_t count = MIN(s->best.count, s->named);
    if (!(results->matches = NEW(ssk_match, count)))
        return SSK_NO_MEMORY;
    for (; results->count < count; results->count++) {
        ssk_match *match = &results->matches[results->count];
        match->score = s->best.items[results->count].score;
        TRY(entry_path(s->db, s->best.items[results->count].slot, &match->path));
    }
    return SSK_OK;
}

/* ---- One search ---- */

static ssk_status allocate(search *s) {
    size_t threads = s->cache->codes ? divide_up(s->entries, ROWS_PER_THREAD) : 1;
    threads = MIN(threads, (size_t)s->db->model->options.threads);
    s->query.codes = memory_aligned((size_t)s->width * sizeof(int16_t));
    s->exact = memory_aligned((size_t)s->width * sizeof(float));
    s->best = (shortlist){.items = NEW(scored_slot, s->wanted), .limit = s->wanted};
    s->found = memory_aligned(threads * sizeof *s->found);
    if (!s->query.codes || !s->exact || !s->best.items || !s->found)
        return SSK_NO_MEMORY;
    for (; (size_t)s->threads < threads; s->threads++) {
        s->found[s->threads] =
            (findings){.certain = {.items = NEW(scored_slot, s->wanted), .limit = s->wanted}};
        if (!s->found[s->threads].certain.items)
            return SSK_NO_MEMORY;
    }
    return SSK_OK;
}

static ssk_status run_search(void *user) {
    search *s = user;
    int64_t entries;
    TRY(entries_count(s->db, &entries));
    s->entries = (size_t)entries;
    if ((s->wanted = MIN(s->wanted, s->entries)) == 0)
        return SSK_OK;
    TRY(refresh_cache(s));
    TRY(allocate(s));
    codes_for_query(s->descriptor, s->width, &s->query);
    TRY(s->cache->codes ? scan_cache(s) : scan_file(s));
    TRY(merge_findings(s));
    TRY(score_candidates(s));
    shortlist_sort(&s->best);
    if (s->reranked)
        TRY(rerank_best(s));
    return name_results(s);
}

ssk_status search_index(database *db, search_cache *cache, const float *descriptor, size_t count,
                        bool reranked, ssk_results *results) {
    search s = {.db = db,
                .cache = cache,
                .descriptor = descriptor,
                .width = model_width(db->model),
                .wanted = reranked ? MAX(count, RERANK_SHORTLIST) : count,
                .named = count,
                .reranked = reranked,
                .results = results};
    *results = (ssk_results){0};
    if (!isfinite(simd.dot(descriptor, descriptor, s.width)))
        return FAIL(SSK_INVALID, "the query's descriptor is not finite");
    /* A handle that stays open maps the file, since reading one descriptor would copy a whole page. */
    if (cache->searched && !cache->codes)
        sqlite3_exec(db->connection, "PRAGMA mmap_size = 1099511627776", NULL, NULL, NULL);
    ssk_status status = database_transact(db, DATABASE_READ, run_search, &s);
    cache->searched = true;
    for (int t = 0; t < s.threads; t++) {
        free(s.found[t].certain.items);
        free(s.found[t].candidates);
    }
    free(s.found);
    free(s.best.items);
    free(s.exact);
    free(s.query.codes);
    return status;
}
