/* The public calls that the server needs: shapes for its viewer, pictures, and its own loading. */
#include "base/memory.h"
#include "base/module.h"
#include "base/options.h"
#include "base/random.h"
#include "image/image.h"
#include "image/thumbnail.h"
#include "shape/collection.h"
#include "shape/fetch.h"
#include "shape/sample.h"

#include <png.h>
#include <string.h>

enum { LEAST_LIMIT = 1000, MOST_LIMIT = 1 << 24, FINEST_GRID = 1024 };

static ssk_status read_upright(const char *path, const ssk_options *given, shape *loaded) {
    ssk_options options;
    TRY(options_resolve(given, &options));
    TRY(shape_read_within(path, options.memory, loaded));
    shape_normalise(loaded, shape_up(loaded, &options));
    return SSK_OK;
}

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
    NOT_NULL(path, preview);
    *preview = (ssk_preview){0};
    if (limit < LEAST_LIMIT)
        return FAIL(SSK_INVALID, "a preview's limit must be at least %d, not %zu", LEAST_LIMIT, limit);
    if (image_is_recognised(path))
        return FAIL(SSK_UNSUPPORTED, "%s: an image cannot be turned in 3D", path);
    TRY(read_upright(path, options, &loaded));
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

/* ---- Pictures ---- */

enum { FINER = 2, BACKGROUND = 255, DARKEST = 38, LIGHTEST = 230, RGBA = 4 }; /* the greys are render.c's */

/* The rendered pixels that a picture's pixel covers give its shade and its opacity. The colours are those of
 * data/serve/painter.js. */
static void tint_pixel(const uint8_t *greys, size_t stride, uint8_t pixel[RGBA]) {
    static const int dark[3] = {38, 64, 120}, light[3] = {168, 199, 250};
    int covered = 0, sum = 0;
    for (int i = 0; i < FINER * FINER; i++) {
        int grey = greys[i / FINER * stride + i % FINER];
        if (grey != BACKGROUND) {
            covered++;
            sum += MAX(0, MIN(grey, LIGHTEST) - DARKEST);
        }
    }
    for (int c = 0; c < 3 && covered; c++)
        pixel[c] = (uint8_t)(dark[c] + (light[c] - dark[c]) * sum / (covered * (LIGHTEST - DARKEST)));
    pixel[3] = (uint8_t)(255 * covered / (FINER * FINER));
}

static ssk_status encode_tinted(const uint8_t *view, size_t side, ssk_buffer *png) {
    png_image header = {
        .version = PNG_IMAGE_VERSION, .format = PNG_FORMAT_RGBA, .flags = PNG_IMAGE_FLAG_FAST};
    header.width = header.height = (png_uint_32)side;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    uint8_t *pixels = NEW(uint8_t, RGBA * side * side);
    ssk_status status = pixels && (png->bytes = NEW(char, size)) ? SSK_OK : SSK_NO_MEMORY;
    for (size_t i = 0; status == SSK_OK && i < side * side; i++)
        tint_pixel(view + FINER * (i / side * FINER * side + i % side), FINER * side, pixels + RGBA * i);
    if (status == SSK_OK && !png_image_write_to_memory(&header, png->bytes, &size, 0, pixels, 0, NULL))
        status = FAIL(SSK_NO_MEMORY, "%s", header.message);
    png->size = size;
    free(pixels);
    return status;
}

ssk_status ssk_preview_picture(const char *path, int side, const ssk_options *options, ssk_buffer *png) {
    NOT_NULL(path, png);
    *png = (ssk_buffer){0};
    if (side < 1 || side > SAMPLE_MAX_SIDE / FINER)
        return FAIL(SSK_INVALID, "a picture's side must be from 1 to %d pixels, not %d",
                    SAMPLE_MAX_SIDE / FINER, side);
    if (image_is_recognised(path))
        return image_thumbnail(path, side, png);
    const sample_settings settings = {.views = 1,
                                      .side = FINER * side,
                                      .supersample = 1,
                                      .framing = FRAMING_TIGHT,
                                      .elevation = 25,
                                      .azimuth = -35};
    shape loaded;
    sampler *buffers = NULL;
    TRY(read_upright(path, options, &loaded));
    uint8_t *view = memory_aligned(sample_view_bytes(&settings));
    ssk_status status = view ? sampler_create(&settings, &buffers) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = sample_views(buffers, &loaded, 1, view);
    if (status == SSK_OK)
        status = encode_tinted(view, (size_t)side, png);
    if (status != SSK_OK)
        ssk_buffer_free(png);
    sampler_free(buffers);
    free(view);
    shape_free(&loaded);
    return error_about(path, status);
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
