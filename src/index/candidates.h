/* The entries whose sides are nearest to a scan, for whoever fits them to it. */
#ifndef INDEX_CANDIDATES_H
#define INDEX_CANDIDATES_H

#include "index/handle.h"
#include "scan/surfels.h"

typedef struct {
    const float *vectors; /* [vector_count][width]. An entry scores the best of any with any of its own */
    size_t vector_count;
    const ssk_filter *filter;
    size_t count;
} side_query;

/* A file comes once, by its best side. */
typedef struct {
    ssk_match match; /* with its path, entry, part, size and score */
    uint32_t side;
    size_t vector;               /* of the query, that has matched it */
    const surfel_model *surfels; /* of the whole or the part, in the file's coordinates */
} side_candidate;

typedef struct {
    side_candidate *items; /* best first */
    size_t count;
    surfel_model *surfels;
} side_candidates;

/* The model of the index's sides, which lives as long as the handle; NULL if it was not made for scans. */
ssk_status candidates_model(ssk_index *index, neural_model **model);

/* `found` always needs candidates_free(). To keep a match, copy it and clear the candidate's. */
ssk_status candidates_find(ssk_index *index, const side_query *query, side_candidates *found);
void candidates_free(side_candidates *found);

#endif
