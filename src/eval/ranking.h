/* Ranking a gallery for each query. Every protocol measures what this finds. */
#ifndef EVAL_RANKING_H
#define EVAL_RANKING_H

#include "base/error.h"
#include "vectors/shortlist.h"

#include <stdbool.h>

typedef struct {
    const float *descriptors; /* [count][width] */
    const int *labels;        /* from 0 */
    size_t count;
} labelled_set;

typedef struct {
    labelled_set gallery;
    labelled_set photos; /* the queries. Without any, each shape is a query among the others */
    int width;
    bool rerank, fingerprinted;
} ranking_task;

static inline const labelled_set *task_queries(const ranking_task *task) {
    return task->photos.count ? &task->photos : &task->gallery;
}

typedef struct {
    int query;
    int self;            /* the query's number in the gallery, or -1 for a photo */
    const float *scores; /* of each shape. Of two equal ones, the lower number comes first */
    int listed;          /* shapes other than the query */
    const int *ranks;    /* the places of its classmates among those, from 1, rising */
    int classmates, largest_class;
} ranked_query;

/* The query's first `limit` results, without itself; returns how many there are. Unless `groups` is NULL,
 * only the shapes of the query's own group count. */
size_t best_results(const ranked_query *ranked, const int *groups, scored_slot *best, size_t limit);

/* Called once for each query, from many threads at once. */
typedef ssk_status (*query_visitor)(void *user, const ranked_query *ranked);

/* `options` are resolved. Memory grows with the counts, not with their product. */
ssk_status rank_queries(const ranking_task *task, const ssk_options *options, query_visitor visit,
                        void *user);

#endif
