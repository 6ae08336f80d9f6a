/* The entries whose sides are nearest to a scan, for whoever fits them to it. */
#ifndef INDEX_CANDIDATES_H
#define INDEX_CANDIDATES_H

#include "index/handle.h"
#include "scan/surfels.h"

typedef struct {
    const float *vectors; /* [vector_count][width]. An entry scores the best of any with any of its own */
    size_t vector_count;  /* at least 1 */
    const ssk_filter *filter;
    size_t count;
    bool is_repeated; /* more such queries follow */
} side_query;

typedef struct {
    ssk_results *results;  /* starts empty. A file comes once, by its best side, and the best first */
    surfel_model *surfels; /* for each: of the whole or the part, in the file's coordinates */
} side_candidates;

/* The model of the index's sides, which lives as long as the handle; NULL if it was not made for scans. */
ssk_status candidates_model(ssk_index *index, neural_model **model);

/* Even after a failure, the results need releasing and the surfels free(). */
ssk_status candidates_find(ssk_index *index, const side_query *query, side_candidates *found);

#endif
