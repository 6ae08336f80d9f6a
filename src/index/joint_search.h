/* The queries that the model of shapes has no part in. After a failure, `results` still needs freeing. */
#ifndef INDEX_JOINT_SEARCH_H
#define INDEX_JOINT_SEARCH_H

#include "index/handle.h"

/* By names, and by looks in an index with words. Without those, it loads no model. */
ssk_status search_words(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results);
/* For a query's `path` or `image`. An index with neither words nor photos leaves it to the model of shapes.
 */
ssk_status search_photo(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results);

/* How many results of a scan to find, for scan_results_finish() to choose `count` from. */
size_t scan_results_wanted(const ssk_query *query, size_t count);
/* Lets the query's words count, keeps the best `count` of each object, and sets `incomplete`. */
ssk_status scan_results_finish(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results);

#endif
