/* Retrieval scores, with every descriptor as a query among the others. */
#ifndef EVAL_RETRIEVAL_H
#define EVAL_RETRIEVAL_H

#include "base/error.h"

/* `options` are resolved. Labels start at 0. Memory grows with `count`, not with its square. */
ssk_status retrieval_scores(const float *descriptors, const int *labels, size_t count, int width,
                            const ssk_options *options, ssk_scores *scores);

#endif
