/* Answering words by names alone. It loads no model. */
#ifndef INDEX_NAME_SEARCH_H
#define INDEX_NAME_SEARCH_H

#include "index/handle.h"

/* After a failure, `results` still needs freeing. */
ssk_status search_names(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results);

#endif
