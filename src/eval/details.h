/* What a report shows besides its scores: curves, a map and examples. */
#ifndef EVAL_DETAILS_H
#define EVAL_DETAILS_H

#include "eval/retrieval.h"
#include "eval/test_set.h"

/* `table` was scored with notes. `details` starts as zeros, and needs details_free() even after a failure. */
ssk_status details_gather(const test_set *tests, const score_table *table, uint64_t seed,
                          ssk_details *details);
void details_free(ssk_details *details);

#endif
