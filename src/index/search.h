/* A query's best entries in one space: filtering, finding, re-ranking and naming them. */
#ifndef INDEX_SEARCH_H
#define INDEX_SEARCH_H

#include "index/handle.h"

typedef struct {
    const ssk_query *query; /* an entry or a descriptor */
    const char *space;
    size_t count;
} search_request;

/* `is_foreign` is set when the search fails because the descriptor's model is not the space's. After a
 * failure, `results` still needs freeing. */
ssk_status search_index(ssk_index *index, const search_request *request, ssk_results *results,
                        bool *is_foreign);
/* Frees what the handle has kept between searches. */
void search_release(ssk_index *index);

#endif
