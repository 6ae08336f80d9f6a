/* Supports show in a cut parallel to the floor: it has many small loops and nothing else. That holds whether
 * the pillars are solids of their own or one surface with the raft and the thing. */
#include "items/backdrop.h"

#include <string.h>

enum { CUTS = 12, LEAST_ON_RAFT = 5, LEAST_ALONE = 8, LEAST_SURE = 12, MOST_CLIMBS = 16, MOST_FAILURES = 6 };

/* Cuts rise from this share of the height, each by this factor. */
static const double lowest_cut = 0.01, cut_growth = 1.47;
/* A pillar's greatest width, in radii of the whole. */
static const double widest = 0.2, widest_sure = 0.08;

/* Kept at the root of the vertices around one pillar. */
typedef struct {
    vector3 moment;
    double length, radius;
} loop;

typedef struct {
    const piece_list *pieces;
    double radius;
    vector3 up;
    double cuts[CUTS];  /* along `up` */
    uint16_t *levels;   /* for each vertex, a bit for each cut below it */
    uint32_t *crossing; /* triangles that cross a cut */
    size_t crossing_count;
    /* Of one cut. */
    int cut;
    uint32_t *parents;
    uint32_t *loop_of; /* for each vertex; NOWHERE away from the cut */
    loop *loops;
    size_t loop_count, loop_capacity;
} section;

/* Bit c is set if the triangle crosses cut c. */
static inline unsigned crossed_cuts(const section *s, size_t triangle) {
    const uint32_t *corners = s->pieces->source->triangles[triangle];
    unsigned a = s->levels[corners[0]], b = s->levels[corners[1]], c = s->levels[corners[2]];
    return (a | b | c) & ~(a & b & c);
}

/* Where a triangle that crosses a cut does so. Returns the length. */
static double cross_cut(const section *s, size_t triangle, int cut, vector3 ends[2]) {
    const shape *source = s->pieces->source;
    const uint32_t *corners = source->triangles[triangle];
    ends[0] = ends[1] = (vector3){0};
    for (int c = 0, found = 0; c < 3 && found < 2; c++)
        if ((s->levels[corners[c]] ^ s->levels[corners[(c + 1) % 3]]) >> cut & 1) {
            vector3 from = shape_corner(source, triangle, c);
            vector3 edge = vector3_sub(shape_corner(source, triangle, (c + 1) % 3), from);
            ends[found++] = vector3_step(
                from, edge, (s->cuts[cut] - vector3_dot(from, s->up)) / vector3_dot(edge, s->up));
        }
    return vector3_length(vector3_sub(ends[1], ends[0]));
}

/* Returns a bit for each cut, but for most of those that a wide triangle crosses. */
static unsigned place_cuts(section *s, vector3 up) {
    const shape *source = s->pieces->source;
    double low = INFINITY, high = -INFINITY, share = lowest_cut;
    for (size_t v = 0; v < source->vertex_count; v++) {
        double height = vector3_dot(vector3_load(source->vertices[v]), up);
        low = MIN(low, height);
        high = MAX(high, height);
    }
    s->up = up;
    for (int cut = 0; cut < CUTS; cut++, share *= cut_growth)
        s->cuts[cut] = low + share * (high - low);
    for (size_t v = 0; v < source->vertex_count; v++) {
        double height = vector3_dot(vector3_load(source->vertices[v]), up);
        int level = CUTS;
        while (level && height <= s->cuts[level - 1])
            level--;
        s->levels[v] = (uint16_t)((1U << level) - 1);
    }
    unsigned open = high - low > 0.01 * s->radius ? (1U << CUTS) - 1 : 0;
    s->crossing_count = 0;
    for (size_t t = 0; open && t < source->triangle_count; t++) {
        unsigned left = s->pieces->weights[t] > 0 ? crossed_cuts(s, t) & open : 0;
        if (!left)
            continue;
        vector3 ends[2];
        s->crossing[s->crossing_count++] = (uint32_t)t;
        if (cross_cut(s, t, __builtin_ctz(left), ends) > widest * s->radius)
            open &= ~(left & -left);
    }
    return open;
}

static vector3 loop_centre(const loop *one) { return vector3_scale(one->moment, 1 / one->length); }

static uint32_t welded_corner(const section *s, size_t triangle, int corner) {
    return s->pieces->welded[s->pieces->source->triangles[triangle][corner]];
}

static bool is_cut(const section *s, size_t triangle) { return crossed_cuts(s, triangle) >> s->cut & 1; }

/* Leaves no loops if one of them is too wide for a pillar. */
static ssk_status trace_loops(section *s, int cut) {
    const shape *source = s->pieces->source;
    s->cut = cut;
    s->loop_count = 0;
    for (size_t v = 0; v < source->vertex_count; v++) {
        s->parents[v] = (uint32_t)v;
        s->loop_of[v] = NOWHERE;
    }
    for (size_t i = 0; i < s->crossing_count; i++)
        for (int c = 1; c < 3 && is_cut(s, s->crossing[i]); c++)
            sets_join(s->parents, welded_corner(s, s->crossing[i], 0), welded_corner(s, s->crossing[i], c));
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < s->crossing_count; i++) {
            size_t t = s->crossing[i];
            vector3 ends[2];
            double length = is_cut(s, t) ? cross_cut(s, t, cut, ends) : 0;
            if (!(length > 0))
                continue;
            uint32_t *number = &s->loop_of[sets_root(s->parents, welded_corner(s, t, 0))];
            if (*number == NOWHERE) {
                TRY(RESERVE(s->loops, s->loop_capacity, s->loop_count + 1));
                s->loops[ *number = (uint32_t)s->loop_count++] = (loop){0};
            }
            loop *one = &s->loops[*number];
            if (!pass) {
                one->moment = vector3_step(one->moment, vector3_add(ends[0], ends[1]), length / 2);
                one->length += length;
                continue;
            }
            one->radius = fmax(one->radius, vector3_length(vector3_sub(ends[0], loop_centre(one))));
            if (2 * one->radius > 1.5 * widest * s->radius) {
                s->loop_count = 0;
                return SSK_OK;
            }
        }
    return SSK_OK;
}

/* Marks what goes on from the cut within each pillar's width. */
static void climb_pillars(section *s, bool *marks) {
    const shape *source = s->pieces->source;
    for (size_t v = 0; v < source->vertex_count; v++)
        s->loop_of[v] = s->loop_of[sets_root(s->parents, (uint32_t)v)];
    bool grew = true;
    for (int climb = 0; grew && climb < MOST_CLIMBS; climb++) {
        grew = false;
        for (size_t t = 0; t < source->triangle_count; t++) {
            uint32_t number = NOWHERE;
            for (int c = 0; !marks[t] && c < 3; c++)
                number = MIN(number, s->loop_of[welded_corner(s, t, c)]);
            bool within = number != NOWHERE;
            for (int c = 0; within && c < 3; c++) {
                vector3 step = vector3_sub(shape_corner(source, t, c), loop_centre(&s->loops[number]));
                within = vector3_length(vector3_cross(step, s->up)) < 1.3 * s->loops[number].radius;
            }
            for (int c = 0; within && c < 3; c++)
                s->loop_of[welded_corner(s, t, c)] = number;
            marks[t] |= within;
            grew |= within;
        }
    }
}

static void mark_piece(const piece_list *pieces, const piece *one, bool *marks) {
    for (uint32_t i = one->first; i < one->first + one->count; i++)
        marks[pieces->members[i]] = true;
}

/* Whether it is no thicker than a pillar or two: a tip, a joint or a brace. */
static bool is_strut(const piece *one, double girth) {
    return one->sum.weight < 4 * girth * bulk_radius(&one->sum);
}

static double mean_girth(const section *s) {
    double girth = 0;
    for (size_t i = 0; i < s->loop_count; i++)
        girth += s->loops[i].length / (double)s->loop_count;
    return girth;
}

static void mark_supports(section *s, bool *marks) {
    const piece_list *pieces = s->pieces;
    const piece *end = pieces->list + pieces->count;
    double girth = mean_girth(s), lifted = 0;
    size_t struts = 0;
    for (size_t t = 0; t < pieces->source->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            marks[t] |= !(s->levels[pieces->source->triangles[t][c]] >> s->cut);
    for (const piece *p = pieces->list; p < end; p++)
        if (!piece_has_mark(pieces, p, marks))
            lifted += p->sum.weight;
    double heaviest = 0;
    for (const piece *p = pieces->list; p < end; p++)
        if (!piece_has_mark(pieces, p, marks)) {
            heaviest = fmax(heaviest, p->sum.weight);
            struts += is_strut(p, girth);
        }
    /* A few struts are the thing's own. */
    bool fused = lifted < 0.05 * pieces->sum.weight || heaviest < girth * s->radius,
         braced = 2 * struts >= s->loop_count;
    for (const piece *p = pieces->list; p < end; p++)
        if (piece_has_mark(pieces, p, marks)
                ? !fused
                : braced && is_strut(p, girth) && (fused || p->sum.weight < 0.25 * heaviest))
            mark_piece(pieces, p, marks);
    if (fused)
        climb_pillars(s, marks);
}

typedef struct {
    double area; /* of the rectangle that they would fill evenly; 0 for a row, like a fence, or a huddle */
    bool is_fine,
        is_filled; /* a cage, a cot and a temple have thicker bars, or have them only around the edge */
} pillar_field;

static pillar_field measure_field(const section *s) {
    vector3 centre = {0}, scatter[3] = {{0}};
    double width = 0, count = (double)s->loop_count;
    size_t inner = 0;
    for (size_t i = 0; i < s->loop_count; i++) {
        centre = vector3_step(centre, loop_centre(&s->loops[i]), 1 / count);
        width += 2 * s->loops[i].radius / count;
    }
    for (size_t i = 0; i < s->loop_count; i++)
        vector3_add_outer(scatter, vector3_sub(loop_centre(&s->loops[i]), centre), 1 / count);
    double spread = scatter[0].x + scatter[1].y + scatter[2].z;
    double squares = squared(scatter[0]) + squared(scatter[1]) + squared(scatter[2]);
    double breadth = sqrt(fmax(0, spread * spread - squares) / 2); /* the product of its two deviations */
    for (size_t i = 0; i < s->loop_count; i++)
        inner += squared(vector3_sub(loop_centre(&s->loops[i]), centre)) < 0.25 * spread;
    return (pillar_field){.area =
                              breadth > 0.02 * spread && sqrt(spread) > 0.15 * s->radius ? 12 * breadth : 0,
                          .is_fine = width < widest_sure * s->radius,
                          .is_filled = 16 * inner >= s->loop_count};
}

/* The area that faces up or down under the cut, over two. */
static double raft_area(const section *s) {
    const shape *source = s->pieces->source;
    double area = 0;
    for (size_t t = 0; t < source->triangle_count; t++)
        if (!(s->levels[source->triangles[t][0]] >> s->cut) && !is_cut(s, t))
            area += fabs(vector3_dot(shape_normal(source, t), s->up)) / 4;
    return area;
}

static bool is_under_cut(const section *s, const piece *one) {
    for (uint32_t i = one->first; i < one->first + one->count; i++)
        for (int c = 0; c < 3; c++)
            if (s->levels[s->pieces->source->triangles[s->pieces->members[i]][c]] >> s->cut)
                return false;
    return true;
}

/* Whether nothing but struts and a raft is marked, and nearly all the rest is one solid that is more than a
 * plain wing, roof or table top. */
static bool is_as_a_slicer_leaves_it(const section *s, const bool *marks, double thing_weight) {
    const piece_list *pieces = s->pieces;
    double girth = mean_girth(s);
    bool has_thing = false;
    for (const piece *p = pieces->list; p < pieces->list + pieces->count; p++)
        if (!piece_has_mark(pieces, p, marks))
            has_thing |= p->sum.weight > 0.9 * thing_weight && p->volume != 0 && !piece_is_convex(pieces, p);
        else if (!is_strut(p, girth) && !is_under_cut(s, p))
            return false;
    return has_thing;
}

static backdrop judge(section *s, bool *marks) {
    const piece_list *pieces = s->pieces;
    pillar_field field = measure_field(s);
    bool on_raft = raft_area(s) > 0.4 * field.area;
    /* A single solid with pins or ribs is a part, unless they look very much like supports. */
    bool plausible = pieces->count > s->loop_count / 2
                         ? on_raft || (field.is_fine && s->loop_count >= LEAST_ALONE)
                         : on_raft && field.is_fine && s->loop_count >= LEAST_ALONE;
    if (!(field.area > 0) || !plausible)
        return BACKDROP_NONE;
    mark_supports(s, marks);
    bulk thing = {0};
    for (size_t t = 0; t < pieces->source->triangle_count; t++)
        if (!marks[t]) {
            vector3 corners[3];
            load_facet(pieces->source, t, corners);
            bulk_add_facet(&thing, corners, pieces->weights[t]);
        }
    if (thing.weight < 0.05 * pieces->sum.weight || bulk_radius(&thing) < 0.3 * s->radius)
        return BACKDROP_NONE;
    bool sure = on_raft && field.is_fine && field.is_filled && s->loop_count >= LEAST_SURE &&
                is_as_a_slicer_leaves_it(s, marks, thing.weight);
    return sure ? BACKDROP_SURELY : BACKDROP_PERHAPS;
}

static ssk_status try_direction(section *s, vector3 up, bool *marks, backdrop *found) {
    int best = 0, failures = 0;
    size_t most = 0;
    for (unsigned open = place_cuts(s, up); open; open &= open - 1) {
        TRY(trace_loops(s, __builtin_ctz(open)));
        if (s->loop_count > most) {
            most = s->loop_count;
            best = s->cut;
        } else if (most || ++failures == MOST_FAILURES) {
            break; /* past the pillars, or there are none */
        }
    }
    if (most < LEAST_ON_RAFT)
        return SSK_OK;
    TRY(trace_loops(s, best));
    *found = judge(s, marks);
    if (*found == BACKDROP_NONE)
        memset(marks, 0, s->pieces->source->triangle_count * sizeof *marks);
    return SSK_OK;
}

/* A rod's direction: the one that its faces' normals avoid. Zero for any other piece. */
static vector3 rod_axis(const piece_list *pieces, const piece *one) {
    double radius = bulk_radius(&one->sum);
    if (one->volume == 0 || one->sum.weight > 2.5 * radius * radius)
        return (vector3){0};
    vector3 rows[3] = {{0}}, axis = {0};
    for (uint32_t i = one->first; i < one->first + one->count; i++)
        vector3_add_outer(rows, shape_normal(pieces->source, pieces->members[i]),
                          1 / pieces->weights[pieces->members[i]]);
    /* The adjugate has the same axes, with the least of them strongest. */
    vector3 adjugate[3];
    for (int row = 0; row < 3; row++) {
        adjugate[row] = vector3_cross(rows[(row + 1) % 3], rows[(row + 2) % 3]);
        axis = squared(adjugate[row]) > squared(axis) ? adjugate[row] : axis;
    }
    for (int step = 0; step < 6; step++)
        axis = vector3_transform(adjugate, vector3_unit(axis));
    return vector3_unit(axis);
}

/* The direction that many rods share, from their middles toward the rest; else zero. */
static vector3 common_axis(const piece_list *pieces) {
    enum { MOST_RODS = 64 };
    vector3 axes[MOST_RODS], middles[MOST_RODS], best = {0};
    size_t count = 0, most = LEAST_ALONE - 1;
    for (size_t p = 0; p < pieces->count && count < MOST_RODS; p += 1 + pieces->count / 512) {
        middles[count] = bulk_centre(&pieces->list[p].sum);
        axes[count] = rod_axis(pieces, &pieces->list[p]);
        count += squared(axes[count]) > 0;
    }
    for (size_t i = 0; i < count; i++) {
        size_t parallel = 0;
        double rise = 0;
        for (size_t j = 0; j < count; j++)
            if (fabs(vector3_dot(axes[i], axes[j])) > 0.9999) {
                parallel++;
                rise += vector3_dot(axes[i], vector3_sub(bulk_centre(&pieces->sum), middles[j]));
            }
        if (parallel > most) {
            most = parallel;
            best = vector3_scale(axes[i], rise < 0 ? -1 : 1);
        }
    }
    return best;
}

static ssk_status try_directions(section *s, const floor_plane *floors, size_t floor_count, bool *marks,
                                 backdrop *found) {
    for (size_t f = 0; f < floor_count && !*found; f++) {
        double side = floor_height(&floors[f], bulk_centre(&s->pieces->sum)) < 0 ? -1 : 1;
        TRY(try_direction(s, vector3_scale(floors[f].up, side), marks, found));
    }
    vector3 axis = *found || s->pieces->count <= LEAST_ALONE ? (vector3){0} : common_axis(s->pieces);
    return squared(axis) > 0 ? try_direction(s, axis, marks, found) : SSK_OK;
}

ssk_status supports_find(const piece_list *pieces, const floor_plane *floors, size_t floor_count, bool *marks,
                         backdrop *found) {
    const shape *source = pieces->source;
    *found = BACKDROP_NONE;
    if (!source->triangle_count || source->deflection > 0)
        return SSK_OK;
    section s = {.pieces = pieces,
                 .radius = bulk_radius(&pieces->sum),
                 .levels = NEW(uint16_t, source->vertex_count),
                 .crossing = NEW(uint32_t, source->triangle_count),
                 .parents = NEW(uint32_t, source->vertex_count),
                 .loop_of = NEW(uint32_t, source->vertex_count)};
    ssk_status status = s.levels && s.crossing && s.parents && s.loop_of
                            ? try_directions(&s, floors, floor_count, marks, found)
                            : SSK_NO_MEMORY;
    free(s.levels);
    free(s.crossing);
    free(s.parents);
    free(s.loop_of);
    free(s.loops);
    return status;
}
