#include "geometry/shape.h"

#include "base/memory.h"

#include <string.h>

static void drop_parts(shape *target) {
    free(target->parts);
    free(target->placings);
    target->parts = NULL;
    target->placings = NULL;
    target->part_count = target->placing_count = target->part_capacity = target->placing_capacity = 0;
}

void shape_free(shape *unused) {
    drop_parts(unused);
    free(unused->vertices);
    free(unused->triangles);
    *unused = (shape){0};
}

ssk_status shape_add_vertex(shape *target, vector3 vertex) {
    TRY(RESERVE(target->vertices, target->vertex_capacity, target->vertex_count + 1));
    vector3_store(target->vertices[target->vertex_count++], vertex);
    return SSK_OK;
}

ssk_status shape_add_triangle(shape *target, uint32_t a, uint32_t b, uint32_t c) {
    TRY(RESERVE(target->triangles, target->triangle_capacity, target->triangle_count + 1));
    uint32_t *corners = target->triangles[target->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
    return SSK_OK;
}

size_t shape_letter_length(const char *letter) {
    const unsigned char *text = (const unsigned char *)letter;
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f;
    size_t length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : *text >= 0xc0 ? 2 : 0;
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code >= least[length] && code <= 0x10ffff && !is_reserved ? length : 0;
}

/* `name` starts as zeros. */
static void copy_name(char name[SHAPE_NAME_SIZE], const char *text) {
    size_t used = 0;
    for (text += strspn(text, " \t\r\n"); *text;) {
        size_t length = shape_letter_length(text), step = length ? length : 1;
        if (used + step >= SHAPE_NAME_SIZE)
            break;
        memcpy(name + used, length ? text : (unsigned char)*text < ' ' ? " " : "?", step);
        used += step;
        text += step;
    }
    while (used && name[used - 1] == ' ')
        name[--used] = '\0';
}

ssk_status shape_add_placing(shape *target, uint32_t *part, const char *name, size_t first, size_t count) {
    bool is_new = *part == SHAPE_NEW_PART;
    if (target->too_many_parts || target->placing_count == SHAPE_MAX_PLACINGS ||
        (is_new && target->part_count == SHAPE_MAX_PARTS)) {
        drop_parts(target);
        target->too_many_parts = true;
        return SSK_OK;
    }
    TRY(RESERVE(target->placings, target->placing_capacity, target->placing_count + 1));
    if (is_new) {
        TRY(RESERVE(target->parts, target->part_capacity, target->part_count + 1));
        *part = (uint32_t)target->part_count++;
        target->parts[*part] = (shape_part){.first_placing = (uint32_t)target->placing_count};
        copy_name(target->parts[*part].name, name);
    }
    target->parts[*part].count++;
    target->placings[target->placing_count++] =
        (shape_placing){.part = *part, .first = (uint32_t)first, .count = (uint32_t)count};
    return SSK_OK;
}

static bool part_is_sound(const shape *source, size_t number) {
    const shape_part *part = source->parts + number;
    if (part->name[SHAPE_NAME_SIZE - 1] || !part->count || part->first_placing >= source->placing_count ||
        source->placings[part->first_placing].part != number)
        return false;
    for (size_t at = 0, length; part->name[at]; at += length)
        if (!(length = shape_letter_length(part->name + at)))
            return false;
    return true;
}

bool shape_parts_are_sound(const shape *source) {
    size_t counted = 0, end = 0;
    if (source->part_count > SHAPE_MAX_PARTS || source->placing_count > SHAPE_MAX_PLACINGS)
        return false;
    for (size_t p = 0; p < source->part_count; p++) {
        if (!part_is_sound(source, p))
            return false;
        counted += source->parts[p].count;
    }
    for (size_t p = 0; p < source->placing_count; p++) {
        shape_placing placing = source->placings[p];
        if (placing.part >= source->part_count || placing.first < end)
            return false;
        end = (size_t)placing.first + placing.count;
    }
    return counted == source->placing_count &&
           end <= (source->triangle_count ? source->triangle_count : source->vertex_count);
}

/* A placing's vertices mostly lie together, so the table of their new places is as small as it is. */
static ssk_status copy_triangles(const shape *source, shape_placing range, shape *result) {
    uint32_t least = UINT32_MAX, most = 0;
    const uint32_t *corners = source->triangles[range.first];
    for (size_t c = 0; c < 3 * (size_t)range.count; c++) {
        least = MIN(least, corners[c]);
        most = MAX(most, corners[c]);
    }
    uint32_t *places = NEW(uint32_t, (size_t)(most - least) + 1); /* counted from 1 */
    ssk_status status = places ? SSK_OK : SSK_NO_MEMORY;
    for (size_t t = 0; status == SSK_OK && t < range.count; t++, corners += 3) {
        for (int c = 0; status == SSK_OK && c < 3; c++)
            if (!places[corners[c] - least]) {
                status = shape_add_vertex(result, vector3_load(source->vertices[corners[c]]));
                places[corners[c] - least] = (uint32_t)result->vertex_count;
            }
        if (status == SSK_OK)
            status = shape_add_triangle(result, places[corners[0] - least] - 1,
                                        places[corners[1] - least] - 1, places[corners[2] - least] - 1);
    }
    free(places);
    return status;
}

ssk_status shape_copy_placing(const shape *source, size_t placing, shape *result) {
    shape_placing range = source->placings[placing];
    *result = (shape){.has_up = source->has_up,
                      .up = source->up,
                      .metres = source->metres,
                      .deflection = source->deflection};
    memcpy(result->origin, source->origin, sizeof result->origin);
    ssk_status status =
        source->triangle_count && range.count ? copy_triangles(source, range, result) : SSK_OK;
    for (size_t v = 0; status == SSK_OK && !source->triangle_count && v < range.count; v++)
        status = shape_add_vertex(result, vector3_load(source->vertices[range.first + v]));
    if (status != SSK_OK)
        shape_free(result);
    return status;
}

void shape_bounds(const shape *source, float low[3], float high[3]) {
    for (int axis = 0; axis < 3; axis++) {
        float least = INFINITY, most = -INFINITY;
        for (size_t v = 0; v < source->vertex_count; v++) {
            least = MIN(least, source->vertices[v][axis]);
            most = MAX(most, source->vertices[v][axis]);
        }
        low[axis] = least;
        high[axis] = most;
    }
}

double shape_area(const shape *source) {
    double twice = 0;
    for (size_t t = 0; t < source->triangle_count; t++)
        twice += vector3_length(shape_normal(source, t));
    return twice / 2;
}

shape_measures shape_measure(const shape *source) {
    if (source->original.points)
        return source->original;
    float low[3], high[3];
    shape_bounds(source, low, high);
    shape_measures measures = {
        .triangles = source->triangle_count, .points = source->vertex_count, .area = shape_area(source)};
    for (int axis = 0; axis < 3; axis++)
        measures.extent[axis] = (double)high[axis] - low[axis];
    return measures;
}
