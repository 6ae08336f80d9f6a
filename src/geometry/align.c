/* A few probes choose among the poses and refine the best. Every vertex and triangle is then checked, and a
 * point that fails becomes a probe: one keyway rules out all the wrong turns of a gear. */
#include "geometry/align.h"

#include "base/memory.h"
#include "geometry/fitting.h"
#include "geometry/sags.h"

#include <string.h>

enum { SPREAD_PROBES = 16, MOST_CHECKS = 24, MOST_REFINEMENTS = 3, REFINING_STEPS = 12 };
/* Each side's spread probes and six ends, and one for each failed check of search()'s twelve passes. */
enum { MOST_PROBES = 2 * (2 * SPREAD_PROBES + 6) + 12 * MOST_CHECKS };

/* As shares of the radius. A proposed pose may be out by its slack, and is then refined. */
static const double slack = 0.015, loose_slack = 0.05;
/* Nobody scales a shape by less than the first. Two tessellations' radii differ by less than the second. */
static const double least_scaling = 0.0015, recut_scaling = 0.02;

typedef struct {
    vector3 point;
    int side; /* the surface that it lies on */
    bool is_vertex;
    double sag;
    size_t hint;
    double urgency; /* multiplies its pull */
} probe;

typedef struct {
    const surface *sides[2];
    double tolerance;
    bool recut;   /* the numbers of triangles differ */
    bool loose;   /* sags count for vertices too, as between two tessellations of a curved face */
    bool torn;    /* either side is, and so a sag counts all over its triangle */
    bool still;   /* refining may not turn */
    double scale; /* that every pose must have; or 0 */
    probe probes[MOST_PROBES];
    int probe_count;
} matching;

/* A vertex lies on the true surface, so only the other side's sag counts for it. But a torn mesh may have
 * vertices amid its edges, and does not show its sags. */
static probe vertex_probe(const matching *c, int side, size_t triangle, int corner, size_t hint) {
    const surface *s = c->sides[side];
    return (probe){.point = shape_corner(&s->mesh, triangle, corner),
                   .side = side,
                   .is_vertex = true,
                   .sag = c->torn && !s->on_curved_face ? s->sags[triangle] : 0,
                   .hint = hint};
}

static probe face_probe(const matching *c, int side, size_t triangle, vector3 point, size_t hint) {
    const surface *s = c->sides[side];
    return (probe){.point = point,
                   .side = side,
                   .sag = c->torn || s->sags[triangle] == 0 ? s->sags[triangle]
                                                            : surface_sag_at(s, triangle, point),
                   .hint = hint};
}

/* A face's middle always counts its sag: a bent quadrangle may be cut along either diagonal. */
static bool is_curved(const matching *c, const probe *p) { return c->loose || !p->is_vertex; }

/* The outermost vertices, vertices from all over the mesh, and points from all over the area. */
static void spread_probes(matching *c, int side) {
    const shape *mesh = &c->sides[side]->mesh;
    size_t corners[6 + SPREAD_PROBES] = {0};
    float ends[6] = {0};
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++)
        for (int end = 0; end < 6; end++) {
            float along = mesh->vertices[mesh->triangles[corner / 3][corner % 3]][end / 2];
            if ((end % 2 ? along : -along) > ends[end]) {
                ends[end] = fabsf(along);
                corners[end] = corner;
            }
        }
    for (int i = 0; i < SPREAD_PROBES; i++) /* in step with no pattern of the mesh's */
        corners[6 + i] = (size_t)(fmod((i + 0.5) * 0.6180339887, 1) * 3 * (double)mesh->triangle_count);
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        c->probes[c->probe_count++] = vertex_probe(c, side, corners[i] / 3, (int)(corners[i] % 3), 0);
    surface_point points[SPREAD_PROBES];
    surface_sample(c->sides[side], SPREAD_PROBES, points);
    for (int i = 0; i < SPREAD_PROBES; i++)
        c->probes[c->probe_count++] = face_probe(c, side, points[i].triangle, points[i].at, 0);
}

/* Where the probe meets the other side, with a gap below `limit`. A gap within the tolerance is enough. */
static nearest_hit measure(const matching *c, const crossing *way, const probe *p, double limit) {
    return nearest_find(c->sides[!p->side],
                        &(nearest_query){.point = pose_apply(way->from + p->side, p->point),
                                         .curved = is_curved(c, p),
                                         .whole_sags = c->torn,
                                         .sag = p->sag,
                                         .enough = c->tolerance,
                                         .limit = limit,
                                         .hint = p->hint});
}

static void put_first(matching *c, int place) {
    probe moved = c->probes[place];
    memmove(c->probes + 1, c->probes, (size_t)place * sizeof moved);
    c->probes[0] = moved;
}

/* The probes' widest gap, or `limit`. The probe that reaches that goes first, as it may stop the next pose.
 */
static double misfit(matching *c, const pose *tried, double limit) {
    crossing way = crossing_of(c->sides, tried);
    double widest = 0;
    for (int i = 0; i < c->probe_count; i++) {
        nearest_hit hit = measure(c, &way, c->probes + i, limit);
        if (hit.gap >= limit) {
            put_first(c, i);
            return limit;
        }
        c->probes[i].hint = hit.triangle;
        widest = MAX(widest, hit.gap);
    }
    return widest;
}

/* ---- Refining ---- */

/* A probe that a sag may explain pulls less. One that stays too far pulls harder at every step, since the
 * widest gap is what counts. Returns the gap. */
static double pull_probe(const matching *c, const crossing *way, probe *p, fit_equations *fit) {
    const surface *other = c->sides[!p->side];
    nearest_hit hit = crossing_project(way, p->side, p->point, p->hint);
    p->hint = hit.triangle;
    double gap = hit.gap, sag = 0;
    if (is_curved(c, p)) {
        gap = gap > c->tolerance ? measure(c, way, p, gap).gap : gap;
        sag = fmax(fmax(p->sag, surface_sag_at(other, hit.triangle, hit.point)), hit.gap - gap);
    }
    double share = hit.gap > sag / 2 ? 1 - sag / 2 / hit.gap : 0, allowed = c->tolerance + sag;
    fit_pull(fit, way, p->side, p->point, &hit, share, p->urgency / (allowed * allowed));
    p->urgency *= gap >= c->tolerance ? 3 : 1;
    return gap;
}

static void refine(matching *c, pose *moving) {
    for (int i = 0; i < c->probe_count; i++)
        c->probes[i].urgency = 1;
    double before = INFINITY;
    for (int step = 0; step < REFINING_STEPS; step++) {
        crossing way = crossing_of(c->sides, moving);
        fit_equations fit = {0};
        double widest = 0;
        for (int i = 0; i < c->probe_count; i++)
            widest = fmax(widest, pull_probe(c, &way, c->probes + i, &fit));
        bool is_hopeless = step >= 4 && widest > 4 * c->tolerance && widest > 0.8 * before;
        if (is_hopeless || (step >= 3 && widest < c->tolerance / 2))
            return;
        before = widest;
        double change = fit_move(&fit, (fit_locks){.turn = c->still, .scale = c->scale > 0}, moving);
        if (change < c->tolerance / 8 && widest < c->tolerance)
            return;
    }
}

/* ---- Checking ---- */

/* Keeps a probe that fails. */
static bool holds(matching *c, const crossing *way, probe *p) {
    nearest_hit hit = measure(c, way, p, c->tolerance);
    if (hit.gap < c->tolerance) {
        p->hint = hit.triangle;
        return true;
    }
    c->probes[c->probe_count] = *p;
    put_first(c, c->probe_count++);
    return false;
}

/* A sheet with a hole lies wholly on the sheet without it, whose own probes may all miss the hole. So if the
 * other's triangle goes on beyond an open edge, this surface must too. */
static bool edge_holds(matching *c, const crossing *way, int side, size_t t, int corner, size_t hint) {
    const shape *mesh = &c->sides[side]->mesh;
    vector3 start = shape_corner(mesh, t, corner);
    vector3 edge = vector3_sub(shape_corner(mesh, t, (corner + 1) % 3), start);
    probe middle = {
        .point = vector3_step(start, edge, 0.5), .side = side, .sag = c->sides[side]->sags[t], .hint = hint};
    if (!holds(c, way, &middle))
        return false;
    vector3 outward = vector3_unit(vector3_cross(edge, shape_normal(mesh, t)));
    vector3 beyond = vector3_step(middle.point, outward, fmax(0.4 * vector3_length(edge), 4 * c->tolerance));
    nearest_hit hit = nearest_on_triangle(c->sides[!side], middle.hint, pose_apply(way->from + side, beyond));
    return hit.gap >= 2 * c->tolerance || holds(c, way,
                                                &(probe){.point = hit.point,
                                                         .side = !side,
                                                         .sag = c->sides[!side]->sags[hit.triangle],
                                                         .hint = t});
}

static bool side_holds(matching *c, const crossing *way, int side) {
    const surface *s = c->sides[side];
    size_t next_vertex = 0, hint = 0;
    for (size_t t = 0; t < s->mesh.triangle_count; t++) {
        probe face = face_probe(c, side, t, surface_centroid(s, t), hint);
        if (!holds(c, way, &face))
            return false;
        hint = face.hint + 1;
        for (int corner = 0; s->traits->triangles && corner < 3; corner++) {
            if (s->mesh.triangles[t][corner] == next_vertex) {
                probe vertex = vertex_probe(c, side, t, corner, face.hint);
                next_vertex++;
                if (!holds(c, way, &vertex))
                    return false;
            }
            if (s->open_edges[t] >> corner & 1 && !edge_holds(c, way, side, t, corner, face.hint))
                return false;
        }
    }
    return true;
}

/* ---- Searching ---- */

/* NULL if none is near. */
static pose *best_pose(matching *c, const pose_list *list, bool *fits) {
    double limit = 4 * c->tolerance + (c->loose ? loose_slack : slack);
    pose *best = NULL;
    *fits = false;
    for (pose *each = list->poses; each < list->poses + list->count && !*fits; each++) {
        double gap = each->scale > 0 ? misfit(c, each, limit) : limit;
        if (gap < limit) {
            best = each;
            limit = MAX(0.8 * gap, c->tolerance);
            *fits = gap < c->tolerance;
        }
    }
    return best;
}

/* A pose that cannot be made to fit is struck out, by a scale of 0. */
static bool find_pose(matching *c, pose_list *list, pose *found) {
    for (size_t i = 0; c->scale > 0 && i < list->count; i++)
        list->poses[i].scale = c->scale;
    for (int checks = 0, refinements = 0; checks < MOST_CHECKS && refinements < MOST_REFINEMENTS;) {
        bool fits;
        pose *best = best_pose(c, list, &fits);
        if (!best)
            break;
        if (!fits)
            refine(c, best);
        if (!fits && !(misfit(c, best, c->tolerance) < c->tolerance)) {
            best->scale = 0;
            refinements++;
            continue;
        }
        crossing way = crossing_of(c->sides, best);
        if (side_holds(c, &way, 0) && side_holds(c, &way, 1)) {
            *found = *best;
            return true;
        }
        checks++;
    }
    return false;
}

static bool lays_triangles_alike(const matching *c, const pose *tried) {
    nearest_query query = {.centroid = true, .enough = c->tolerance, .limit = c->tolerance};
    for (size_t t = 0; t < c->sides[0]->mesh.triangle_count; t++) {
        query.point = pose_apply(tried, surface_centroid(c->sides[0], t));
        nearest_hit hit = nearest_find(c->sides[1], &query);
        if (hit.gap >= query.limit)
            return false;
        query.hint = hit.triangle + 1;
    }
    return true;
}

static void describe_match(matching *c, const pose_list *list, alignment *result) {
    crossing way = crossing_of(c->sides, &result->found);
    for (const probe *p = c->probes; p < c->probes + c->probe_count; p++)
        result->error = fmax(result->error, crossing_project(&way, p->side, p->point, p->hint).gap);
    if (c->recut || result->kind == MATCH_MIRROR)
        return;
    /* A symmetric shape's triangles may agree in just one of its poses. */
    result->same_triangles = lays_triangles_alike(c, &result->found);
    for (size_t i = 0; i < list->count && !result->same_triangles; i++)
        result->same_triangles = list->poses[i].scale > 0 && lays_triangles_alike(c, list->poses + i);
}

static ssk_status search_hand(matching *c, bool mirrored, pose_list *list, alignment *result) {
    double reach = 3 * c->tolerance + (c->loose ? 0.03 : 0.002);
    c->still = false;
    list->count = 0;
    TRY(poses_propose(c->sides[0], c->sides[1], mirrored, reach, list));
    if (find_pose(c, list, &result->found))
        result->kind = mirrored ? MATCH_MIRROR : MATCH_COPY;
    return SSK_OK;
}

static ssk_status search_still(matching *c, const pose *still, size_t count, pose_list *list,
                               alignment *result) {
    c->still = true;
    list->count = 0;
    for (size_t i = 0; i < count; i++)
        TRY(pose_list_add(list, still[i]));
    if (find_pose(c, list, &result->found))
        result->kind = MATCH_COPY;
    return SSK_OK;
}

/* With as many triangles, two meshes are one tessellation or different shapes, so no search is loose. */
static ssk_status search(matching *c, const pose *still, size_t count, pose_list *list, alignment *result) {
    for (int mirrored = 0; mirrored < 2; mirrored++)
        for (int loose = 0; loose <= c->recut && result->kind == MATCH_NONE; loose++) {
            c->loose = loose;
            if (!mirrored)
                TRY(search_still(c, still, count, list, result));
            if (result->kind == MATCH_NONE)
                TRY(search_hand(c, mirrored, list, result));
        }
    result->turned = !c->still;
    return SSK_OK;
}

/* The scale of a pose that keeps the real size. If only one file states a unit, the other may share it. */
static double natural_scale(const signature *a, const signature *b) {
    double real = signatures_real_scale(a, b), plain = a->radius / b->radius;
    return (a->metres > 0) != (b->metres > 0) && fabs(log(plain)) < fabs(log(real)) ? plain : real;
}

/* Shapes of nearly one size must first try to match at that size: scaling could hide a small change. */
static ssk_status search_sizes(matching *c, const pose *still, size_t count, pose_list *list,
                               alignment *result) {
    double natural = natural_scale(c->sides[0]->traits, c->sides[1]->traits), apart = fabs(log(natural));
    if (apart < (c->recut ? recut_scaling : least_scaling)) {
        c->scale = natural;
        TRY(search(c, still, count, list, result));
        result->same_size = result->kind != MATCH_NONE;
        if (result->same_size || apart < least_scaling)
            return SSK_OK;
    }
    c->scale = 0;
    TRY(search(c, still, count, list, result));
    if (result->kind != MATCH_NONE && fabs(log(result->found.scale / natural)) < least_scaling)
        result->kind = MATCH_NONE;
    return SSK_OK;
}

/* How far the file's numbers may be out, in radii. Six digits are the fewest that programs write unasked. A
 * step that is coarse both in millimetres and beside the walls was chosen, as in a wall of 3.5. */
static double rounding_of(const surface *s, double thickness) {
    const signature *t = s->traits;
    double reach = t->farthest + vector3_length(t->position) / t->radius;
    double digits = fmax(5e-6 * t->farthest, fmin(fmin(5e-6 * reach, 0.02 * thickness), 2.5e-4));
    bool is_chosen = t->grain * t->radius * signature_millimetres(t) > 0.09 && t->grain > 0.02 * thickness;
    return fmax(digits, is_chosen ? 0 : 1.5 * t->grain);
}

/* The least of 0.05% of the radius, 1% of the walls and 0.05 mm; and what rounding explains. */
static double tolerance_between(const surface *a, const surface *b) {
    double thickness = fmax(a->thickness, b->thickness);
    double millimetres = fmin(a->traits->radius * signature_millimetres(a->traits),
                              b->traits->radius * signature_millimetres(b->traits));
    return fmin(fmin(5e-4, 0.01 * thickness), 0.05 / millimetres) + rounding_of(a, thickness) +
           rounding_of(b, thickness);
}

ssk_status align_surfaces(const surface *a, const surface *b, const pose *still, size_t still_count,
                          alignment *result) {
    matching c = {.sides = {a, b},
                  .tolerance = tolerance_between(a, b),
                  .torn = a->is_torn || b->is_torn,
                  .recut = a->traits->triangles != b->traits->triangles};
    spread_probes(&c, 0);
    spread_probes(&c, 1);
    *result = (alignment){0};
    pose_list list = {0};
    ssk_status status = search_sizes(&c, still, still_count, &list, result);
    if (status == SSK_OK && result->kind != MATCH_NONE)
        describe_match(&c, &list, result);
    free(list.poses);
    return status;
}
