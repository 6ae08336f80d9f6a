#include "index/reread.h"

#include "base/memory.h"
#include "base/store.h"
#include "source/collection.h"
#include "source/fetch.h"

#include <string.h>

/* What a comparison needs of a mesh beside its arrays. */
typedef struct {
    double origin[3], metres, deflection;
    shape_measures original;
} mesh_header;

ssk_status entry_verify(const ssk_entry *indexed, const ssk_options *options) {
    content_hash hash;
    TRY(collection_hash(indexed->path, &(ssk_options){.views = indexed->views, .memory = options->memory},
                        &hash));
    return hash_equal(hash, (content_hash){.low = indexed->hash[0], .high = indexed->hash[1]})
               ? SSK_OK
               : FAIL(SSK_DAMAGED, "%s: the file has changed since it was indexed", indexed->path);
}

static bool fetch_blob(blob_store *store, content_hash key, const char *name, void *bytes, size_t size) {
    key = store_subkey(key, name);
    return bytes && store_touch(store, key) && store_get(store, key, bytes, size);
}

static bool fetch_mesh(blob_store *store, content_hash key, const item_outline *outline, shape *mesh) {
    mesh_header header;
    if (!fetch_blob(store, key, "header", &header, sizeof header))
        return false;
    *mesh = (shape){.vertices = memory_zeroed(outline->vertices, sizeof *mesh->vertices),
                    .triangles = memory_zeroed(outline->triangles, sizeof *mesh->triangles),
                    .vertex_count = outline->vertices,
                    .triangle_count = outline->triangles,
                    .metres = header.metres,
                    .deflection = header.deflection,
                    .original = header.original};
    memcpy(mesh->origin, header.origin, sizeof header.origin);
    if (fetch_blob(store, key, "vertices", mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices) &&
        fetch_blob(store, key, "triangles", mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles))
        return true;
    shape_free(mesh);
    return false;
}

static void keep_mesh(blob_store *store, content_hash key, const shape *mesh) {
    mesh_header header = {.metres = mesh->metres, .deflection = mesh->deflection, .original = mesh->original};
    size_t vertex_bytes = mesh->vertex_count * sizeof *mesh->vertices;
    size_t triangle_bytes = mesh->triangle_count * sizeof *mesh->triangles;
    memcpy(header.origin, mesh->origin, sizeof header.origin);
    store_make_room(store, 3, MAX(vertex_bytes, triangle_bytes), 1);
    store_put(store, store_subkey(key, "vertices"), mesh->vertices, vertex_bytes);
    store_put(store, store_subkey(key, "triangles"), mesh->triangles, triangle_bytes);
    store_put(store, store_subkey(key, "header"), &header, sizeof header);
}

static ssk_status read_item(const ssk_entry *indexed, const entry_item *item, size_t memory,
                            blob_store *store, shape *mesh) {
    const uint64_t words[] = {indexed->hash[0], indexed->hash[1], item->number, item->outline.mesh};
    content_hash key = hash_bytes(words, sizeof words);
    if (fetch_mesh(store, key, &item->outline, mesh))
        return SSK_OK;
    TRY(shape_read_within(indexed->path, memory, mesh));
    TRY(items_take(mesh, item->number));
    if (store->folder && mesh_hash(mesh) == item->outline.mesh)
        keep_mesh(store, key, mesh);
    return SSK_OK;
}

ssk_status entry_read_item(const ssk_entry *indexed, const entry_item *item, const ssk_options *options,
                           shape *mesh) {
    blob_store store = {0};
    *mesh = (shape){0};
    TRY(entry_verify(indexed, options));
    if (item->outline.is_cad)
        store_open(&store); /* after a failure it keeps nothing */
    ssk_status status = read_item(indexed, item, options->memory, &store, mesh);
    store_close(&store);
    return status;
}
