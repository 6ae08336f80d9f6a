/* Least squares in a turn, a shift and a scale, over the pairs of both sides. */
#include "scan/aligner.h"

#include "base/memory.h"
#include "simd.h"

/* As shares of the number of points: the table's pull on the model's lowest point, and the damping. */
static const double table_pull = 0.2, damping = 2e-4;

/* Asks that the model should move at each pair's point by `ways` along `directions`. */
static void add_equations(scan_aligner *self, float (*directions)[DISC_STRIDE], const float *ways,
                          const float *weights) {
    const disc_pairs *pairs = &self->pairs;
    int count = pairs->count, first = self->equation_count;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float x = pairs->points[0][i], y = pairs->points[1][i], z = pairs->points[2][i];
        float a = weights[i] * directions[0][i], b = weights[i] * directions[1][i],
              c = weights[i] * directions[2][i];
        self->equations[0][first + i] = y * c - z * b;
        self->equations[1][first + i] = z * a - x * c;
        self->equations[2][first + i] = x * b - y * a;
        self->equations[3][first + i] = a;
        self->equations[4][first + i] = b;
        self->equations[5][first + i] = c;
        self->equations[6][first + i] = x * a + y * b + z * c;
        self->equations[7][first + i] = weights[i] * ways[i];
    }
    self->equation_count += count;
}

/* Each pair counts as `weights` says. `sign` is 1 where the points are the scan's, and -1 where they are the
 * model's. Returns how close the pairs are, from 0 to 1. */
static float pull_pairs(scan_aligner *self, const settling *plan, float sign, float tolerance) {
    disc_pairs *pairs = &self->pairs;
    float across[SURFEL_COUNT], along[SURFEL_COUNT], firmly[SURFEL_COUNT], past_rim[SURFEL_COUNT];
    float rim = (float)plan->rim * pairs->radius, strength = sign > 0 ? 1 : (float)plan->pull;
    float sum = 0, total = 1e-6F;
    int count = pairs->count;
#pragma omp simd reduction(+ : sum, total)
    for (int i = 0; i < count; i++) {
        float square = pair_square(pairs, i, rim, 1), past = excess(pairs->along[i], rim);
        sum += self->weights[i] * closeness(square, 0.6F * tolerance);
        total += self->weights[i];
        across[i] = sign * pairs->across[i];
        along[i] = sign * past;
        firmly[i] = sqrtf(strength * self->weights[i]) * closeness(square, tolerance);
        past_rim[i] = firmly[i] * past / (past + 1e-4F); /* within the rim, a point slides freely */
    }
    add_equations(self, pairs->normals, across, firmly);
    add_equations(self, pairs->outward, along, past_rim);
    return sum / total;
}

static void pull_to_table(scan_aligner *self, const settling *plan, float tolerance, const pose *placing) {
    disc_pairs *pairs = &self->pairs;
    vector3 point;
    float way = (float)-sight_lowest(self, placing, plan->discs, &point), place[3], up[3];
    float weight = (float)sqrt(table_pull * plan->points) * closeness(way * way, 2 * tolerance);
    vector3_store(place, point);
    vector3_store(up, self->target->setting.up);
    for (int axis = 0; axis < 3; axis++) {
        pairs->points[axis][0] = place[axis];
        pairs->normals[axis][0] = up[axis];
    }
    pairs->count = 1;
    add_equations(self, pairs->normals, &way, &weight);
}

static void step(scan_aligner *self, const settling *plan, float tolerance, scan_alignment *found) {
    const pose *placing = &found->placing;
    self->equation_count = 0;
    pair_scan(self, plan->points,
              plan->is_rough ? (placed_discs){&self->discs, 2 * plan->discs, placing}
                             : (placed_discs){&self->shown, plan->discs, placing});
    for (int i = 0; i < self->pairs.count; i++)
        self->weights[i] = 1;
    float on_model = pull_pairs(self, plan, 1, tolerance);
    pair_model(self, (placed_discs){&self->shown, plan->points, placing}, plan->discs);
    for (int i = 0; i < self->pairs.count; i++)
        self->weights[i] =
            sight_clears_table(self->target, pair_point(&self->pairs, i)) ? self->duties[i] : 0;
    found->merit = on_model * sqrtf(pull_pairs(self, plan, -1, tolerance));
    if (self->target->setting.clearance > 0)
        pull_to_table(self, plan, tolerance, placing);
    fit_equations fit;
    for (int i = 0; i < FIT_UNKNOWNS; i++) {
        for (int j = 0; j <= FIT_UNKNOWNS; j++)
            fit.sums[i][j] = j < i ? fit.sums[j][i]
                                   : simd.dot(self->equations[i], self->equations[j], self->equation_count);
        fit.sums[i][i] += damping * plan->points;
    }
    fit_move(&fit, (fit_locks){.scale = self->scale > 0}, &found->placing);
}

void settle(scan_aligner *self, const settling *plan, scan_alignment *found) {
    sight_show(self, plan->is_rough ? plan->points : plan->discs, plan->is_rough ? 0 : plan->points, found);
    found->merit = -INFINITY;
    for (int i = 0; i < plan->steps && self->shown.count; i++)
        step(self, plan, (float)(plan->from + (plan->to - plan->from) * i / MAX(plan->steps - 1, 1)), found);
}
