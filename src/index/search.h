/* The exhaustive search: scan the codes, then score exactly whatever could be among the best. */
#ifndef INDEX_SEARCH_H
#define INDEX_SEARCH_H

#include "index/database.h"

/* What a handle keeps between searches. Starts as zeros. */
typedef struct {
    bool searched;
    int64_t version; /* SQLite's data_version when the codes were read */
    int8_t *codes;
    float *scales;
} search_cache;

/* After a failure, `results` still needs freeing. */
ssk_status search_index(database *db, search_cache *cache, const float *descriptor, size_t count,
                        bool reranked, ssk_results *results);
void search_cache_clear(search_cache *cache);

#endif
