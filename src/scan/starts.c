#include "scan/starts.h"

#include "base/memory.h"

enum { PROBES = 32, LEAST_PROBES = 4 };

/* A view whose spreads differ by more from the scan's is tried only if all do. */
static const double most_unlike = 0.2;

/* Discs that a view shows, along its principal axes and at the scan's scale. */
typedef float view_probes[3][PROBES];

static bool are_alike(const pose *a, const pose *b, double least_cosine) {
    double trace = 0;
    for (int row = 0; row < 3; row++)
        trace += vector3_dot(a->turn[row], b->turn[row]);
    return trace > 1 + 2 * least_cosine && vector3_length(vector3_sub(a->shift, b->shift)) < 0.1 &&
           fabs(a->scale - b->scale) < 0.1 * a->scale;
}

static double merit_to_beat(const start_list *starts) {
    return starts->count == starts->limit ? starts->list[starts->count - 1].merit : -INFINITY;
}

void starts_offer(start_list *starts, const scan_alignment *start, double least_cosine) {
    if (!(start->merit > merit_to_beat(starts)))
        return;
    int place = 0;
    while (place < starts->count && !are_alike(&starts->list[place].placing, &start->placing, least_cosine))
        place++;
    if (place < starts->count && starts->list[place].merit >= start->merit)
        return;
    if (place == starts->count)
        place = (starts->count = MIN(starts->count + 1, starts->limit)) - 1;
    for (; place > 0 && starts->list[place - 1].merit < start->merit; place--)
        starts->list[place] = starts->list[place - 1];
    starts->list[place] = *start;
}

static bool may_be_camera(const scan_target *target, vector3 toward) {
    double cosine = vector3_dot(toward, target->toward);
    return target->setting.depth ? cosine >= 0.75
                                 : vector3_dot(toward, target->setting.up) >= 0 && fabs(cosine) >= 0.2;
}

static bool take_probes(const surfel_model *model, int view, const pose *onto_axes, view_probes probes) {
    int count = 0;
    for (size_t i = 0; i < MIN(model->count, SURFEL_COUNT) && count < PROBES; i++) {
        if (!(model->views[i] >> view & 1))
            continue;
        vector3 place = pose_apply(onto_axes, surfel_place(model, i));
        probes[0][count] = (float)place.x;
        probes[1][count] = (float)place.y;
        probes[2][count++] = (float)place.z;
    }
    for (int i = count; count && i < PROBES; i++)
        for (int axis = 0; axis < 3; axis++)
            probes[axis][i] = probes[axis][i - count];
    return count >= LEAST_PROBES;
}

static inline int step_of(float place) {
    place = place > 0 ? place : 0;
    return (int)(place < HALO_SIDE - 1 ? place : HALO_SIDE - 1);
}

/* How near the turned probes come to the scan, from 0 to 1. */
static double glance(const scan_halo *halo, const float m[3][4], view_probes probes) {
    int cells[PROBES], sum = 0;
#pragma omp simd
    for (int i = 0; i < PROBES; i++) {
        float x = probes[0][i], y = probes[1][i], z = probes[2][i];
        cells[i] = (step_of(m[0][0] * x + m[0][1] * y + m[0][2] * z + m[0][3]) * HALO_SIDE +
                    step_of(m[1][0] * x + m[1][1] * y + m[1][2] * z + m[1][3])) *
                       HALO_SIDE +
                   step_of(m[2][0] * x + m[2][1] * y + m[2][2] * z + m[2][3]);
    }
    for (int i = 0; i < PROBES; i++)
        sum += halo->nearness[cells[i]];
    return sum / (255.0 * PROBES);
}

static void offer_view(const scan_target *target, const surfel_model *model, int view, double scale,
                       double tolerance, start_list *starts) {
    const surfel_moments *own = &model->moments[view];
    double size = vector3_length(vector3_load(own->spreads));
    pose onto_axes = {.scale = scale > 0 ? scale : 0.5 / size};
    view_probes probes;
    if (!(size > 0.01))
        return;
    double unlike = vector3_length(
        vector3_step(vector3_load(target->moments.spreads), vector3_load(own->spreads), -0.5 / size));
    if (unlike > tolerance)
        return;
    surfel_axes(own, onto_axes.turn);
    onto_axes.shift = vector3_scale(pose_apply(&onto_axes, vector3_load(own->centre)), -1);
    if (!take_probes(model, view, &onto_axes, probes))
        return;
    vector3 toward = surfel_views()[view], on_axes = vector3_transform(onto_axes.turn, toward);
    for (const scan_turn *turn = target->halo.turns; turn < target->halo.turns + target->halo.turn_count;
         turn++) {
        if (!may_be_camera(target, vector3_transform(turn->placing.turn, on_axes)))
            continue;
        double merit = glance(&target->halo, turn->to_cells, probes);
        if (merit > merit_to_beat(starts))
            starts_offer(starts,
                         &(scan_alignment){.placing = pose_then(&onto_axes, &turn->placing),
                                           .toward = toward,
                                           .merit = merit},
                         0.97);
    }
}

void starts_find(const scan_target *target, const surfel_model *model, double scale, start_list *starts) {
    starts->count = 0;
    for (int pass = 0; pass < 2 && !starts->count; pass++)
        for (int view = 0; view < SURFEL_VIEWS; view++)
            offer_view(target, model, view, scale, pass ? INFINITY : most_unlike, starts);
}
