/* Prepared samples on disk, so that a file is parsed once. A sample's name is a hash of the file's content
 * and of the settings, so a stale one cannot be found. The cache only ever saves time: when it is full,
 * damaged or unwritable, files are read again. */
#ifndef TRAIN_CACHE_H
#define TRAIN_CACHE_H

#include "data/dataset.h"
#include "net/source.h"

#include <stdatomic.h>

typedef struct {
    dataset *data;
    const sample_settings *settings;
    const ssk_options *options;
    char *folder; /* NULL: no cache */
    _Atomic int64_t room;
} sample_cache;

/* Hashes every training and validation file and prepares those that are new. One that cannot be read is
 * reported and becomes SPLIT_UNREADABLE. */
ssk_status sample_cache_prepare(sample_cache *cache, dataset *data, const sample_settings *settings,
                                const ssk_options *options);
void sample_cache_free(sample_cache *cache);

/* Its indices are those of the data set's entries. */
sample_source sample_cache_source(const sample_cache *cache);

#endif
