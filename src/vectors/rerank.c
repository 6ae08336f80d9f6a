/* An expanded descriptor is a weighted sum of others, so every cosine between two of them follows from the
 * cosines of the plain ones, and none is ever formed. */
#include "vectors/rerank.h"

#include "base/memory.h"
#include "sample/fingerprint.h"
#include "vectors/panels.h"

#include <string.h>

enum { POOL = RERANK_SHORTLIST + 1 }; /* the query, then the results */
enum { COPY_CANDIDATES = 128 };
static const float SAME_SCORE = 0.9999F, SCORE_WEIGHT = 0.25F;

/* The members of the pool that a descriptor is summed from, itself among them, with weights as scores. */
typedef struct {
    scored_slot terms[RERANK_NEIGHBOURS + 1];
    size_t count;
} expansion;

struct reranker {
    bool fingerprinted;
    float *rows;    /* [POOL][width] */
    float *cosines; /* [pool][panels_stride(pool)] */
    panels columns;
    expansion expansions[POOL];
    scored_slot order[POOL];
};

ssk_status reranker_create(int width, bool fingerprinted, reranker **created) {
    reranker *r = *created = NEW(reranker, 1);
    if (!r)
        return SSK_NO_MEMORY;
    r->fingerprinted = fingerprinted;
    r->rows = memory_aligned(POOL * (size_t)width * sizeof(float));
    r->cosines = memory_aligned(POOL * panels_stride(POOL) * sizeof(float));
    r->columns = panels_create(POOL, width);
    if (r->rows && r->cosines && r->columns.floats)
        return SSK_OK;
    reranker_free(r);
    *created = NULL;
    return SSK_NO_MEMORY;
}

void reranker_free(reranker *unused) {
    if (!unused)
        return;
    free(unused->rows);
    free(unused->cosines);
    free(unused->columns.floats);
    free(unused);
}

float *reranker_row(reranker *buffers, size_t place) {
    return buffers->rows + (place + 1) * (size_t)buffers->columns.width;
}

static const float *cosines_of(const reranker *r, int member) {
    return r->cosines + (size_t)member * panels_stride(r->columns.count);
}

static void expand(reranker *r, int member) {
    int pool = r->columns.count;
    int neighbours = MIN(MAX(pool / RERANK_SHAPES_PER_NEIGHBOUR, 1), RERANK_NEIGHBOURS);
    const float *cosines = cosines_of(r, member);
    expansion *sum = &r->expansions[member];
    shortlist nearest = {.items = sum->terms, .limit = (size_t)neighbours + 1};
    for (int other = 0; other < pool; other++)
        if (cosines[other] > shortlist_floor(&nearest))
            shortlist_offer(&nearest, (scored_slot){cosines[other], other});
    sum->count = nearest.count;
    for (size_t i = 0; i < sum->count; i++)
        sum->terms[i].score = expf(fminf(sum->terms[i].score - 1, 0) / RERANK_TEMPERATURE);
}

static float expanded_dot(const reranker *r, const expansion *a, const expansion *b) {
    float total = 0;
    for (const scored_slot *left = a->terms; left < a->terms + a->count; left++) {
        const float *cosines = cosines_of(r, left->slot);
        for (const scored_slot *right = b->terms; right < b->terms + b->count; right++)
            total += left->score * right->score * cosines[right->slot];
    }
    return total;
}

/* The results that keep their places: the copies, and the best of the rest with its ties. */
static size_t count_fixed(const scored_slot *best, size_t count) {
    size_t copies = 0;
    while (copies < count && best[copies].score >= RERANK_COPY_SCORE)
        copies++;
    size_t fixed = copies;
    while (fixed < count && best[fixed].score == best[copies].score)
        fixed++;
    return fixed;
}

/* A network scores a shape's near relatives as high as its own cloud or copy. Among the best few, the one
 * whose fingerprint matches takes the first place. */
static void promote_copy(reranker *r, const float *query, scored_slot *best, size_t count) {
    size_t width = (size_t)r->columns.width, tail = width - FINGERPRINT_SIZE, chosen = 0;
    float least = INFINITY;
    for (size_t i = 0; i < MIN(count, COPY_CANDIDATES); i++) {
        float cost =
            fingerprint_distance(query + tail, reranker_row(r, i) + tail) - SCORE_WEIGHT * best[i].score;
        chosen = cost < least ? i : chosen;
        least = fminf(least, cost);
    }
    if (!chosen)
        return;
    int32_t slot = best[chosen].slot;
    memcpy(r->rows, reranker_row(r, chosen), width * sizeof(float));
    memmove(reranker_row(r, 0), r->rows, (chosen + 1) * width * sizeof(float));
    for (; chosen > 0; chosen--)
        best[chosen].slot = best[chosen - 1].slot;
    best[0].slot = slot;
}

void rerank(reranker *buffers, const float *query, scored_slot *best, size_t count) {
    if (buffers->fingerprinted)
        promote_copy(buffers, query, best, count);
    size_t fixed = count_fixed(best, count), moving = count - fixed, same = 0;
    if (moving < 2)
        return;
    /* The query takes the place of the results that equal it, so that it counts once, indexed or not. */
    while (same < fixed && best[same].score >= SAME_SCORE)
        same++;
    size_t width = (size_t)buffers->columns.width;
    float *rows = memcpy(buffers->rows + same * width, query, width * sizeof(float));
    int pool = (int)(count - same) + 1;
    panels_fill(&buffers->columns, rows, pool);
    panels_score(&buffers->columns, rows, pool, buffers->cosines);
    for (int member = 0; member < pool; member++)
        expand(buffers, member);

    for (size_t i = 0; i < moving; i++) {
        const expansion *result = &buffers->expansions[fixed + i - same + 1];
        float length = sqrtf(fmaxf(expanded_dot(buffers, result, result), 1e-20F));
        buffers->order[i] =
            (scored_slot){expanded_dot(buffers, buffers->expansions, result) / length, best[fixed + i].slot};
    }
    qsort(buffers->order, moving, sizeof *buffers->order, compare_scored);
    for (size_t i = 0; i < moving; i++)
        best[fixed + i].slot = buffers->order[i].slot;
    qsort(best + fixed, moving, sizeof *best, compare_scored); /* equal scores rank by slot */
}
