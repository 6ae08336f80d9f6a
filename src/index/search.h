/* The exhaustive search: scan the codes, then score exactly whatever could be among the best. */
#ifndef INDEX_SEARCH_H
#define INDEX_SEARCH_H

#include "index/handle.h"

/* The query is an entry or a descriptor. `is_foreign` is set when the search fails because the descriptor's
 * model is not the index's. After a failure, `results` still needs freeing. */
ssk_status search_index(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results,
                        bool *is_foreign);
/* Frees what the handle has kept between searches. */
void search_release(ssk_index *index);

#endif
