#include "base/file.h"

#include "base/memory.h"

#include <dirent.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

ssk_status file_open_regular(const char *path, int *descriptor, size_t *size) {
    struct stat facts;
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0)
        return FAIL_ERRNO(path);
    ssk_status status = SSK_OK;
    if (fstat(*descriptor, &facts) != 0)
        status = FAIL_ERRNO(path);
    else if (!S_ISREG(facts.st_mode))
        status = FAIL(SSK_IO, "%s: %s", path, S_ISDIR(facts.st_mode) ? "is a folder" : "not a regular file");
    else
        *size = (size_t)facts.st_size;
    if (status != SSK_OK)
        close(*descriptor);
    return status;
}

ssk_status file_read(const char *path, size_t limit, ssk_buffer *content) {
    int descriptor;
    size_t size, done = 0;
    *content = (ssk_buffer){0};
    TRY(file_open_regular(path, &descriptor, &size));
    char *bytes = size > limit ? NULL : memory_aligned(size + 1);
    ssk_status status = bytes ? SSK_OK : SSK_NO_MEMORY;
    if (size > limit)
        status = FAIL(SSK_UNSUPPORTED, "%s: larger than the limit of %zu bytes", path, limit);
    for (ssize_t got = 1; status == SSK_OK && done < size && got > 0; done += (size_t)got)
        if ((got = read(descriptor, bytes + done, size - done)) < 0)
            status = FAIL_ERRNO(path);
    close(descriptor);
    if (status != SSK_OK) {
        free(bytes);
        return status;
    }
    bytes[done] = '\0';
    *content = (ssk_buffer){bytes, done};
    return SSK_OK;
}

content_hash hash_bytes(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (content_hash){hash.low64, hash.high64};
}

ssk_status descriptor_hash(int descriptor, const char *path, content_hash *hash) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    char block[1 << 15];
    ssize_t got;
    while ((got = read(descriptor, block, sizeof block)) > 0)
        XXH3_128bits_update(&state, block, (size_t)got);
    XXH128_hash_t digest = XXH3_128bits_digest(&state);
    *hash = (content_hash){digest.low64, digest.high64};
    return got < 0 ? FAIL_ERRNO(path) : SSK_OK;
}

ssk_status file_hash(const char *path, content_hash *hash) {
    int descriptor;
    size_t size;
    TRY(file_open_regular(path, &descriptor, &size));
    ssk_status status = descriptor_hash(descriptor, path, hash);
    close(descriptor);
    return status;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

#define TEMPORARY_START ".shapeseek-%08x-"
/* Tells a temporary file from a leftover. It covers one byte, far from those that SQLite locks in a draft. */
#define WRITERS_LOCK ((struct flock){.l_type = F_WRLCK, .l_len = 1})

static unsigned name_mark(const char *path) {
    path += folder_length(path);
    return (unsigned)hash_bytes(path, strlen(path)).low;
}

static ssk_status open_temporary(replacement *file, const char *path) {
    static atomic_uint serial;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return FAIL_ERRNO(path);
    if (exists && !S_ISREG(old.st_mode))
        return FAIL(SSK_IO, "%s: %s", path, S_ISDIR(old.st_mode) ? "is a folder" : "not a regular file");
    if (exists && access(path, W_OK) != 0)
        return FAIL_ERRNO(path);
    /* Through a link, the file that it points to is replaced. */
    if (!(file->target = exists ? realpath(path, NULL) : strdup(path)))
        return FAIL_ERRNO(path);
    while (!file->stream) {
        free(file->temporary);
        file->temporary = text_format("%.*s" TEMPORARY_START "%d-%u.tmp", folder_length(file->target),
                                      file->target, name_mark(file->target), (int)getpid(), serial++);
        if (!file->temporary)
            return SSK_NO_MEMORY;
        if (!(file->stream = fopen(file->temporary, "wxe")) && errno != EEXIST)
            return FAIL_ERRNO(path);
    }
    fcntl(fileno(file->stream), F_OFD_SETLK, &WRITERS_LOCK);
    if (exists)
        fchmod(fileno(file->stream), old.st_mode & 0777);
    return SSK_OK;
}

ssk_status replacement_open(replacement *file, const char *path) {
    *file = (replacement){0};
    ssk_status status = open_temporary(file, path);
    if (status != SSK_OK)
        replacement_discard(file);
    return status;
}

static bool is_being_written(int folder, const char *name) {
    struct flock lock = WRITERS_LOCK;
    int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool is_locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(descriptor);
    return is_locked;
}

static void sweep(const replacement *file) {
    char start[32], *folder = text_format("%.*s.", folder_length(file->target), file->target);
    DIR *listing = folder ? opendir(folder) : NULL;
    int length = snprintf(start, sizeof start, TEMPORARY_START, name_mark(file->target));
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (strncmp(item->d_name, start, (size_t)length) == 0 &&
            !is_being_written(dirfd(listing), item->d_name))
            unlinkat(dirfd(listing), item->d_name, 0);
    if (listing)
        closedir(listing);
    free(folder);
}

void replacement_discard(replacement *file) {
    if (file->stream) {
        fclose(file->stream);
        unlink(file->temporary);
    }
    free(file->target);
    free(file->temporary);
    *file = (replacement){0};
}

ssk_status replacement_commit(replacement *file, bool durable) {
    bool whole =
        fflush(file->stream) == 0 && !ferror(file->stream) && (!durable || fsync(fileno(file->stream)) == 0);
    ssk_status status = whole ? SSK_OK : FAIL_ERRNO(file->target);
    if (whole) {
        if (fclose(file->stream) != 0 || rename(file->temporary, file->target) != 0) {
            status = FAIL_ERRNO(file->target);
            unlink(file->temporary);
        }
        file->stream = NULL;
    }
    replacement_discard(file);
    return status;
}

ssk_status file_check_writable(const char *path) {
    replacement file;
    TRY(replacement_open(&file, path));
    replacement_discard(&file);
    return SSK_OK;
}

ssk_status file_claim(const char *path) {
    replacement file;
    TRY(replacement_open(&file, path));
    sweep(&file);
    replacement_discard(&file);
    return SSK_OK;
}

ssk_status file_write(const char *path, const void *bytes, size_t size, bool durable) {
    replacement file;
    TRY(replacement_open(&file, path));
    fwrite(bytes, 1, size, file.stream);
    return replacement_commit(&file, durable);
}

ssk_status folder_create(const char *path) {
    char *partial = text_format("%s/", path);
    ssk_status status = partial ? SSK_OK : SSK_NO_MEMORY;
    for (char *slash = partial; status == SSK_OK && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            status = FAIL_ERRNO(partial);
        *slash = '/';
    }
    free(partial);
    return status;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path + folder_length(path), '.');
    return dot ? dot + 1 : "";
}
