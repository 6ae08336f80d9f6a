/* What one query scores. docs/results.md defines each measure. */
#ifndef EVAL_MEASURES_H
#define EVAL_MEASURES_H

#include "eval/ranking.h"

typedef enum {
    MEASURE_MAP,
    MEASURE_MAP_PVRNET,
    MEASURE_NN,
    MEASURE_FT,
    MEASURE_ST,
    MEASURE_E,
    MEASURE_F,
    MEASURE_DCG,
    MEASURE_ANMRR,
    MEASURE_AUC,
    MEASURE_LIST_PRECISION, /* this and those after it judge a result list that has been cut */
    MEASURE_LIST_RECALL,
    MEASURE_LIST_F1,
    MEASURE_LIST_MAP,
    MEASURE_LIST_NDCG,
    MEASURE_COUNT
} measure_id;

/* Each fills in its measures among `values`, for a query that has classmates. */
void measure_modelnet(const ranked_query *ranked, double *values);
void measure_psb(const ranked_query *ranked, double *values);
void measure_mi3dor(const ranked_query *ranked, double *values);

/* MI3DOR's F and AUC, which pool all queries. hits[i] counts the queries with a hit at rank i + 1. */
void measure_pooled(const size_t *hits, size_t shapes, size_t queries, double *values);

/* The weight of a gain at `rank`, from 1, in a DCG. */
double discount(int rank);

#endif
