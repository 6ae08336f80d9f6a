#include "items/backdrop.h"
#include "items/things.h"

#include <string.h>

enum { HEADINGS = 8, FOOTPRINT_CELLS = 48 };

/* Thicknesses, as shares of the ground's diameter. */
static const double thickest = 0.04, thickest_sure = 0.015, thickest_fused = 0.004, thickest_sheet = 5e-4;

typedef struct {
    double low[HEADINGS], high[HEADINGS]; /* along each heading in the plane */
} outline;

typedef struct {
    const piece_list *pieces;
    floor_plane plane;
    vector3 headings[HEADINGS];
    double low, high; /* the slab's heights */
    double thickness; /* as a share of its diameter */
    outline slab, standing;
    double tallest; /* of what stands on it */
} ground;

static vector3 vertex_of(const ground *g, size_t vertex) {
    return vector3_load(g->pieces->source->vertices[vertex]);
}

static vector3 sideways(const ground *g, vector3 point) {
    vector3 step = vector3_sub(point, bulk_centre(&g->pieces->sum));
    return vector3_step(step, g->plane.up, -vector3_dot(step, g->plane.up));
}

static bool is_in_slab(const ground *g, size_t vertex) {
    double height = floor_height(&g->plane, vertex_of(g, vertex));
    return height >= g->low && height <= g->high;
}

/* The outermost vertices are the ground's alone, so their heights give its thickness. */
static bool measure_rim(ground *g) {
    const size_t count = g->pieces->source->vertex_count;
    const vector3 centre = bulk_centre(&g->pieces->sum), up = g->plane.up;
    double widest = 0, low = 0, high = 0;
    size_t corner = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t v = 0; v < count; v++) {
            vector3 step = vector3_sub(vertex_of(g, v), centre);
            double rise = vector3_dot(step, up), square = squared(step) - rise * rise;
            if (!pass && square > widest) {
                widest = square;
                corner = v;
            } else if (pass && square > 0.9 * widest) {
                low = fmin(low, floor_height(&g->plane, vertex_of(g, v)));
                high = fmax(high, floor_height(&g->plane, vertex_of(g, v)));
            }
        }
    double diameter = 2 * sqrt(widest), slack = 8 * g->plane.noise + 2e-6 * diameter;
    g->thickness = (high - low) / diameter;
    g->low = fmin(low - slack / 4, -slack);
    g->high = fmax(high + slack / 4, slack);
    vector3 ahead = vector3_unit(sideways(g, vertex_of(g, corner))), aside = vector3_cross(up, ahead);
    for (int h = 0; h < HEADINGS; h++) {
        vector3 turn = vector3_heading(180.0 * h / HEADINGS);
        g->headings[h] = vector3_step(vector3_scale(ahead, turn.x), aside, turn.y);
    }
    return g->thickness <= thickest;
}

/* Returns whether something stands on one side of the slab, and sinks little through it. */
static bool measure_outlines(ground *g) {
    double above = 0, below = 0;
    for (int h = 0; h < HEADINGS; h++) {
        g->slab.low[h] = g->standing.low[h] = INFINITY;
        g->slab.high[h] = g->standing.high[h] = -INFINITY;
    }
    for (size_t v = 0; v < g->pieces->source->vertex_count; v++) {
        if (g->pieces->welded[v] != v)
            continue;
        double height = floor_height(&g->plane, vertex_of(g, v));
        outline *around = is_in_slab(g, v) ? &g->slab : &g->standing;
        above = MAX(above, height - g->high);
        below = MAX(below, g->low - height);
        for (int h = 0; h < HEADINGS; h++) {
            double along = vector3_dot(g->headings[h], vertex_of(g, v));
            around->low[h] = MIN(around->low[h], along);
            around->high[h] = MAX(around->high[h], along);
        }
    }
    g->tallest = above + below;
    return g->tallest > (g->high - g->low) / 10 && fmin(above, below) <= 0.25 * g->tallest;
}

/* `cover` is the least ratio of the slab's width to that of what stands on it, along one heading; 0 if that
 * overhangs. `dwarfing` is the slab's least width over the other's greatest size. */
static void compare_outlines(const ground *g, double *cover, double *dwarfing) {
    double narrowest = INFINITY, largest = g->tallest;
    *cover = INFINITY;
    for (int h = 0; h < HEADINGS; h++) {
        double slab = g->slab.high[h] - g->slab.low[h], standing = g->standing.high[h] - g->standing.low[h];
        bool within = g->standing.low[h] > g->slab.low[h] && g->standing.high[h] < g->slab.high[h];
        *cover = fmin(*cover, within ? slab / standing : 0);
        narrowest = fmin(narrowest, slab);
        largest = fmax(largest, standing);
    }
    *dwarfing = narrowest / largest;
}

static bool is_outside_footprint(const ground *g, vector3 point) {
    for (int h = 0; h < HEADINGS; h++) {
        double along = vector3_dot(g->headings[h], point);
        double margin =
            0.4 * fmin(g->standing.low[h] - g->slab.low[h], g->slab.high[h] - g->standing.high[h]);
        if (along < g->standing.low[h] - margin || along > g->standing.high[h] + margin)
            return true;
    }
    return false;
}

/* The thing's own underside lies in the slab too. So the ground is only what can be reached from outside
 * without passing a vertex of a standing triangle, and what faces into the thing. */
static void flood_triangles(const ground *g, uint32_t *parents, uint8_t *flags, bool *marks) {
    enum { STANDS = 1, OUTSIDE = 2 };
    const shape *source = g->pieces->source;
    const uint32_t *welded = g->pieces->welded;
    const bulk *sum = &g->pieces->sum;
    vector3 inward =
        vector3_scale(g->plane.up, floor_height(&g->plane, bulk_centre(sum)) * bulk_flux(sum, g->plane.at));
    for (size_t t = 0; t < source->triangle_count; t++) {
        const uint32_t *corners = source->triangles[t];
        marks[t] = is_in_slab(g, corners[0]) && is_in_slab(g, corners[1]) && is_in_slab(g, corners[2]);
        for (int c = 0; !marks[t] && c < 3; c++)
            flags[welded[corners[c]]] = STANDS;
    }
    for (size_t t = 0; t < source->triangle_count; t++)
        for (int c = 0; marks[t] && c < 3; c++) {
            uint32_t a = welded[source->triangles[t][c]], b = welded[source->triangles[t][(c + 1) % 3]];
            if (!flags[a] && !flags[b])
                sets_join(parents, a, b);
        }
    for (size_t v = 0; v < source->vertex_count; v++)
        if (welded[v] == v && flags[v] != STANDS && is_outside_footprint(g, vertex_of(g, v)))
            flags[sets_root(parents, (uint32_t)v)] = OUTSIDE;
    for (size_t t = 0; t < source->triangle_count; t++) {
        uint32_t own = g->pieces->piece_of[t];
        bool reached = marks[t] && own != NOWHERE && g->pieces->list[own].volume == 0 &&
                       g->thickness <= thickest_sheet && vector3_dot(shape_normal(source, t), inward) > 0;
        for (int c = 0; marks[t] && c < 3; c++)
            reached |= flags[sets_root(parents, welded[source->triangles[t][c]])] == OUTSIDE;
        marks[t] = reached;
    }
}

static ssk_status mark_triangles(const ground *g, bool *marks) {
    uint32_t *parents = sets_create(g->pieces->source->vertex_count);
    uint8_t *flags = NEW(uint8_t, g->pieces->source->vertex_count);
    ssk_status status = parents && flags ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK)
        flood_triangles(g, parents, flags, marks);
    free(parents);
    free(flags);
    return status;
}

/* Its cell in a grid over what stands; -1 outside. */
static int footprint_cell(const ground *g, size_t vertex, int side) {
    int cell = 0;
    for (int h = 0; h < HEADINGS; h += HEADINGS / 2) {
        double along = (vector3_dot(g->headings[h], vertex_of(g, vertex)) - g->standing.low[h]) /
                       (g->standing.high[h] - g->standing.low[h]);
        if (!(along >= 0 && along <= 1))
            return -1;
        cell = cell * side + MIN((int)(along * side), side - 1);
    }
    return cell;
}

/* Points with something over them stay, as the thing's underside. */
static void mark_points(const ground *g, bool *marks) {
    size_t count = g->pieces->source->vertex_count, standing = 0;
    bool covered[FOOTPRINT_CELLS * FOOTPRINT_CELLS] = {false};
    for (size_t v = 0; v < count; v++)
        standing += !(marks[v] = is_in_slab(g, v));
    int side = (int)fmin(FOOTPRINT_CELLS, 1 + sqrt((double)standing) / 2);
    for (int pass = 0; pass < 2; pass++)
        for (size_t v = 0; v < count; v++) {
            int cell = marks[v] == pass ? footprint_cell(g, v, side) : -1;
            if (cell >= 0 && pass)
                marks[v] = !covered[cell];
            else if (cell >= 0)
                covered[cell] = true;
        }
}

typedef struct {
    double rest, largest; /* the weight that is not ground, and the most of that in one piece */
    bool is_fused;        /* the ground is one surface with the thing */
    bool is_made;         /* it is a solid with holes, or one with the thing */
} ground_ties;

static ground_ties measure_ties(const piece_list *pieces, const bool *marks) {
    ground_ties ties = {0};
    for (const piece *p = pieces->list; p < pieces->list + pieces->count; p++) {
        double marked = 0;
        for (uint32_t i = p->first; i < p->first + p->count; i++)
            marked += marks[pieces->members[i]] ? pieces->weights[pieces->members[i]] : 0;
        double rest = p->sum.weight - marked;
        bool fused = marked > 0 && rest > 1e-9 * marked;
        ties.rest += rest;
        ties.largest = fmax(ties.largest, rest);
        ties.is_fused |= fused;
        ties.is_made |= marked > 0 && p->volume != 0 && (fused || piece_is_machined(p));
    }
    return ties;
}

static backdrop judge(const ground *g, const bool *marks, double cover, double dwarfing) {
    const piece_list *pieces = g->pieces;
    ground_ties ties = measure_ties(pieces, marks);
    bool is_mesh = pieces->source->triangle_count, sheet = g->thickness <= thickest_sheet;
    double share = ties.rest / pieces->sum.weight;
    if (share > 0.95 || (!is_mesh && ties.rest < 32) || pieces->source->deflection > 0)
        return BACKDROP_NONE;
    if (ties.is_made)
        return !sheet && dwarfing >= 2 && g->thickness <= thickest_fused ? BACKDROP_PERHAPS : BACKDROP_NONE;
    if (dwarfing >= (sheet && !ties.is_fused ? 2 : 3) && g->thickness <= thickest_sure)
        return BACKDROP_SURELY;
    /* Under a table's top are a few legs; on a raft is one thing, or several that dwarf no leg. */
    bool one_thing = ties.largest > 0.6 * ties.rest && share > 0.15;
    bool wide = sheet ? cover >= 1.15 : dwarfing >= 1.4;
    return wide || (one_thing && is_mesh) || (one_thing && cover >= 1.3) ? BACKDROP_PERHAPS : BACKDROP_NONE;
}

ssk_status ground_find(const piece_list *pieces, const floor_plane *plane, bool *marks, backdrop *found) {
    ground g = {.pieces = pieces, .plane = *plane};
    double cover, dwarfing;
    *found = BACKDROP_NONE;
    if (plane->share < 0.08 || !measure_rim(&g) || !measure_outlines(&g))
        return SSK_OK;
    compare_outlines(&g, &cover, &dwarfing);
    if (cover < 1.05)
        return SSK_OK;
    if (pieces->source->triangle_count)
        TRY(mark_triangles(&g, marks));
    else
        mark_points(&g, marks);
    *found = judge(&g, marks, cover, dwarfing);
    if (*found == BACKDROP_NONE)
        memset(marks, 0, facet_count(pieces->source) * sizeof *marks);
    return SSK_OK;
}
