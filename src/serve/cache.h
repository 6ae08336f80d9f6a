/* Blobs by name, within a number of bytes. The one that has gone unused longest leaves first. Any thread may
 * call these. */
#ifndef SERVE_CACHE_H
#define SERVE_CACHE_H

#include "serve/common.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    void *tree;
    TAILQ_HEAD(, cached) by_use;
    size_t bytes, limit;
} cache;

void cache_init(cache *store, size_t limit);
void cache_destroy(cache *store);

/* The caller releases the result. NULL if it is not there. */
blob *cache_get(cache *store, const char *key);
/* The cache becomes another holder of `value`. False when out of memory, which a NULL value also means. */
bool cache_put(cache *store, const char *key, blob *value);

#endif
