#include "serve/previews.h"

#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/server.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>

enum { THUMBNAIL_SIDE = 320 };

ssk_status previews_make_thumbnail(const char *path, const ssk_options *options, blob **made) {
    ssk_buffer png;
    ssk_status status = ssk_preview_picture(path, THUMBNAIL_SIDE, options, &png);
    *made = status == SSK_OK ? blob_create("image/png", png.bytes, png.size) : NULL;
    ssk_buffer_free(&png);
    return status;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the numbers of a PLY file are copied as they are");

static blob *as_ply(const ssk_preview *shape) {
    char header[256];
    size_t header_size =
        (size_t)snprintf(header, sizeof header,
                         "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
                         "property short x\nproperty short y\nproperty short z\nelement face %zu\n"
                         "property list uchar uint vertex_indices\nend_header\n",
                         shape->vertex_count, shape->triangle_count);
    size_t vertices_size = shape->vertex_count * sizeof *shape->vertices,
           face_size = 1 + sizeof *shape->triangles;
    blob *ply = blob_create("application/octet-stream", NULL,
                            header_size + vertices_size + shape->triangle_count * face_size);
    if (!ply)
        return NULL;
    char *face = mempcpy(mempcpy(ply->bytes, header, header_size), shape->vertices, vertices_size);
    for (size_t t = 0; t < shape->triangle_count; t++, face += face_size) {
        face[0] = 3;
        memcpy(face + 1, shape->triangles[t], sizeof *shape->triangles);
    }
    return ply;
}

ssk_status previews_make_mesh(const char *path, const ssk_options *options, blob **made) {
    ssk_preview shape;
    ssk_status status = ssk_preview_shape(path, PREVIEW_TRIANGLES, options, &shape);
    *made = status == SSK_OK ? as_ply(&shape) : NULL;
    ssk_preview_free(&shape);
    return status;
}

/* ---- Of entries ---- */

typedef struct {
    cache *store;
    ssk_status (*make)(const char *path, const ssk_options *options, blob **made);
    handler *again;
} preview_kind;

/* Whatever has taken the file's place, such as a link to a private file, was never indexed. */
static bool is_as_indexed(request *r, const ssk_entry *entry) {
    return ssk_check_entry(entry) == SSK_OK || refuse(r, MHD_HTTP_CONFLICT, "%s", ssk_last_error());
}

/* The server's --up holds over the one that the entry was read with. */
static ssk_options options_for(const server *s, const ssk_entry *entry) {
    ssk_options options = s->options;
    if (!options.up_is_set) {
        options.up = entry->up;
        options.up_is_set = entry->up_is_set;
    }
    return options;
}

/* A page that has moved on has hung up on the pictures that it was still waiting for. */
static bool is_wanted(request *r) {
    return poll(&(struct pollfd){.fd = r->socket, .events = POLLRDHUP}, 1, 0) <= 0 ||
           refuse(r, MHD_HTTP_BAD_REQUEST, "the client has closed the connection");
}

static void make_preview(request *r, const preview_kind *kind, const ssk_entry *entry,
                         const ssk_options *options) {
    if (!is_wanted(r) || !is_as_indexed(r, entry))
        return;
    blob *made;
    ssk_status status = kind->make(entry->path, options, &made);
    if (status == SSK_OK)
        reply_blob(r, made);
    else
        refuse_file(r, status, ssk_last_error());
    if (is_as_indexed(r, entry)) /* it may have been swapped meanwhile */
        cache_put(kind->store, r->etag, made);
}

/* Runs first in the index's lane, so that a cached preview never waits behind one that is being made. */
static void reply_with_preview(request *r, const preview_kind *kind) {
    ssk_entries found;
    if (!entries_find(r, &found))
        return;
    const ssk_entry *entry = found.entries;
    ssk_options options = options_for(r->server, entry);
    if (!request_is_unchanged(r, "%016" PRIx64 "%016" PRIx64 "-%d%d-%s", entry->hash[0], entry->hash[1],
                              (int)options.up, options.up_is_set, ssk_version())) {
        blob *cached = cache_get(kind->store, r->etag);
        if (cached) {
            reply_blob(r, cached);
        } else if (r->lane == LANE_PREVIEWS) {
            make_preview(r, kind, entry, &options);
        } else {
            r->lane = LANE_PREVIEWS;
            r->next = kind->again;
        }
    }
    ssk_entries_free(&found);
}

void previews_entry_thumbnail(request *r) {
    reply_with_preview(
        r, &(preview_kind){&r->server->thumbnails, previews_make_thumbnail, previews_entry_thumbnail});
}

void previews_entry_mesh(request *r) {
    reply_with_preview(r, &(preview_kind){&r->server->meshes, previews_make_mesh, previews_entry_mesh});
}
