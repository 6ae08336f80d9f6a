/* Answering a query: its best files, with their parts, relations, copies and poses. After a failure,
 * `results` still needs freeing. */
#ifndef INDEX_SEARCH_H
#define INDEX_SEARCH_H

#include "encode/input.h"
#include "index/handle.h"

static inline bool query_has_box(const ssk_query *query) {
    return query->box[0] != 0 || query->box[1] != 0 || query->box[2] != 0 || query->box[3] != 0;
}

/* For a query that gives an entry or a descriptor. */
ssk_status search_stored(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results);
/* For `input`, in place of whatever the query gives. */
ssk_status search_input(ssk_index *index, const ssk_query *query, encode_input input, size_t count,
                        ssk_results *results);
static inline ssk_status search_shape(ssk_index *index, const ssk_query *query, const shape *loaded,
                                      size_t count, ssk_results *results) {
    return search_input(index, query, (encode_input){.loaded = loaded}, count, results);
}

void results_release(ssk_results *unused);

/* Folds results that were found in another way, within each object. It spends little on reading files. */
ssk_status results_fold(ssk_index *index, ssk_results *results);
/* The whole or the part that has matched, from its file. `item` needs shape_free() even after a failure. */
ssk_status match_load(const ssk_match *match, const ssk_options *options, shape *item);

#endif
