#include "base/store.h"

#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_MEGABYTES = 8192, NAME_SIZE = 48, DISK_BLOCK = 4096 };

/* A file holds a hash of the key and the blob, then the blob. */
static int64_t file_bytes(size_t size) { return (int64_t)round_up(sizeof(content_hash) + size, DISK_BLOCK); }

static content_hash seal(content_hash key, const void *bytes, size_t size) {
    content_hash parts[] = {key, hash_bytes(bytes, size)};
    return hash_bytes(parts, sizeof parts);
}

content_hash store_subkey(content_hash key, const char *name) { return seal(key, name, strlen(name)); }

static const char *blob_path(const blob_store *store, content_hash key, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 ".sample", store->folder, key.high, key.low);
    return path;
}

bool store_touch(blob_store *store, content_hash key) {
    char path[PATH_MAX];
    bool found = store->folder && utimensat(AT_FDCWD, blob_path(store, key, path), NULL, 0) == 0;
    store->own += found;
    return found;
}

bool store_get(const blob_store *store, content_hash key, void *bytes, size_t size) {
    char path[PATH_MAX];
    int descriptor = store->folder ? open(blob_path(store, key, path), O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    content_hash stored;
    struct iovec parts[] = {{&stored, sizeof stored}, {bytes, size}};
    bool whole = readv(descriptor, parts, 2) == (ssize_t)(sizeof stored + size);
    close(descriptor);
    if (whole && hash_equal(stored, seal(key, bytes, size)))
        return true;
    unlink(path);
    return false;
}

void store_put(blob_store *store, content_hash key, const void *bytes, size_t size) {
    char path[PATH_MAX];
    replacement file;
    if (store->folder && atomic_fetch_sub(&store->room, file_bytes(size)) >= file_bytes(size) &&
        replacement_open(&file, blob_path(store, key, path)) == SSK_OK) {
        content_hash hash = seal(key, bytes, size);
        fchmod(fileno(file.stream), 0600);
        fwrite(&hash, sizeof hash, 1, file.stream);
        fwrite(bytes, 1, size, file.stream);
        store->own += replacement_commit(&file, false) == SSK_OK;
    }
}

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

/* Blobs show what the user's shapes look like, and are believed. So nobody else may read or write them. */
static bool make_private(const char *folder) {
    struct stat facts;
    return folder_create(folder) == SSK_OK && stat(folder, &facts) == 0 && facts.st_uid == geteuid() &&
           (!(facts.st_mode & 077) || chmod(folder, facts.st_mode & 0700) == 0);
}

bool user_cache_folder(const char *name, char folder[PATH_MAX]) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && *base == '/')
        return snprintf(folder, PATH_MAX, "%s/shapeseek/%s", base, name) < PATH_MAX;
    return home && *home == '/' &&
           snprintf(folder, PATH_MAX, "%s/.cache/shapeseek/%s", home, name) < PATH_MAX;
}

ssk_status store_open(blob_store *store) {
    const char *megabytes = getenv("SHAPESEEK_CACHE_MB");
    char *end = NULL, folder[PATH_MAX];
    store->limit = megabytes && *megabytes ? strtoll(megabytes, &end, 10) : DEFAULT_MEGABYTES;
    if (store->limit < 0 || store->limit > INT_MAX || (end && *end))
        return FAIL(SSK_INVALID, "SHAPESEEK_CACHE_MB: '%s' is not a number of megabytes", megabytes);
    store->limit <<= 20;
    if (user_cache_folder("samples", folder))
        store->folder = text_copy(folder);
    if (store->folder && (strlen(store->folder) + NAME_SIZE >= PATH_MAX || !make_private(store->folder)))
        store_close(store);
    return SSK_OK;
}

void store_make_room(blob_store *store, size_t count, size_t size, int writers) {
    if (store->folder)
        store->room =
            prune(store->folder, store->limit, store->own, (int64_t)count * file_bytes(size)) / writers;
}

void store_close(blob_store *store) {
    free(store->folder);
    store->folder = NULL;
}
