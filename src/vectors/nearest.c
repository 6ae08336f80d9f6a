#include "vectors/nearest.h"

#include "base/memory.h"
#include "simd.h"
#include "vectors/reader.h"
#include "vectors/spans.h"

#include <omp.h>

enum { ROWS_PER_THREAD = 8192 };
enum { LIKELIEST_CELLS = 16, WANTED_A_CELL = 4, SPANS_AHEAD = 2 };
enum { SINGLE_ROW_COST = 4 }; /* in rows of a run */
enum { OFFERED_BITS = 1 << 16 };

/* An exact score that passes its upper bound by this share of the query's length shows damage. Only that
 * tells in a file without checksums. */
static const float IMPOSSIBLE_EXCESS = 0.1F;

typedef struct {
    scored_slot bound;     /* the upper one. Its slot is a row, until the findings are merged */
    int32_t owner;         /* only where the set has groups */
    uint32_t first, count; /* of a group's leader: where the group lies among the candidates */
} candidate;

/* What one thread has found. */
struct findings {
    _Alignas(CACHE_LINE) shortlist certain; /* the highest lower bounds, each of another owner */
    candidate *candidates;
    size_t count, capacity;
    /* Where the set has groups, an owner is offered to `certain` once, with the best of its first run of
     * rows. Owners that share a bit only lower the floor. */
    scored_slot run; /* its slot is the owner */
    uint8_t *offered;
    size_t scanned; /* rows of codes */
};

static void code_vectors(nearest_search *s) {
    const vector_set *set = s->query.set;
    codes_for_query(s->query.vector, set->width, set->bits, &s->coded);
    for (size_t v = 1; v <= s->query.more_vectors; v++) {
        coded_query next = {.codes = s->coded.codes + v * (size_t)set->width};
        codes_for_query(s->query.vector + v * (size_t)set->width, set->width, set->bits, &next);
        s->units[v] = next.unit / s->coded.unit;
        s->coded.below = MIN(s->coded.below, next.below);
        s->coded.above = MAX(s->coded.above, next.above);
    }
}

static ssk_status prepare(nearest_search *s, size_t threads) {
    const nearest_query *query = &s->query;
    s->coded.codes = memory_aligned((query->more_vectors + 1) * (size_t)query->set->width * sizeof(int16_t));
    s->units = NEW(float, query->more_vectors + 1);
    s->best = (shortlist){.items = NEW(scored_slot, query->wanted), .limit = query->wanted};
    s->found = memory_aligned(threads * sizeof *s->found);
    if (!s->coded.codes || !s->units || !s->best.items || !s->found)
        return SSK_NO_MEMORY;
    while ((size_t)s->threads < threads) {
        findings *found = &s->found[s->threads++];
        *found = (findings){.certain = {.items = NEW(scored_slot, query->wanted), .limit = query->wanted},
                            .run = {.slot = NO_SLOT}};
        if (!found->certain.items ||
            (query->set->has_groups && !(found->offered = NEW(uint8_t, OFFERED_BITS / 8))))
            return SSK_NO_MEMORY;
    }
    code_vectors(s);
    s->reached = query->least_score;
    s->length = sqrtf(simd.dot(query->vector, query->vector, query->set->width));
    return SSK_OK;
}

void nearest_free(nearest_search *s) {
    for (int t = 0; t < s->threads; t++) {
        free(s->found[t].certain.items);
        free(s->found[t].candidates);
        free(s->found[t].offered);
    }
    free(s->found);
    free(s->best.items);
    free(s->coded.codes);
    free(s->units);
    free(s->neighbours);
}

/* ---- Scanning ---- */

static bool is_filtered(const nearest_query *query) { return query->owners || query->by_size; }

static bool size_passes(const nearest_query *query, float size) {
    return !query->by_size || (size > 0 && size >= query->least_size && size <= query->greatest_size);
}

static bool owners_pass(const nearest_query *query, int32_t first, int32_t last) {
    return !query->owners || owner_set_meets(query->owners, first, last);
}

static bool any_may_pass(const nearest_query *query, const code_rows *rows, size_t count) {
    if (!is_filtered(query))
        return true;
    size_t sized = 0;
    while (sized < count && !size_passes(query, rows->sizes[sized]))
        sized++;
    int32_t first = INT32_MAX, last = 0;
    for (size_t r = sized; query->owners && r < count; r++) {
        first = MIN(first, rows->owners[r]);
        last = MAX(last, rows->owners[r]);
    }
    return sized < count && owners_pass(query, first, last);
}

static float floor_of(const nearest_search *s, const shortlist *list) {
    return MAX(s->query.least_score, shortlist_floor(list));
}

static float scan_floor(const nearest_search *s, const findings *found) {
    return MAX(s->reached, shortlist_floor(&found->certain));
}

static void offer_in_group(findings *found, int32_t owner, float lowest) {
    if (owner == found->run.slot) {
        found->run.score = MAX(found->run.score, lowest);
        return;
    }
    uint32_t bit = (uint32_t)found->run.slot % OFFERED_BITS;
    if (found->run.slot != NO_SLOT && !(found->offered[bit / 8] >> bit % 8 & 1)) {
        found->offered[bit / 8] |= 1 << bit % 8;
        shortlist_offer(&found->certain, found->run);
    }
    found->run = (scored_slot){.score = lowest, .slot = owner};
}

/* The rows stay in the cache from one vector to the next. */
static void scan_vectors(const nearest_search *s, code_rows rows, size_t count, float *scores) {
    int width = s->query.set->width;
    simd.scan(rows.codes, rows.scales, (int)count, width, s->coded.codes, scores);
    for (size_t v = 1; v <= s->query.more_vectors; v++) {
        float next[CELL_MOST_ROWS], unit = s->units[v];
        simd.scan(rows.codes, rows.scales, (int)count, width, s->coded.codes + v * (size_t)width, next);
#pragma omp simd
        for (size_t r = 0; r < count; r++)
            scores[r] = MAX(scores[r], next[r] * unit);
    }
}

/* `rows` starts at the row `first`. Its labels are only looked at for a filter or for groups. */
static ssk_status scan_rows(const nearest_search *s, findings *found, code_rows rows, size_t first,
                            size_t count) {
    const nearest_query *query = &s->query;
    const coded_query coded = s->coded;
    float scores[CELL_MOST_ROWS], floor = scan_floor(s, found);
    scan_vectors(s, rows, count, scores);
    found->scanned += count;
    for (size_t r = 0; r < count; r++) {
        float highest = scores[r] * coded.unit + rows.scales[r] * coded.above;
        if (!(highest >= floor) ||
            (is_filtered(query) &&
             !(size_passes(query, rows.sizes[r]) && owners_pass(query, rows.owners[r], rows.owners[r]))))
            continue;
        int32_t slot = (int32_t)(first + r), owner = found->offered ? rows.owners[r] : 0;
        float lowest = scores[r] * coded.unit + rows.scales[r] * coded.below;
        TRY(RESERVE(found->candidates, found->capacity, found->count + 1));
        found->candidates[found->count++] =
            (candidate){.bound = {.score = highest, .slot = slot}, .owner = owner};
        if (found->offered)
            offer_in_group(found, owner, lowest);
        else
            shortlist_offer(&found->certain, (scored_slot){.score = lowest, .slot = slot});
        floor = scan_floor(s, found);
    }
    return SSK_OK;
}

static ssk_status scan_range(const nearest_search *s, findings *found, row_reader *from, size_t first,
                             size_t count) {
    for (size_t end = first + count; first < end; first += count) {
        code_rows rows;
        count = end - first;
        TRY(reader_rows(from, first, &count, is_filtered(&s->query) || s->query.set->has_groups, &rows));
        if (!any_may_pass(&s->query, &rows, count))
            continue;
        TRY(reader_load_codes(from, first));
        TRY(scan_rows(s, found, rows, first, count));
    }
    return SSK_OK;
}

static ssk_status sift_range(const nearest_search *s, findings *found, row_reader *from, size_t first,
                             size_t count, int limit) {
    for (size_t end = first + count; first < end; first += count) {
        const simd_sketch *sketches;
        int32_t passed[CELL_MOST_ROWS];
        count = end - first;
        TRY(reader_sketches(from, first, &count, &sketches));
        size_t left = (size_t)simd.sift(sketches, (int)count, &s->sketch, limit, passed);
        if (left > count / SINGLE_ROW_COST) {
            TRY(scan_range(s, found, from, first, count));
            continue;
        }
        for (size_t i = 0; i < left; i++)
            reader_prefetch(from, first + (size_t)passed[i]);
        for (size_t i = 0; i < left; i++)
            TRY(scan_range(s, found, from, first + (size_t)passed[i], 1));
    }
    return SSK_OK;
}

static ssk_status scan_span(const nearest_search *s, findings *found, row_reader *from,
                            const row_span *span) {
    float floor = scan_floor(s, found);
    size_t first = (size_t)span->first, count = (size_t)span->cone.rows;
    if (span->bound < floor)
        return SSK_OK;
    int limit = sketch_limit(s->sifts ? span_least_cosine(span, s->length, floor) : 0);
    return limit < SKETCH_BITS / 2 ? sift_range(s, found, from, first, count, limit)
                                   : scan_range(s, found, from, first, count);
}

static ssk_status scan_listed(const nearest_search *s, findings *found, row_reader *from,
                              const span_list *spans, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        if (i + SPANS_AHEAD < end)
            reader_prefetch_sketches(from, (size_t)spans->items[i + SPANS_AHEAD].first,
                                     (size_t)spans->items[i + SPANS_AHEAD].cone.rows);
        TRY(scan_span(s, found, from, &spans->items[i]));
    }
    return SSK_OK;
}

static ssk_status sketch_query(nearest_search *s, const row_reader *from) {
    int width = s->query.set->width;
    int8_t *made = from->cache ? NULL : sketch_planes(width);
    if (!from->cache && !made)
        return SSK_NO_MEMORY;
    s->sketch = sketch_of(made ? made : from->cache->planes, s->coded.codes, width);
    s->sifts = true;
    free(made);
    return SSK_OK;
}

/* The likeliest cells come first, so that the floor is high when the others are judged. */
static ssk_status scan_likeliest(nearest_search *s, row_reader *from, span_list *spans) {
    size_t most = MIN(LIKELIEST_CELLS + s->query.wanted / WANTED_A_CELL, spans->count), count = 0;
    row_span *taken = NEW(row_span, most);
    ssk_status status = taken ? spans_take_likeliest(spans, most, taken, &count) : SSK_NO_MEMORY;
    if (status == SSK_OK && count && !s->query.more_vectors)
        status = sketch_query(s, from);
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        status = scan_span(s, s->found, from, &taken[i]);
    free(taken);
    s->reached = scan_floor(s, s->found);
    return status;
}

static ssk_status scan_spans(nearest_search *s, row_reader *from, span_list *spans) {
    TRY(from->cache ? spans_from_cache(spans, from->cache, s->threads) : spans_from_file(spans, from->db));
    TRY(scan_likeliest(s, from, spans));
    size_t rows = spans_keep(spans, s->reached);
    if (rows <= ROWS_PER_THREAD || s->threads == 1)
        return scan_listed(s, s->found, from, spans, 0, spans->count);
    size_t step = divide_up(spans->count * ROWS_PER_THREAD, rows);
    error_slot failure = {0};
#pragma omp parallel for num_threads(s->threads) schedule(dynamic)
    for (size_t i = 0; i < spans->count; i += step)
        error_keep(&failure, scan_listed(s, &s->found[omp_get_thread_num()], from, spans, i,
                                         MIN(i + step, spans->count)));
    return error_raise(&failure);
}

static ssk_status scan(nearest_search *s, row_reader from, size_t threads) {
    const nearest_query *query = &s->query;
    span_list spans = {.set = query->set,
                       .slots = query->slots,
                       .vectors = query->vector,
                       .vector_count = query->more_vectors + 1};
    from.set = query->set;
    TRY(prepare(s, threads));
    ssk_status status = scan_spans(s, &from, &spans);
    free(spans.items);
    reader_free(&from);
    return status;
}

ssk_status nearest_scan_file(nearest_search *s, database *db) { return scan(s, (row_reader){.db = db}, 1); }

ssk_status nearest_scan_cache(nearest_search *s, const code_cache *cache, int most_threads) {
    s->slots = cache->slots;
    return scan(s, (row_reader){.cache = cache},
                MIN(divide_up(s->query.slots, ROWS_PER_THREAD), (size_t)most_threads));
}

/* ---- Scoring exactly ---- */

/* For candidates and neighbours alike, which both start with a scored_slot. */
static int by_slot(const void *left, const void *right) {
    return ((const scored_slot *)left)->slot - ((const scored_slot *)right)->slot;
}

static int by_owner(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->owner != b->owner ? (a->owner > b->owner) - (a->owner < b->owner) : compare_scored(a, b);
}

/* Gathers in found[0] the candidates that no thread's certain ones rule out. */
static ssk_status merge_findings(nearest_search *s, database *db) {
    findings *all = s->found;
    float floor = -INFINITY;
    for (int t = 0; t < s->threads; t++) {
        floor = MAX(floor, shortlist_floor(&s->found[t].certain));
        s->scanned_rows += s->found[t].scanned;
    }
    size_t kept = 0;
    for (int t = 0; t < s->threads; t++) {
        TRY(RESERVE(all->candidates, all->capacity, kept + s->found[t].count + 1));
        for (size_t i = 0; i < s->found[t].count; i++)
            if (s->found[t].candidates[i].bound.score >= floor)
                all->candidates[kept++] = s->found[t].candidates[i];
    }
    all->count = kept;
    if (!s->slots) /* so that each page of slots is read once */
        qsort(all->candidates, kept, sizeof(candidate), by_slot);
    for (candidate *next = all->candidates; next < all->candidates + kept; next++)
        if (s->slots)
            next->bound.slot = s->slots[next->bound.slot];
        else
            TRY(block_slot_of_row(db, s->query.set, next->bound.slot, &next->bound.slot));
    return SSK_OK;
}

/* Each owner's most promising candidate. The best come first. The rest, which only a tight cluster has,
 * follow in the order of the file, so that each page is read once. */
static size_t choose_leaders(const nearest_search *s, candidate *leaders) {
    findings *all = s->found;
    bool has_groups = s->query.set->has_groups;
    size_t count = 0;
    if (has_groups)
        qsort(all->candidates, all->count, sizeof(candidate), by_owner);
    for (size_t i = 0; i < all->count; i++) {
        if (!has_groups || !i || all->candidates[i].owner != all->candidates[i - 1].owner) {
            leaders[count] = all->candidates[i];
            leaders[count++].first = (uint32_t)i;
        }
        leaders[count - 1].count++;
    }
    qsort(leaders, count, sizeof *leaders, compare_scored);
    if (count > NEAREST_KEPT)
        qsort(leaders + NEAREST_KEPT, count - NEAREST_KEPT, sizeof *leaders, by_slot);
    return count;
}

/* Leaves the group's best vector in `row`. */
static ssk_status score_group(nearest_search *s, database *db, const candidate *leader, float *row,
                              float *spare, neighbour *found) {
    const nearest_query *query = &s->query;
    int width = query->set->width;
    float excess = IMPOSSIBLE_EXCESS * s->length;
    *found = (neighbour){.best = {.score = -INFINITY, .slot = NO_SLOT}};
    for (uint32_t i = 0; i < leader->count; i++) {
        scored_slot bound = s->found->candidates[leader->first + i].bound;
        if (bound.score < MAX(found->best.score, floor_of(s, &s->best)))
            break;
        vector_label label;
        float *exact = i ? spare : row;
        TRY(vectors_read(db, query->set, bound.slot, &label, exact));
        float score = simd.dot(query->vector, exact, width);
        for (size_t v = 1; v <= query->more_vectors; v++)
            score = fmaxf(score, simd.dot(query->vector + v * (size_t)width, exact, width));
        if (!isfinite(score) || score > bound.score + excess)
            return database_damage(db);
        if (score <= found->best.score)
            continue;
        *found = (neighbour){.best = {.score = score, .slot = bound.slot}, .label = label};
        if (exact != row)
            memcpy(row, exact, (size_t)width * sizeof *row);
    }
    return SSK_OK;
}

static ssk_status score_leaders(nearest_search *s, database *db, const candidate *leaders, size_t count,
                                float *rows) {
    size_t width = (size_t)s->query.set->width;
    for (size_t i = 0; i < count; i++) {
        if (leaders[i].bound.score < floor_of(s, &s->best))
            continue;
        neighbour found;
        float *row = rows + MIN(i, NEAREST_KEPT) * width;
        TRY(score_group(s, db, &leaders[i], row, rows + (NEAREST_KEPT + 1) * width, &found));
        if (found.best.slot == NO_SLOT || found.best.score < floor_of(s, &s->best))
            continue;
        found.vector = i < NEAREST_KEPT ? row : NULL;
        TRY(RESERVE(s->neighbours, s->neighbour_capacity, s->neighbour_count + 1));
        s->neighbours[s->neighbour_count++] = found;
        shortlist_offer(&s->best, found.best);
    }
    return SSK_OK;
}

ssk_status nearest_score(nearest_search *s, database *db, float *rows) {
    TRY(merge_findings(s, db));
    candidate *leaders = NEW(candidate, s->found->count + 1);
    ssk_status status =
        leaders ? score_leaders(s, db, leaders, choose_leaders(s, leaders), rows) : SSK_NO_MEMORY;
    free(leaders);
    shortlist_sort(&s->best);
    if (s->neighbour_count)
        qsort(s->neighbours, s->neighbour_count, sizeof *s->neighbours, by_slot);
    return status;
}

const neighbour *nearest_neighbour(const nearest_search *s, int32_t slot) {
    return bsearch(&(scored_slot){.slot = slot}, s->neighbours, s->neighbour_count, sizeof *s->neighbours,
                   by_slot);
}
