#include "vectors/nearest.h"

#include "base/memory.h"
#include "simd.h"

#include <omp.h>

enum { CHUNK_ROWS = 2048, ROWS_PER_THREAD = 4 * CHUNK_ROWS };
enum { OFFERED_BITS = 1 << 16 };

/* An exact score that passes its upper bound by this share of the query's length shows damage. Only that
 * tells in a file without checksums. */
static const float IMPOSSIBLE_EXCESS = 0.1F;

typedef struct {
    scored_slot bound;     /* the upper one */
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
        float next[CHUNK_ROWS], unit = s->units[v];
        simd.scan(rows.codes, rows.scales, (int)count, width, s->coded.codes + v * (size_t)width, next);
#pragma omp simd
        for (size_t r = 0; r < count; r++)
            scores[r] = MAX(scores[r], next[r] * unit);
    }
}

/* `rows` starts at the slot `first`. Its labels are only looked at for a filter or for groups. */
static ssk_status scan_rows(const nearest_search *s, findings *found, code_rows rows, size_t first,
                            size_t count) {
    const nearest_query *query = &s->query;
    const coded_query coded = s->coded;
    float scores[CHUNK_ROWS], floor = floor_of(s, &found->certain);
    scan_vectors(s, rows, count, scores);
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
        floor = floor_of(s, &found->certain);
    }
    return SSK_OK;
}

static ssk_status scan_blocks(nearest_search *s, database *db, const code_rows *rows, sqlite3_blob **cursor) {
    const nearest_query *query = &s->query;
    const vector_set *set = query->set;
    for (size_t block = 0, step = block_rows(set->width); block * step < query->slots; block++) {
        size_t first = block * step, count = MIN(step, query->slots - first);
        if (is_filtered(query) || set->has_groups)
            TRY(block_read_labels(db, set, block, rows));
        if (!any_may_pass(query, rows, count))
            continue;
        TRY(block_read_codes(db, set, block, cursor, rows));
        for (size_t r = 0; r < count; r += CHUNK_ROWS)
            TRY(scan_rows(s, s->found, code_rows_from(rows, r, set->width), first + r,
                          MIN(CHUNK_ROWS, count - r)));
    }
    return SSK_OK;
}

ssk_status nearest_scan_file(nearest_search *s, database *db) {
    TRY(prepare(s, 1));
    code_rows rows;
    sqlite3_blob *cursor = NULL;
    int width = s->query.set->width;
    ssk_status status = code_rows_create(&rows, block_rows(width), width);
    if (status == SSK_OK)
        status = scan_blocks(s, db, &rows, &cursor);
    sqlite3_blob_close(cursor);
    code_rows_free(&rows);
    return status;
}

ssk_status nearest_scan_cache(nearest_search *s, const code_cache *cache, int most_threads) {
    size_t slots = s->query.slots;
    TRY(prepare(s, MIN(divide_up(slots, ROWS_PER_THREAD), (size_t)most_threads)));
    error_slot failure = {0};
#pragma omp parallel for num_threads(s->threads) schedule(dynamic)
    for (size_t first = 0; first < slots; first += CHUNK_ROWS) {
        code_rows rows = code_rows_from(&cache->rows, first, cache->width);
        size_t count = MIN(CHUNK_ROWS, slots - first);
        if (any_may_pass(&s->query, &rows, count))
            error_keep(&failure, scan_rows(s, &s->found[omp_get_thread_num()], rows, first, count));
    }
    return error_raise(&failure);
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
static ssk_status merge_findings(nearest_search *s) {
    findings *all = s->found;
    float floor = -INFINITY;
    for (int t = 0; t < s->threads; t++)
        floor = MAX(floor, shortlist_floor(&s->found[t].certain));
    size_t kept = 0;
    for (int t = 0; t < s->threads; t++) {
        TRY(RESERVE(all->candidates, all->capacity, kept + s->found[t].count + 1));
        for (size_t i = 0; i < s->found[t].count; i++)
            if (s->found[t].candidates[i].bound.score >= floor)
                all->candidates[kept++] = s->found[t].candidates[i];
    }
    all->count = kept;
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
    float excess = IMPOSSIBLE_EXCESS * sqrtf(simd.dot(query->vector, query->vector, width));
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
    TRY(merge_findings(s));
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
