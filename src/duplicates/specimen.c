#include "duplicates/specimen.h"

#include "base/memory.h"
#include "geometry/content.h"
#include "source/collection.h"
#include "source/fetch.h"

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

static ssk_status examine_mesh(const shape *mesh, mesh_facts *facts) {
    facts->geometry = hash_geometry(mesh);
    return signature_take(mesh, &facts->traits);
}

static ssk_status examine_parts(specimen *known, const item_list *items) {
    double share = 0;
    if (items->part_count && !(known->parts = NEW(part_facts, items->part_count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < items->part_count; i++) {
        if (examine_mesh(&items->parts[i].mesh, &known->parts[i].mesh) != SSK_OK)
            return SSK_OK; /* one is too small to measure, so the file counts as one thing */
        known->parts[i].count = items->parts[i].count;
        share += items->parts[i].share * items->parts[i].count;
    }
    known->facts.part_count = items->part_count;
    known->facts.is_all_parts = share > 0.9999 && !(items->removed & ~(unsigned)ITEMS_STRAYS);
    return SSK_OK;
}

static ssk_status examine(specimen *known, shape *loaded) {
    const ssk_entry *entry = known->entry;
    item_list items;
    known->facts =
        (shape_facts){.up = shape_up(loaded, &(ssk_options){.up = entry->up, .up_is_set = entry->up_is_set})};
    TRY(examine_mesh(loaded, &known->facts.whole));
    TRY(items_find(loaded, &items));
    ssk_status status = examine_parts(known, &items);
    items_free(&items);
    return status;
}

ssk_status specimen_examine(specimen *known, size_t memory) {
    shape loaded;
    TRY(shape_read_indexed(known->entry->path, memory, &loaded));
    ssk_status status = error_about(known->entry->path, examine(known, &loaded));
    shape_free(&loaded);
    TRY(status);
    return specimen_verify(known->entry, memory); /* it may have changed during the reading */
}

/* The file has been read within the memory limit before. */
static ssk_status read_again(const specimen *known, shape *loaded) {
    TRY(shape_read_indexed(known->entry->path, 0, loaded));
    return require_equal(known->entry, hash_geometry(loaded), known->facts.whole.geometry);
}

ssk_status specimen_load(const specimen *known, surface *made) {
    shape loaded = {0};
    *made = (surface){0};
    ssk_status status = read_again(known, &loaded);
    if (status == SSK_OK)
        status = error_about(known->entry->path, surface_create(&loaded, &known->facts.whole.traits, made));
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

ssk_status specimen_load_part(const specimen *known, size_t part, item_list *items, surface *made) {
    *made = (surface){0};
    TRY(find_part(known, part, items));
    return error_about(known->entry->path,
                       surface_create(&items->parts[part].mesh, &known->parts[part].mesh.traits, made));
}
