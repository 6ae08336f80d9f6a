#include "items/subset.h"

#include "items/bulk.h"
#include "items/sets.h"

#include <string.h>

static void *copied(const void *array, size_t count, size_t size) {
    void *copy = memory_zeroed(count, size);
    return copy && count ? memcpy(copy, array, count * size) : copy;
}

ssk_status shape_copy(const shape *source, shape *copy) {
    *copy = *source;
    copy->vertices =
        copied(source->vertices, copy->vertex_capacity = source->vertex_count, sizeof *source->vertices);
    copy->triangles = copied(source->triangles, copy->triangle_capacity = source->triangle_count,
                             sizeof *source->triangles);
    copy->parts = copied(source->parts, copy->part_capacity = source->part_count, sizeof *source->parts);
    copy->placings =
        copied(source->placings, copy->placing_capacity = source->placing_count, sizeof *source->placings);
    if (copy->vertices && copy->triangles && copy->parts && copy->placings)
        return SSK_OK;
    shape_free(copy);
    return SSK_NO_MEMORY;
}

static ssk_status copy_facet(const shape *source, uint32_t facet, uint32_t *places, shape *result) {
    uint32_t corners[3];
    for (int c = 0; c < 3; c++) {
        size_t vertex = facet_vertex(source, facet, c);
        if (!places[vertex]) {
            TRY(shape_add_vertex(result, vector3_load(source->vertices[vertex])));
            places[vertex] = (uint32_t)result->vertex_count;
        }
        corners[c] = places[vertex] - 1;
    }
    return source->triangle_count ? shape_add_triangle(result, corners[0], corners[1], corners[2]) : SSK_OK;
}

ssk_status subset_copy(const shape *source, const uint32_t *facets, size_t count, uint32_t *places,
                       shape *result) {
    *result = (shape){.has_up = source->has_up,
                      .up = source->up,
                      .metres = source->metres,
                      .deflection = source->deflection};
    memcpy(result->origin, source->origin, sizeof result->origin);
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        status = copy_facet(source, facets[i], places, result);
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            places[facet_vertex(source, facets[i], c)] = 0;
    if (status != SSK_OK)
        shape_free(result);
    return status;
}

static ssk_status copy_placings(const shape *source, const uint32_t *kept, shape *result) {
    uint32_t *numbers = NEW(uint32_t, source->part_count);
    if (!numbers)
        return SSK_NO_MEMORY;
    for (size_t p = 0; p < source->part_count; p++)
        numbers[p] = SHAPE_NEW_PART;
    ssk_status status = SSK_OK;
    for (size_t p = 0, end = 0, count = facet_count(result); status == SSK_OK && p < source->placing_count;
         p++) {
        shape_placing range = source->placings[p];
        while (end < count && kept[end] < range.first)
            end++;
        size_t first = end;
        while (end < count && kept[end] - range.first < range.count)
            end++;
        if (end > first)
            status = shape_add_placing(result, &numbers[range.part], source->parts[range.part].name, first,
                                       end - first);
    }
    free(numbers);
    return status;
}

ssk_status subset_without(const shape *source, const bool *marks, shape *result) {
    uint32_t *kept = NEW(uint32_t, facet_count(source)), *places = NEW(uint32_t, source->vertex_count);
    size_t count = 0;
    for (size_t e = 0; kept && e < facet_count(source); e++)
        if (!marks[e])
            kept[count++] = (uint32_t)e;
    *result = (shape){0};
    ssk_status status = kept && places ? subset_copy(source, kept, count, places, result) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = copy_placings(source, kept, result);
    if (status != SSK_OK)
        shape_free(result);
    else
        result->too_many_parts = source->too_many_parts;
    free(kept);
    free(places);
    return status;
}
