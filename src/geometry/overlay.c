/* Many rough poses enter a contest of three rounds. Each round refines the best of the last on more points.
 * A point's pull fades with its distance, more sharply at every step, so that a changed region ends up with
 * no say in the pose. */
#include "geometry/overlay.h"

#include "base/memory.h"

#include <string.h>

enum { ROUNDS = 3, DIRECTION_SAMPLES = 128, SPINS = 24, MOST_POINTS = 1024 };

/* In reaches. A point that is farther away is wholly lost, and does not pull. */
static const double horizon = 6;
/* A point that is nearly the nearest is found several times as fast, and pulls the same way. */
static const double haste = 0.15;

typedef struct {
    size_t survivors, sliders;
    size_t points; /* on each side: a power of two */
    int steps;
    double first_reach, last_reach; /* where a point's pull has faded to a quarter */
    double scoring_reach;           /* where a point counts as about half lost */
} round_plan;

static const round_plan plans[][ROUNDS] = {
    [EFFORT_QUICK] = {{.survivors = 5, .points = 8, .scoring_reach = 0.1},
                      {.survivors = 1,
                       .points = 32,
                       .steps = 4,
                       .first_reach = 0.3,
                       .last_reach = 0.04,
                       .scoring_reach = 0.02},
                      {.survivors = 1,
                       .points = 64,
                       .steps = 6,
                       .first_reach = 0.05,
                       .last_reach = 0.002,
                       .scoring_reach = 0.004}},
    [EFFORT_FULL] = {{.survivors = 40, .sliders = 8, .points = 32, .scoring_reach = 0.1},
                     {.survivors = 5,
                      .sliders = 2,
                      .points = 128,
                      .steps = 7,
                      .first_reach = 0.3,
                      .last_reach = 0.01,
                      .scoring_reach = 0.01},
                     {.survivors = 1,
                      .points = MOST_POINTS,
                      .steps = 12,
                      .first_reach = 0.04,
                      .last_reach = 1e-4,
                      .scoring_reach = 0.002}}};

typedef struct {
    pose forth;
    bool resized;
    double loss;   /* as odds, with its handicap */
    size_t number; /* the earlier wins a tie */
} entrant;

/* For each point of each side, the triangle that it last found. */
typedef struct {
    uint32_t of[2][MOST_POINTS];
} point_hints;

typedef struct {
    const surface *sides[2];
    surface_point *points[2]; /* a round uses every so many */
    int threads;
    size_t point_count;
    vector3 axes[3]; /* of the second side: its faces', or else its principal ones */
    entrant *entrants;
    size_t count, capacity, entered;
} contest;

/* ---- Rough poses ---- */

static ssk_status enter(contest *c, pose forth, bool resized) {
    TRY(RESERVE(c->entrants, c->capacity, c->count + 1));
    c->entrants[c->count] = (entrant){.forth = forth, .resized = resized, .number = c->entered++};
    c->count++;
    return SSK_OK;
}

/* About the centres: at the real sizes, and at equal radii if that is something else. */
static ssk_status enter_turn(contest *c, const vector3 from[3], const vector3 to[3]) {
    pose turn = pose_between(from, to);
    double real = signatures_real_scale(c->sides[0]->traits, c->sides[1]->traits);
    if (fabs(log(real)) > 0.03)
        TRY(enter(c, turn, true));
    turn.scale = real;
    return fabs(log(real)) < log(3) ? enter(c, turn, false) : SSK_OK;
}

/* Lays the axes on the others in the first `orders` orders, each way round. */
static ssk_status enter_frames(contest *c, const vector3 from[3], const vector3 to[3], int orders) {
    static const int order[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (int i = 0; i < 8 * orders; i++) {
        vector3 axes[3];
        for (int a = 0; a < 3; a++)
            axes[a] = vector3_scale(to[order[i / 8][a]], i >> a & 1 ? -1 : 1);
        TRY(enter_turn(c, from, axes));
    }
    return SSK_OK;
}

/* The commonest of the directions, either way round, but for zeros. */
static vector3 commonest(const vector3 directions[DIRECTION_SAMPLES]) {
    vector3 best = {0};
    for (int i = 0, most = 0; i < DIRECTION_SAMPLES; i++) {
        int votes = 0;
        for (int j = 0; j < DIRECTION_SAMPLES; j++)
            votes += fabs(vector3_dot(directions[i], directions[j])) > 0.9995;
        if (votes > most) {
            most = votes;
            best = directions[i];
        }
    }
    return best;
}

/* A made thing's largest faces keep their directions when a change turns its principal axes. */
static bool find_face_frame(const surface *s, vector3 frame[3]) {
    surface_point points[DIRECTION_SAMPLES];
    vector3 normals[DIRECTION_SAMPLES];
    surface_sample(s, DIRECTION_SAMPLES, points);
    for (int i = 0; i < DIRECTION_SAMPLES; i++)
        normals[i] = vector3_unit(shape_normal(&s->mesh, points[i].triangle));
    frame[0] = commonest(normals);
    for (int i = 0; i < DIRECTION_SAMPLES; i++) {
        vector3 across = off_axis(normals[i], frame[0]);
        normals[i] = vector3_length(across) > 0.5 ? vector3_unit(across) : (vector3){0};
    }
    frame[1] = commonest(normals);
    frame[2] = vector3_cross(frame[0], frame[1]);
    return vector3_length(frame[2]) > 0.5;
}

/* Where two principal axes are nearly alike, any turn about the third may be the right one. */
static ssk_status enter_spins(contest *c) {
    const double *spreads = c->sides[0]->traits->spreads;
    for (int a = 0; a < 2; a++)
        for (int spin = 1; spreads[a + 1] > 0.8 * spreads[a] && spin < SPINS / 2; spin++) {
            vector3 to[3] = {unit_axes[0], unit_axes[1], unit_axes[2]};
            vector3 heading = vector3_heading(spin * 360.0 / SPINS);
            to[a] = vector3_step(vector3_scale(unit_axes[a], heading.x), unit_axes[a + 1], heading.y);
            to[a + 1] = vector3_step(vector3_scale(unit_axes[a + 1], heading.x), unit_axes[a], -heading.y);
            TRY(enter_frames(c, unit_axes, to, 1));
        }
    return SSK_OK;
}

static ssk_status enter_all(contest *c, effort spent) {
    /* A revision mostly lies where its original lay. */
    const signature *a = c->sides[0]->traits, *b = c->sides[1]->traits;
    pose into_a = signature_pose(a), into_b = signature_pose(b), from_a = pose_inverse(&into_a);
    pose units = pose_between(unit_axes, unit_axes);
    units.scale = signature_millimetres(a) / signature_millimetres(b);
    from_a = pose_then(&from_a, &units);
    TRY(enter(c, pose_then(&from_a, &into_b), false));

    vector3 faces[2][3];
    bool has_faces = find_face_frame(c->sides[0], faces[0]) && find_face_frame(c->sides[1], faces[1]);
    memcpy(c->axes, has_faces ? faces[1] : unit_axes, sizeof c->axes);
    if (has_faces)
        TRY(enter_frames(c, faces[0], faces[1], 6));
    TRY(enter_frames(c, unit_axes, unit_axes, spent == EFFORT_FULL || !has_faces ? 6 : 1));
    return spent == EFFORT_FULL ? enter_spins(c) : SSK_OK;
}

/* How far the second side's low and high ends along `axis` lie beyond those of the first, in this pose. */
static void measure_overhangs(const contest *c, const pose *forth, vector3 axis, double overhangs[2]) {
    overhangs[0] = overhangs[1] = 0;
    for (int side = 0; side < 2; side++) {
        double low = INFINITY, high = -INFINITY;
        for (const surface_point *p = c->points[side]; p < c->points[side] + c->point_count; p++) {
            double along = vector3_dot(side ? p->at : pose_apply(forth, p->at), axis);
            low = MIN(low, along);
            high = MAX(high, along);
        }
        overhangs[0] += side ? low : -low;
        overhangs[1] += side ? high : -high;
    }
}

/* Two lengths of one part share an end, and not their centres. So the leaders enter again, slid to each end
 * of the axis along which the two differ most. */
static ssk_status enter_slides(contest *c, size_t sliders) {
    for (size_t i = 0, leaders = MIN(c->count, sliders); i < leaders; i++) {
        entrant leader = c->entrants[i];
        double overhangs[3][2];
        int best = 0;
        for (int a = 0; a < 3; a++) {
            measure_overhangs(c, &leader.forth, c->axes[a], overhangs[a]);
            best = fabs(overhangs[a][1] - overhangs[a][0]) > fabs(overhangs[best][1] - overhangs[best][0])
                       ? a
                       : best;
        }
        for (int end = 0; end < 2 && fabs(overhangs[best][1] - overhangs[best][0]) > 0.05; end++) {
            pose slid = leader.forth;
            slid.shift = vector3_step(slid.shift, c->axes[best], overhangs[best][end]);
            TRY(enter(c, slid, leader.resized));
        }
    }
    return SSK_OK;
}

/* ---- Rounds ---- */

/* Every fourth point is a vertex, since a small feature has many vertices and little area. */
static ssk_status choose_points(contest *c, int side) {
    const surface *s = c->sides[side];
    surface_point *points = c->points[side] = NEW(surface_point, c->point_count);
    if (!points)
        return SSK_NO_MEMORY;
    surface_sample(s, c->point_count, points);
    for (size_t i = 1; i < c->point_count; i += 4)
        points[i].at = shape_corner(&s->mesh, s->boxed[i * s->mesh.triangle_count / c->point_count], 0);
    return SSK_OK;
}

/* Returns the points' mean loss, or at least `hopeless`. Unless `fit` is NULL, they pull. */
static double visit_points(const contest *c, point_hints *hints, const pose *forth, size_t count,
                           double reach, double hopeless, fit_equations *fit) {
    crossing way = crossing_of(c->sides, forth);
    size_t stride = c->point_count / count;
    double loss = 0, limit = horizon * reach;
    for (size_t i = 0; i < 2 * count && loss < hopeless; i++) {
        int side = (int)(i % 2);
        size_t place = i / 2 * stride + i / 2 % MIN(stride, 4);
        uint32_t *hint = hints->of[side] + place;
        /* Lengths are in the mean of the two radii. */
        double unit = sqrt(way.from[side].scale);
        vector3 point = c->points[side][place].at;
        nearest_hit hit =
            nearest_find(c->sides[!side], &(nearest_query){.point = pose_apply(way.from + side, point),
                                                           .enough = 2e-7,
                                                           .limit = limit * unit,
                                                           .haste = haste,
                                                           .hint = *hint});
        double distance = hit.gap / unit / reach, fading = 1 / (1 + distance * distance);
        loss += distance / (1 + distance) * (1 + horizon) / horizon / (double)(2 * count);
        if (hit.gap >= limit * unit)
            continue;
        *hint = (uint32_t)hit.triangle;
        if (fit)
            fit_pull(fit, &way, side, point, &hit, 1, fading * fading);
    }
    return loss;
}

static void refine(const contest *c, point_hints *hints, const round_plan *plan, entrant *e) {
    for (int step = 0; step < plan->steps; step++) {
        double reach =
            plan->first_reach * pow(plan->last_reach / plan->first_reach, (double)step / (plan->steps - 1));
        fit_equations fit = {0};
        visit_points(c, hints, &e->forth, plan->points, reach, INFINITY, &fit);
        fit_move(&fit, (fit_locks){.scale = !e->resized}, &e->forth);
    }
}

static int by_loss(const void *first, const void *second) {
    const entrant *a = first, *b = second;
    return a->loss != b->loss ? (a->loss > b->loss) - (a->loss < b->loss)
                              : (a->number > b->number) - (a->number < b->number);
}

static bool are_alike(const entrant *a, const entrant *b) {
    double apart = vector3_length(vector3_sub(a->forth.shift, b->forth.shift)) +
                   fabs(log(a->forth.scale / b->forth.scale));
    for (int row = 0; row < 3; row++)
        apart += vector3_length(vector3_sub(a->forth.turn[row], b->forth.turn[row]));
    return apart < 0.03 && a->resized == b->resized;
}

/* Keeps the best that differ from one another. */
static void keep_best(contest *c, size_t most) {
    size_t kept = 0;
    qsort(c->entrants, c->count, sizeof *c->entrants, by_loss);
    for (size_t i = 0; i < c->count && kept < most; i++) {
        size_t earlier = 0;
        while (earlier < kept && !are_alike(c->entrants + earlier, c->entrants + i))
            earlier++;
        if (earlier == kept)
            c->entrants[kept++] = c->entrants[i];
    }
    c->count = kept;
}

/* Returns its loss without the handicap. */
static double judge(const contest *c, point_hints *hints, const round_plan *plan, double hopeless,
                    entrant *e) {
    refine(c, hints, plan, e);
    double loss = visit_points(c, hints, &e->forth, plan->points, plan->scoring_reach, hopeless, NULL);
    double handicap = (e->resized ? 1.3 : 1) * (pose_mirrors(&e->forth) ? 1.07 : 1) * (e->number ? 1.02 : 1);
    e->loss = handicap * (loss + 1e-3) / (1 - loss + 1e-3);
    return loss;
}

/* Entrants that are refined share nothing, so that the threads cannot change the outcome. */
static void hold_round(contest *c, const round_plan *plan) {
    if (plan->steps) {
#pragma omp parallel for schedule(dynamic) num_threads(c->threads) if (c->threads > 1)
        for (size_t e = 0; e < c->count; e++)
            judge(c, &(point_hints){0}, plan, INFINITY, c->entrants + e);
    } else {
        point_hints hints = {0};
        double least = INFINITY;
        for (size_t e = 0; e < c->count; e++)
            least = fmin(least, judge(c, &hints, plan, least + 0.3, c->entrants + e));
    }
    keep_best(c, plan->survivors);
}

/* From the rough poses; or from `start`, which then has the last round to itself. */
static ssk_status hold_rounds(contest *c, effort spent, const entrant *start, pose *found) {
    TRY(choose_points(c, 0));
    TRY(choose_points(c, 1));
    TRY(start ? enter(c, start->forth, start->resized) : enter_all(c, spent));
    for (int round = start ? ROUNDS - 1 : 0; round < ROUNDS; round++) {
        hold_round(c, plans[spent] + round);
        TRY(enter_slides(c, plans[spent][round].sliders));
    }
    *found = c->entrants->forth;
    return SSK_OK;
}

static ssk_status hold_contest(const surface *const sides[2], effort spent, int threads, const entrant *start,
                               pose *found) {
    contest c = {
        .sides = {sides[0], sides[1]}, .threads = threads, .point_count = plans[spent][ROUNDS - 1].points};
    ssk_status status = hold_rounds(&c, spent, start, found);
    free(c.points[0]);
    free(c.points[1]);
    free(c.entrants);
    return status;
}

ssk_status overlay_surfaces(const surface *const sides[2], effort spent, int threads, pose *found) {
    return hold_contest(sides, spent, threads, NULL, found);
}

ssk_status overlay_refine(const surface *const sides[2], bool may_resize, pose *moving) {
    return hold_contest(sides, EFFORT_FULL, 1, &(entrant){.forth = *moving, .resized = may_resize}, moving);
}
