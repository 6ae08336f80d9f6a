#include "index/facts.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_FACETS_OF_SMALL = 2000 };

/* A large shape's size may fall short by a few percent, which counts thrice in its bulk. */
static const double BULK_TOLERANCE = 0.1;

void outline_add_signature(item_outline *outline, const signature *taken) {
    outline->has_signature = true;
    memcpy(outline->traits, taken->traits, sizeof outline->traits);
    for (int axis = 0; axis < 3; axis++)
        outline->spreads[axis] = (float)taken->spreads[axis];
    outline->grain = (float)taken->grain;
    outline->full_area = taken->full_area;
}

uint64_t mesh_hash(const shape *item) {
    uint64_t hashes[2] = {hash_bytes(item->vertices, item->vertex_count * sizeof *item->vertices).low};
    if (item->triangle_count)
        hashes[1] = hash_bytes(item->triangles, item->triangle_count * sizeof *item->triangles).low;
    return hash_bytes(hashes, sizeof hashes).low | 1;
}

item_outline outline_of(const shape *item) {
    item_outline made = {.mesh = mesh_hash(item),
                         .triangles = (uint32_t)item->triangle_count,
                         .vertices = (uint32_t)item->vertex_count,
                         .is_cad = item->deflection > 0};
    bool is_small = (made.triangles ? made.triangles : made.vertices) <= MOST_FACETS_OF_SMALL;
    signature taken;
    if ((is_small || made.is_cad) && signature_take(item, &taken) == SSK_OK)
        outline_add_signature(&made, &taken);
    return made;
}

entry_item item_of(const encoded_item *encoded, item_outline outline) {
    entry_item item = {.number = encoded->number,
                       .count = encoded->count,
                       .share = MIN(encoded->share * (float)encoded->count, 1),
                       .size = encoded->size,
                       .volume = encoded->volume,
                       .geometry = encoded->geometry,
                       .outline = outline};
    memcpy(item.name, encoded->name, sizeof item.name);
    memcpy(item.extent, encoded->extent, sizeof item.extent);
    return item;
}

static signature signature_from(const item_outline *outline) {
    signature made = {.spreads = {outline->spreads[0], outline->spreads[1], outline->spreads[2]},
                      .grain = outline->grain,
                      .full_area = outline->full_area,
                      .triangles = outline->triangles};
    memcpy(made.traits, outline->traits, sizeof made.traits);
    return made;
}

copy_odds odds_of_copy(const entry_item *a, const entry_item *b) {
    const item_outline *first = &a->outline, *second = &b->outline;
    if (!first->mesh || !second->mesh || !first->triangles != !second->triangles)
        return COPY_NO;
    if (first->mesh == second->mesh)
        return COPY_IDENTICAL;
    if (first->has_signature && second->has_signature) {
        signature pair[] = {signature_from(first), signature_from(second)};
        return signatures_may_match(pair, pair + 1) ? COPY_LIKELY : COPY_NO;
    }
    if (a->volume > 0 && b->volume > 0)
        return sizes_agree(a->volume / pow(a->size, 3), b->volume / pow(b->size, 3), BULK_TOLERANCE)
                   ? COPY_POSSIBLE
                   : COPY_NO;
    bool is_cut_alike =
        first->triangles ? first->triangles == second->triangles : first->vertices == second->vertices;
    return is_cut_alike || first->is_cad || second->is_cad ? COPY_POSSIBLE : COPY_NO;
}
