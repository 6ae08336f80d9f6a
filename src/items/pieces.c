#include "items/pieces.h"

#include "items/clumps.h"

#include <string.h>

enum { CONVEXITY_PROBES = 24, LEAST_MISSED_RAYS = 8 };

/* A face has no area if its height is less than this share of its length: the rounding of three points in
 * line. */
static const double sliver = 2e-6;

static uint64_t scrambled(uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
}

static ssk_status weld(const shape *source, uint32_t *welded) {
    int bits = 4;
    while ((size_t)1 << bits < source->vertex_count + source->vertex_count / 2)
        bits++;
    uint32_t *slots = NEW(uint32_t, (size_t)1 << bits); /* vertices, counted from 1 */
    if (!slots)
        return SSK_NO_MEMORY;
    for (size_t v = 0; v < source->vertex_count; v++) {
        const float *at = source->vertices[v], signless[3] = {at[0] + 0.0F, at[1] + 0.0F, at[2] + 0.0F};
        uint32_t words[3];
        memcpy(words, signless, sizeof words);
        size_t slot = scrambled(scrambled((uint64_t)words[0] << 32 | words[1]) + words[2]) >> (64 - bits);
        for (; slots[slot]; slot = (slot + 1) & (((size_t)1 << bits) - 1)) {
            const float *other = source->vertices[slots[slot] - 1];
            if (other[0] == at[0] && other[1] == at[1] && other[2] == at[2])
                break;
        }
        if (!slots[slot])
            slots[slot] = (uint32_t)v + 1;
        welded[v] = slots[slot] - 1;
    }
    free(slots);
    return SSK_OK;
}

static void weigh_triangles(piece_list *pieces) {
    for (size_t t = 0; t < pieces->source->triangle_count; t++) {
        vector3 corners[3];
        load_facet(pieces->source, t, corners);
        double twice = vector3_length(corners_normal(corners));
        double length =
            squared(vector3_sub(corners[1], corners[0])) + squared(vector3_sub(corners[2], corners[0]));
        pieces->weights[t] = twice > sliver * length ? twice / 2 : 0;
    }
}

/* A scanner writes every ray that met nothing at one place, which is 0 0 0 until the cloud is moved. */
static void weigh_points(piece_list *pieces) {
    size_t count = pieces->source->vertex_count, places = 0, commonest = 0;
    double *repeats = pieces->weights;
    for (size_t v = 0; v < count; v++) {
        places += pieces->welded[v] == v;
        if (++repeats[pieces->welded[v]] > repeats[commonest])
            commonest = pieces->welded[v];
    }
    double most = repeats[commonest], others = (double)count - most;
    bool missed = places > 2 && most >= 0.01 * (double)count &&
                  most >= LEAST_MISSED_RAYS * others / (double)(places - 1);
    for (size_t v = 0; v < count; v++)
        pieces->weights[v] = !missed || pieces->welded[v] != commonest;
}

/* Adds up to 0 over a closed surface, where each edge is walked once each way. */
static uint64_t boundary_hash(const piece_list *pieces, size_t triangle) {
    const uint32_t *corners = pieces->source->triangles[triangle];
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t a = pieces->welded[corners[0]] * odd, b = pieces->welded[corners[1]] * odd,
             c = pieces->welded[corners[2]] * odd;
    return (a ^ a >> 29) * (b - c) + (b ^ b >> 29) * (c - a) + (c ^ c >> 29) * (a - b);
}

/* A sheet with two sides closes too. */
static bool holds_volume(const piece_list *pieces, size_t first, size_t end) {
    vector3 apex = shape_corner(pieces->source, first, 0);
    double volume = 0, area = 0;
    for (size_t t = first; t < end; t++) {
        volume += vector3_dot(shape_normal(pieces->source, t),
                              vector3_sub(shape_corner(pieces->source, t, 0), apex)) /
                  6;
        area += pieces->weights[t];
    }
    return fabs(volume) > 1e-5 * area * sqrt(area);
}

/* Programs write one solid after another. So a run of triangles that closes is a solid of its own, even if it
 * shares vertices with the next. Returns the end of the run that starts at `first`. */
static size_t end_of_solid(const piece_list *pieces, size_t first) {
    size_t count = pieces->source->triangle_count;
    uint64_t boundary = 0;
    for (size_t t = first; t + 1 < count; t++) {
        boundary += boundary_hash(pieces, t);
        if (!boundary) {
            if (holds_volume(pieces, first, t + 1))
                return t + 1;
            first = t + 1;
        }
    }
    return count;
}

/* Joins triangles that share a vertex. `fresh` counts the vertices that each is the first of its run to use.
 */
static ssk_status join_triangles(piece_list *pieces, uint8_t *fresh) {
    const shape *source = pieces->source;
    uint32_t *users = NEW(uint32_t, source->vertex_count), *parents = pieces->piece_of; /* counted from 1 */
    if (!users)
        return SSK_NO_MEMORY;
    for (size_t t = 0, first = 0, end = 0; t < source->triangle_count; t++) {
        if (t == end)
            end = end_of_solid(pieces, first = t);
        uint32_t root = (uint32_t)t;
        for (int c = 0; parents[t] != NOWHERE && c < 3; c++) {
            uint32_t *user = &users[pieces->welded[source->triangles[t][c]]];
            if (*user <= first)
                fresh[t]++;
            else if (*user - 1 != root)
                root = sets_join(parents, root, *user - 1);
            *user = root + 1;
        }
    }
    free(users);
    return SSK_OK;
}

static void join_range(uint32_t *parents, size_t first, size_t end) {
    uint32_t root = NOWHERE;
    for (size_t e = first; e < end; e++)
        if (parents[e] != NOWHERE)
            parents[e] = root = MIN(root, (uint32_t)e);
}

/* What lies between two placings is a piece too. */
static void join_placings(piece_list *pieces) {
    size_t end = 0;
    for (size_t p = 0; p < pieces->source->placing_count; p++) {
        shape_placing range = pieces->source->placings[p];
        join_range(pieces->piece_of, end, range.first);
        join_range(pieces->piece_of, range.first, end = (size_t)range.first + range.count);
    }
    join_range(pieces->piece_of, end, facet_count(pieces->source));
}

static void separate_facets(piece_list *pieces) {
    for (size_t e = 0; e < facet_count(pieces->source); e++)
        pieces->piece_of[e] = pieces->weights[e] > 0 ? (uint32_t)e : NOWHERE;
}

static ssk_status number_pieces(piece_list *pieces, uint8_t *fresh) {
    const shape *source = pieces->source;
    separate_facets(pieces);
    if (pieces->are_placings || source->triangle_count) {
        if (pieces->are_placings)
            join_placings(pieces);
        else
            TRY(join_triangles(pieces, fresh));
        pieces->count = sets_number(pieces->piece_of, facet_count(source));
        if (pieces->are_placings || pieces->count <= SHAPE_MAX_PLACINGS)
            return SSK_OK;
        separate_facets(pieces); /* so many loose triangles are as good as a cloud */
    }
    TRY(clumps_join(source, pieces->piece_of, &pieces->link));
    pieces->count = sets_number(pieces->piece_of, facet_count(source));
    return SSK_OK;
}

static void sort_members(piece_list *pieces) {
    size_t count = facet_count(pieces->source);
    for (size_t e = 0; e < count; e++)
        if (pieces->piece_of[e] != NOWHERE)
            pieces->list[pieces->piece_of[e]].count++;
    uint32_t end = 0;
    for (piece *p = pieces->list; p < pieces->list + pieces->count; p++)
        p->first = end += p->count;
    for (size_t e = count; e--;)
        if (pieces->piece_of[e] != NOWHERE)
            pieces->members[--pieces->list[pieces->piece_of[e]].first] = (uint32_t)e;
}

static void measure_pieces(piece_list *pieces, const uint8_t *fresh) {
    const shape *source = pieces->source;
    sort_members(pieces);
    for (piece *p = pieces->list; p < pieces->list + pieces->count; p++) {
        bulk sum = {0};
        size_t vertices = 0;
        for (const uint32_t *e = pieces->members + p->first; e < pieces->members + p->first + p->count; e++) {
            vector3 corners[3];
            load_facet(source, *e, corners);
            bulk_add_facet(&sum, corners, pieces->weights[*e]);
            vertices += fresh[*e];
        }
        p->sum = sum;
        p->volume = bulk_volume(&p->sum);
        /* Euler: V - F / 2 = 2 - 2 holes. */
        p->holes = p->volume != 0 && !pieces->are_placings ? 1 + p->count / 4.0 - (double)vertices / 2 : 0;
        p->part = NOWHERE;
        bulk_add(&pieces->sum, &p->sum);
    }
    for (size_t p = 0; pieces->are_placings && p < source->placing_count; p++)
        for (size_t e = source->placings[p].first, left = source->placings[p].count; left--; e++)
            if (pieces->piece_of[e] != NOWHERE) {
                pieces->list[pieces->piece_of[e]].part = source->placings[p].part;
                break;
            }
}

ssk_status pieces_find(const shape *source, piece_list *found) {
    size_t count = facet_count(source);
    *found = (piece_list){.source = source,
                          .are_placings = source->placing_count > 1,
                          .welded = NEW(uint32_t, source->vertex_count),
                          .weights = NEW(double, count),
                          .piece_of = NEW(uint32_t, count),
                          .members = NEW(uint32_t, count)};
    if (!found->welded || !found->weights || !found->piece_of || !found->members)
        return SSK_NO_MEMORY;
    TRY(weld(source, found->welded));
    if (source->triangle_count)
        weigh_triangles(found);
    else
        weigh_points(found);
    uint8_t *fresh = NEW(uint8_t, count);
    ssk_status status = fresh ? number_pieces(found, fresh) : SSK_NO_MEMORY;
    if (status == SSK_OK && !(found->list = NEW(piece, found->count)))
        status = SSK_NO_MEMORY;
    if (status == SSK_OK)
        measure_pieces(found, fresh);
    free(fresh);
    return status;
}

void pieces_free(piece_list *unused) {
    free(unused->list);
    free(unused->welded);
    free(unused->weights);
    free(unused->piece_of);
    free(unused->members);
    *unused = (piece_list){0};
}

ssk_status pieces_mark_weightless(const piece_list *pieces, bool *marks) {
    const shape *source = pieces->source;
    const piece *last = &pieces->list[pieces->count - 1];
    size_t count = facet_count(source);
    if (last->first + last->count == count)
        return SSK_OK;
    bool *held = NEW(bool, source->vertex_count);
    if (!held)
        return SSK_NO_MEMORY;
    for (size_t e = 0; e < count; e++)
        for (int c = 0; pieces->weights[e] > 0 && !marks[e] && c < 3; c++)
            held[pieces->welded[facet_vertex(source, e, c)]] = true;
    for (size_t e = 0; e < count; e++)
        for (int c = 0; pieces->weights[e] == 0 && c < 3; c++)
            marks[e] |= !held[pieces->welded[facet_vertex(source, e, c)]];
    free(held);
    return SSK_OK;
}

bool piece_has_mark(const piece_list *pieces, const piece *one, const bool *marks) {
    for (uint32_t i = one->first; i < one->first + one->count; i++)
        if (marks[pieces->members[i]])
            return true;
    return false;
}

bool piece_is_convex(const piece_list *pieces, const piece *solid) {
    size_t probes = MIN(solid->count, CONVEXITY_PROBES);
    vector3 corners[CONVEXITY_PROBES][3];
    for (size_t i = 0; i < probes; i++)
        load_facet(pieces->source, pieces->members[solid->first + i * solid->count / probes], corners[i]);
    double slack = 0.01 * bulk_radius(&solid->sum);
    for (size_t i = 0; i < probes; i++) {
        vector3 outward = vector3_scale(vector3_unit(corners_normal(corners[i])), solid->volume < 0 ? -1 : 1);
        for (size_t j = 0; j < probes; j++)
            if (vector3_dot(outward, vector3_sub(corners[j][j % 3], corners[i][0])) > slack)
                return false;
    }
    return true;
}
