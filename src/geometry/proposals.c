/* Distinct principal axes leave four poses. Where axes tie, outermost vertices settle the rest: they are
 * corners of the shape itself, so each has a partner however the faces are cut. */
#include "geometry/proposals.h"

#include "base/memory.h"

enum { ANGLES = 1024, MOST_POLES = 256, MOST_POSES = 4096 };

/* Two axes tie when their spreads differ by less than this share. */
static const double tie = 0.1;

ssk_status pose_list_add(pose_list *list, pose added) {
    TRY(RESERVE(list->poses, list->capacity, list->count + 1));
    list->poses[list->count++] = added;
    return SSK_OK;
}

typedef struct {
    const surface *a, *b;
    double hand; /* 1, or -1 to mirror */
    double reach;
    pose_list *list;
} proposal;

/* A unit vector, and a point that fixes the turn about it. */
typedef struct {
    vector3 axis, anchor;
} bearing;

static void frame_of(bearing b, double hand, vector3 frame[3]) {
    vector3 side = off_axis(b.anchor, b.axis);
    frame[0] = b.axis;
    frame[1] = vector3_length(side) > 1e-9 ? vector3_unit(side) : vector3_across(b.axis);
    frame[2] = vector3_scale(vector3_cross(frame[0], frame[1]), hand);
}

static ssk_status propose(const proposal *p, bearing on_a, bearing on_b) {
    vector3 from[3], to[3];
    frame_of(on_a, 1, from);
    frame_of(on_b, p->hand, to);
    return pose_list_add(p->list, pose_between(from, to));
}

static vector3 corner_at(const surface *s, size_t corner) {
    return shape_corner(&s->mesh, corner / 3, (int)(corner % 3));
}

/* The corner, counted over all triangles, that is farthest from an axis; or from the centre, for zeros. */
static size_t outermost(const surface *s, vector3 axis) {
    size_t found = 0;
    double most = 0;
    for (size_t corner = 0; corner < 3 * s->mesh.triangle_count; corner++) {
        vector3 side = off_axis(corner_at(s, corner), axis);
        if (vector3_dot(side, side) > most) {
            most = vector3_dot(side, side);
            found = corner;
        }
    }
    return found;
}

/* Most programs keep the triangles in their order. */
static ssk_status propose_same_order(const proposal *p) {
    size_t pole = outermost(p->a, (vector3){0});
    vector3 axis = vector3_unit(corner_at(p->a, pole)), partner = corner_at(p->b, pole);
    size_t anchor = outermost(p->a, axis);
    if (vector3_length(partner) == 0)
        return SSK_OK;
    return propose(p, (bearing){axis, corner_at(p->a, anchor)},
                   (bearing){vector3_unit(partner), corner_at(p->b, anchor)});
}

/* Lays the axis on `axis`, and the anchor on each vertex at its height and distance: the best at each angle.
 */
static ssk_status propose_spins(const proposal *p, bearing on_a, vector3 axis) {
    double height = vector3_dot(on_a.anchor, on_a.axis);
    double distance = vector3_length(off_axis(on_a.anchor, on_a.axis));
    vector3 east = vector3_across(axis), north = vector3_cross(axis, east);
    struct {
        double merit;
        size_t vertex;
    } best[ANGLES] = {0};
    for (size_t v = 0; v < p->b->mesh.vertex_count; v++) {
        vector3 point = surface_vertex(p->b, v);
        double merit = p->reach - fabs(vector3_dot(point, axis) - height);
        if (merit <= 0 || (merit -= fabs(vector3_length(off_axis(point, axis)) - distance)) <= 0)
            continue;
        double turns = 1 + atan2(vector3_dot(point, north), vector3_dot(point, east)) / (2 * M_PI);
        size_t angle = (size_t)(turns * ANGLES) % ANGLES;
        if (merit > best[angle].merit) {
            best[angle].merit = merit;
            best[angle].vertex = v;
        }
    }
    for (size_t angle = 0; angle < ANGLES; angle++)
        if (best[angle].merit > 0)
            TRY(propose(p, on_a, (bearing){axis, surface_vertex(p->b, best[angle].vertex)}));
    return SSK_OK;
}

static bearing anchored(const surface *s, vector3 axis) {
    return (bearing){axis, corner_at(s, outermost(s, axis))};
}

/* With no axis to go by, the farthest vertex gives one. */
static ssk_status propose_poles(const proposal *p) {
    vector3 pole = corner_at(p->a, outermost(p->a, (vector3){0})), poles[MOST_POLES + 1];
    double least = fmax(vector3_length(pole) - p->reach, 0);
    size_t count = 0;
    for (size_t v = 0; v < p->b->mesh.vertex_count; v++) {
        vector3 point = surface_vertex(p->b, v);
        if (vector3_length(point) <= least)
            continue;
        size_t place = count;
        for (; place > 0 && vector3_dot(poles[place - 1], poles[place - 1]) < vector3_dot(point, point);
             place--)
            poles[place] = poles[place - 1];
        poles[place] = point;
        count = MIN(count + 1, MOST_POLES);
    }
    bearing on_a = anchored(p->a, vector3_unit(pole));
    for (size_t i = 0; i < count && p->list->count < MOST_POSES; i++)
        TRY(propose_spins(p, on_a, vector3_unit(poles[i])));
    return SSK_OK;
}

ssk_status poses_propose(const surface *a, const surface *b, bool mirrored, double reach, pose_list *list) {
    proposal p = {a, b, mirrored ? -1 : 1, reach, list};
    if (a->mesh.triangle_count == b->mesh.triangle_count)
        TRY(propose_same_order(&p));
    for (int signs = 0; signs < 4; signs++)
        TRY(propose(&p, (bearing){unit_axes[0], unit_axes[1]},
                    (bearing){{signs & 1 ? -1 : 1, 0, 0}, {0, signs & 2 ? -1 : 1, 0}}));

    const double *spreads = a->traits->spreads, noise = a->traits->grain + b->traits->grain + 1e-6;
    double gaps[] = {(spreads[0] - spreads[1]) / spreads[0],
                     (spreads[1] - spreads[2]) / (spreads[1] + noise)};
    if (MIN(gaps[0], gaps[1]) >= tie)
        return SSK_OK;
    bearing on_a = anchored(a, unit_axes[gaps[0] > gaps[1] ? 0 : 2]);
    TRY(propose_spins(&p, on_a, on_a.axis));
    TRY(propose_spins(&p, on_a, vector3_scale(on_a.axis, -1)));
    return MAX(gaps[0], gaps[1]) < tie ? propose_poles(&p) : SSK_OK;
}
