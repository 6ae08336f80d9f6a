#include "geometry/surface.h"

#include "base/memory.h"
#include "geometry/moments.h"
#include "geometry/nearest.h"
#include "geometry/number_table.h"
#include "geometry/sags.h"

#include <string.h>

enum { THICKNESS_SAMPLES = 48 };

static uint32_t weld_vertex(surface *s, number_table *seen, const float point[3]) {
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
    number_table seen = {.slots = NEW(uint32_t, 2 * source->vertex_count), .size = 2 * source->vertex_count};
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

static double area_of(const surface *s, size_t triangle) {
    return s->area > 0 ? vector3_length(shape_normal(&s->mesh, triangle)) / 2 : 1;
}

void surface_sample(const surface *s, size_t count, surface_point *points) {
    double spacing = (s->area > 0 ? s->area : (double)s->mesh.triangle_count) / (double)count;
    double passed = area_of(s, s->boxed[0]);
    for (size_t i = 0, place = 0; i < count; i++) {
        while (passed < ((double)i + 0.5) * spacing && place + 1 < s->mesh.triangle_count)
            passed += area_of(s, s->boxed[++place]);
        /* A sequence of low discrepancy, folded into the triangle. */
        size_t t = s->boxed[place];
        double u = fmod((double)(i + 1) * 0.7548776662, 1), v = fmod((double)(i + 1) * 0.5698402910, 1);
        bool folded = u + v > 1;
        vector3 first = shape_corner(&s->mesh, t, 0), at = first;
        at = vector3_step(at, vector3_sub(shape_corner(&s->mesh, t, 1), first), folded ? 1 - u : u);
        at = vector3_step(at, vector3_sub(shape_corner(&s->mesh, t, 2), first), folded ? 1 - v : v);
        points[i] = (surface_point){.at = at, .triangle = t};
    }
}

static int rising(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The lower quartile of the way to the next face along the normal. A doubled face is no wall. */
static double measure_thickness(const surface *s) {
    surface_point points[THICKNESS_SAMPLES];
    double ways[THICKNESS_SAMPLES];
    surface_sample(s, THICKNESS_SAMPLES, points);
    for (int i = 0; i < THICKNESS_SAMPLES; i++)
        ways[i] =
            nearest_along(s, points[i].at, vector3_unit(shape_normal(&s->mesh, points[i].triangle)), 1e-5);
    qsort(ways, THICKNESS_SAMPLES, sizeof *ways, rising);
    return ways[THICKNESS_SAMPLES / 4];
}

ssk_status surface_create(const shape *source, const signature *traits, surface *made) {
    size_t count = facet_count(source);
    *made = (surface){.traits = traits,
                      .mesh = {.vertices = memory_zeroed(source->vertex_count, sizeof *source->vertices),
                               .triangles = memory_zeroed(count, sizeof *source->triangles),
                               .triangle_count = count},
                      .sags = NEW(float, count),
                      .bends = memory_zeroed(count, sizeof *made->bends),
                      .open_edges = NEW(uint8_t, count)};
    if (!made->mesh.vertices || !made->mesh.triangles || !made->sags || !made->bends || !made->open_edges)
        return SSK_NO_MEMORY;
    TRY(weld(source, made));
    if (source->triangle_count)
        TRY(sags_prepare(source, made));
    TRY(nearest_prepare(made));
    made->area = shape_area(&made->mesh);
    made->thickness = made->area > 0 ? measure_thickness(made) : INFINITY;
    return SSK_OK;
}

void surface_free(surface *unused) {
    shape_free(&unused->mesh);
    free(unused->sags);
    free(unused->bends);
    free(unused->on_curved_face);
    free(unused->open_edges);
    free(unused->boxes);
    free(unused->boxed);
    *unused = (surface){0};
}
