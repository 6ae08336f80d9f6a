#include "train/cache.h"

#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "encode/ranks.h"
#include "train/lost.h"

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
                            {cache->photos, cache->data->options.views && config_reads_points(config)},
                            {cache->data->options.up_is_set, 0}}; /* else a file's own axis holds */
    return hash_bytes(parts, sizeof parts);
}

static size_t blob_size(const sample_cache *cache, const sample_space *space) {
    return cache->photos ? 3 * sample_view_bytes(&cache->config->sample) : space->bytes;
}

static ssk_status read_sample(const sample_cache *cache, const char *path, const sample_space *space) {
    const ssk_options *reading = &cache->data->options;
    encode_input file = {.path = path};
    input_kind kind = cache->photos ? INPUT_PHOTO : input_kind_of(file, reading);
    input_content content;
    ssk_status status = input_read(file, kind, cache->config, reading, &content);
    if (status == SSK_OK)
        status = input_sample(&content, cache->config, reading, 1, space);
    input_free(&content);
    return status == SSK_OK ? SSK_OK : FAIL(status, "%s: %s", path, input_cause(file));
}

static ssk_status load_sample(const sample_cache *cache, size_t index, const sample_space *space) {
    const dataset_entry *entry = &cache->data->entries[index];
    content_hash key = sample_cache_key(cache, index), now;
    void *blob = cache->photos ? (void *)space->views : space->points;
    if (store_get(cache->store, key, blob, blob_size(cache, space)))
        return SSK_OK;
    TRY(read_sample(cache, entry->path, space));
    /* The file may have changed since it was hashed, or another rank may have hashed another. */
    if (cache->store->room > 0 && collection_hash(entry->path, &cache->data->options, &now) == SSK_OK &&
        hash_equal(now, entry->hash))
        store_put(cache->store, key, blob, blob_size(cache, space));
    return SSK_OK;
}

static ssk_status load_unless_lost(const void *user, size_t index, const sample_space *space) {
    const sample_cache *cache = user;
    return file_check_reading(cache->data, index, load_sample(cache, index, space));
}

sample_source sample_cache_source(const sample_cache *cache) {
    return (sample_source){load_unless_lost, cache};
}

/* What a rank finds out about its share of the files. */
typedef struct {
    content_hash hash;
    uint64_t mark, is_new, unreadable;
} finding;

static void leave_out(const sample_cache *cache, finding *found) {
    cluster_report_skipped(&cache->data->options);
    found->unreadable = true;
}

/* Hashes a file, and marks its sample as just used. */
static void check_file(const sample_cache *cache, size_t index, const sample_space *space, finding *found) {
    (void)space;
    dataset_entry *entry = &cache->data->entries[index];
    found->mark = file_mark(cache->data, index);
    if (collection_hash(entry->path, &cache->data->options, &entry->hash) != SSK_OK) {
        leave_out(cache, found);
        return;
    }
    found->hash = entry->hash;
    found->is_new = !store_touch(cache->store, sample_cache_key(cache, index));
}

static void prepare_file(const sample_cache *cache, size_t index, const sample_space *space, finding *found) {
    if (found->is_new && load_sample(cache, index, space) != SSK_OK)
        leave_out(cache, found);
}

static ssk_status share_files(const sample_cache *cache, const char *task, const sample_space *spaces,
                              finding *findings,
                              void (*work)(const sample_cache *, size_t, const sample_space *, finding *)) {
    const dataset *data = cache->data;
    error_slot failure = {0};
    atomic_size_t done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(data->options.threads)
    for (size_t i = 0; i < data->count; i++) {
        if (failure.status != SSK_OK)
            continue;
        if (data->entries[i].split != SPLIT_TEST && cluster_owns(data->options.cluster, i))
            work(cache, i, &spaces[omp_get_thread_num()], &findings[i]);
        error_keep(&failure, report_progress(&data->options, task, ++done, data->count));
    }
    TRY(error_raise(&failure));
    cluster_merge(data->options.cluster, findings, data->count * sizeof *findings);
    return cluster_pass_on_skipped(&data->options);
}

static ssk_status prepare_all(const sample_cache *cache, sample_space *spaces, finding *findings) {
    const dataset *data = cache->data;
    size_t fresh = 0, own_before = cache->store->own, known = 0;
    TRY(ranks_agree_on_files(&data->options, (const char *const *)data->files.paths, data->files.count));
    TRY(share_files(cache, "checking files", spaces, findings, check_file));
    for (size_t i = 0; i < data->count; i++) {
        data->entries[i].hash = findings[i].hash;
        data->entries[i].mark = findings[i].mark;
        fresh += findings[i].is_new;
        known += data->entries[i].split != SPLIT_TEST && !findings[i].is_new && !findings[i].unreadable;
    }
    /* Other ranks may be using the same folder. */
    cache->store->own = own_before + known;
    store_make_room(cache->store, fresh, blob_size(cache, spaces), cluster_size(data->options.cluster));
    TRY(share_files(cache, "preparing", spaces, findings, prepare_file));
    cache->store->own = own_before + known + fresh;
    for (size_t i = 0; i < data->count; i++)
        if (findings[i].unreadable)
            data->entries[i].split = SPLIT_UNREADABLE;
    return SSK_OK;
}

ssk_status sample_cache_prepare(sample_cache *cache) {
    int threads = cache->data->options.threads;
    sample_space *spaces = NULL;
    finding *findings = NEW(finding, cache->data->count);
    ssk_status status =
        findings ? sample_spaces_create(&cache->config->sample, threads, &spaces) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = prepare_all(cache, spaces, findings);
    sample_spaces_free(spaces, threads);
    free(findings);
    return status;
}
