#include "scenes.h"

#include "generate/generate.h"
#include "geometry/pose.h"

void add_triangle(shape *target, vector3 a, vector3 b, vector3 c) {
    const vector3 corners[] = {a, b, c};
    uint32_t first = (uint32_t)target->vertex_count;
    for (int i = 0; i < 3; i++)
        OK(shape_add_vertex(target, corners[i]));
    OK(shape_add_triangle(target, first, first + 1, first + 2));
}

static vector3 grid_point(const int at[3], vector3 low, vector3 cell) {
    return vector3_add(low, (vector3){at[0] * cell.x, at[1] * cell.y, at[2] * cell.z});
}

static void add_face(shape *target, const int cube[3], int axis, int side, vector3 low, vector3 cell) {
    vector3 corners[4];
    for (int c = 0; c < 4; c++) {
        int at[3] = {cube[0], cube[1], cube[2]};
        at[axis] += side;
        at[(axis + 2 - side) % 3] += c == 1 || c == 2;
        at[(axis + 1 + side) % 3] += c >= 2;
        corners[c] = grid_point(at, low, cell);
    }
    add_triangle(target, corners[0], corners[1], corners[2]);
    add_triangle(target, corners[0], corners[2], corners[3]);
}

static bool has_cube(const char *rows, const int at[3]) {
    int width = (int)strcspn(rows, "\n"), place = at[1] * (width + 1) + at[0];
    return at[0] >= 0 && at[0] < width && at[1] >= 0 && at[2] >= 0 && place < (int)strlen(rows) &&
           (rows[place] - '0') >> at[2] & 1;
}

void add_cubes(shape *target, const char *rows, vector3 low, vector3 cell) {
    int line = (int)strcspn(rows, "\n") + 1;
    for (int i = 0; i < 3 * (int)strlen(rows); i++) {
        const int cube[3] = {i / 3 % line, i / 3 / line, i % 3};
        for (int face = 0; face < 6 && has_cube(rows, cube); face++) {
            int next[3] = {cube[0], cube[1], cube[2]};
            next[face / 2] += face % 2 ? 1 : -1;
            if (!has_cube(rows, next))
                add_face(target, cube, face / 2, face % 2, low, cell);
        }
    }
}

void add_box(shape *target, vector3 low, vector3 size) { add_cubes(target, "1", low, size); }

void add_sheet(shape *target, vector3 centre, double half, int cells) {
    for (int i = 0; i < cells * cells; i++)
        add_face(target, (int[]){i % cells, i / cells, 0}, 2, 1,
                 vector3_sub(centre, (vector3){half, half, 0}),
                 (vector3){2 * half / cells, 2 * half / cells, 0});
}

void add_bracket(shape *target, vector3 low) {
    add_cubes(target, "33111\n10101\n11111", low, (vector3){1, 1, 1});
}

void add_shape(shape *target, shape more, vector3 shift) {
    uint32_t first = (uint32_t)target->vertex_count;
    for (size_t v = 0; v < more.vertex_count; v++)
        OK(shape_add_vertex(target, vector3_add(vector3_load(more.vertices[v]), shift)));
    for (size_t t = 0; t < more.triangle_count; t++)
        OK(shape_add_triangle(target, first + more.triangles[t][0], first + more.triangles[t][1],
                              first + more.triangles[t][2]));
    shape_free(&more);
}

shape generated(int family) {
    shape made;
    OK(generate_shape(family, random_seeded((uint64_t)family), &made));
    return made;
}

shape cloud_on(shape mesh, int points, random_stream *random) {
    shape made = {0};
    double area = shape_area(&mesh), next = -logf(1 - random_unit(random));
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        next -= vector3_length(shape_normal(&mesh, t)) / 2 * points / area;
        while (next < 0) {
            double along = sqrtf(random_unit(random)), across = random_unit(random);
            vector3 point = vector3_scale(shape_corner(&mesh, t, 0), 1 - along);
            point = vector3_step(point, shape_corner(&mesh, t, 1), along * across);
            OK(shape_add_vertex(&made, vector3_step(point, shape_corner(&mesh, t, 2), along * (1 - across))));
            next -= logf(1 - random_unit(random));
        }
    }
    shape_free(&mesh);
    return made;
}

vector3 random_point(random_stream *random, double reach) {
    float at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = random_between(random, -1, 1);
    return vector3_scale(vector3_load(at), reach);
}

static void shuffle_triangles(shape *target, random_stream *random) {
    for (size_t t = 1; t < target->triangle_count; t++) {
        uint32_t kept[3], *other = target->triangles[random_below(random, t + 1)];
        memcpy(kept, other, sizeof kept);
        memmove(other, target->triangles[t], sizeof kept);
        memcpy(target->triangles[t], kept, sizeof kept);
    }
}

/* At a point of an edge that its neighbour does not share. */
static void cut_triangles(shape *target) {
    shape cut = {0};
    for (size_t t = 0; t < target->triangle_count; t++) {
        vector3 a = shape_corner(target, t, 0), b = shape_corner(target, t, 1),
                c = shape_corner(target, t, 2);
        vector3 between = vector3_step(a, vector3_sub(b, a), 0.4);
        add_triangle(&cut, a, between, c);
        add_triangle(&cut, between, b, c);
    }
    shape_free(target);
    *target = cut;
}

void disguise(shape *target, int way) {
    random_stream random = random_seeded((uint64_t)way);
    if (way == 2)
        shuffle_triangles(target, &random);
    if (way == 3 && target->triangle_count)
        cut_triangles(target);
    if (way)
        shape_turn_at_random(target, random);
    for (size_t v = 0; way && v < target->vertex_count; v++)
        vector3_store(target->vertices[v],
                      vector3_scale(vector3_add(vector3_load(target->vertices[v]), (vector3){3, -2, 1}),
                                    pow(100, way - 2)));
}
