/* A data set's samples, or its photos, through the store: each file is parsed once. */
#ifndef TRAIN_CACHE_H
#define TRAIN_CACHE_H

#include "base/store.h"
#include "data/dataset.h"
#include "train/samples.h"

typedef struct {
    blob_store *store;
    dataset *data;
    const model_config *config;
    bool photos;
} sample_cache;

/* Hashes every training and validation file and prepares those that are new. One that cannot be read is
 * reported and becomes SPLIT_UNREADABLE. */
ssk_status sample_cache_prepare(sample_cache *cache);

/* Stands for an entry's content and for all that decides its sample. */
content_hash sample_cache_key(const sample_cache *cache, size_t index);

/* Its indices are those of the data set's entries. It fails for a file that is lost, and notes that. */
sample_source sample_cache_source(const sample_cache *cache);

#endif
