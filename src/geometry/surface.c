#include "geometry/surface.h"

#include "base/memory.h"
#include "base/random.h"
#include "geometry/moments.h"
#include "geometry/nearest.h"

#include <string.h>

/* A bend of under 26 degrees is taken for a curve, so a circle may have as few as 14 sides. */
static const double smooth_cosine = 0.9, folded_cosine = -0.9999;
static const double sag_margin = 1.25, greatest_sag = 0.015;

/* An open hash table whose slots hold a number plus 1. */
typedef struct {
    uint32_t *slots;
    size_t size;
} table;

static size_t first_slot(const table *t, uint64_t key) {
    return (size_t)((random_bits(&(random_stream){key}) >> 32) * t->size >> 32);
}

static size_t next_slot(const table *t, size_t slot) { return slot + 1 < t->size ? slot + 1 : 0; }

static uint32_t weld_vertex(surface *s, table *seen, const float point[3]) {
    float p[3];
    uint32_t bits[3];
    vector3 turned = vector3_transform(s->traits->axes, vector3_sub(vector3_load(point), s->traits->centre));
    vector3_store(p, vector3_scale(turned, 1 / s->traits->radius));
    memcpy(bits, p, sizeof bits);
    size_t slot = first_slot(seen, ((uint64_t)bits[0] << 32 | bits[1]) + bits[2] * UINT64_C(0x10001000193));
    for (; seen->slots[slot]; slot = next_slot(seen, slot)) {
        const float *other = s->mesh.vertices[seen->slots[slot] - 1];
        if (other[0] == p[0] && other[1] == p[1] && other[2] == p[2])
            return seen->slots[slot] - 1;
    }
    memcpy(s->mesh.vertices[s->mesh.vertex_count], p, sizeof p);
    seen->slots[slot] = (uint32_t)++s->mesh.vertex_count;
    return seen->slots[slot] - 1;
}

static ssk_status weld(const shape *source, surface *s) {
    table seen = {NEW(uint32_t, 2 * source->vertex_count), 2 * source->vertex_count};
    uint32_t *numbers = NEW(uint32_t, source->vertex_count); /* plus 1 */
    ssk_status status = seen.slots && numbers ? SSK_OK : SSK_NO_MEMORY;
    for (size_t t = 0; status == SSK_OK && t < s->mesh.triangle_count; t++)
        for (int c = 0; c < 3; c++) {
            size_t v = source->triangle_count ? source->triangles[t][c] : t;
            if (!numbers[v])
                numbers[v] = weld_vertex(s, &seen, source->vertices[v]) + 1;
            s->mesh.triangles[t][c] = numbers[v] - 1;
        }
    free(seen.slots);
    free(numbers);
    return status;
}

/* Edge 3 t + c goes from corner c of triangle t to the next. Corner 2 of an edge is the one opposite. */
static uint32_t edge_corner(const surface *s, uint32_t edge, uint32_t corner) {
    return s->mesh.triangles[edge / 3][(edge + corner) % 3];
}

static uint64_t edge_key(const surface *s, uint32_t edge) {
    uint64_t a = edge_corner(s, edge, 0), b = edge_corner(s, edge, 1);
    return MIN(a, b) << 32 | MAX(a, b);
}

/* A chord of width w that bends by a from the next lies w a / 8 inside its arc. Winding plays no part. */
static void join_edges(surface *s, const uint32_t edges[2]) {
    vector3 start = surface_vertex(s, edge_corner(s, edges[0], 0)), arms[2];
    vector3 along = vector3_unit(vector3_sub(surface_vertex(s, edge_corner(s, edges[0], 1)), start));
    for (int i = 0; i < 2; i++)
        arms[i] = off_axis(vector3_sub(surface_vertex(s, edge_corner(s, edges[i], 2)), start), along);
    double widths[] = {vector3_length(arms[0]), vector3_length(arms[1])};
    double cosine = -vector3_dot(arms[0], arms[1]) / (widths[0] * widths[1]);
    if (!(cosine > folded_cosine)) /* a sheet's other side, or a triangle of no area */
        return;
    double bend = cosine > smooth_cosine ? sqrt(MAX(2 - 2 * cosine, 0)) : 0;
    for (int i = 0; i < 2; i++) {
        s->open_edges[edges[i] / 3] &= ~(1U << edges[i] % 3);
        s->sags[edges[i] / 3] += (float)(sag_margin * MIN(widths[0], widths[1]) * bend / 8);
    }
}

static ssk_status measure_sags(surface *s) {
    size_t count = s->mesh.triangle_count;
    table seen = {NEW(uint32_t, 4 * count), 4 * count};
    if (!seen.slots)
        return SSK_NO_MEMORY;
    memset(s->open_edges, 7, count);
    for (uint32_t edge = 0; edge < 3 * count; edge++) {
        uint64_t key = edge_key(s, edge);
        size_t slot = first_slot(&seen, key);
        while (seen.slots[slot] && edge_key(s, seen.slots[slot] - 1) != key)
            slot = next_slot(&seen, slot);
        if (seen.slots[slot])
            join_edges(s, (uint32_t[]){seen.slots[slot] - 1, edge});
        seen.slots[slot] = edge + 1;
    }
    free(seen.slots);
    for (size_t t = 0; t < count; t++) {
        s->sags[t] = (float)MIN(s->sags[t], greatest_sag);
        for (int c = 0; c < 3; c++) {
            float *around = s->vertex_sags + s->mesh.triangles[t][c];
            *around = MAX(*around, s->sags[t]);
        }
    }
    return SSK_OK;
}

ssk_status surface_create(const shape *source, const signature *traits, surface *made) {
    size_t count = facet_count(source);
    *made = (surface){.traits = traits,
                      .mesh = {.vertices = memory_zeroed(source->vertex_count, sizeof *source->vertices),
                               .triangles = memory_zeroed(count, sizeof *source->triangles),
                               .triangle_count = count},
                      .sags = NEW(float, count),
                      .vertex_sags = NEW(float, source->vertex_count),
                      .open_edges = NEW(uint8_t, count)};
    if (!made->mesh.vertices || !made->mesh.triangles || !made->sags || !made->vertex_sags ||
        !made->open_edges)
        return SSK_NO_MEMORY;
    TRY(weld(source, made));
    if (source->triangle_count)
        TRY(measure_sags(made));
    return nearest_prepare(made);
}

void surface_free(surface *unused) {
    shape_free(&unused->mesh);
    free(unused->sags);
    free(unused->vertex_sags);
    free(unused->open_edges);
    free(unused->boxes);
    free(unused->boxed);
    *unused = (surface){0};
}
