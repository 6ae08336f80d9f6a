#include "generate/parts.h"

#include "base/memory.h"

uint32_t part_vertex(assembly *work, vector3 vertex) {
    if (work->status == SSK_OK)
        work->status = shape_add_vertex(&work->mesh, vertex);
    return (uint32_t)work->mesh.vertex_count - 1;
}

void part_triangle(assembly *work, uint32_t a, uint32_t b, uint32_t c) {
    if (work->status == SSK_OK)
        work->status = shape_add_triangle(&work->mesh, a, b, c);
}

void part_face(assembly *work, const uint32_t *corners, int count) {
    if (work->status == SSK_OK)
        work->status = polygon_split(&work->splitter, &work->mesh, corners, (size_t)count);
}

/* Joins two rings of vertices. A ring may be one vertex, repeated. */
static void add_band(assembly *work, const uint32_t *lower, const uint32_t *upper, int count) {
    for (int i = 0; i < count; i++) {
        int next = (i + 1) % count;
        if (lower[i] != lower[next])
            part_triangle(work, lower[i], lower[next], upper[next]);
        if (upper[i] != upper[next])
            part_triangle(work, lower[i], upper[next], upper[i]);
    }
}

void part_prism(assembly *work, const vector3 *outline, int count, vector3 depth) {
    uint32_t near[PART_MAX_CORNERS], far[PART_MAX_CORNERS], reversed[PART_MAX_CORNERS];
    for (int i = 0; i < count; i++) {
        reversed[count - 1 - i] = near[i] = part_vertex(work, outline[i]);
        far[i] = part_vertex(work, vector3_add(outline[i], depth));
    }
    add_band(work, near, far, count);
    part_face(work, reversed, count);
    part_face(work, far, count);
}

void part_box(assembly *work, double x, double y, double bottom, vector3 size) {
    double x0 = x - size.x / 2, x1 = x + size.x / 2, y0 = y - size.y / 2, y1 = y + size.y / 2;
    vector3 outline[] = {{x0, y0, bottom}, {x1, y0, bottom}, {x1, y1, bottom}, {x0, y1, bottom}};
    part_prism(work, outline, 4, (vector3){0, 0, size.z});
}

void part_lathe(assembly *work, vector3 base, vector3 axis, const profile_point *profile, int count,
                int sides) {
    vector3 first = vector3_across(axis), second = vector3_cross(axis, first);
    uint32_t rings[2][PART_MAX_CORNERS];
    for (int p = 0; p < count; p++) {
        vector3 centre = vector3_step(base, axis, profile[p].along);
        uint32_t *ring = rings[p % 2];
        for (int s = 0; s < sides; s++) {
            vector3 out = vector3_scale(vector3_heading(360 * (s + 0.5) / sides), profile[p].radius);
            ring[s] =
                s && profile[p].radius == 0
                    ? ring[0]
                    : part_vertex(work, vector3_step(vector3_step(centre, first, out.x), second, out.y));
        }
        if (p)
            add_band(work, rings[1 - p % 2], ring, sides);
    }
}

void part_rod(assembly *work, vector3 from, vector3 to, double radius, int sides) {
    vector3 span = vector3_sub(to, from);
    double length = vector3_length(span);
    profile_point profile[] = {{0, 0}, {radius, 0}, {radius, length}, {0, length}};
    part_lathe(work, from, vector3_unit(span), profile, COUNT_OF(profile), sides);
}
