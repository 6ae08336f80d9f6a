#include "train/cache.h"

#include "base/memory.h"
#include "base/options.h"

#include <omp.h>
#include <string.h>

content_hash sample_cache_key(const sample_cache *cache, size_t index) {
    const dataset_entry *entry = &cache->data->entries[index];
    const model_config *config = cache->config;
    const char *extension = path_extension(entry->path); /* it chooses the reader */
    content_hash parts[] = {entry->hash,
                            cache->photos ? hash_bytes(&config->photo, sizeof config->photo)
                                          : hash_bytes(&config->sample, sizeof config->sample),
                            hash_bytes(extension, strcspn(extension, "#")),
                            hash_bytes(PACKAGE_VERSION, sizeof PACKAGE_VERSION),
                            {SAMPLE_VERSION, cache->data->options.up},
                            {cache->photos, cache->data->options.views && config_reads_points(config)}};
    return hash_bytes(parts, sizeof parts);
}

static size_t blob_size(const sample_cache *cache, const sample_space *space) {
    return cache->photos ? 3 * sample_view_bytes(&cache->config->sample) : space->bytes;
}

static ssk_status load_sample(const void *user, size_t index, const sample_space *space) {
    const sample_cache *cache = user;
    const dataset_entry *entry = &cache->data->entries[index];
    const ssk_options *reading = &cache->data->options;
    content_hash key = sample_cache_key(cache, index), now;
    void *blob = cache->photos ? (void *)space->views : space->points;
    if (store_get(cache->store, key, blob, blob_size(cache, space)))
        return SSK_OK;
    TRY(cache->photos ? photo_read(entry->path, &cache->config->photo, space->views)
                      : sample_space_read(space, cache->config, reading, entry->path, 1));
    /* The file may have changed since it was hashed. */
    if (cache->store->room > 0 && collection_hash(entry->path, reading, &now) == SSK_OK &&
        hash_equal(now, entry->hash))
        store_put(cache->store, key, blob, blob_size(cache, space));
    return SSK_OK;
}

sample_source sample_cache_source(const sample_cache *cache) { return (sample_source){load_sample, cache}; }

static void leave_out(const sample_cache *cache, size_t index) {
    report_skipped(&cache->data->options);
    cache->data->entries[index].split = SPLIT_UNREADABLE;
}

/* Hashes a file, and marks its sample as just used. Whether it still has to be prepared. */
static bool is_new(const sample_cache *cache, size_t index) {
    dataset_entry *entry = &cache->data->entries[index];
    if (collection_hash(entry->path, &cache->data->options, &entry->hash) == SSK_OK)
        return !store_touch(cache->store, sample_cache_key(cache, index));
    leave_out(cache, index);
    return false;
}

static ssk_status prepare_all(const sample_cache *cache, sample_space *spaces, size_t *fresh) {
    const dataset *data = cache->data;
    error_slot failure = {0};
    atomic_size_t done = 0, misses = 0;
#pragma omp parallel for schedule(dynamic, 16) num_threads(data->options.threads)
    for (size_t i = 0; i < data->count; i++) {
        if (failure.status != SSK_OK)
            continue;
        if (data->entries[i].split != SPLIT_TEST && is_new(cache, i))
            fresh[misses++] = i;
        error_keep(&failure, report_progress(&data->options, "checking files", ++done, data->count));
    }
    TRY(error_raise(&failure));
    size_t count = misses;
    store_make_room(cache->store, count, blob_size(cache, spaces));
    done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(data->options.threads)
    for (size_t i = 0; i < count; i++) {
        if (failure.status != SSK_OK)
            continue;
        if (load_sample(cache, fresh[i], &spaces[omp_get_thread_num()]) != SSK_OK)
            leave_out(cache, fresh[i]);
        error_keep(&failure, report_progress(&data->options, "preparing", ++done, count));
    }
    return error_raise(&failure);
}

ssk_status sample_cache_prepare(sample_cache *cache) {
    int threads = cache->data->options.threads;
    sample_space *spaces = NULL;
    size_t *fresh = NEW(size_t, cache->data->count);
    ssk_status status =
        fresh ? sample_spaces_create(&cache->config->sample, threads, &spaces) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = prepare_all(cache, spaces, fresh);
    sample_spaces_free(spaces, threads);
    free(fresh);
    return status;
}
