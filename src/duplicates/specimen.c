#include "duplicates/specimen.h"

#include "base/memory.h"
#include "formats/traits.h"
#include "source/collection.h"
#include "source/fetch.h"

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

static bool is_slow_to_read(const specimen *known, const mesh_facts *facts) {
    const format_traits *format = format_of(known->entry->path);
    return format && format->is_meshed && facts->traits.triangles;
}

static void keep_mesh(const specimen *known, const mesh_facts *facts, blob_store *store, const shape *mesh) {
    if (!is_slow_to_read(known, facts))
        return;
    store_put(store, store_subkey(facts->geometry, "vertices"), mesh->vertices,
              mesh->vertex_count * sizeof *mesh->vertices);
    store_put(store, store_subkey(facts->geometry, "triangles"), mesh->triangles,
              mesh->triangle_count * sizeof *mesh->triangles);
}

static bool fetch_array(blob_store *store, content_hash key, void *bytes, size_t size) {
    return bytes && store_touch(store, key) && store_get(store, key, bytes, size);
}

static bool fetch_mesh(const specimen *known, const mesh_facts *facts, blob_store *store, shape *mesh) {
    *mesh = (shape){0};
    if (!is_slow_to_read(known, facts))
        return false;
    size_t vertices = facts->traits.vertices, triangles = facts->traits.triangles;
    *mesh = (shape){.vertices = memory_zeroed(vertices, sizeof *mesh->vertices),
                    .triangles = memory_zeroed(triangles, sizeof *mesh->triangles),
                    .vertex_count = vertices,
                    .triangle_count = triangles};
    if (fetch_array(store, store_subkey(facts->geometry, "vertices"), mesh->vertices,
                    vertices * sizeof *mesh->vertices) &&
        fetch_array(store, store_subkey(facts->geometry, "triangles"), mesh->triangles,
                    triangles * sizeof *mesh->triangles))
        return true;
    shape_free(mesh);
    return false;
}

/* ---- Reading ---- */

static ssk_status examine_mesh(const specimen *known, const shape *mesh, blob_store *store,
                               mesh_facts *facts) {
    facts->geometry = hash_geometry(mesh);
    TRY(signature_take(mesh, &facts->traits));
    keep_mesh(known, facts, store, mesh);
    return SSK_OK;
}

static ssk_status examine_parts(specimen *known, const item_list *items, blob_store *store) {
    double share = 0;
    if (items->part_count && !(known->parts = NEW(part_facts, items->part_count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < items->part_count; i++) {
        if (examine_mesh(known, &items->parts[i].mesh, store, &known->parts[i].mesh) != SSK_OK)
            return SSK_OK; /* one is too small to measure, so the file counts as one thing */
        known->parts[i].count = items->parts[i].count;
        share += items->parts[i].share * items->parts[i].count;
    }
    known->facts.part_count = items->part_count;
    known->facts.is_all_parts = share > 0.9999 && !(items->removed & ~(unsigned)ITEMS_STRAYS);
    return SSK_OK;
}

static ssk_status examine(specimen *known, shape *loaded, blob_store *store) {
    const ssk_entry *entry = known->entry;
    item_list items;
    known->facts =
        (shape_facts){.up = shape_up(loaded, &(ssk_options){.up = entry->up, .up_is_set = entry->up_is_set})};
    TRY(examine_mesh(known, loaded, store, &known->facts.whole));
    TRY(items_find(loaded, &items));
    ssk_status status = examine_parts(known, &items, store);
    items_free(&items);
    return status;
}

ssk_status specimen_examine(specimen *known, size_t memory, blob_store *store) {
    shape loaded;
    TRY(shape_read_within(known->entry->path, memory, &loaded));
    ssk_status status = error_about(known->entry->path, examine(known, &loaded, store));
    shape_free(&loaded);
    TRY(status);
    return specimen_verify(known->entry, memory); /* it may have changed during the reading */
}

/* The file has been read within the memory limit before. */
static ssk_status read_again(const specimen *known, shape *loaded) {
    TRY(shape_read(known->entry->path, loaded));
    return require_equal(known->entry, hash_geometry(loaded), known->facts.whole.geometry);
}

ssk_status specimen_load(const specimen *known, blob_store *store, surface *made) {
    const mesh_facts *facts = &known->facts.whole;
    shape loaded;
    *made = (surface){0};
    ssk_status status = SSK_OK;
    if (!fetch_mesh(known, facts, store, &loaded) && (status = read_again(known, &loaded)) == SSK_OK)
        keep_mesh(known, facts, store, &loaded);
    if (status == SSK_OK)
        status = error_about(known->entry->path, surface_create(&loaded, &facts->traits, made));
    shape_free(&loaded);
    return status;
}

static ssk_status find_part(const specimen *known, size_t part, item_list *items) {
    shape loaded = {0};
    ssk_status status = SSK_OK;
    if (!items->part_count && (status = read_again(known, &loaded)) == SSK_OK)
        status = error_about(known->entry->path, items_find(&loaded, items));
    shape_free(&loaded);
    TRY(status);
    content_hash found =
        part < items->part_count ? hash_geometry(&items->parts[part].mesh) : (content_hash){0};
    return require_equal(known->entry, found, known->parts[part].mesh.geometry);
}

ssk_status specimen_load_part(const specimen *known, size_t part, blob_store *store, item_list *items,
                              surface *made) {
    const mesh_facts *facts = &known->parts[part].mesh;
    shape kept;
    *made = (surface){0};
    bool was_kept = fetch_mesh(known, facts, store, &kept);
    if (!was_kept)
        TRY(find_part(known, part, items));
    ssk_status status = surface_create(was_kept ? &kept : &items->parts[part].mesh, &facts->traits, made);
    shape_free(&kept);
    return error_about(known->entry->path, status);
}
