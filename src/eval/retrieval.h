/* Scoring every query under a protocol, and averaging. */
#ifndef EVAL_RETRIEVAL_H
#define EVAL_RETRIEVAL_H

#include "eval/lists.h"
#include "eval/protocol.h"

/* NaN marks a measure that is not taken. */
typedef struct {
    double values[MEASURE_COUNT];
} measured;

enum { RECALL_LEVELS = 20 };

/* What a report with pictures needs to know of one query. */
typedef struct {
    float precision[RECALL_LEVELS]; /* the best at a recall of (i + 1) / RECALL_LEVELS or more */
    scored_slot best[SSK_SHOWN];
    size_t count;
} query_notes;

typedef struct {
    measured *queries;
    query_notes *notes; /* NULL unless the rules ask for them */
    size_t scored;      /* the queries with any measure */
    measured overall;
} score_table;

typedef struct {
    const protocol *protocol;
    const int *ignored_label;  /* whose shapes are no queries; may be NULL */
    const result_lists *lists; /* for a protocol that has them */
    bool notes;
} scoring_rules;

/* `options` are resolved, here and below. `table` needs score_table_free() even after a failure. */
ssk_status score_queries(const ranking_task *task, const scoring_rules *rules, const ssk_options *options,
                         score_table *table);
void score_table_free(score_table *table);

/* A running mean of each measure, which passes over NaN. Starts as zeros. */
typedef struct {
    double sums[MEASURE_COUNT];
    size_t counts[MEASURE_COUNT], rows;
} measured_mean;

void mean_add(measured_mean *mean, const measured *row);
measured mean_result(const measured_mean *mean);

/* ModelNet's protocol, with every descriptor as a query among the others. Labels start at 0. */
ssk_status retrieval_scores(const float *descriptors, const int *labels, size_t count, int width,
                            const ssk_options *options, ssk_scores *scores);

#endif
