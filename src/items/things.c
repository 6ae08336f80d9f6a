/* Pieces are joined into groups in rounds, each with a longer reach. Two groups that each hold a body are
 * never joined. At first the bodies are the file's own solids or machined ones; later they are all the
 * things, and only crumbs still reach out. What then holds no thing, and is negligible, is stray. */
#include "items/things.h"

#include "items/contact.h"

#include <string.h>

/* How far a piece reaches, in its own radii. Parts lie a fraction of a millimetre apart on a plate, while the
 * patches and boxes of a drawn model only nearly meet. */
static const double tight_reach = 0.002, convex_reach = 0.02, open_reach = 0.06, accessory_reach = 0.25;
/* In a drawn model every piece reaches at least so far, in radii of the whole. */
static const double drawn_reach = 0.02;
/* How far a crumb reaches, in radii of the core. A sparse cloud has wide gaps along its thin limbs. */
static const double nearby_reach = 0.02, mesh_reach = 0.1, floater_reach = 0.15, cloud_reach = 0.3;
/* Shares of the whole's weight: of one stray, and of all crumbs together in a shape that has a core. */
static const double negligible = 0.01, most_crumbs = 0.2;
/* In radii from the core's centre. Beyond it even a well-made thing is stray, if it is negligible. */
static const double far_away = 4;

enum {
    LEAST_PATCHES = 8,
    CELL_BITS = 12,
    LEAST_FLOATERS = 4,
    LEAST_FACES = 8,
    LEAST_POINTS = 32,
    WIRE_PROBES = 32
};

/* One for each piece. All but `reach` and `is_convex` holds for its group, and is kept at the root. */
typedef struct {
    bulk sum;
    double solid, intricate; /* weight in closed pieces, and in those that are not convex */
    double reach;
    float lowest; /* along Z */
    size_t facets;
    bool is_convex, is_body, is_thing, is_core, is_placed, is_machined;
    bool is_crumb; /* of the piece: its group was neither a thing nor of the core */
} group;

typedef struct {
    const piece_list *pieces;
    contacts near;
    uint32_t *parents;
    group *groups;
    size_t group_count;
    uint32_t reaching;
    bool is_drawn; /* it has many open patches, and no solid in it is held to a tight reach */
} grouping;

static group *group_of(const grouping *work, uint32_t number) {
    return &work->groups[sets_root(work->parents, number)];
}

static bool may_join(const group *a, const group *b) { return a != b && !(a->is_body && b->is_body); }

static void join(grouping *work, uint32_t a, uint32_t b) {
    group *one = group_of(work, a), *other = group_of(work, b);
    group *kept = &work->groups[sets_join(work->parents, a, b)], *gone = kept == one ? other : one;
    bulk_add(&kept->sum, &gone->sum);
    kept->solid += gone->solid;
    kept->intricate += gone->intricate;
    kept->facets += gone->facets;
    kept->is_body |= gone->is_body;
    kept->is_thing |= gone->is_thing;
    kept->is_core |= gone->is_core;
    kept->is_placed |= gone->is_placed;
    kept->is_machined |= gone->is_machined;
    work->group_count--;
}

static bool is_most(const grouping *work, uint32_t number) {
    return group_of(work, number)->sum.weight > work->pieces->sum.weight / 2;
}

static ssk_status try_neighbour(void *user, uint32_t other, bool *done) {
    grouping *work = user;
    bool near = false;
    if (may_join(group_of(work, work->reaching), group_of(work, other)))
        TRY(contacts_test(&work->near, work->reaching, other, work->groups[work->reaching].reach, &near));
    if (near)
        join(work, work->reaching, other);
    *done =
        work->group_count == 1 || (work->is_drawn && near && is_most(work, other)) || --work->near.work < 0;
    return SSK_OK;
}

/* Each piece with a reach joins what lies within it. */
static ssk_status reach_out(grouping *work, bool hasty) {
    for (uint32_t p = 0; p < work->pieces->count && work->group_count > 1; p++) {
        if (!(work->groups[p].reach > 0) || (work->is_drawn && is_most(work, p)))
            continue;
        if (!work->near.pieces)
            TRY(contacts_create(work->pieces, &work->near));
        work->near.is_hasty = hasty;
        work->reaching = p;
        if (work->near.work >= 0)
            TRY(forest_search(&work->near.whole, 0,
                              &(box_search){.bounds = contacts_bounds(&work->near, p),
                                            .reach = work->groups[p].reach,
                                            .visit = try_neighbour,
                                            .user = work}));
        if (work->near.work < 0 && may_join(group_of(work, p), group_of(work, 0)))
            join(work, p, 0);
    }
    return SSK_OK;
}

static bool is_root(const grouping *work, uint32_t number) { return work->parents[number] == number; }
static bool is_solid(const group *g) { return g->solid > 0.9 * g->sum.weight || bulk_volume(&g->sum) != 0; }

static const group *heaviest(const grouping *work) {
    const group *best = work->groups;
    for (uint32_t p = 1; p < work->pieces->count; p++)
        if (is_root(work, p) && work->groups[p].sum.weight > best->sum.weight)
            best = &work->groups[p];
    return best;
}

/* Without structure, an assembly shows in that most of its surface belongs to several machined solids. */
static bool is_assembly(const piece_list *pieces) {
    double weight = 0;
    size_t count = 0;
    for (const piece *p = pieces->list; p < pieces->list + pieces->count; p++)
        if (piece_is_machined(p)) {
            weight += p->sum.weight;
            count++;
        }
    return count >= 2 && weight > 0.7 * pieces->sum.weight;
}

static void start_groups(grouping *work) {
    const piece_list *pieces = work->pieces;
    bool assembly = is_assembly(pieces);
    double largest = 0;
    for (uint32_t p = 0; p < pieces->count; p++)
        largest = fmax(largest, pieces->list[p].sum.weight);
    double facing = bulk_flux(&pieces->sum, bulk_centre(&pieces->sum));
    for (uint32_t p = 0; p < pieces->count; p++) {
        const piece *one = &pieces->list[p];
        bool solid = one->volume != 0, convex = solid && piece_is_convex(pieces, one);
        bool placed = one->part != NOWHERE, cavity = one->volume * facing < 0;
        work->groups[p] = (group){.sum = one->sum,
                                  .solid = solid ? one->sum.weight : 0,
                                  .intricate = solid && !convex ? one->sum.weight : 0,
                                  .facets = one->count,
                                  .is_convex = convex,
                                  .is_placed = placed,
                                  .is_machined = piece_is_machined(one) && !convex,
                                  .is_body = placed ? solid || !pieces->source->triangle_count
                                                    : assembly && one->holes >= 1 && !convex && !cavity &&
                                                          one->sum.weight >= negligible * largest};
    }
}

/* A head start that needs no trees: corners that meet in a cell of a grid are tried. */
static void join_near_corners(grouping *work, double cell) {
    const piece_list *pieces = work->pieces;
    struct {
        uint32_t piece, vertex; /* the last in the cell; the piece is counted from 1 */
    } cells[1 << CELL_BITS] = {{0}};
    for (size_t t = 0; t < pieces->source->triangle_count && work->group_count > 1; t++) {
        uint32_t own = pieces->piece_of[t], vertex = pieces->source->triangles[t][t % 3], key = 0;
        if (own == NOWHERE)
            continue;
        const float *at = pieces->source->vertices[vertex];
        for (int axis = 0; axis < 3; axis++) {
            double place = at[axis] * (1 / cell);
            key = (key + (uint32_t)(int64_t)(fabs(place) < 0x1p50 ? place : 0)) * 0x9e3779b1U;
        }
        key >>= 32 - CELL_BITS;
        uint32_t other = cells[key].piece - 1;
        if (other != own && other != NOWHERE) {
            double reach = MAX(work->groups[own].reach, work->groups[other].reach);
            vector3 step =
                vector3_sub(vector3_load(at), vector3_load(pieces->source->vertices[cells[key].vertex]));
            if (squared(step) < reach * reach && may_join(group_of(work, own), group_of(work, other)))
                join(work, own, other);
        }
        cells[key].piece = own + 1;
        cells[key].vertex = vertex;
    }
}

/* As a modeller's work is, and a plate is not, even if one of its parts has a few loose faces. */
static bool is_drawn(const piece_list *pieces) {
    double weight = 0;
    size_t patches = 0;
    for (const piece *p = pieces->list; p < pieces->list + pieces->count; p++)
        if (p->volume == 0) {
            weight += p->sum.weight;
            patches++;
        }
    return patches >= LEAST_PATCHES && weight > 0.05 * pieces->sum.weight && !pieces->are_placings;
}

static ssk_status join_touching(grouping *work) {
    const piece_list *pieces = work->pieces;
    double largest = heaviest(work)->sum.weight, least = drawn_reach * bulk_radius(&pieces->sum);
    work->is_drawn = is_drawn(pieces);
    for (uint32_t p = 0; p < pieces->count; p++) {
        group *g = &work->groups[p];
        double reach = g->is_placed || g->intricate > 0 ? tight_reach
                       : !g->is_convex                  ? open_reach
                       : g->sum.weight < 0.05 * largest ? accessory_reach
                                                        : convex_reach;
        g->reach = g->is_body ? 0 : fmax(reach * bulk_radius(&g->sum), work->is_drawn ? least : 0);
    }
    join_near_corners(work, least);
    TRY(reach_out(work, true));
    TRY(reach_out(work, false));
    /* Patches reach again, as far as the group that they have made. */
    for (uint32_t p = 0; p < pieces->count; p++) {
        const group *g = group_of(work, p);
        bool grew = g->facets > pieces->list[p].count && !is_most(work, p);
        work->groups[p].reach = grew && !g->is_placed && !is_solid(g) ? open_reach * bulk_radius(&g->sum) : 0;
    }
    return reach_out(work, false);
}

static double distance(const bulk *a, const bulk *b) {
    return vector3_length(vector3_sub(bulk_centre(a), bulk_centre(b)));
}

static bool shares_bed(const group *g, const group *largest) {
    return fabsf(g->lowest - largest->lowest) <= 1e-3 * bulk_radius(&largest->sum);
}

/* A wheel that floats in its arch, or a cushion over its seat. A plain part that is nested as closely on a
 * plate stands on the same bed. */
static bool is_accessory(const group *g, const group *largest) {
    return !g->is_machined && !g->is_body && distance(&g->sum, &largest->sum) < bulk_radius(&largest->sum) &&
           !shares_bed(g, largest);
}

static bool is_thing(const grouping *work, const group *g, const group *largest) {
    double size = bulk_radius(&g->sum) / bulk_radius(&largest->sum),
           weight = g->sum.weight / largest->sum.weight;
    if (g->is_placed)
        return size >= 0.01 || g->intricate > 0 || work->pieces->source->deflection > 0;
    if (!work->pieces->source->triangle_count)
        return weight >= 0.03 && g->facets >= LEAST_POINTS;
    if (weight < 0.3 && (work->is_drawn || is_accessory(g, largest)))
        return false;
    if (is_solid(g))
        return size >= (g->intricate > 0 || shares_bed(g, largest) ? 0.015 : 0.05);
    return weight >= 0.03 && g->facets >= LEAST_FACES && vector3_length(g->sum.normal) < 0.8 * g->sum.weight;
}

/* Without a core of large groups, it is what is left once the outermost have been trimmed a few times. */
static bulk trimmed_core(const grouping *work) {
    bulk core = work->pieces->sum;
    for (int round = 0; round < 8; round++) {
        bulk inner = {0};
        for (uint32_t p = 0; p < work->pieces->count; p++)
            if (is_root(work, p) && distance(&work->groups[p].sum, &core) <= 2 * bulk_radius(&core))
                bulk_add(&inner, &work->groups[p].sum);
        if (inner.weight == core.weight || inner.weight < (1 - most_crumbs) * work->pieces->sum.weight)
            break;
        core = inner;
    }
    return core;
}

/* Returns the core. `diffuse` says that much of the shape is crumbs, as in a soup or a tree's leaves. */
static bulk choose_things(grouping *work, bool *diffuse) {
    const double total = work->pieces->sum.weight;
    const group *largest = heaviest(work);
    for (uint32_t p = 0; work->near.pieces && p < work->pieces->count; p++) {
        group *g = group_of(work, p);
        g->lowest = fminf(is_root(work, p) ? INFINITY : g->lowest, contacts_bounds(&work->near, p).low[2]);
    }
    bulk core = {0};
    double crumbs = 0;
    for (uint32_t p = 0; p < work->pieces->count; p++) {
        group *g = &work->groups[p];
        if (!is_root(work, p))
            continue;
        g->is_thing = is_thing(work, g, largest);
        g->is_core = g->sum.weight >= negligible * total;
        crumbs += g->is_thing ? 0 : g->sum.weight;
        if (g->is_core)
            bulk_add(&core, &g->sum);
    }
    *diffuse = crumbs > most_crumbs * total;
    if (core.weight < (1 - most_crumbs) * total)
        core = trimmed_core(work);
    for (uint32_t p = 0; p < work->pieces->count; p++) {
        group *g = &work->groups[p];
        if (is_root(work, p)) {
            bool far = !g->is_core && distance(&g->sum, &core) > far_away * bulk_radius(&core);
            g->is_body = g->is_thing &= !far && !*diffuse;
            g->is_core |= g->is_thing || (*diffuse && !far);
        }
        g->is_crumb = !group_of(work, p)->is_core;
    }
    return core;
}

/* Groups that hold no thing reach `least` of the core's radius, and large ones further. */
static ssk_status attach_crumbs(grouping *work, double radius, double least, double growth) {
    for (uint32_t p = 0; p < work->pieces->count; p++) {
        const group *g = group_of(work, p);
        double reach = fmax(least, growth * sqrt(g->sum.weight / work->pieces->sum.weight));
        work->groups[p].reach = g->is_thing || (g->is_core && least > nearby_reach) ? 0 : reach * radius;
    }
    return reach_out(work, false);
}

/* Whether a crumb is in line with the two nearest others, as the points of a sparsely drawn wire are. */
static bool is_on_a_wire(const grouping *work, uint32_t crumb) {
    const piece *list = work->pieces->list;
    vector3 nearest[2] = {{INFINITY, 0, 0}, {INFINITY, 0, 0}};
    for (uint32_t p = 0; p < work->pieces->count; p++) {
        vector3 step = vector3_sub(bulk_centre(&list[p].sum), bulk_centre(&list[crumb].sum));
        if (p == crumb || !work->groups[p].is_crumb || squared(step) >= squared(nearest[1]))
            continue;
        bool first = squared(step) < squared(nearest[0]);
        nearest[1] = first ? nearest[0] : step;
        nearest[0] = first ? step : nearest[0];
    }
    return squared(vector3_cross(nearest[0], nearest[1])) < 0.1 * squared(nearest[0]) * squared(nearest[1]);
}

/* Whether crumbs lie scattered all about. Then those that happen to be near are strays as well. */
static bool has_floaters(const grouping *work) {
    size_t floaters = 0, wires = 0;
    for (uint32_t p = 0; p < work->pieces->count && floaters < WIRE_PROBES; p++)
        if (is_root(work, p) && !work->groups[p].is_core) {
            floaters++;
            wires += work->pieces->list[p].count > 2 && !work->pieces->source->triangle_count
                         ? 1
                         : is_on_a_wire(work, p);
        }
    return floaters >= LEAST_FLOATERS && 3 * wires < floaters;
}

static ssk_status group_pieces(grouping *work, bool *floaters) {
    const piece_list *pieces = work->pieces;
    bool is_mesh = pieces->source->triangle_count, diffuse;
    start_groups(work);
    if (is_mesh)
        TRY(join_touching(work));
    bulk core = choose_things(work, &diffuse);
    double radius = bulk_radius(&core);
    if (diffuse)
        return SSK_OK;
    TRY(attach_crumbs(work, radius, nearby_reach, 0));
    TRY(attach_crumbs(work, radius, is_mesh ? mesh_reach : floater_reach, is_mesh ? 10 : 0));
    *floaters = has_floaters(work);
    return is_mesh || *floaters
               ? SSK_OK
               : attach_crumbs(work, radius, fmax(cloud_reach, 2 * pieces->link / radius), 5);
}

static size_t number_things(const grouping *work, bool floaters, uint32_t *thing_of) {
    uint32_t count = 0;
    for (uint32_t p = 0; p < work->pieces->count; p++) {
        const group *g = group_of(work, p);
        bool stray = !g->is_core && g->sum.weight < most_crumbs * work->pieces->sum.weight;
        thing_of[p] = !is_root(work, p) ? thing_of[g - work->groups]
                      : g->is_thing     ? count++
                      : stray           ? PIECE_STRAY
                                        : PIECE_LOOSE;
    }
    for (uint32_t p = 0; floaters && p < work->pieces->count; p++)
        thing_of[p] = work->groups[p].is_crumb ? PIECE_STRAY : thing_of[p];
    return count;
}

ssk_status things_find(const piece_list *pieces, uint32_t *thing_of, size_t *count) {
    thing_of[0] = 0;
    *count = 1;
    if (pieces->count == 1)
        return SSK_OK;
    grouping work = {.pieces = pieces,
                     .parents = sets_create(pieces->count),
                     .groups = NEW(group, pieces->count),
                     .group_count = pieces->count};
    bool floaters = false;
    ssk_status status = work.parents && work.groups ? group_pieces(&work, &floaters) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        *count = number_things(&work, floaters, thing_of);
    contacts_free(&work.near);
    free(work.parents);
    free(work.groups);
    return status;
}
