#include "geometry/sags.h"

#include "base/memory.h"
#include "geometry/number_table.h"

#include <string.h>

/* A bend of under 26 degrees is taken for a curve, so a circle may have as few as 14 sides. */
static const double smooth_cosine = 0.9, folded_cosine = -0.9999;
static const double sag_margin = 1.6, slope_margin = 2.5, greatest_sag = 0.03;
static const double mesher_slope = 0.7, greatest_mesher_millimetres = 0.14;

/* Edge 3 t + c goes from corner c of triangle t to the next. Corner 2 of an edge is the one opposite. */
static uint32_t edge_corner(const surface *s, uint32_t edge, uint32_t corner) {
    return s->mesh.triangles[edge / 3][(edge + corner) % 3];
}

static uint64_t edge_key(const surface *s, uint32_t edge) {
    uint64_t a = edge_corner(s, edge, 0), b = edge_corner(s, edge, 1);
    return MIN(a, b) << 32 | MAX(a, b);
}

/* Winding plays no part. */
static void join_edges(surface *s, const uint32_t edges[2]) {
    vector3 start = surface_vertex(s, edge_corner(s, edges[0], 0)), arms[2];
    vector3 along = vector3_unit(vector3_sub(surface_vertex(s, edge_corner(s, edges[0], 1)), start));
    for (int i = 0; i < 2; i++)
        arms[i] = off_axis(vector3_sub(surface_vertex(s, edge_corner(s, edges[i], 2)), start), along);
    double widths[] = {vector3_length(arms[0]), vector3_length(arms[1])};
    double cosine = -vector3_dot(arms[0], arms[1]) / (widths[0] * widths[1]);
    if (!(cosine > folded_cosine)) /* a sheet's other side, or a triangle of no area */
        return;
    double angle = cosine > smooth_cosine ? sqrt(MAX(2 - 2 * cosine, 0)) : 0;
    for (int i = 0; i < 2; i++) {
        s->open_edges[edges[i] / 3] &= ~(1U << edges[i] % 3);
        s->bends[edges[i] / 3][edges[i] % 3] =
            (bend){.angle = (float)angle, .width = (float)MIN(widths[0], widths[1])};
    }
}

/* A chord of width w that bends by a from the next lies w a / 8 inside its arc, which leaves it at a / 2. */
static double sag_of(bend b) { return sag_margin * b.width * b.angle / 8; }

double surface_sag_at(const surface *s, size_t triangle, vector3 point) {
    double sag = 0, slope = 0, to_corner = INFINITY;
    for (int c = 0; c < 3; c++) {
        bend b = s->bends[triangle][c];
        vector3 start = shape_corner(&s->mesh, triangle, c), offset = vector3_sub(point, start);
        vector3 along = vector3_unit(vector3_sub(shape_corner(&s->mesh, triangle, (c + 1) % 3), start));
        to_corner = fmin(to_corner, vector3_length(offset));
        if (b.angle > 0 && vector3_length(off_axis(offset, along)) <= 1.5 * b.width) {
            sag += sag_of(b);
            slope += slope_margin * b.angle / 2;
        }
    }
    sag = fmin(fmin(sag, slope * to_corner), s->sags[triangle]);
    bool is_meshed = s->on_curved_face && s->on_curved_face[triangle];
    return is_meshed ? fmax(sag, fmin(s->mesher_sag, mesher_slope * to_corner)) : sag;
}

static ssk_status measure_sags(surface *s) {
    size_t count = s->mesh.triangle_count;
    number_table seen = {.slots = NEW(uint32_t, 4 * count), .size = 4 * count};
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
    size_t open = 0;
    for (size_t t = 0; t < count; t++) {
        open += s->open_edges[t] != 0;
        const bend *bends = s->bends[t];
        s->sags[t] = (float)fmin(sag_of(bends[0]) + sag_of(bends[1]) + sag_of(bends[2]), greatest_sag);
    }
    s->is_torn = 4 * open > count;
    return SSK_OK;
}

/* ---- The faces of a CAD file ---- */

static uint32_t root_of(uint32_t *parents, uint32_t vertex) {
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

typedef struct {
    size_t largest; /* of its triangles, plus 1 */
    bool is_curved;
} cad_face;

/* The mesher gives each face vertices of its own, so a face is a connected piece of the source. */
static void find_curved_faces(const shape *source, uint32_t *parents, cad_face *faces, surface *s) {
    for (uint32_t v = 0; v < source->vertex_count; v++)
        parents[v] = v;
    for (size_t t = 0; t < source->triangle_count; t++)
        for (int c = 1; c < 3; c++) {
            uint32_t root = root_of(parents, source->triangles[t][0]);
            parents[root_of(parents, source->triangles[t][c])] = root;
        }
    for (size_t t = 0; t < source->triangle_count; t++) {
        cad_face *face = faces + root_of(parents, source->triangles[t][0]);
        if (!face->largest ||
            vector3_length(shape_normal(source, t)) > vector3_length(shape_normal(source, face->largest - 1)))
            face->largest = t + 1;
    }
    for (size_t t = 0; t < source->triangle_count; t++) {
        cad_face *face = faces + root_of(parents, source->triangles[t][0]);
        vector3 normal = vector3_unit(shape_normal(&s->mesh, face->largest - 1));
        vector3 start = shape_corner(&s->mesh, face->largest - 1, 0);
        for (int c = 0; c < 3; c++)
            face->is_curved |=
                fabs(vector3_dot(vector3_sub(shape_corner(&s->mesh, t, c), start), normal)) > 2e-5;
    }
    for (size_t t = 0; t < source->triangle_count; t++)
        s->on_curved_face[t] = faces[root_of(parents, source->triangles[t][0])].is_curved;
}

/* The mesher's triangles on a blend are too irregular for their bends to tell their sag, and it overshoots
 * its own deflection there. Its vertices and its flat faces are exact, and they show what has moved. */
static ssk_status allow_for_mesher(const shape *source, surface *s) {
    uint32_t *parents = NEW(uint32_t, source->vertex_count);
    cad_face *faces = NEW(cad_face, source->vertex_count);
    s->on_curved_face = NEW(bool, source->triangle_count);
    bool has_memory = parents && faces && s->on_curved_face;
    if (has_memory)
        find_curved_faces(source, parents, faces, s);
    free(parents);
    free(faces);
    s->mesher_sag =
        fmin(2 * s->traits->deflection,
             greatest_mesher_millimetres / (s->traits->radius * signature_millimetres(s->traits)));
    for (size_t t = 0; has_memory && t < source->triangle_count; t++)
        if (s->on_curved_face[t])
            s->sags[t] = (float)fmax(s->sags[t], s->mesher_sag);
    return has_memory ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status sags_prepare(const shape *source, surface *target) {
    TRY(measure_sags(target));
    return target->traits->deflection > 0 ? allow_for_mesher(source, target) : SSK_OK;
}
