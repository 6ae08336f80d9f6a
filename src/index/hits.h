/* One vector's best entries in one space: filtering, finding and re-ranking. It all runs inside index_read().
 */
#ifndef INDEX_HITS_H
#define INDEX_HITS_H

#include "index/handle.h"
#include "vectors/nearest.h"

/* What a query's searches share. It needs finder_free() even after a failure. */
typedef struct {
    ssk_index *index;
    nearest_query filter;
    owner_set folder;
    bool is_first, is_repeated;
} finder;

/* `is_repeated` says that a space will be searched several times. */
ssk_status finder_start(finder *started, ssk_index *index, const ssk_filter *filter, bool is_repeated);
void finder_free(finder *unused);
/* Fails if the filter goes by size, and the index is too old for that. */
ssk_status finder_check_sizes(const ssk_index *index, const nearest_query *filter);

typedef struct {
    const space *space;
    const float *vector;
    size_t more_vectors; /* see nearest_query */
    size_t count;
    float least_score;  /* besides the filter's */
    double around_size; /* unless 0, only items of about this size */
    bool reranks;
} hit_query;

/* An entry's best vector. */
typedef struct {
    int32_t key;
    vector_place place;
    float score; /* its own */
    float rank;  /* falls down the list: the score that stood in its place before re-ranking */
} hit;

typedef struct {
    hit *items; /* best first. The caller frees them */
    size_t count;
} hit_list;

ssk_status hits_find(const finder *from, const hit_query *query, hit_list *found);
/* Frees what the handle has kept between searches. */
void hits_release(ssk_index *index);

#endif
