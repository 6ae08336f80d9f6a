/* The public calls that the server needs: shapes for its viewer, and its own loading. */
#include "base/memory.h"
#include "base/module.h"
#include "base/options.h"
#include "base/random.h"
#include "formats/image/image.h"
#include "sample/sample.h"
#include "shapeseek/index.h"
#include "source/collection.h"
#include "source/fetch.h"

#include <string.h>

enum { LEAST_LIMIT = 1000, MOST_LIMIT = 1 << 24, FINEST_GRID = 1024 };

/* ---- Shapes ---- */

struct cell_slot {
    uint32_t cell; /* from 1; 0 while the slot is free */
    uint32_t vertex, count;
    float mean[3];
};

/* Merges the vertices that share a cell of a grid into their mean. Everything is sized by the limit, so a
 * huge shape costs no more memory than a small one. */
typedef struct {
    const shape *source;
    ssk_preview *preview;
    size_t limit, slot_mask;
    int cells; /* along each axis */
    struct cell_slot *slots;
} merger;

static void round_vertex(const float from[3], int16_t to[3]) {
    for (int axis = 0; axis < 3; axis++)
        to[axis] = (int16_t)lrintf(fmaxf(-1, fminf(from[axis], 1)) * INT16_MAX);
}

static uint32_t cell_of(const merger *m, uint32_t vertex) {
    int cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        int along = (int)((m->source->vertices[vertex][axis] + 1) / 2 * (float)m->cells);
        cell = cell * m->cells + MAX(0, MIN(along, m->cells - 1));
    }
    return (uint32_t)cell + 1;
}

/* False when there is no room for another vertex. */
static bool merge_vertex(merger *m, uint32_t cell, uint32_t vertex, uint32_t *merged) {
    size_t place = random_seeded(cell).state & m->slot_mask;
    while (m->slots[place].cell && m->slots[place].cell != cell)
        place = (place + 1) & m->slot_mask;
    struct cell_slot *slot = &m->slots[place];
    if (!slot->cell) {
        if (m->preview->vertex_count == m->limit)
            return false;
        *slot = (struct cell_slot){.cell = cell, .vertex = (uint32_t)m->preview->vertex_count++};
    }
    slot->count++;
    for (int axis = 0; axis < 3; axis++)
        slot->mean[axis] += (m->source->vertices[vertex][axis] - slot->mean[axis]) / (float)slot->count;
    *merged = slot->vertex;
    return true;
}

/* False when the grid is too fine for the limit. */
static bool merge_mesh(merger *m) {
    ssk_preview *preview = m->preview;
    memset(m->slots, 0, (m->slot_mask + 1) * sizeof *m->slots);
    preview->vertex_count = preview->triangle_count = 0;
    for (size_t t = 0; t < m->source->triangle_count; t++) {
        const uint32_t *corners = m->source->triangles[t];
        uint32_t cells[3] = {cell_of(m, corners[0]), cell_of(m, corners[1]), cell_of(m, corners[2])};
        if (cells[0] == cells[1] || cells[1] == cells[2] || cells[2] == cells[0])
            continue;
        if (preview->triangle_count == m->limit)
            return false;
        for (int c = 0; c < 3; c++)
            if (!merge_vertex(m, cells[c], corners[c], &preview->triangles[preview->triangle_count][c]))
                return false;
        preview->triangle_count++;
    }
    return true;
}

/* One vertex at random from each run of the file, since a fixed stride would stripe a scanner's rows. */
static void thin_vertices(const shape *source, size_t limit, ssk_preview *preview) {
    size_t count = preview->vertex_count = MIN(source->vertex_count, limit);
    random_stream random = random_seeded(0);
    preview->triangle_count = 0;
    for (size_t v = 0; v < count; v++) {
        size_t first = v * source->vertex_count / count, end = (v + 1) * source->vertex_count / count;
        round_vertex(source->vertices[first + random_below(&random, end - first)], preview->vertices[v]);
    }
}

static ssk_status simplify_mesh(const shape *source, size_t limit, ssk_preview *preview) {
    size_t slot_count = 1;
    while (slot_count < 2 * limit)
        slot_count *= 2;
    merger m = {source, preview, limit, slot_count - 1, FINEST_GRID, NEW(struct cell_slot, slot_count)};
    if (!m.slots)
        return SSK_NO_MEMORY;
    while (!merge_mesh(&m)) /* in a grid of one cell, no triangle is left */
        m.cells = m.cells * 3 / 4;
    for (const struct cell_slot *slot = m.slots; slot < m.slots + slot_count; slot++)
        if (slot->cell)
            round_vertex(slot->mean, preview->vertices[slot->vertex]);
    free(m.slots);
    if (!preview->triangle_count) /* specks or slivers still show as points */
        thin_vertices(source, limit, preview);
    return SSK_OK;
}

static ssk_status reduce(const shape *source, size_t limit, ssk_preview *preview) {
    preview->vertices = memory_zeroed(MIN(source->vertex_count, limit), sizeof *preview->vertices);
    preview->triangles = memory_zeroed(MIN(source->triangle_count, limit), sizeof *preview->triangles);
    if (!preview->vertices || !preview->triangles)
        return SSK_NO_MEMORY;
    if (source->triangle_count && MAX(source->vertex_count, source->triangle_count) > limit)
        return simplify_mesh(source, limit, preview);
    thin_vertices(source, limit, preview);
    if ((preview->triangle_count = source->triangle_count))
        memcpy(preview->triangles, source->triangles, source->triangle_count * sizeof *source->triangles);
    return SSK_OK;
}

ssk_status ssk_preview_shape(const char *path, size_t limit, const ssk_options *options,
                             ssk_preview *preview) {
    shape loaded;
    ssk_options resolved;
    NOT_NULL(path, preview);
    *preview = (ssk_preview){0};
    if (limit < LEAST_LIMIT)
        return FAIL(SSK_INVALID, "a preview's limit must be at least %d, not %zu", LEAST_LIMIT, limit);
    if (image_is_recognised(path))
        return FAIL(SSK_UNSUPPORTED, "%s: an image cannot be turned in 3D", path);
    TRY(options_resolve(options, &resolved));
    TRY(shape_read_within(path, resolved.memory, &loaded));
    shape_normalise(&loaded, shape_up(&loaded, &resolved));
    ssk_status status = reduce(&loaded, MIN(limit, MOST_LIMIT), preview);
    shape_free(&loaded);
    if (status != SSK_OK)
        ssk_preview_free(preview);
    return status;
}

void ssk_preview_free(ssk_preview *preview) {
    if (!preview)
        return;
    free(preview->vertices);
    free(preview->triangles);
    *preview = (ssk_preview){0};
}

/* ---- The rest ---- */

int ssk_is_image(const char *path) { return path && image_is_recognised(path); }

ssk_status ssk_check_entry(const ssk_entry *entry) {
    content_hash hash;
    NOT_NULL(entry);
    NOT_NULL(entry->path);
    TRY(collection_hash(entry->path, &(ssk_options){.views = entry->views}, &hash));
    return hash_equal(hash, (content_hash){entry->hash[0], entry->hash[1]})
               ? SSK_OK
               : FAIL(SSK_DAMAGED, "%s: the file has changed since it was indexed", entry->path);
}

ssk_status ssk_load_module(const char *name, const char *purpose, const void **table) {
    NOT_NULL(name, purpose, table);
    return module_load(name, purpose, table);
}
