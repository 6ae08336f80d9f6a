/* Most scores follow from the ranks of a query's classmates. So only they are sorted; each other shape is
 * counted into the gap between two of them. */
#include "eval/ranking.h"

#include "base/memory.h"
#include "base/options.h"
#include "simd.h"
#include "vectors/panels.h"
#include "vectors/rerank.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { BLOCK_QUERIES = 96, CELLS_PER_CLASSMATE = 8 };

typedef struct {
    const ranking_task *task;
    const labelled_set *queries;
    int count, width, largest_class;
    uint64_t *by_class; /* label, then shape number */
    panels columns;
    query_visitor visit;
    void *user;
} gallery;

/* One thread's view of one query. Equal cells of score narrow the search among the classmates. */
typedef struct {
    float *similarities; /* [BLOCK_QUERIES][stride] */
    size_t stride;
    uint64_t *keys; /* the classmates, best first */
    int *cell_start, *ranks;
    int classmates, cells;
    float best, worst, cells_per_unit;
    reranker *reranker; /* NULL unless the task asks for it */
} ranking;

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Smaller for a higher score, then for a lower shape number. */
static uint64_t rank_key(float score, int shape) {
    uint32_t bits;
    score += 0.0F; /* -0 ties with +0 */
    memcpy(&bits, &score, sizeof bits);
    return (uint64_t)(bits >> 31 ? bits : bits ^ 0x7fffffffU) << 32 | (uint32_t)shape;
}

static int cell_of(const ranking *r, float score) {
    float place = (r->best - score) * r->cells_per_unit;
    return (int)MIN(MAX(place, 0.0F), (float)(r->cells - 1));
}

static void sort_classmates(ranking *r, const uint64_t *members, int size, int query, const float *scores) {
    r->best = -INFINITY;
    r->worst = INFINITY;
    for (int i = 0; i < size; i++) {
        int shape = (int)(uint32_t)members[i];
        if (shape != query) {
            r->best = MAX(r->best, scores[shape]);
            r->worst = MIN(r->worst, scores[shape]);
        }
    }
    r->cells = MIN(r->classmates, 1 << 20) * CELLS_PER_CLASSMATE;
    r->cells_per_unit = (float)r->cells / MAX(r->best - r->worst, 1e-20F);

    /* A counting sort, which fills each cell from its end. */
    memset(r->cell_start, 0, ((size_t)r->cells + 1) * sizeof *r->cell_start);
    for (int i = 0; i < size; i++)
        r->cell_start[cell_of(r, scores[(uint32_t)members[i]])] += (int)(uint32_t)members[i] != query;
    for (int cell = 1; cell <= r->cells; cell++)
        r->cell_start[cell] += r->cell_start[cell - 1];
    for (int i = 0; i < size; i++) {
        int shape = (int)(uint32_t)members[i];
        if (shape != query)
            r->keys[--r->cell_start[cell_of(r, scores[shape])]] = rank_key(scores[shape], shape);
    }
    for (int cell = 0; cell < r->cells; cell++) {
        int filled = r->cell_start[cell + 1] - r->cell_start[cell];
        if (filled > 1)
            qsort(r->keys + r->cell_start[cell], (size_t)filled, sizeof *r->keys, compare_keys);
    }
}

/* Sets ranks[i] to the place, from 1, of classmate i among all shapes but the query. */
static void rank_classmates(ranking *r, int count, int query, const float *scores) {
    memset(r->ranks, 0, ((size_t)r->classmates + 1) * sizeof *r->ranks);
    for (int shape = 0; shape < count; shape++) {
        if (scores[shape] < r->worst || shape == query)
            continue;
        int cell = cell_of(r, scores[shape]), low = r->cell_start[cell], high = r->cell_start[cell + 1];
        while (low < high) {
            int middle = low + (high - low) / 2;
            if (r->keys[middle] < rank_key(scores[shape], shape))
                low = middle + 1;
            else
                high = middle;
        }
        r->ranks[low]++;
    }
    for (int i = 1; i < r->classmates; i++)
        r->ranks[i] += r->ranks[i - 1];
}

/* The first place in `by_class` whose label is at least `label`. */
static int class_start(const gallery *g, uint64_t label) {
    int low = 0, high = g->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (g->by_class[middle] >> 32 < label)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t best_results(const ranked_query *ranked, const int *groups, scored_slot *best, size_t limit) {
    shortlist kept = {.items = best, .limit = limit};
    int count = ranked->listed + (ranked->self >= 0);
    for (int shape = 0; limit > 0 && shape < count; shape++)
        if (ranked->scores[shape] > shortlist_floor(&kept) && shape != ranked->self &&
            (!groups || groups[shape] == groups[ranked->self]))
            shortlist_offer(&kept, (scored_slot){ranked->scores[shape], shape});
    shortlist_sort(&kept);
    return kept.count;
}

/* As a search of an index of the whole gallery would. */
static void rerank_scores(const gallery *g, reranker *buffers, int query, float *scores) {
    scored_slot best[RERANK_SHORTLIST];
    size_t width = (size_t)g->width;
    size_t count = best_results(&(ranked_query){.self = -1, .scores = scores, .listed = g->count}, NULL, best,
                                RERANK_SHORTLIST);
    for (size_t i = 0; i < count; i++)
        memcpy(reranker_row(buffers, i), g->task->gallery.descriptors + best[i].slot * width,
               width * sizeof(float));
    rerank(buffers, g->queries->descriptors + query * width, best, count);
    for (size_t i = 0; i < count; i++)
        scores[best[i].slot] = best[i].score;
}

static ssk_status rank_query(const gallery *g, ranking *r, int query, float *scores) {
    if (r->reranker)
        rerank_scores(g, r->reranker, query, scores);
    uint64_t label = (uint64_t)g->queries->labels[query];
    int self = g->task->photos.count ? -1 : query;
    int first = class_start(g, label), size = class_start(g, label + 1) - first;
    if ((r->classmates = size - (self >= 0)) > 0) {
        sort_classmates(r, g->by_class + first, size, self, scores);
        rank_classmates(r, g->count, self, scores);
    }
    return g->visit(g->user, &(ranked_query){.query = query,
                                             .self = self,
                                             .scores = scores,
                                             .listed = g->count - (self >= 0),
                                             .ranks = r->ranks,
                                             .classmates = r->classmates,
                                             .largest_class = g->largest_class});
}

static ssk_status rank_block(const gallery *g, ranking *r, int first, int rows) {
    panels_score(&g->columns, g->queries->descriptors + (size_t)first * g->width, rows, r->similarities);
    for (int row = 0; row < rows; row++)
        TRY(rank_query(g, r, first + row, r->similarities + (size_t)row * r->stride));
    return SSK_OK;
}

static ssk_status rank_blocks(const gallery *g, const ssk_options *options) {
    error_slot failure = {0};
    atomic_size_t done = 0;
    size_t count = g->queries->count, largest = (size_t)g->largest_class + 1;
#pragma omp parallel num_threads(MIN(options->threads, (int)divide_up(count, BLOCK_QUERIES)))
    {
        ranking r = {.stride = panels_stride(g->count),
                     .keys = NEW(uint64_t, largest),
                     .cell_start = NEW(int, CELLS_PER_CLASSMATE *largest),
                     .ranks = NEW(int, largest)};
        r.similarities = memory_aligned(BLOCK_QUERIES * r.stride * sizeof(float));
        if (!r.similarities || !r.keys || !r.cell_start || !r.ranks)
            error_keep(&failure, SSK_NO_MEMORY);
        if (g->task->rerank)
            error_keep(&failure, reranker_create(g->width, g->task->fingerprinted, &r.reranker));
#pragma omp for schedule(dynamic)
        for (int first = 0; first < (int)count; first += BLOCK_QUERIES) {
            int rows = MIN(BLOCK_QUERIES, (int)count - first);
            if (failure.status != SSK_OK)
                continue;
            error_keep(&failure, rank_block(g, &r, first, rows));
            error_keep(&failure,
                       report_progress(options, "scoring",
                                       atomic_fetch_add(&done, (size_t)rows) + (size_t)rows, count));
        }
        free(r.similarities);
        free(r.keys);
        free(r.cell_start);
        free(r.ranks);
        reranker_free(r.reranker);
    }
    return error_raise(&failure);
}

static void arrange_gallery(gallery *g) {
    const labelled_set *shapes = &g->task->gallery;
    for (int shape = 0; shape < g->count; shape++)
        g->by_class[shape] = (uint64_t)shapes->labels[shape] << 32 | (uint32_t)shape;
    qsort(g->by_class, shapes->count, sizeof *g->by_class, compare_keys);
    for (int first = 0, end; first < g->count; first = end) {
        end = class_start(g, (g->by_class[first] >> 32) + 1);
        g->largest_class = MAX(g->largest_class, end - first);
    }
    panels_fill(&g->columns, shapes->descriptors, g->count);
}

static ssk_status check_set(const labelled_set *set, int width) {
    if (set->count > INT32_MAX / 2)
        return FAIL(SSK_UNSUPPORTED, "%zu descriptors are too many to score", set->count);
    for (size_t i = 0; i < set->count; i++) {
        const float *row = set->descriptors + i * (size_t)width;
        if (set->labels[i] < 0)
            return FAIL(SSK_INVALID, "label %zu is negative", i);
        if (!isfinite(simd.dot(row, row, width)))
            return FAIL(SSK_DIVERGED, "descriptor %zu is not finite", i);
    }
    return SSK_OK;
}

ssk_status rank_queries(const ranking_task *task, const ssk_options *options, query_visitor visit,
                        void *user) {
    size_t count = task->gallery.count;
    if (task->width < 1)
        return FAIL(SSK_INVALID, "a descriptor needs at least one number");
    TRY(check_set(&task->gallery, task->width));
    TRY(check_set(&task->photos, task->width));
    if (count == 0)
        return FAIL(SSK_DAMAGED, "there is no shape to score");
    gallery g = {.task = task,
                 .queries = task_queries(task),
                 .count = (int)count,
                 .width = task->width,
                 .by_class = NEW(uint64_t, count),
                 .columns = panels_create((int)count, task->width),
                 .visit = visit,
                 .user = user};
    ssk_status status = SSK_NO_MEMORY;
    if (g.by_class && g.columns.floats) {
        arrange_gallery(&g);
        status = rank_blocks(&g, options);
    }
    free(g.by_class);
    free(g.columns.floats);
    return status;
}
