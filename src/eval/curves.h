/* A report's curves. */
#ifndef EVAL_CURVES_H
#define EVAL_CURVES_H

#include "eval/retrieval.h"
#include "eval/test_set.h"

void curve_of_precision(const score_table *table, size_t queries, ssk_curve *curve);

/* Describes a sample of the shapes again, from fewer views and from fewer points. */
ssk_status curves_of_robustness(const test_set *tests, uint64_t seed, ssk_details *details);

/* From the history that a trained model carries. */
void curves_of_losses(const neural_model *model, ssk_details *details);

#endif
