#include "duplicates/specimen.h"

#include "base/memory.h"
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

ssk_status specimen_examine(const ssk_entry *entry, size_t memory, specimen *examined) {
    ssk_options reading = {.up = entry->up, .up_is_set = entry->up_is_set, .memory = memory};
    shape loaded;
    if (entry->views)
        return FAIL(SSK_UNSUPPORTED, "%s: ready-made views have no geometry to compare", entry->path);
    TRY(shape_read_within(entry->path, memory, &loaded));
    *examined = (specimen){.entry = entry,
                           .geometry = hash_geometry(&loaded),
                           .metres = loaded.metres,
                           .up = shape_up(&loaded, &reading)};
    signature_take(&loaded, &examined->traits);
    examined->centre =
        vector3_add(examined->traits.centre, (vector3){loaded.origin[0], loaded.origin[1], loaded.origin[2]});
    shape_free(&loaded);

    /* Last, so that a change during the reading shows too. */
    content_hash content;
    TRY(collection_hash(entry->path, &reading, &content));
    TRY(require_equal(entry, content, (content_hash){entry->hash[0], entry->hash[1]}));
    for (int i = 0; i < TRAITS; i++)
        if (!isfinite(examined->traits.traits[i]))
            return FAIL(SSK_UNSUPPORTED, "%s: its surface is too small to measure", entry->path);
    return SSK_OK;
}

ssk_status specimen_load(const specimen *known, surface *made) {
    shape loaded;
    *made = (surface){0};
    TRY(shape_read(known->entry->path, &loaded)); /* it has been read within the limit before */
    ssk_status status = require_equal(known->entry, hash_geometry(&loaded), known->geometry);
    if (status == SSK_OK)
        status = error_about(known->entry->path, surface_create(&loaded, &known->traits, made));
    shape_free(&loaded);
    return status;
}

/* The shape, its surface with the tree of boxes, and the tables that weld it. */
size_t specimen_bytes(const specimen *known) {
    const signature *s = &known->traits;
    return 40 * s->vertices + 90 * (s->triangles ? s->triangles : s->vertices);
}
