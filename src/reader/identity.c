#include "reader/identity.h"

#include "base/memory.h"
#include "base/paths.h"
#include "formats/origin.h"
#include "formats/traits.h"
#include "reader/members.h"
#include "reader/unpack.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ssk_status stamp_alone(const char *path, finding *found) {
    struct stat facts;
    if (path_archive_length(path))
        return member_stamp(path, found);
    if (stat(path, &facts) != 0)
        return FAIL_ERRNO(path);
    found->size = facts.st_size;
    found->time = stamp_time(&facts);
    return SSK_OK;
}

static ssk_status hash_content(const char *path, content_hash *hash) {
    int descriptor;
    size_t size;
    TRY(origin_open(path, &descriptor, &size));
    ssk_status status = descriptor_hash(descriptor, path, hash);
    close(descriptor);
    return status == SSK_OK ? error_about(path, unpack_verify()) : status;
}

/* A member hashes as its unpacked file would. One that cannot be unpacked has the hash of its path, and
 * reading it will say what is wrong. */
static ssk_status hash_alone(const char *path, content_hash *hash) {
    ssk_status status = hash_content(path, hash);
    if ((status != SSK_DAMAGED && status != SSK_UNSUPPORTED) || !path_archive_length(path))
        return status;
    *hash = hash_bytes(path, strlen(path));
    return member_stamp(path, &(finding){0});
}

/* Adds their paths, or "" for one that may not or cannot be found. A file that cannot be read names none. */
static ssk_status find_companions(const char *path, bool for_stamp, path_list *found) {
    const format_traits *kind = format_of(path);
    path_list names = {0};
    char companion[PATH_MAX];
    input in;
    if (!kind || !kind->list_companions || (for_stamp && !kind->stamps_companions) ||
        input_open(&in, path) != SSK_OK)
        return SSK_OK;
    ssk_status status = kind->list_companions(&in, for_stamp, &names);
    input_close(&in, SSK_OK);
    for (size_t i = 0; status == SSK_OK && i < names.count; i++)
        status = path_list_add(
            found,
            text_copy(origin_find_companion(path, names.paths[i], companion) == SSK_OK ? companion : ""));
    path_list_free(&names);
    return status;
}

/* A buffer that is missing or refused adds nothing, and reading the shape will say what is wrong. */
ssk_status identity_stamp(const char *path, finding *found) {
    path_list buffers = {0};
    TRY(stamp_alone(path, found));
    ssk_status status = find_companions(path, true, &buffers);
    for (size_t i = 0; i < buffers.count; i++) {
        finding buffer;
        if (stamp_alone(buffers.paths[i], &buffer) == SSK_OK)
            found->time =
                (int64_t)hash_bytes((int64_t[]){found->time, buffer.size, buffer.time}, 3 * sizeof(int64_t))
                    .low;
    }
    path_list_free(&buffers);
    return status;
}

ssk_status identity_hash(const char *path, content_hash *hash) {
    path_list buffers = {0};
    content_hash pair[2];
    TRY(hash_alone(path, pair));
    ssk_status status = find_companions(path, false, &buffers);
    for (size_t i = 0; i < buffers.count; i++) {
        if (hash_alone(buffers.paths[i], pair + 1) != SSK_OK)
            pair[1] = (content_hash){0, 0};
        pair[0] = hash_bytes(pair, sizeof pair);
    }
    path_list_free(&buffers);
    *hash = pair[0];
    return status;
}
