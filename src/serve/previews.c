#include "serve/previews.h"

#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/server.h"

#include <inttypes.h>

enum { THUMBNAIL_SIDE = 320 };

static ssk_status make_thumbnail(const ssk_subject *subject, const ssk_options *options, blob **made) {
    ssk_buffer png;
    ssk_status status = ssk_subject_picture(subject, THUMBNAIL_SIDE, options, &png);
    *made = status == SSK_OK ? blob_take("image/png", &png) : NULL;
    return status;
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

bool previews_make_for_upload(request *r) {
    const char *path = r->upload->path;
    return reply_with_made(r, ssk_is_image(path) ? make_thumbnail : make_mesh, &(ssk_subject){.path = path},
                           &r->server->options);
}

void previews_upload(request *r) {
    blob *cached = cache_get(&r->server->meshes, r->id);
    if (cached)
        reply_blob(r, cached);
    else if (upload_restore(r) && previews_make_for_upload(r))
        cache_put(&r->server->meshes, r->id, r->body);
}
