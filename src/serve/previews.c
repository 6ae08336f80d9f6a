#include "serve/previews.h"

#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/server.h"

#include <inttypes.h>
#include <stdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { THUMBNAIL_SIDE = 320, PHOTO_SIDE = 800 };

static ssk_status make_picture(const ssk_subject *subject, int side, const ssk_options *options,
                               blob **made) {
    ssk_buffer png;
    ssk_status status = ssk_subject_picture(subject, side, options, &png);
    *made = status == SSK_OK ? blob_take("image/png", &png) : NULL;
    return status;
}

static ssk_status make_thumbnail(const ssk_subject *subject, const ssk_options *options, blob **made) {
    return make_picture(subject, THUMBNAIL_SIDE, options, made);
}

static ssk_status make_large_picture(const ssk_subject *subject, const ssk_options *options, blob **made) {
    return make_picture(subject, PHOTO_SIDE, options, made);
}

static ssk_status make_mesh(const ssk_subject *subject, const ssk_options *options, blob **made) {
    ssk_buffer ply;
    ssk_status status = ssk_subject_ply(subject, PREVIEW_TRIANGLES, options, &ply);
    *made = status == SSK_OK ? blob_take(BYTES_TYPE, &ply) : NULL;
    return status;
}

typedef ssk_status preview_maker(const ssk_subject *subject, const ssk_options *options, blob **made);

static bool reply_with_made(request *r, preview_maker *make, const ssk_subject *subject,
                            const ssk_options *options) {
    blob *made;
    ssk_status status = make(subject, options, &made);
    if (status == SSK_OK)
        reply_blob(r, made);
    else if (!upload_is_blamed(r, status))
        refuse_file(r, status, ssk_last_error());
    return made;
}

/* ---- Of entries ---- */

typedef struct {
    cache *store;
    preview_maker *make;
    handler *again;
} preview_kind;

/* Runs first in the index's lane, so that a cached preview never waits behind one that is being made. */
static void reply_for_entry(request *r, const preview_kind *kind, const ssk_entry *entry) {
    ssk_subject subject = {.path = entry->path};
    ssk_options options = entry_options(r, entry);
    if (!entry_part(r, entry, &subject.part) ||
        request_is_unchanged(r, "%016" PRIx64 "%016" PRIx64 "-%d%d-%zu-%s", entry->hash[0], entry->hash[1],
                             (int)options.up, options.up_is_set, subject.part, ssk_version()))
        return;
    blob *cached = cache_get(kind->store, r->etag);
    if (cached) {
        reply_blob(r, cached);
    } else if (r->lane != LANE_PREVIEWS) {
        r->lane = LANE_PREVIEWS;
        r->next = kind->again;
    } else if (request_is_wanted(r) && entry_is_as_indexed(r, entry)) {
        bool is_made = reply_with_made(r, kind->make, &subject, &options);
        if (entry_is_as_indexed(r, entry) && is_made) /* it may have been swapped meanwhile */
            cache_put(kind->store, r->etag, r->body);
    }
}

static void reply_with_preview(request *r, const preview_kind *kind) {
    ssk_entries found;
    if (entries_find(r, r->id, &found))
        reply_for_entry(r, kind, found.entries);
    ssk_entries_free(&found);
}

void previews_entry_thumbnail(request *r) {
    reply_with_preview(r, &(preview_kind){&r->server->thumbnails, make_thumbnail, previews_entry_thumbnail});
}

void previews_entry_mesh(request *r) {
    reply_with_preview(r, &(preview_kind){&r->server->meshes, make_mesh, previews_entry_mesh});
}

/* ---- Of uploads ---- */

enum { KEY_SIZE = SECRET_SIZE + 20 };

/* The arguments decide what is drawn. */
static const char *key_for(const request *r, const char *id, char key[KEY_SIZE]) {
    static const char *const names[] = {"camera", "object", "with", "part", "matrix"};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = request_argument(r, names[i]);
        hash = XXH3_64bits_withSeed(value ? value : "", value ? strlen(value) : 0, hash);
    }
    snprintf(key, KEY_SIZE, "%s %016" PRIx64, id, hash);
    return key;
}

static bool draw_on_model(request *r, preview_maker *make, ssk_subject *subject) {
    ssk_entries found;
    if (!request_argument(r, "matrix"))
        return refuse(r, MHD_HTTP_BAD_REQUEST, "add ?matrix=, the 16 numbers of the result's pose");
    if (!request_numbers(r, "matrix", 16, (double *)subject->pose) ||
        !entries_find(r, request_argument(r, "with"), &found))
        return false;
    ssk_options options = entry_options(r, found.entries);
    subject->scan = subject->path;
    subject->path = found.entries->path;
    bool is_made = entry_part(r, found.entries, &subject->part) && entry_is_as_indexed(r, found.entries) &&
                   reply_with_made(r, make, subject, &options);
    is_made = entry_is_as_indexed(r, found.entries) && is_made;
    ssk_entries_free(&found);
    return is_made;
}

static bool draw_upload(request *r, preview_maker *make) {
    ssk_subject subject = {.path = r->upload->path, .has_object = request_argument(r, "object") != NULL};
    if (!request_camera(r, subject.camera) || !request_count(r, "object", 0, MOST_RESULTS, &subject.object))
        return false;
    if (request_argument(r, "with"))
        return draw_on_model(r, make, &subject);
    return reply_with_made(r, upload_is_photo(r) ? make_thumbnail : make, &subject, &r->server->options);
}

bool previews_make_for_upload(request *r) { return draw_upload(r, make_mesh); }

void previews_remember(request *r, const char *id) {
    char key[KEY_SIZE];
    cache_put(&r->server->meshes, key_for(r, id, key), r->body);
}

static void reply_for_upload(request *r, cache *store, preview_maker *make) {
    char key[KEY_SIZE];
    blob *cached = cache_get(store, key_for(r, r->id, key));
    if (cached)
        reply_blob(r, cached);
    else if (request_is_wanted(r) && upload_restore(r) && draw_upload(r, make))
        cache_put(store, key, r->body);
}

void previews_upload(request *r) { reply_for_upload(r, &r->server->meshes, make_mesh); }
void previews_upload_thumbnail(request *r) { reply_for_upload(r, &r->server->thumbnails, make_thumbnail); }

/* A page asks once for it, so it is not cached. */
void previews_upload_photo(request *r) {
    if (!request_is_wanted(r) || !upload_restore(r))
        return;
    if (upload_is_photo(r))
        reply_with_made(r, make_large_picture, &(ssk_subject){.path = r->upload->path, .uncropped = 1},
                        &r->server->options);
    else
        refuse(r, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "this upload is not a photo");
}
