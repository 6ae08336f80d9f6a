/* Re-ranking a query's best results by their neighbours, for searching and scoring alike. docs/search.md
 * gives the method. */
#ifndef VECTORS_RERANK_H
#define VECTORS_RERANK_H

#include "base/error.h"
#include "vectors/shortlist.h"

#include <stdbool.h>

enum {
    RERANK_SHORTLIST = 256,
    RERANK_NEIGHBOURS = 10,
    RERANK_SHAPES_PER_NEIGHBOUR = 8 /* a small collection has fewer, or all its shapes would look alike */
};
static const float RERANK_TEMPERATURE = 0.2F;
static const float RERANK_COPY_SCORE = 0.99F; /* a result that reaches it keeps its place */

/* Buffers that are kept from one query to the next. One serves one thread at a time. */
typedef struct reranker reranker;

/* With `fingerprinted`, descriptors end in a fingerprint, which can bring a copy of the query to the top. */
ssk_status reranker_create(int width, bool fingerprinted, reranker **created);
void reranker_free(reranker *unused);

/* Where the caller puts the descriptor of result `place`, from 0, before each rerank(). */
float *reranker_row(reranker *buffers, size_t place);

/* `best` holds at most RERANK_SHORTLIST results, best first. Their slots move and the scores stay where they
 * are, so whatever follows in a longer list still follows. */
void rerank(reranker *buffers, const float *query, scored_slot *best, size_t count);

#endif
