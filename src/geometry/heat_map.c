#include "geometry/heat_map.h"

#include "base/memory.h"
#include "geometry/deviation.h"
#include "geometry/simplify.h"

enum { MOST_PASSES = 12 };

/* In radii. A longer edge could pass over a whole change, with none at its ends or its middle. */
static const double longest_edge = 0.15;

typedef struct {
    const crossing *way;
    int side;
    size_t hints[2];
    heat_map *map;
} painter;

/* Simplifying moves vertices off the surface, so this measures from the nearest point that is on it. */
static double distance_near(painter *p, vector3 point) {
    nearest_hit own = nearest_find(
        p->way->sides[p->side],
        &(nearest_query){.point = point, .enough = 2e-7, .limit = INFINITY, .hint = p->hints[0]});
    p->hints[0] = own.triangle;
    return deviation_at(p->way, p->side, own.point, p->hints + 1);
}

static ssk_status set_distance(heat_map *map, size_t vertex, double distance) {
    TRY(RESERVE(map->distances, map->capacity, vertex + 1));
    map->distances[vertex] = (float)distance;
    return SSK_OK;
}

static vector3 edge_of(const shape *mesh, size_t t, int corner) {
    return vector3_sub(shape_corner(mesh, t, (corner + 1) % 3), shape_corner(mesh, t, corner));
}

/* Halves the triangle at its longest edge, if that shows more. */
static ssk_status cut(painter *p, size_t t, double step) {
    shape *mesh = &p->map->mesh;
    int start = 0;
    for (int c = 1; c < 3; c++)
        start = vector3_length(edge_of(mesh, t, c)) > vector3_length(edge_of(mesh, t, start)) ? c : start;
    uint32_t from = mesh->triangles[t][start], to = mesh->triangles[t][(start + 1) % 3];
    vector3 edge = edge_of(mesh, t, start), middle = vector3_step(shape_corner(mesh, t, start), edge, 0.5);
    double distance = distance_near(p, middle), blend = (p->map->distances[from] + p->map->distances[to]) / 2;
    if (fabs(distance - blend) <= step && vector3_length(edge) <= longest_edge)
        return SSK_OK;
    uint32_t added = (uint32_t)mesh->vertex_count;
    TRY(set_distance(p->map, added, distance));
    TRY(shape_add_vertex(mesh, middle));
    TRY(shape_add_triangle(mesh, added, to, mesh->triangles[t][(start + 2) % 3]));
    mesh->triangles[t][(start + 1) % 3] = added;
    return SSK_OK;
}

static bool has_room(const shape *mesh, size_t limit) {
    return mesh->vertex_count < limit && mesh->triangle_count < limit;
}

ssk_status heat_map_create(const crossing *way, int side, size_t limit, double step, heat_map *made) {
    painter p = {.way = way, .side = side, .map = made};
    shape whole = way->sides[side]->mesh, *mesh = &made->mesh;
    whole.triangle_count = way->sides[side]->traits->triangles;
    *made = (heat_map){0};
    TRY(shape_simplify(&whole, limit / 4 * 3, mesh));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        TRY(set_distance(made, v, distance_near(&p, vector3_load(mesh->vertices[v]))));
    for (size_t pass = 0, count = 0; pass < MOST_PASSES && count < mesh->triangle_count; pass++) {
        count = mesh->triangle_count;
        for (size_t t = 0; t < count && has_room(mesh, limit); t++)
            TRY(cut(&p, t, step));
    }
    return SSK_OK;
}

void heat_map_free(heat_map *unused) {
    shape_free(&unused->mesh);
    free(unused->distances);
    *unused = (heat_map){0};
}
