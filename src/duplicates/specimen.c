#include "duplicates/specimen.h"

#include "base/memory.h"
#include "formats/traits.h"
#include "source/collection.h"
#include "source/fetch.h"

#include <string.h>

static content_hash hash_geometry(const shape *source) {
    content_hash parts[2] = {hash_bytes(source->vertices, source->vertex_count * sizeof *source->vertices)};
    if (source->triangle_count)
        parts[1] = hash_bytes(source->triangles, source->triangle_count * sizeof *source->triangles);
    return hash_bytes(parts, sizeof parts);
}

static ssk_status require_equal(const ssk_entry *entry, content_hash now, content_hash before) {
    if (hash_equal(now, before))
        return SSK_OK;
    return FAIL(SSK_IO, "%s: changed since it was indexed; update the index", entry->path);
}

ssk_status specimen_verify(const ssk_entry *entry, size_t memory) {
    if (entry->views)
        return FAIL(SSK_UNSUPPORTED, "%s: ready-made views have no geometry to compare", entry->path);
    content_hash content;
    TRY(collection_hash(entry->path, &(ssk_options){.memory = memory}, &content));
    return require_equal(entry, content, (content_hash){.low = entry->hash[0], .high = entry->hash[1]});
}

/* ---- Meshes in the store ---- */

static bool is_slow_to_read(const specimen *known) {
    const format_traits *format = format_of(known->entry->path);
    return format && format->is_meshed && known->facts.traits.triangles;
}

static content_hash array_key(const specimen *known, const char *array) {
    content_hash parts[] = {known->facts.geometry, hash_bytes(array, strlen(array))};
    return hash_bytes(parts, sizeof parts);
}

static void keep_mesh(const specimen *known, blob_store *store, const shape *mesh) {
    if (!is_slow_to_read(known))
        return;
    store_put(store, array_key(known, "vertices"), mesh->vertices,
              mesh->vertex_count * sizeof *mesh->vertices);
    store_put(store, array_key(known, "triangles"), mesh->triangles,
              mesh->triangle_count * sizeof *mesh->triangles);
}

static bool fetch_array(const specimen *known, blob_store *store, const char *array, void *bytes,
                        size_t size) {
    return bytes && store_touch(store, array_key(known, array)) &&
           store_get(store, array_key(known, array), bytes, size);
}

static bool fetch_mesh(const specimen *known, blob_store *store, shape *mesh) {
    if (!is_slow_to_read(known))
        return false;
    size_t vertices = known->facts.traits.vertices, triangles = known->facts.traits.triangles;
    *mesh = (shape){.vertices = memory_zeroed(vertices, sizeof *mesh->vertices),
                    .triangles = memory_zeroed(triangles, sizeof *mesh->triangles),
                    .vertex_count = vertices,
                    .triangle_count = triangles};
    if (fetch_array(known, store, "vertices", mesh->vertices, vertices * sizeof *mesh->vertices) &&
        fetch_array(known, store, "triangles", mesh->triangles, triangles * sizeof *mesh->triangles))
        return true;
    shape_free(mesh);
    return false;
}

/* ---- Reading ---- */

ssk_status specimen_examine(specimen *known, size_t memory, blob_store *store) {
    const ssk_entry *entry = known->entry;
    shape loaded;
    TRY(shape_read_within(entry->path, memory, &loaded));
    known->facts.geometry = hash_geometry(&loaded);
    known->facts.up = shape_up(&loaded, &(ssk_options){.up = entry->up, .up_is_set = entry->up_is_set});
    ssk_status status = error_about(entry->path, signature_take(&loaded, &known->facts.traits));
    if (status == SSK_OK)
        keep_mesh(known, store, &loaded);
    shape_free(&loaded);
    TRY(status);
    return specimen_verify(entry, memory); /* it may have changed during the reading */
}

ssk_status specimen_load(const specimen *known, blob_store *store, surface *made) {
    shape loaded;
    *made = (surface){0};
    bool was_kept = fetch_mesh(known, store, &loaded);
    if (!was_kept)
        TRY(shape_read(known->entry->path, &loaded)); /* it has been read within the limit before */
    ssk_status status = require_equal(known->entry, hash_geometry(&loaded), known->facts.geometry);
    if (status == SSK_OK && !was_kept)
        keep_mesh(known, store, &loaded);
    if (status == SSK_OK)
        status = error_about(known->entry->path, surface_create(&loaded, &known->facts.traits, made));
    shape_free(&loaded);
    return status;
}
