#include "geometry/shape.h"

#include "base/memory.h"

void shape_free(shape *unused) {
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
