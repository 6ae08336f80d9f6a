/* A few probes choose among the poses and refine the best. Every vertex and triangle is then checked, and a
 * point that fails becomes a probe: one keyway rules out all the wrong turns of a gear. */
#include "geometry/align.h"

#include "base/memory.h"
#include "geometry/nearest.h"

#include <string.h>

enum { SPREAD_PROBES = 16, MOST_CHECKS = 24, MOST_REFINEMENTS = 3, REFINING_STEPS = 6, UNKNOWNS = 7 };
/* Each side's spread probes and six ends, and one for each failed check of search()'s six passes. */
enum { MOST_PROBES = 2 * (2 * SPREAD_PROBES + 6) + 6 * MOST_CHECKS };

/* As shares of the radius. A proposed pose may be out by its slack, and is then refined. */
static const double least_tolerance = 5e-4, slack = 0.015, loose_slack = 0.05;

typedef struct {
    vector3 point;
    int side; /* the surface that it lies on */
    bool is_vertex;
    double sag;
    size_t hint;
} probe;

typedef struct {
    const surface *sides[2];
    double tolerance;
    bool recut; /* the numbers of triangles differ */
    bool loose; /* sags count for vertices too, as between two tessellations of a curved face */
    bool still; /* refining may not turn */
    probe probes[MOST_PROBES];
    int probe_count;
} comparison;

/* A pose from each side to the other. */
typedef struct {
    pose from[2];
} crossing;

static crossing cross_by(const pose *forth) { return (crossing){{*forth, pose_inverse(forth)}}; }

static probe vertex_probe(const comparison *c, int side, size_t vertex, size_t hint) {
    const surface *s = c->sides[side];
    return (probe){surface_vertex(s, vertex), side, true, s->vertex_sags[vertex], hint};
}

static probe face_probe(const comparison *c, int side, size_t triangle, size_t hint) {
    const surface *s = c->sides[side];
    return (probe){surface_centroid(s, triangle), side, false, s->sags[triangle], hint};
}

/* A face's middle always counts its sag: a bent quadrangle may be cut along either diagonal. */
static bool is_curved(const comparison *c, const probe *p) { return c->loose || !p->is_vertex; }

static void spread_probes(comparison *c, int side) {
    const shape *mesh = &c->sides[side]->mesh;
    size_t ends[6] = {0};
    for (size_t v = 0; v < mesh->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++) {
            ends[axis] = mesh->vertices[v][axis] < mesh->vertices[ends[axis]][axis] ? v : ends[axis];
            ends[3 + axis] =
                mesh->vertices[v][axis] > mesh->vertices[ends[3 + axis]][axis] ? v : ends[3 + axis];
        }
    for (int i = 0; i < 6; i++)
        c->probes[c->probe_count++] = vertex_probe(c, side, ends[i], 0);
    for (int i = 0; i < SPREAD_PROBES; i++) {
        double share = fmod((i + 0.5) * 0.6180339887, 1); /* in step with no pattern of the mesh's */
        c->probes[c->probe_count++] = vertex_probe(c, side, (size_t)(share * (double)mesh->vertex_count), 0);
        c->probes[c->probe_count++] = face_probe(c, side, (size_t)(share * (double)mesh->triangle_count), 0);
    }
}

/* Where the probe meets the other side, with a gap below `limit`. A gap within the tolerance is enough. */
static nearest_hit measure(const comparison *c, const crossing *way, const probe *p, double limit) {
    return nearest_find(c->sides[!p->side],
                        &(nearest_query){.point = pose_apply(way->from + p->side, p->point),
                                         .curved = is_curved(c, p),
                                         .sag = p->sag,
                                         .enough = c->tolerance,
                                         .limit = limit,
                                         .hint = p->hint});
}

/* The same for the nearest point itself. */
static nearest_hit project(const comparison *c, const crossing *way, const probe *p) {
    return nearest_find(c->sides[!p->side],
                        &(nearest_query){.point = pose_apply(way->from + p->side, p->point),
                                         .enough = 1e-6,
                                         .limit = INFINITY,
                                         .hint = p->hint});
}

static void put_first(comparison *c, int place) {
    probe moved = c->probes[place];
    memmove(c->probes + 1, c->probes, (size_t)place * sizeof moved);
    c->probes[0] = moved;
}

/* The probes' widest gap, or `limit`. The probe that reaches that goes first, as it may stop the next pose.
 */
static double misfit(comparison *c, const pose *tried, double limit) {
    crossing way = cross_by(tried);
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

/* Least squares in a small turn, a shift and a change of scale. The last column is the right-hand side. */
typedef double equations[UNKNOWNS][UNKNOWNS + 1];

/* Asks that `from` should move as far as `to` along the unit vector `direction`. */
static void add_equation(equations sums, vector3 from, vector3 to, vector3 direction, double weight) {
    vector3 torque = vector3_cross(from, direction);
    double row[] = {torque.x,
                    torque.y,
                    torque.z,
                    direction.x,
                    direction.y,
                    direction.z,
                    vector3_dot(from, direction),
                    vector3_dot(vector3_sub(to, from), direction)};
    for (int i = 0; i < UNKNOWNS; i++)
        for (int j = 0; j <= UNKNOWNS; j++)
            sums[i][j] += weight * row[i] * row[j];
}

/* The damping leaves alone what the probes do not fix, such as a cylinder's spin. */
static void solve(equations sums, double solution[UNKNOWNS]) {
    double damping = 1e-5 * (sums[3][3] + sums[4][4] + sums[5][5]) + 1e-9;
    for (int i = 0; i < UNKNOWNS; i++)
        sums[i][i] += damping;
    for (int i = 0; i < UNKNOWNS; i++)
        for (int other = 0; other < UNKNOWNS; other++) {
            double factor = other == i ? 0 : sums[other][i] / sums[i][i];
            for (int j = 0; j <= UNKNOWNS; j++)
                sums[other][j] -= factor * sums[i][j];
        }
    for (int i = 0; i < UNKNOWNS; i++)
        solution[i] = sums[i][UNKNOWNS] / sums[i][i];
}

static void pull_probe(const comparison *c, const crossing *way, probe *p, equations sums) {
    const surface *other = c->sides[!p->side];
    nearest_hit hit = project(c, way, p);
    p->hint = hit.triangle;
    vector3 from = pose_apply(way->from, p->side ? hit.point : p->point), to = p->side ? p->point : hit.point;
    double allowed = c->tolerance + (is_curved(c, p) ? MAX(p->sag, other->sags[hit.triangle]) : 0);
    double weight = 1 / (allowed * allowed);
    if (!other->traits->triangles) {
        for (int axis = 0; axis < 3; axis++)
            add_equation(sums, from, to, (vector3){axis == 0, axis == 1, axis == 2}, weight);
        return;
    }
    vector3 normal = shape_normal(&other->mesh, hit.triangle);
    vector3 direction = hit.gap > 1e-5 ? vector3_sub(to, from)
                        : p->side      ? vector3_transform(way->from[0].turn, normal)
                                       : normal;
    add_equation(sums, from, to, vector3_unit(direction), weight);
}

/* Iterated closest points, from both sides. */
static void refine(comparison *c, pose *moving) {
    for (int step = 0; step < REFINING_STEPS; step++) {
        crossing way = cross_by(moving);
        equations sums = {0};
        double x[UNKNOWNS];
        for (int i = 0; i < c->probe_count; i++)
            pull_probe(c, &way, c->probes + i, sums);
        for (int i = 0; c->still && i < 3; i++)
            sums[i][i] = 1e30;
        solve(sums, x);
        vector3 spin = {x[0], x[1], x[2]}, shift = {x[3], x[4], x[5]};
        pose change = {.scale = exp(x[6]), .shift = shift};
        change.turn[0] = vector3_unit((vector3){1, -spin.z, spin.y});
        change.turn[1] = vector3_unit(off_axis((vector3){spin.z, 1, -spin.x}, change.turn[0]));
        change.turn[2] = vector3_cross(change.turn[0], change.turn[1]);
        *moving = pose_then(moving, &change);
        if (vector3_length(spin) + vector3_length(shift) + fabs(x[6]) < c->tolerance / 8)
            return;
    }
}

/* ---- Checking ---- */

/* Keeps a probe that fails. */
static bool holds(comparison *c, const crossing *way, probe *p) {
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
static bool edge_holds(comparison *c, const crossing *way, int side, size_t t, int corner, size_t hint) {
    const shape *mesh = &c->sides[side]->mesh;
    vector3 start = shape_corner(mesh, t, corner);
    vector3 edge = vector3_sub(shape_corner(mesh, t, (corner + 1) % 3), start);
    probe middle = {vector3_step(start, edge, 0.5), side, false, c->sides[side]->sags[t], hint};
    if (!holds(c, way, &middle))
        return false;
    vector3 outward = vector3_unit(vector3_cross(edge, shape_normal(mesh, t)));
    vector3 beyond = vector3_step(middle.point, outward, fmax(0.4 * vector3_length(edge), 4 * c->tolerance));
    nearest_hit hit = nearest_on_triangle(c->sides[!side], middle.hint, pose_apply(way->from + side, beyond));
    return hit.gap >= 2 * c->tolerance ||
           holds(c, way, &(probe){hit.point, !side, false, c->sides[!side]->sags[hit.triangle], t});
}

static bool side_holds(comparison *c, const crossing *way, int side) {
    const surface *s = c->sides[side];
    size_t next_vertex = 0, hint = 0;
    for (size_t t = 0; t < s->mesh.triangle_count; t++) {
        probe face = face_probe(c, side, t, hint);
        if (!holds(c, way, &face))
            return false;
        hint = face.hint + 1;
        for (int corner = 0; s->traits->triangles && corner < 3; corner++) {
            if (s->mesh.triangles[t][corner] == next_vertex) {
                probe vertex = vertex_probe(c, side, next_vertex++, face.hint);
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
static pose *best_pose(comparison *c, const pose_list *list, bool *fits) {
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
static bool find_pose(comparison *c, pose_list *list, pose *found) {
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
        crossing way = cross_by(best);
        if (side_holds(c, &way, 0) && side_holds(c, &way, 1)) {
            *found = *best;
            return true;
        }
        checks++;
    }
    return false;
}

static bool lays_triangles_alike(const comparison *c, const pose *tried) {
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

static void describe_match(comparison *c, const pose_list *list, alignment *result) {
    crossing way = cross_by(&result->found);
    for (int i = 0; i < c->probe_count; i++)
        result->error = fmax(result->error, project(c, &way, c->probes + i).gap);
    if (c->recut || result->kind == MATCH_MIRROR)
        return;
    /* A symmetric shape's triangles may agree in just one of its poses. */
    result->same_triangles = lays_triangles_alike(c, &result->found);
    for (size_t i = 0; i < list->count && !result->same_triangles; i++)
        result->same_triangles = list->poses[i].scale > 0 && lays_triangles_alike(c, list->poses + i);
}

static ssk_status search_hand(comparison *c, bool mirrored, pose_list *list, alignment *result) {
    double reach = 3 * c->tolerance + (c->loose ? 0.03 : 0.002);
    c->still = false;
    list->count = 0;
    TRY(poses_propose(c->sides[0], c->sides[1], mirrored, reach, list));
    if (find_pose(c, list, &result->found))
        result->kind = mirrored ? MATCH_MIRROR : MATCH_COPY;
    return SSK_OK;
}

static ssk_status search_still(comparison *c, const pose *still, size_t count, pose_list *list,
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
static ssk_status search(comparison *c, const pose *still, size_t count, pose_list *list, alignment *result) {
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

ssk_status align_surfaces(const surface *a, const surface *b, const pose *still, size_t still_count,
                          alignment *result) {
    comparison c = {.sides = {a, b},
                    .tolerance = least_tolerance + 1.5 * (a->traits->grain + b->traits->grain),
                    .recut = a->traits->triangles != b->traits->triangles};
    spread_probes(&c, 0);
    spread_probes(&c, 1);
    *result = (alignment){0};
    pose_list list = {0};
    ssk_status status = search(&c, still, still_count, &list, result);
    if (status == SSK_OK && result->kind != MATCH_NONE)
        describe_match(&c, &list, result);
    free(list.poses);
    return status;
}
