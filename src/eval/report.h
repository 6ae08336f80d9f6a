/* From each query's scores to the report's averages. */
#ifndef EVAL_REPORT_H
#define EVAL_REPORT_H

#include "eval/retrieval.h"
#include "eval/test_set.h"

/* Fills in the counts, the measures that were taken, and the classes that have shapes. */
ssk_status report_scores(const test_set *tests, const score_table *table, ssk_report *report);

#endif
