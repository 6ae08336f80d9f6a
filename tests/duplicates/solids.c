#include "solids.h"

#include "generate/generate.h"

static void add_triangle(shape *mesh, vector3 a, vector3 b, vector3 c) {
    uint32_t first = (uint32_t)mesh->vertex_count;
    OK(shape_add_vertex(mesh, a));
    OK(shape_add_vertex(mesh, b));
    OK(shape_add_vertex(mesh, c));
    OK(shape_add_triangle(mesh, first, first + 1, first + 2));
}

static void add_quad(shape *mesh, vector3 a, vector3 b, vector3 c, vector3 d) {
    if (vector3_length(vector3_cross(vector3_sub(b, a), vector3_sub(c, a))) > 0)
        add_triangle(mesh, a, b, c);
    if (vector3_length(vector3_cross(vector3_sub(c, a), vector3_sub(d, a))) > 0)
        add_triangle(mesh, a, c, d);
}

static vector3 raised(vector3 p, double height) { return (vector3){p.x, p.y, p.z + height}; }

static void add_wall(shape *mesh, vector3 a, vector3 b, double height) {
    add_quad(mesh, a, b, raised(b, height), raised(a, height));
}

static void add_faces(shape *mesh, const vector3 outer[2], const vector3 inner[2], double height) {
    for (int top = 0; top <= (height > 0); top++)
        add_quad(mesh, raised(outer[0], top * height), raised(outer[1], top * height),
                 raised(inner[1], top * height), raised(inner[0], top * height));
    add_wall(mesh, inner[0], inner[1], height);
}

static vector3 heading(int side, int sides) {
    double angle = 2 * M_PI * (side % sides) / sides;
    return (vector3){cos(angle), sin(angle), 0};
}

shape wheel(wheel_form form) {
    shape made = {0};
    for (int side = 0; side < form.sides; side++) {
        vector3 outer[2], inner[2];
        for (int end = 0; end < 2; end++) {
            int at = (side + end) % form.sides;
            outer[end] = vector3_scale(heading(at, form.sides), at % 4 < 2 ? 1 : 1 - form.tooth);
            inner[end] = vector3_scale(heading(at, form.sides), form.bore + (at < 2 ? form.keyway : 0));
        }
        add_faces(&made, outer, inner, form.height);
        add_wall(&made, outer[0], outer[1], form.height);
    }
    return made;
}

shape plate(unsigned holes, double hole_radius, double thickness) {
    enum { SIDES = 32 };
    static const vector3 corners[] = {{-0.5, -0.5, 0}, {2.5, -0.5, 0}, {2.5, 1.5, 0}, {-0.5, 1.5, 0}};
    shape made = {0};
    for (int i = 0; i < 6 * SIDES; i++) {
        int cell = i / SIDES, row = cell / 3;
        vector3 centre = {cell % 3, row, 0}, outer[2], inner[2];
        for (int end = 0; end < 2; end++) {
            vector3 way = heading(i + end, SIDES);
            outer[end] = vector3_step(centre, way, 0.5 / fmax(fabs(way.x), fabs(way.y)));
            inner[end] = vector3_step(centre, way, holes >> cell & 1 ? hole_radius : 0);
        }
        add_faces(&made, outer, inner, thickness);
    }
    for (int i = 0; i < 4; i++)
        add_wall(&made, corners[i], corners[(i + 1) % 4], thickness);
    return made;
}

static void add_box(shape *mesh, double x, double y, double z) {
    vector3 corners[] = {{0, 0, 0}, {x, 0, 0}, {x, y, 0}, {0, y, 0}};
    for (int i = 0; i < 4; i++)
        add_wall(mesh, corners[i], corners[(i + 1) % 4], z);
    for (int top = 0; top <= (z > 0); top++)
        add_quad(mesh, raised(corners[0], top * z), raised(corners[1], top * z), raised(corners[2], top * z),
                 raised(corners[3], top * z));
}

shape box(double x, double y, double z) {
    shape made = {0};
    add_box(&made, x, y, z);
    return made;
}

shape bracket(double thickness) {
    shape made = box(50, 10, thickness);
    add_box(&made, thickness, 30, 10);
    add_box(&made, 10, thickness, 20);
    return made;
}

static void add_dome(shape *mesh, vector3 a, vector3 b, vector3 c, int levels) {
    if (levels == 0) {
        add_triangle(mesh, a, b, c);
        return;
    }
    vector3 ab = vector3_unit(vector3_add(a, b)), bc = vector3_unit(vector3_add(b, c)),
            ca = vector3_unit(vector3_add(c, a));
    add_dome(mesh, a, ab, ca, levels - 1);
    add_dome(mesh, ab, b, bc, levels - 1);
    add_dome(mesh, ca, bc, c, levels - 1);
    add_dome(mesh, ab, bc, ca, levels - 1);
}

shape ball(int levels) {
    shape made = {0};
    for (int i = 0; i < 8; i++)
        add_dome(&made, (vector3){i & 1 ? 1 : -1, 0, 0}, (vector3){0, i & 2 ? 1 : -1, 0},
                 (vector3){0, 0, i & 4 ? 1 : -1}, levels);
    return made;
}

shape generated(int family) {
    shape made;
    OK(generate_shape(family, random_seeded((uint64_t)family), &made));
    return made;
}

shape cloud_of(shape mesh) {
    shape made = {0};
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        vector3 sum = {0};
        for (int c = 0; c < 3; c++)
            sum = vector3_step(sum, shape_corner(&mesh, t, c), 1.0 / 3);
        OK(shape_add_vertex(&made, sum));
    }
    shape_free(&mesh);
    return made;
}

shape joined(shape whole, shape part, double scale, vector3 shift) {
    size_t first = whole.vertex_count;
    for (size_t t = 0; t < part.triangle_count; t++) {
        uint32_t corners[3];
        for (int c = 0; c < 3; c++) {
            vector3 at = vector3_step(shift, shape_corner(&part, t, c), scale);
            size_t v = first;
            while (v < whole.vertex_count &&
                   vector3_length(vector3_sub(vector3_load(whole.vertices[v]), at)) > 1e-3 * scale)
                v++;
            if (v == whole.vertex_count)
                OK(shape_add_vertex(&whole, at));
            corners[c] = (uint32_t)v;
        }
        OK(shape_add_triangle(&whole, corners[0], corners[1], corners[2]));
    }
    shape_free(&part);
    return whole;
}

shape scaled(shape source, double x, double y, double z) {
    stretch(&source, x, y, z);
    return source;
}

shape copy_of(const shape *source) {
    shape made = {0};
    for (size_t t = 0; t < source->triangle_count; t++)
        add_triangle(&made, shape_corner(source, t, 0), shape_corner(source, t, 1),
                     shape_corner(source, t, 2));
    for (size_t v = 0; !source->triangle_count && v < source->vertex_count; v++)
        OK(shape_add_vertex(&made, vector3_load(source->vertices[v])));
    return made;
}

void stretch(shape *target, double x, double y, double z) {
    for (size_t v = 0; v < target->vertex_count; v++) {
        float *p = target->vertices[v];
        vector3_store(p, (vector3){p[0] * x, p[1] * y, p[2] * z});
    }
}

void shuffle(shape *target, random_stream *random) {
    size_t count = target->triangle_count ? target->triangle_count : target->vertex_count;
    for (size_t i = 1; i < count; i++)
        for (size_t other = random_below(random, i + 1), c = 0; c < 3; c++)
            if (target->triangle_count) {
                uint32_t corner = target->triangles[i][c];
                target->triangles[i][c] = target->triangles[other][c];
                target->triangles[other][c] = corner;
            } else {
                float coordinate = target->vertices[i][c];
                target->vertices[i][c] = target->vertices[other][c];
                target->vertices[other][c] = coordinate;
            }
}

void split(shape *target, random_stream *random) {
    for (size_t t = 0, count = target->triangle_count; t < count; t++) {
        vector3 start = shape_corner(target, t, 0), edge = vector3_sub(shape_corner(target, t, 1), start);
        uint32_t cut = (uint32_t)target->vertex_count;
        OK(shape_add_vertex(target, vector3_step(start, edge, random_between(random, 0.2F, 0.8F))));
        OK(shape_add_triangle(target, cut, target->triangles[t][1], target->triangles[t][2]));
        target->triangles[t][1] = cut;
    }
}

void round_to(shape *target, double step) {
    for (size_t v = 0; v < target->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            target->vertices[v][axis] = (float)(round(target->vertices[v][axis] / step) * step);
}
