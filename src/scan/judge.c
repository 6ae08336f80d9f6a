/* How well a placed model explains a scan. */
#include "scan/aligner.h"

#include "base/memory.h"

/* The gap that halves a point's worth, and how much of a disc's radius counts as surface. With less, a model
 * would lose for the mere gaps between its discs. */
static const float tolerance = 0.03F, model_rim = 0.9F, scan_rim = 0.8F;
static const float hidden_worth = 0.9F; /* of a point of a cloud that lies on the model's far side */

/* How far points go along each of the scan's axes, both ways. */
typedef struct {
    vector3 axes[3];
    double most[3][2];
} reach;

typedef struct {
    double on_model, on_scan; /* the share of each that lies on the other */
    double seen_through;      /* the share of the model's visible side that the camera saw past */
    reach of_scan, of_model;
} evidence;

static void stretch(reach *so_far, vector3 point) {
    for (int a = 0; a < 3; a++) {
        double along = vector3_dot(so_far->axes[a], point);
        so_far->most[a][0] = MAX(so_far->most[a][0], along);
        so_far->most[a][1] = MAX(so_far->most[a][1], -along);
    }
}

/* Raises each point's closeness to `worth` times that to its disc. */
static void raise_closeness(const disc_pairs *pairs, float worth, float *close) {
    /* A model that is far larger than the scan has no right to a wider rim. */
    float rim = model_rim * MIN(pairs->radius, 0.15F);
    for (int i = 0; i < pairs->count; i++)
        close[i] = fmaxf(close[i], worth * closeness(pair_square(pairs, i, rim, 1.5F), tolerance));
}

/* A cloud may hold points that no one direction shows: it is merged from several, or seen through gaps. */
static void weigh_scan(scan_aligner *self, int count, const pose *placing, evidence *found) {
    const disc_pairs *pairs = &self->pairs;
    float close[SCAN_SURFELS] = {0};
    if (!self->target->setting.depth) {
        pair_scan(self, count, (placed_discs){&self->discs, SURFEL_COUNT, placing});
        raise_closeness(pairs, hidden_worth, close);
    }
    pair_scan(self, count, (placed_discs){&self->shown, SURFEL_COUNT, placing});
    raise_closeness(pairs, 1, close);
    for (int i = 0; i < pairs->count; i++) {
        found->on_model += close[i];
        stretch(&found->of_scan, pair_point(pairs, i));
    }
    found->on_model /= pairs->count;
}

/* A point of the model that the scan lacks counts against it in full where the camera saw through it, and
 * little where it was hidden or there is no reading. A cloud does not tell which. */
static void weigh_model(const scan_aligner *self, evidence *found) {
    const scan_target *target = self->target;
    const disc_pairs *pairs = &self->pairs;
    const depth_image *depth = target->setting.depth;
    double total = 1e-6;
    for (int i = 0; i < pairs->count; i++) {
        vector3 point = pair_point(pairs, i);
        double beyond =
            depth ? depth_beyond(depth, pose_apply(&target->to_vertices, point)) / target->to_vertices.scale
                  : 0;
        if (beyond > 0)
            found->seen_through += 1 - closeness((float)(beyond * beyond), 0.04F);
        if (!sight_clears_table(target, point))
            continue;
        double close = closeness(pair_square(pairs, i, scan_rim * pairs->radius, 2), tolerance);
        double blame = !depth ? 0.4 : beyond > 0 ? 1 : 0.2;
        found->on_scan += self->duties[i] * close;
        total += self->duties[i] * (close + (1 - close) * blame);
        stretch(&found->of_model, point);
    }
    found->on_scan /= total;
    found->seen_through /= pairs->count;
}

/* Less than 1 for a model that sinks into the table, or floats above it. */
static double standing(const scan_aligner *self, const pose *placing, int count) {
    if (self->target->setting.clearance == 0)
        return 1;
    double lowest = sight_lowest(self, placing, count, &(vector3){0});
    return 1 - (lowest < 0 ? 0.3 : 0.1) * (1 - closeness((float)(lowest * lowest), 0.06F));
}

/* Discs are chosen from the corners inward, so this sees a length more finely than their spacing. */
static double misreach(const evidence *found) {
    double sum = 0;
    for (int a = 0; a < 3; a++)
        for (int way = 0; way < 2; way++)
            sum += MIN(fabs(found->of_model.most[a][way] - found->of_scan.most[a][way]), 0.15);
    return sum;
}

void judge_placing(scan_aligner *self, int count, scan_alignment *found) {
    const pose *placing = &found->placing;
    sight_show(self, SURFEL_COUNT, count, found);
    found->fit = 0;
    found->merit = -INFINITY;
    if (!self->shown.count)
        return;
    evidence seen = {0};
    surfel_axes(&self->target->moments, seen.of_scan.axes);
    seen.of_model = seen.of_scan;
    weigh_scan(self, count, placing, &seen);
    pair_model(self, (placed_discs){&self->shown, 2 * count, placing}, SURFEL_COUNT);
    weigh_model(self, &seen);
    double stands = standing(self, placing, 2 * count), fit = seen.on_model * seen.on_scan * stands;
    if (!(fit > 0 && placing->scale > 0))
        return;
    found->fit = MIN(fit, 1);
    /* The weights of a logistic regression. A model of which the scan shows less has coarser discs there, and
     * the last term makes up for that. */
    found->merit = 7.5 * share_merit(seen.on_model) + 2.5 * share_merit(seen.on_scan) +
                   4.5 * share_merit(1 - seen.seen_through) - 40 * (1 - stands) - 9 * misreach(&seen) +
                   3 * log(MIN(placing->scale, 2));
}
