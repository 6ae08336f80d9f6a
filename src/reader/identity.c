#include "reader/identity.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "formats/formats.h"
#include "formats/wrapping.h"
#include "reader/members.h"

#include <errno.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Adds their paths, or "" for one that may not or cannot be found. A file that cannot be read names none. */
static ssk_status find_companions(const char *path, path_list *found) {
    const format_traits *kind = format_of(path);
    path_list names = {0};
    char companion[PATH_MAX];
    input in;
    if (!kind || !kind->list_companions || input_open_unwrapped(&in, &files_and_members, path) != SSK_OK)
        return SSK_OK;
    ssk_status status = kind->list_companions(&in, &names);
    input_close(&in, SSK_OK);
    for (size_t i = 0; status == SSK_OK && i < names.count; i++) {
        bool exists = origin_find_companion(path, names.paths[i], companion) == SSK_OK;
        status = path_list_add(found, text_copy(exists ? companion : ""));
    }
    path_list_free(&names);
    return status;
}

/* ---- Stamps ---- */

static ssk_status stamp_alone(const char *path, finding *found, int64_t *changed) {
    struct stat facts;
    *changed = 0;
    if (path_archive_length(path))
        return member_stamp(path, found);
    if (stat(path, &facts) != 0)
        return FAIL(SSK_IO, "%s", c_strerror(errno));
    *found = (finding){.size = facts.st_size, .time = stamp_time(&facts)};
    *changed = stamp_change(&facts);
    return SSK_OK;
}

/* A companion that is missing or refused counts too, and reading the shape will say what is wrong. */
ssk_status identity_stamp(const char *path, finding *found) {
    path_list companions = {0};
    int64_t changed;
    TRY(stamp_alone(path, found, &changed));
    ssk_status status = find_companions(path, &companions);
    for (size_t i = 0; i < companions.count; i++) {
        finding companion;
        if (stamp_alone(companions.paths[i], &companion, &changed) != SSK_OK)
            companion = (finding){.size = -1};
        found->time = (int64_t)HASH_OF_NUMBERS((uint64_t)found->time, (uint64_t)companion.size,
                                               (uint64_t)companion.time);
        found->companions =
            changed ? HASH_OF_NUMBERS(found->companions, (uint64_t)changed) : found->companions;
    }
    path_list_free(&companions);
    return status;
}

finding identity_examine(const char *path) {
    finding found = {0};
    const format_traits *kind = format_of(path);
    ssk_status status = identity_stamp(path, &found);
    found.status = (int16_t)status;
    found.kind = !kind || !kind->holds_shape || shape_is_recognised_in(&files_and_members, path)
                     ? FOUND_SHAPE
                     : FOUND_OTHER;
    return found;
}

/* ---- Hashes ---- */

static ssk_status hash_stream(byte_stream *source, content_hash *hash, ssk_buffer *content) {
    XXH3_state_t state;
    char block[64 << 10];
    if (content && !(content->bytes = memory_aligned(source->size + sizeof block)))
        return SSK_NO_MEMORY;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (size_t got = 1; got;) {
        char *bytes = content ? (char *)content->bytes + content->size : block;
        TRY(stream_read(source, bytes, sizeof block, &got));
        XXH3_128bits_update(&state, bytes, got);
        if (content)
            content->size += got;
    }
    XXH128_hash_t digest = XXH3_128bits_digest(&state);
    *hash = (content_hash){digest.low64, digest.high64};
    return SSK_OK;
}

/* A member hashes as its unpacked file would. One that cannot be unpacked has the hash of its path, and
 * reading it will say what is wrong. */
static ssk_status hash_alone(const char *path, content_hash *hash, ssk_buffer *content) {
    byte_stream *source = NULL;
    ssk_status status = files_and_members.open(path, &source);
    if (status == SSK_OK)
        status = hash_stream(source, hash, content);
    stream_close(source);
    if ((status != SSK_DAMAGED && status != SSK_UNSUPPORTED) || content || !path_archive_length(path))
        return status;
    *hash = hash_bytes(path, strlen(path));
    return member_stamp(path, &(finding){0});
}

ssk_status identity_hash(const char *path, content_hash *hash, ssk_buffer *content) {
    path_list companions = {0};
    content_hash pair[2];
    TRY(hash_alone(path, pair, content));
    ssk_status status = find_companions(path, &companions);
    for (size_t i = 0; i < companions.count; i++) {
        if (hash_alone(companions.paths[i], pair + 1, NULL) != SSK_OK)
            pair[1] = (content_hash){0, 0};
        pair[0] = hash_bytes(pair, sizeof pair);
    }
    path_list_free(&companions);
    *hash = pair[0];
    return status;
}
