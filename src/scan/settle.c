#include "scan/settle.h"

#include "base/memory.h"
#include "geometry/fitting.h"

enum { NEAR_VIEWS = 3, VIEW_VOTERS = 96 };

/* Lengths are the target's, and all figures were chosen on simulated scans. The gap that halves a point's
 * worth: */
static const double glance_tolerance = 0.1, fit_tolerance = 0.03;
/* How much of a disc's radius counts as surface, when moving and when judging. */
static const double pulling_rim = 0.85, judging_rim = 0.6;
/* A camera gets no reading below the first cosine, and nearly always above the second. */
static const double grazing = 0.3, square_on = 0.7;
/* The weights of a disc that only some of the near views show, of the model's pull against the scan's, and of
 * normals in the fit. */
static const double doubtful_duty = 0.15, model_pull = 1.2, normal_share = 0.3;

static double ramp(double value, double low, double high) {
    double share = (value - low) / (high - low);
    return share > 0 ? MIN(share, 1) : 0;
}

/* 1 without a gap, and a half at the tolerance. */
static double closeness(double square, double tolerance) {
    return tolerance * tolerance / (tolerance * tolerance + square);
}

static double squared_gap(vector3 a, vector3 b) { return vector3_dot(vector3_sub(a, b), vector3_sub(a, b)); }

/* From a point to a disc: across its plane, and along that past its rim. */
typedef struct {
    double across, along;
    vector3 outward;
} disc_gap;

static inline disc_gap gap_to_disc(vector3 offset, vector3 normal, double radius) {
    disc_gap gap = {.across = vector3_dot(offset, normal)};
    gap.outward = vector3_step(offset, normal, -gap.across);
    double length = vector3_length(gap.outward);
    gap.along = MAX(length - radius, 0);
    gap.outward = vector3_scale(gap.outward, 1 / (length + 1e-9));
    return gap;
}

/* A gap past the rim tells an outline or a hole, and so may weigh more. */
static inline double gap_square(disc_gap gap, double weight_along) {
    return gap.across * gap.across + weight_along * gap.along * gap.along;
}

/* 0 for a point of the model that went with the table. */
static double above_table(const scan_target *target, vector3 point) {
    const scan_setting *setting = &target->setting;
    if (setting->clearance == 0)
        return 1;
    double height = vector3_dot(vector3_sub(point, setting->ground), setting->up);
    return height > setting->clearance || height < -0.04;
}

double settle_glance(const scan_aligner *self, const pose *placing, int view, int count) {
    const scan_target *target = self->target;
    const double tolerance = glance_tolerance;
    pose back = pose_inverse(placing);
    double on_model = 0, on_scan = 0;
    int forward = MIN(count, target->discs.count), backward = 0;
    for (int i = 0; i < forward; i++) {
        vector3 point = pose_apply(&back, disc_place(&target->discs, i));
        on_model +=
            closeness(squared_gap(point, disc_place(&self->discs, disc_grid_nearest(&self->grid, point))),
                      tolerance * back.scale);
    }
    for (int i = 0; i < self->discs.count && backward < count; i++) {
        if (!(self->model->views[i] >> view & 1))
            continue;
        vector3 point = pose_apply(placing, disc_place(&self->discs, i));
        on_scan +=
            closeness(squared_gap(point, disc_place(&target->discs, disc_grid_nearest(&target->grid, point))),
                      tolerance);
        backward++;
    }
    return on_model / forward * sqrt(on_scan / MAX(backward, 1));
}

/* ---- What the camera saw ---- */

static void vote(float scores[SURFEL_VIEWS], uint64_t views, float weight) {
    for (; views; views &= views - 1)
        scores[__builtin_ctzll(views)] += weight;
}

/* The direction that shows what the scan has of the model, and hides what it lacks. */
static vector3 likely_view(const scan_aligner *self, const pose *placing) {
    const scan_target *target = self->target;
    const vector3 *views = surfel_views();
    pose back = pose_inverse(placing);
    float scores[SURFEL_VIEWS] = {0}, had[SURFEL_VIEWS] = {0}, all[SURFEL_VIEWS] = {0};
    int voters = MIN(VIEW_VOTERS, target->discs.count);
    for (int i = 0; i < voters; i++) {
        int near = disc_grid_nearest(&self->grid, pose_apply(&back, disc_place(&target->discs, i)));
        vote(scores, self->model->views[near], 1 / (float)voters);
    }
    for (int i = 0; i < MIN(2 * VIEW_VOTERS, self->discs.count); i++) {
        vector3 point = pose_apply(placing, disc_place(&self->discs, i));
        int near = disc_grid_nearest(&target->grid, point);
        disc_gap gap = gap_to_disc(vector3_sub(point, disc_place(&target->discs, near)),
                                   vector3_load(target->discs.normals[near]), target->discs.radius);
        float close = (float)closeness(gap_square(gap, 1), 0.04);
        for (uint64_t left = above_table(target, point) ? self->model->views[i] : 0; left; left &= left - 1) {
            had[__builtin_ctzll(left)] += close;
            all[__builtin_ctzll(left)]++;
        }
    }
    vector3 up = vector3_transform(back.turn, target->setting.up), sum = {0};
    int best = 0;
    for (int v = 0; v < SURFEL_VIEWS; v++) {
        scores[v] *= vector3_dot(views[v], up) < 0 ? 0 : had[v] / (all[v] + 1);
        best = scores[v] > scores[best] ? v : best;
    }
    for (int v = 0; v < SURFEL_VIEWS; v++)
        if (vector3_dot(views[v], views[best]) > 0.75)
            sum = vector3_step(sum, views[v], MAX(scores[v] - 0.9 * scores[best], 0));
    return scores[best] > 0 ? vector3_unit(sum) : views[best];
}

static uint64_t views_near(vector3 toward) {
    const vector3 *views = surfel_views();
    uint64_t chosen = 0;
    for (int n = 0; n < NEAR_VIEWS; n++) {
        int best = 0;
        double most = -2;
        for (int v = 0; v < SURFEL_VIEWS; v++)
            if (!(chosen >> v & 1) && vector3_dot(views[v], toward) > most)
                most = vector3_dot(views[best = v], toward);
        chosen |= 1ULL << best;
    }
    return chosen;
}

/* Fills `shown`, with at most `count` discs. */
static void show(scan_aligner *self, int count, bool looks_again, scan_alignment *found) {
    const scan_target *target = self->target;
    if (target->setting.depth)
        found->toward = vector3_transform(pose_inverse(&found->placing).turn, target->toward);
    else if (looks_again)
        found->toward = likely_view(self, &found->placing);
    uint64_t near = views_near(found->toward);
    self->shown.count = 0;
    for (int i = 0; i < self->discs.count && self->shown.count < count; i++) {
        uint64_t views = self->model->views[i] & near;
        if (!views)
            continue;
        vector3 normal = vector3_load(self->discs.normals[i]);
        double facing = ramp(fabs(vector3_dot(normal, found->toward)), grazing, square_on);
        self->duties[self->shown.count] = (float)(views == near ? facing : doubtful_duty * facing);
        discs_add(&self->shown, disc_place(&self->discs, i), normal);
    }
    discs_finish(&self->shown);
}

/* ---- Moving ---- */

/* Least squares as fit_equations has them, with rows of eight. */
typedef struct {
    float sums[FIT_UNKNOWNS][FIT_UNKNOWNS + 1];
} pulls;

/* Asks that a point of the model should move by `way` along a unit vector. */
static inline void pull(pulls *all, vector3 point, vector3 direction, double way, double weight) {
    float row[FIT_UNKNOWNS + 1];
    vector3_store(row, vector3_cross(point, direction));
    vector3_store(row + 3, direction);
    row[6] = (float)vector3_dot(point, direction);
    row[7] = (float)way;
#pragma GCC unroll 7
    for (int i = 0; i < FIT_UNKNOWNS; i++) {
        float factor = (float)weight * row[i];
        for (int j = 0; j <= FIT_UNKNOWNS; j++)
            all->sums[i][j] += factor * row[j];
    }
}

static inline void pull_pair(pulls *all, vector3 of_model, vector3 of_scan, vector3 normal, double radius,
                             double tolerance, double weight) {
    disc_gap gap = gap_to_disc(vector3_sub(of_scan, of_model), normal, radius);
    double close = closeness(gap_square(gap, 1), tolerance);
    weight *= close * close;
    pull(all, of_scan, normal, gap.across, weight);
    if (gap.along > 0)
        pull(all, of_scan, gap.outward, gap.along, weight);
}

static void step(const scan_aligner *self, const settling *plan, double tolerance, pose *placing) {
    const scan_target *target = self->target;
    const disc_set *scan = &target->discs, *model = plan->is_exact ? &self->shown : &self->discs;
    pose back = pose_inverse(placing);
    pulls all = {0};
    const double rim = pulling_rim;
    for (int i = 0; i < MIN(plan->points, scan->count); i++) {
        vector3 point = disc_place(scan, i), there = pose_apply(&back, point);
        int near = plan->is_exact ? discs_nearest(model, there) : disc_grid_nearest(&self->grid, there);
        pull_pair(&all, pose_apply(placing, disc_place(model, near)), point,
                  vector3_transform(placing->turn, vector3_load(model->normals[near])),
                  rim * self->discs.radius * placing->scale, tolerance, 1);
    }
    for (int i = 0; i < MIN(plan->points, self->shown.count); i++) {
        vector3 point = pose_apply(placing, disc_place(&self->shown, i));
        double weight = self->duties[i] * above_table(target, point);
        if (weight < 0.1)
            continue;
        int near = plan->is_exact ? discs_nearest(scan, point) : disc_grid_nearest(&target->grid, point);
        pull_pair(&all, point, disc_place(scan, near), vector3_load(scan->normals[near]), rim * scan->radius,
                  tolerance, model_pull * weight);
    }
    fit_equations equations;
    for (int i = 0; i < FIT_UNKNOWNS; i++) {
        for (int j = 0; j <= FIT_UNKNOWNS; j++)
            equations.sums[i][j] = all.sums[i][j];
        equations.sums[i][i] += 2e-4 * plan->points;
    }
    fit_move(&equations, (fit_locks){.scale = self->scale > 0}, placing);
}

void settle(scan_aligner *self, const settling *plan, scan_alignment *found) {
    show(self, plan->is_exact ? SURFEL_COUNT : plan->points, plan->points > VIEW_VOTERS / 2, found);
    for (int i = 0; i < plan->steps && self->shown.count; i++)
        step(self, plan, plan->from + (plan->to - plan->from) * i / MAX(plan->steps - 1, 1), &found->placing);
}

/* ---- Judging ---- */

/* How much a point of the model that the scan lacks counts against it: in full where the camera saw through
 * it, and little where it was hidden or there is no reading. A cloud does not tell which. */
static double blame(const scan_target *target, vector3 point) {
    if (!target->setting.depth)
        return 0.4;
    double beyond = depth_beyond(target->setting.depth, pose_apply(&target->to_vertices, point)) /
                    target->to_vertices.scale;
    return isnan(beyond) ? 0.2 : beyond > 0 ? 1 : 0.2;
}

/* The share of the model that is not sunk in the table, and less if it floats above. */
static double standing(const scan_aligner *self, const pose *placing) {
    const scan_setting *setting = &self->target->setting;
    if (setting->clearance == 0)
        return 1;
    int count = MIN(self->discs.count, 256);
    double lowest = INFINITY;
    for (int i = 0; i < count; i++)
        lowest =
            MIN(lowest,
                vector3_dot(vector3_sub(pose_apply(placing, disc_place(&self->discs, i)), setting->ground),
                            setting->up));
    double weight = lowest < 0 ? 0.3 : 0.1;
    return 1 - weight + weight * closeness(lowest * lowest, 0.06);
}

void settle_judge(scan_aligner *self, int count, scan_alignment *found) {
    const scan_target *target = self->target;
    const disc_set *scan = &target->discs, *model = &self->shown;
    const pose *placing = &found->placing, back = pose_inverse(placing);
    const double tolerance = fit_tolerance, rim = judging_rim;
    show(self, SURFEL_COUNT, true, found);
    found->fit = 0;
    if (!model->count)
        return;
    double on_model = 0, on_scan = 0, total = 0;
    int forward = MIN(count, scan->count);
    for (int i = 0; i < forward; i++) {
        vector3 point = pose_apply(&back, disc_place(scan, i));
        int near = discs_nearest(model, point);
        vector3 normal = vector3_load(model->normals[near]);
        /* A model that is far larger than the scan has no right to a wider rim. */
        disc_gap gap = gap_to_disc(vector3_sub(point, disc_place(model, near)), normal,
                                   rim * MIN(self->discs.radius, 0.15 * back.scale));
        double cosine = vector3_dot(normal, vector3_transform(back.turn, vector3_load(scan->normals[i])));
        on_model += closeness(gap_square(gap, 2), tolerance * back.scale) *
                    (1 - normal_share * (1 - MIN(cosine * cosine, 1)));
    }
    for (int i = 0; i < MIN(2 * count, model->count); i++) {
        vector3 point = pose_apply(placing, disc_place(model, i));
        double weight = self->duties[i] * above_table(target, point);
        if (weight == 0)
            continue;
        int near = discs_nearest(scan, point);
        disc_gap gap = gap_to_disc(vector3_sub(point, disc_place(scan, near)),
                                   vector3_load(scan->normals[near]), rim * scan->radius);
        double close = closeness(gap_square(gap, 2), tolerance);
        on_scan += weight * close;
        total += weight * (close + (1 - close) * blame(target, point));
    }
    found->fit = total > 0 ? on_model / forward * on_scan / total * standing(self, placing) : 0;
    found->fit = found->fit > 0 ? MIN(found->fit, 1) : 0;
}
