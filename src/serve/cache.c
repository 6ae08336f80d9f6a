#include "serve/cache.h"

#include <search.h>

typedef struct cached {
    const char *key;
    blob *value;
    TAILQ_ENTRY(cached) by_use;
    char key_bytes[];
} cached;

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const cached *)a)->key, ((const cached *)b)->key);
}

static size_t cost_of(const cached *item) {
    enum { BOOKKEEPING = 256 };
    return item->value->weight + BOOKKEEPING;
}

static void shrink(cache *store, size_t bytes) {
    for (cached *oldest = TAILQ_FIRST(&store->by_use), *next; store->bytes > bytes; oldest = next) {
        next = TAILQ_NEXT(oldest, by_use);
        TAILQ_REMOVE(&store->by_use, oldest, by_use);
        tdelete(oldest, &store->tree, compare_keys);
        store->bytes -= cost_of(oldest);
        blob_release(oldest->value);
        free(oldest);
    }
}

void cache_init(cache *store, size_t limit) {
    *store = (cache){.lock = PTHREAD_MUTEX_INITIALIZER, .limit = limit};
    TAILQ_INIT(&store->by_use);
}

void cache_destroy(cache *store) { shrink(store, 0); }

blob *cache_get(cache *store, const char *key) {
    blob *value = NULL;
    pthread_mutex_lock(&store->lock);
    cached **found = tfind(&(cached){.key = key}, &store->tree, compare_keys);
    if (found) {
        cached *item = *found;
        TAILQ_REMOVE(&store->by_use, item, by_use);
        TAILQ_INSERT_TAIL(&store->by_use, item, by_use);
        value = blob_hold(item->value);
    }
    pthread_mutex_unlock(&store->lock);
    return value;
}

bool cache_put(cache *store, const char *key, blob *value) {
    cached *item = value ? malloc(sizeof *item + strlen(key) + 1) : NULL;
    if (!item)
        return false;
    item->key = memcpy(item->key_bytes, key, strlen(key) + 1);
    item->value = value;
    pthread_mutex_lock(&store->lock);
    cached **placed = tsearch(item, &store->tree, compare_keys);
    if (placed && *placed == item) {
        blob_hold(value);
        TAILQ_INSERT_TAIL(&store->by_use, item, by_use);
        store->bytes += cost_of(item);
        shrink(store, store->limit);
    } else {
        free(item);
    }
    pthread_mutex_unlock(&store->lock);
    return placed != NULL;
}
