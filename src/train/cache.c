#include "train/cache.h"

#include "base/memory.h"
#include "base/options.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <omp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_MEGABYTES = 8192, NAME_SIZE = 48, DISK_BLOCK = 4096 };

/* A file holds a hash of the sample, then the sample. */
static size_t file_bytes(const sample_space *space) {
    return round_up(sizeof(content_hash) + space->bytes, DISK_BLOCK);
}

static void sample_path(const sample_cache *cache, const dataset_entry *entry, char path[PATH_MAX]) {
    const char *extension = path_extension(entry->path); /* it chooses the reader */
    content_hash parts[] = {entry->hash,
                            hash_bytes(cache->settings, sizeof *cache->settings),
                            hash_bytes(extension, strlen(extension)),
                            hash_bytes(PACKAGE_VERSION, sizeof PACKAGE_VERSION),
                            {SAMPLE_VERSION, cache->options->up}};
    content_hash key = hash_bytes(parts, sizeof parts);
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 ".sample", cache->folder, key.high, key.low);
}

static bool read_sample(const char *path, const sample_space *space) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    content_hash stored;
    struct iovec parts[] = {{&stored, sizeof stored}, {space->points, space->bytes}};
    bool whole = readv(descriptor, parts, 2) == (ssize_t)(sizeof stored + space->bytes);
    close(descriptor);
    return whole && hash_equal(stored, hash_bytes(space->points, space->bytes));
}

static void write_sample(const char *path, const sample_space *space) {
    replacement file;
    content_hash hash = hash_bytes(space->points, space->bytes);
    if (replacement_open(&file, path) == SSK_OK) {
        fwrite(&hash, sizeof hash, 1, file.stream);
        fwrite(space->points, 1, space->bytes, file.stream);
        replacement_commit(&file, false);
    }
}

static ssk_status load_sample(const void *user, size_t index, const sample_space *space) {
    sample_cache *cache = (sample_cache *)user;
    const dataset_entry *entry = &cache->data->entries[index];
    char path[PATH_MAX];
    if (cache->folder) {
        sample_path(cache, entry, path);
        if (read_sample(path, space))
            return SSK_OK;
    }
    TRY(sample_file(space->buffers, entry->path, cache->options->up, 1, space->points, space->views));
    int64_t size = (int64_t)file_bytes(space);
    content_hash now;
    /* The file may have changed since it was hashed. */
    if (cache->folder && atomic_fetch_sub(&cache->room, size) >= size &&
        file_hash(entry->path, &now) == SSK_OK && hash_equal(now, entry->hash))
        write_sample(path, space);
    return SSK_OK;
}

sample_source sample_cache_source(const sample_cache *cache) { return (sample_source){load_sample, cache}; }

typedef struct {
    char name[NAME_SIZE];
    struct timespec used;
    int64_t bytes;
} cached_file;

static int newest_first(const void *first, const void *second) {
    struct timespec a = ((const cached_file *)first)->used, b = ((const cached_file *)second)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec ? 1 : -1)
                                : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

/* Keeps this run's `hits`, which are the newest files, and as many others as leave `wanted` bytes free.
 * Returns the free bytes. */
static int64_t prune(const char *folder, int64_t limit, size_t hits, int64_t wanted) {
    DIR *listing = opendir(folder);
    cached_file *files = NULL;
    size_t count = 0, capacity = 0;
    struct stat facts;
    if (!listing)
        return 0;
    for (const struct dirent *item;
         (item = readdir(listing)) && RESERVE(files, capacity, count + 1) == SSK_OK;) {
        const char *extension = path_extension(item->d_name);
        if ((strcmp(extension, "sample") == 0 || strcmp(extension, "tmp") == 0) &&
            strlen(item->d_name) < NAME_SIZE &&
            fstatat(dirfd(listing), item->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0) {
            files[count] =
                (cached_file){"", facts.st_mtim, (int64_t)round_up((size_t)facts.st_size, DISK_BLOCK)};
            memcpy(files[count++].name, item->d_name, strlen(item->d_name));
        }
    }
    if (count)
        qsort(files, count, sizeof *files, newest_first);
    for (size_t i = 0; i < count; i++)
        if (limit - files[i].bytes >= (i < hits ? 0 : wanted) ||
            unlinkat(dirfd(listing), files[i].name, 0) != 0)
            limit -= files[i].bytes;
    closedir(listing);
    free(files);
    return limit;
}

static ssk_status find_folder(sample_cache *cache, int64_t *limit) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME"),
               *megabytes = getenv("SHAPESEEK_CACHE_MB");
    char *end = NULL;
    *limit = megabytes && *megabytes ? strtoll(megabytes, &end, 10) : DEFAULT_MEGABYTES;
    if (*limit < 0 || *limit > INT_MAX || (end && *end))
        return FAIL(SSK_INVALID, "SHAPESEEK_CACHE_MB: '%s' is not a number of megabytes", megabytes);
    *limit <<= 20;
    if (base && *base == '/')
        cache->folder = text_format("%s/shapeseek/samples", base);
    else if (home && *home == '/')
        cache->folder = text_format("%s/.cache/shapeseek/samples", home);
    if (cache->folder &&
        (strlen(cache->folder) + NAME_SIZE >= PATH_MAX || folder_create(cache->folder) != SSK_OK))
        sample_cache_free(cache);
    return SSK_OK;
}

static void leave_out(const sample_cache *cache, dataset_entry *entry) {
    report_skipped(cache->options);
    entry->split = SPLIT_UNREADABLE;
}

/* Hashes a file, and marks its sample as just used. Whether it still has to be prepared. */
static bool is_new(const sample_cache *cache, dataset_entry *entry) {
    char path[PATH_MAX];
    if (file_hash(entry->path, &entry->hash) != SSK_OK) {
        leave_out(cache, entry);
        return false;
    }
    if (cache->folder)
        sample_path(cache, entry, path);
    return !cache->folder || utimensat(AT_FDCWD, path, NULL, 0) != 0;
}

static ssk_status prepare_all(sample_cache *cache, int64_t limit, sample_space *spaces, size_t *fresh) {
    dataset *data = cache->data;
    error_slot failure = {0};
    atomic_size_t done = 0, misses = 0, hits = 0;
#pragma omp parallel for schedule(dynamic, 16) num_threads(cache->options->threads)
    for (size_t i = 0; i < data->count; i++) {
        if (failure.status != SSK_OK || data->entries[i].split == SPLIT_TEST)
            done++;
        else if (is_new(cache, &data->entries[i]))
            fresh[misses++] = i;
        else
            hits++;
        if (failure.status == SSK_OK)
            error_keep(&failure,
                       report_progress(cache->options, "checking files", done + misses + hits, data->count));
    }
    TRY(error_raise(&failure));
    if (cache->folder)
        cache->room = prune(cache->folder, limit, hits, (int64_t)(misses * file_bytes(spaces)));
    size_t count = misses;
    done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(cache->options->threads)
    for (size_t i = 0; i < count; i++) {
        if (failure.status != SSK_OK)
            continue;
        if (load_sample(cache, fresh[i], &spaces[omp_get_thread_num()]) != SSK_OK)
            leave_out(cache, &data->entries[fresh[i]]);
        error_keep(&failure, report_progress(cache->options, "preparing", ++done, count));
    }
    return error_raise(&failure);
}

ssk_status sample_cache_prepare(sample_cache *cache, dataset *data, const sample_settings *settings,
                                const ssk_options *options) {
    *cache = (sample_cache){.data = data, .settings = settings, .options = options};
    int64_t limit;
    TRY(find_folder(cache, &limit));
    sample_space *spaces = NULL;
    size_t *fresh = NEW(size_t, data->count);
    ssk_status status = fresh ? sample_spaces_create(settings, options->threads, &spaces) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = prepare_all(cache, limit, spaces, fresh);
    sample_spaces_free(spaces, options->threads);
    free(fresh);
    return status;
}

void sample_cache_free(sample_cache *cache) {
    free(cache->folder);
    cache->folder = NULL;
}
