/* An archive's members, as a worker lists them. */
#include "source/walk.h"

#include "base/memory.h"
#include "formats/traits.h"
#include "worker/worker.h"

#include <string.h>

enum { FINDINGS, NAMES, IS_COSTLY }; /* the parts of a listing */
enum { LISTINGS_ROOM = 64 << 20 };

static bool stays_inside(const char *name) {
    for (const char *dots = name; (dots = strstr(dots, "..")); dots++)
        if ((dots == name || dots[-1] == '/') && (!dots[2] || dots[2] == '/'))
            return false;
    return *name && *name != '/';
}

static size_t count_of(const worker_result *listing) {
    return listing->parts[FINDINGS].size / sizeof(finding);
}

static bool is_sound(const worker_result *listing) {
    const finding *found = listing->parts[FINDINGS].bytes;
    const char *text = listing->parts[NAMES].bytes, *end = text + listing->parts[NAMES].size;
    for (size_t i = 0; i < count_of(listing); i++) {
        if (text >= end || !stays_inside(text) || found[i].size < 0)
            return false;
        text += strlen(text) + 1;
        if (found[i].kind == FOUND_UNLISTED && (text >= end || !is_failure_of_job(found[i].status)))
            return false;
        text += found[i].kind == FOUND_UNLISTED ? strlen(text) + 1 : 0;
    }
    return true;
}

/* ---- Listings that took unpacking are cached, or a run that changes nothing would unpack them again ---- */

/* A listing is three blobs: the sizes of its two parts, and each part. */
static content_hash blob_key(uint64_t key, uint64_t blob) {
    return (content_hash){key, HASH_OF_NUMBERS(key, blob)};
}

static uint64_t text_hash(const char *text) { return hash_bytes(text, strlen(text)).low; }

static uint64_t listing_key(const char *path, content_stamp stamp) {
    uint64_t key = HASH_OF_NUMBERS(text_hash(path), text_hash(PACKAGE_VERSION), sizeof(finding),
                                   (uint64_t)stamp.size, (uint64_t)stamp.time, stamp.identity);
    for (const format_traits *row = NULL; (row = format_next(row));)
        key = HASH_OF_NUMBERS(key, text_hash(row->extensions), row->read != NULL);
    return key;
}

static blob_store *listings_of(walk *job) {
    if (!job->has_listings && store_open(&job->listings) != SSK_OK)
        job->listings = (blob_store){0};
    job->has_listings = true;
    return &job->listings;
}

static bool recall(walk *job, uint64_t key, worker_result *listing) {
    blob_store *store = listings_of(job);
    size_t sizes[2];
    bool is_whole =
        store_get(store, blob_key(key, 2), sizes, sizeof sizes) && store_touch(store, blob_key(key, 2));
    *listing = (worker_result){0};
    for (size_t i = 0; is_whole && i < 2; i++) {
        ssk_buffer *part = listing->parts + i;
        *part = (ssk_buffer){NEW(char, sizes[i] + 1), sizes[i]};
        is_whole = part->bytes && store_get(store, blob_key(key, i), part->bytes, part->size) &&
                   store_touch(store, blob_key(key, i));
    }
    if (is_whole && is_sound(listing))
        return true;
    worker_result_free(listing);
    return false;
}

static void remember(walk *job, uint64_t key, const worker_result *listing) {
    blob_store *store = listings_of(job);
    const finding *found = listing->parts[FINDINGS].bytes;
    const size_t sizes[] = {listing->parts[FINDINGS].size, listing->parts[NAMES].size};
    /* Only damage lasts; a full disk or a missing module may be mended. */
    for (size_t i = 0; i < count_of(listing); i++)
        if (found[i].status == SSK_IO || found[i].status == SSK_NO_MEMORY)
            return;
    if (memmem(listing->parts[NAMES].bytes, sizes[NAMES], " module, ", strlen(" module, ")))
        return;
    if (store->room < (int64_t)(sizes[0] + sizes[1]) + LISTINGS_ROOM / 64)
        store_make_room(store, 1, MIN(sizes[0] + sizes[1] + LISTINGS_ROOM, (size_t)store->limit / 2), 1);
    for (size_t i = 0; i < 2; i++)
        store_put(store, blob_key(key, i), listing->parts[i].bytes, sizes[i]);
    store_put(store, blob_key(key, 2), sizes, sizeof sizes);
}

static ssk_status get_listing(walk *job, const char *path, content_stamp stamp, worker_result *listing) {
    uint64_t key = listing_key(path, stamp);
    if (stamp.size >= 0 && recall(job, key, listing))
        return SSK_OK;
    TRY(worker_run(&(worker_task){.job = JOB_LIST, .path = path, .limits = limits_for(job->rules.options)},
                   listing));
    if (!is_sound(listing))
        return worker_reject(listing);
    if (listing->parts[IS_COSTLY].size && stamp.size >= 0)
        remember(job, key, listing);
    return SSK_OK;
}

/* ---- Adding the members ---- */

typedef struct {
    char *name;
    const finding *found;
} listed;

static int by_name(const void *a, const void *b) {
    return strcmp(((const listed *)a)->name, ((const listed *)b)->name);
}

static ssk_status add_member(walk *job, const char *archive, content_stamp file, listed member) {
    const finding *found = member.found;
    char *path = text_format("%s/%s", archive, member.name);
    if (!path)
        return SSK_NO_MEMORY;
    if (found->kind != FOUND_UNLISTED) {
        content_stamp stamp = stamp_with_finding(file, found, true);
        return walk_add(job, path, stamp, found->kind == FOUND_UNSURE && walk_is_unsure(job, path, stamp));
    }
    ssk_status status = worker_pass_on((ssk_status)found->status, strchr(member.name, '\0') + 1);
    walk_leave_unlisted(job, path, error_about(path, status));
    free(path);
    return SSK_OK;
}

static ssk_status add_members(walk *job, const char *archive, content_stamp file,
                              const worker_result *listing) {
    size_t count = count_of(listing);
    listed *members = NEW(listed, count);
    if (!members)
        return SSK_NO_MEMORY;
    const finding *found = listing->parts[FINDINGS].bytes;
    char *text = listing->parts[NAMES].bytes;
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1) {
        members[i] = (listed){.name = text, .found = found + i};
        text += found[i].kind == FOUND_UNLISTED ? strlen(text) + 1 : 0;
    }
    /* Only inner archives can have upset the order. */
    size_t sorted = 1;
    while (sorted < count && by_name(members + sorted - 1, members + sorted) <= 0)
        sorted++;
    if (sorted < count)
        qsort(members, count, sizeof *members, by_name);
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        /* An archive may hold both an archive and a folder of one name. */
        if (members[i].found->kind != FOUND_OTHER && (!i || by_name(members + i - 1, members + i) != 0))
            status = add_member(job, archive, file, members[i]);
    free(members);
    return status;
}

ssk_status walk_archive(walk *job, const char *archive, content_stamp stamp, const char *inside) {
    worker_result listing;
    char *path = text_format("%s%s", archive, inside);
    if (!path)
        return SSK_NO_MEMORY;
    ssk_status status = error_about(path, get_listing(job, path, stamp, &listing));
    free(path);
    if (status == SSK_OK) {
        status = add_members(job, archive, stamp, &listing);
        worker_result_free(&listing);
    } else if (!*inside) {
        walk_leave_unlisted(job, archive, status);
        status = SSK_OK;
    }
    return status;
}
