/* Every score follows from the ranks of a query's classmates. So only they are sorted; each other shape is
 * counted into the gap between two of them. */
#include "eval/retrieval.h"

#include "base/memory.h"
#include "base/options.h"
#include "simd.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

enum { BLOCK_QUERIES = 96, PANEL_SHAPES = 64, CELLS_PER_CLASSMATE = 8, PVRNET_LIST = 1000 };

typedef struct {
    int first, size; /* in `by_class` */
} class_span;

typedef struct {
    double map, map_pvrnet, nn, ft, st;
} query_scores;

typedef struct {
    const float *descriptors;
    int count, width, largest_class;
    uint64_t *by_class; /* label, then shape number */
    class_span *spans;  /* for each shape */
    float *panels;      /* [panel][width][PANEL_SHAPES] */
    query_scores *queries;
} gallery;

/* One thread's view of one query. Equal cells of score narrow the search among the classmates. */
typedef struct {
    float *similarities; /* [BLOCK_QUERIES][stride] */
    size_t stride;
    uint64_t *keys; /* the classmates, best first */
    int *cell_start, *ranks;
    int classmates, cells;
    float best, worst, cells_per_unit;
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

static void sort_classmates(ranking *r, const uint64_t *members, int query, const float *scores) {
    r->best = -INFINITY;
    r->worst = INFINITY;
    for (int i = 0; i <= r->classmates; i++) {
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
    for (int i = 0; i <= r->classmates; i++)
        r->cell_start[cell_of(r, scores[(uint32_t)members[i]])] += (int)(uint32_t)members[i] != query;
    for (int cell = 1; cell <= r->cells; cell++)
        r->cell_start[cell] += r->cell_start[cell - 1];
    for (int i = 0; i <= r->classmates; i++) {
        int shape = (int)(uint32_t)members[i];
        if (shape != query)
            r->keys[--r->cell_start[cell_of(r, scores[shape])]] = rank_key(scores[shape], shape);
    }
    for (int cell = 0; cell < r->cells; cell++) {
        int size = r->cell_start[cell + 1] - r->cell_start[cell];
        if (size > 1)
            qsort(r->keys + r->cell_start[cell], (size_t)size, sizeof *r->keys, compare_keys);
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

/* The query leads its own list, which moves each classmate down by one. */
static double pvrnet_precision(const int *ranks, int classmates) {
    double sum = 1, interpolated = 0;
    int found = 1;
    for (int i = classmates - 1; i >= 0; i--) {
        if (ranks[i] + 1 > PVRNET_LIST)
            continue;
        interpolated = fmax(interpolated, (i + 2.0) / (ranks[i] + 1));
        sum += interpolated;
        found++;
    }
    return sum / found;
}

static query_scores score_ranks(const int *ranks, int classmates) {
    query_scores sum = {0};
    for (int i = 0; i < classmates; i++) {
        sum.map += (i + 1.0) / ranks[i];
        sum.ft += ranks[i] <= classmates;
        sum.st += ranks[i] <= 2 * classmates;
    }
    return (query_scores){sum.map / classmates, pvrnet_precision(ranks, classmates), ranks[0] == 1,
                          sum.ft / classmates, sum.st / classmates};
}

static void score_block(const gallery *g, ranking *r, int first, int rows) {
    for (int shape = 0; shape < g->count; shape += PANEL_SHAPES)
        simd.product(&(simd_product){.a = g->descriptors + (size_t)first * g->width,
                                     .b = g->panels + (size_t)shape * g->width,
                                     .c = r->similarities + shape,
                                     .a_row = (size_t)g->width,
                                     .a_step = 1,
                                     .b_row = PANEL_SHAPES,
                                     .c_row = r->stride,
                                     .rows = rows,
                                     .depth = g->width,
                                     .columns = MIN(PANEL_SHAPES, g->count - shape),
                                     .alpha = 1});
    for (int query = first; query < first + rows; query++) {
        const float *scores = r->similarities + (size_t)(query - first) * r->stride;
        r->classmates = g->spans[query].size - 1;
        if (r->classmates == 0)
            continue;
        sort_classmates(r, g->by_class + g->spans[query].first, query, scores);
        rank_classmates(r, g->count, query, scores);
        g->queries[query] = score_ranks(r->ranks, r->classmates);
    }
}

static ssk_status score_queries(const gallery *g, const ssk_options *options) {
    error_slot failure = {0};
    atomic_size_t done = 0;
    size_t count = (size_t)g->count, largest = (size_t)g->largest_class;
#pragma omp parallel num_threads(MIN(options->threads, (int)divide_up(count, BLOCK_QUERIES)))
    {
        /* The extra cache line keeps the rows in different cache sets. */
        ranking r = {.stride = round_up(count, PANEL_SHAPES) + CACHE_LINE / sizeof(float),
                     .keys = NEW(uint64_t, largest),
                     .cell_start = NEW(int, CELLS_PER_CLASSMATE *largest),
                     .ranks = NEW(int, largest)};
        r.similarities = memory_aligned(BLOCK_QUERIES * r.stride * sizeof(float));
        if (!r.similarities || !r.keys || !r.cell_start || !r.ranks)
            error_keep(&failure, SSK_NO_MEMORY);
#pragma omp for schedule(dynamic)
        for (int first = 0; first < g->count; first += BLOCK_QUERIES) {
            int rows = MIN(BLOCK_QUERIES, g->count - first);
            if (failure.status != SSK_OK)
                continue;
            score_block(g, &r, first, rows);
            error_keep(&failure,
                       report_progress(options, "scoring",
                                       atomic_fetch_add(&done, (size_t)rows) + (size_t)rows, count));
        }
        free(r.similarities);
        free(r.keys);
        free(r.cell_start);
        free(r.ranks);
    }
    return error_raise(&failure);
}

static ssk_status group_classes(gallery *g, const int *labels, ssk_scores *scores) {
    for (int shape = 0; shape < g->count; shape++) {
        if (labels[shape] < 0)
            return FAIL(SSK_INVALID, "label %d is negative", shape);
        g->by_class[shape] = (uint64_t)labels[shape] << 32 | (uint32_t)shape;
    }
    qsort(g->by_class, (size_t)g->count, sizeof *g->by_class, compare_keys);
    for (int first = 0, end = 0; first < g->count; first = end) {
        while (end < g->count && g->by_class[end] >> 32 == g->by_class[first] >> 32)
            end++;
        for (int i = first; i < end; i++)
            g->spans[(uint32_t)g->by_class[i]] = (class_span){first, end - first};
        g->largest_class = MAX(g->largest_class, end - first);
        scores->queries += end - first > 1 ? (size_t)(end - first) : 0;
        scores->classes++;
    }
    return scores->queries ? SSK_OK : FAIL(SSK_DAMAGED, "no class has two shapes, so nothing can be scored");
}

static ssk_status pack_panels(gallery *g) {
    for (int shape = 0; shape < g->count; shape++) {
        const float *row = g->descriptors + (size_t)shape * g->width;
        if (!isfinite(simd.dot(row, row, g->width)))
            return FAIL(SSK_DIVERGED, "descriptor %d is not finite", shape);
        if (shape % PANEL_SHAPES == 0)
            simd.transpose(g->panels + (size_t)shape * g->width, PANEL_SHAPES, row, (size_t)g->width,
                           MIN(PANEL_SHAPES, g->count - shape), g->width);
    }
    return SSK_OK;
}

static ssk_status score_gallery(gallery *g, const int *labels, const ssk_options *options,
                                ssk_scores *scores) {
    TRY(group_classes(g, labels, scores));
    TRY(pack_panels(g));
    TRY(score_queries(g, options));
    /* Summed in order, so that the thread count changes no bit. */
    for (const query_scores *query = g->queries; query < g->queries + g->count; query++) {
        scores->map += query->map;
        scores->map_pvrnet += query->map_pvrnet;
        scores->nn += query->nn;
        scores->ft += query->ft;
        scores->st += query->st;
    }
    double *sums[] = {&scores->map, &scores->map_pvrnet, &scores->nn, &scores->ft, &scores->st};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        *sums[i] /= (double)scores->queries;
    return SSK_OK;
}

ssk_status retrieval_scores(const float *descriptors, const int *labels, size_t count, int width,
                            const ssk_options *options, ssk_scores *scores) {
    *scores = (ssk_scores){.shapes = count};
    if (width < 1)
        return FAIL(SSK_INVALID, "a descriptor needs at least one number");
    if (count > INT32_MAX / 2)
        return FAIL(SSK_UNSUPPORTED, "%zu shapes are too many to score", count);
    gallery g = {.descriptors = descriptors,
                 .count = (int)count,
                 .width = width,
                 .by_class = NEW(uint64_t, count),
                 .spans = NEW(class_span, count),
                 .panels = memory_aligned(round_up(count, PANEL_SHAPES) * (size_t)width * sizeof(float)),
                 .queries = NEW(query_scores, count)};
    ssk_status status = SSK_NO_MEMORY;
    if (g.by_class && g.spans && g.panels && g.queries)
        status = score_gallery(&g, labels, options, scores);
    free(g.by_class);
    free(g.spans);
    free(g.panels);
    free(g.queries);
    return status;
}
