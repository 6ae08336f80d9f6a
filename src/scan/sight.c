/* What the camera can have seen of a placed model. */
#include "scan/aligner.h"

#include "base/memory.h"

#include <pthread.h>

enum { NEAR_VIEWS = 3, MOST_VOTERS = 256, FULL_VOTE = 32 };

/* A camera gets no reading below the first cosine, and nearly always above the second. */
static const double grazing = 0.3, square_on = 0.7;
/* Of a disc that only some of the near views show. */
static const double doubtful_duty = 0.15;

/* ---- The table ---- */

bool sight_clears_table(const scan_target *target, vector3 point) {
    const scan_setting *setting = &target->setting;
    if (setting->clearance == 0)
        return true;
    double height = vector3_dot(vector3_sub(point, setting->ground), setting->up);
    return height > setting->clearance || height < -0.04;
}

double sight_lowest(const scan_aligner *self, const pose *placing, int count, vector3 *point) {
    const scan_setting *setting = &self->target->setting;
    vector3 up = vector3_transform(pose_inverse(placing).turn, setting->up);
    double least = INFINITY;
    int lowest = 0;
    for (int i = 0; i < MIN(self->discs.count, count); i++) {
        double height = vector3_dot(disc_place(&self->discs, i), up);
        lowest = height < least ? i : lowest;
        least = MIN(height, least);
    }
    *point = pose_apply(placing, disc_place(&self->discs, lowest));
    return vector3_dot(vector3_sub(*point, setting->ground), setting->up);
}

/* ---- The camera ---- */

static uint16_t bits_of_byte[256][8];

static void spell_bytes(void) {
    for (int i = 0; i < 256 * 8; i++)
        bits_of_byte[i / 8][i % 8] = i / 8 >> i % 8 & 1;
}

static inline void vote(uint16_t votes[SURFEL_VIEWS], uint64_t views, uint16_t weight) {
#pragma GCC unroll 8
    for (int first = 0; first < SURFEL_VIEWS; first += 8) {
        const uint16_t *bits = bits_of_byte[views >> first & 255];
#pragma omp simd
        for (int i = 0; i < 8; i++)
            votes[first + i] += (uint16_t)(bits[i] * weight);
    }
}

/* The direction that shows what the scan has of the model, and hides what it lacks. */
static vector3 likely_view(scan_aligner *self, const pose *placing, int voters) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, spell_bytes);
    const scan_target *target = self->target;
    const disc_pairs *pairs = &self->pairs;
    const vector3 *views = surfel_views();
    uint16_t shown[SURFEL_VIEWS] = {0}, had[SURFEL_VIEWS] = {0}, all[SURFEL_VIEWS] = {0};
    pair_scan(self, voters, (placed_discs){&self->discs, 6 * voters, placing});
    for (int i = 0; i < pairs->count; i++)
        vote(shown, self->model->views[(int)pairs->nearest[i]], 1);
    pair_model(self, (placed_discs){&self->discs, 2 * voters, placing}, 3 * voters);
    for (int i = 0; i < pairs->count; i++)
        if (sight_clears_table(target, pair_point(pairs, i))) {
            float close = closeness(pair_square(pairs, i, pairs->radius, 1), 0.04F);
            vote(had, self->model->views[i], close > 0 ? (uint16_t)(FULL_VOTE * close) : 0);
            vote(all, self->model->views[i], 1);
        }
    vector3 up = vector3_transform(pose_inverse(placing).turn, target->setting.up), sum = {0};
    double scores[SURFEL_VIEWS];
    int best = 0;
    for (int v = 0; v < SURFEL_VIEWS; v++) {
        scores[v] = vector3_dot(views[v], up) < 0 ? 0 : shown[v] * (had[v] / (all[v] + 1.0));
        best = scores[v] > scores[best] ? v : best;
    }
    for (int v = 0; v < SURFEL_VIEWS; v++)
        if (vector3_dot(views[v], views[best]) > 0.75)
            sum = vector3_step(sum, views[v], MAX(scores[v] - 0.9 * scores[best], 0));
    return scores[best] > 0 ? vector3_unit(sum) : views[best];
}

static uint64_t views_near(vector3 toward) {
    const vector3 *views = surfel_views();
    double cosines[NEAR_VIEWS] = {0};
    uint64_t bits[NEAR_VIEWS] = {0};
    for (int v = 0; v < SURFEL_VIEWS; v++) {
        double cosine = vector3_dot(views[v], toward);
        int place = NEAR_VIEWS - 1;
        if (!(cosine > cosines[place]))
            continue;
        for (; place && cosines[place - 1] < cosine; place--) {
            cosines[place] = cosines[place - 1];
            bits[place] = bits[place - 1];
        }
        cosines[place] = cosine;
        bits[place] = 1ULL << v;
    }
    return bits[0] | bits[1] | bits[2];
}

static double ramp(double value, double low, double high) {
    double share = (value - low) / (high - low);
    return share > 0 ? MIN(share, 1) : 0;
}

void sight_show(scan_aligner *self, int count, int voters, scan_alignment *found) {
    const scan_target *target = self->target;
    if (target->setting.depth)
        found->toward = vector3_transform(pose_inverse(&found->placing).turn, target->toward);
    else if (voters)
        found->toward = likely_view(self, &found->placing, MIN(voters, MOST_VOTERS));
    uint64_t near = views_near(found->toward);
    int passed = 0, chosen[SURFEL_COUNT], total = 0;
    for (; passed < self->discs.count && total < count; passed++) {
        chosen[total] = passed;
        total += (self->model->views[passed] & near) != 0;
    }
    self->shown.count = 0;
    self->shown.radius = self->discs.radius * sqrtf((float)self->discs.count / (float)passed);
    for (int n = 0; n < total; n++) {
        int i = chosen[n];
        double facing =
            ramp(fabs(vector3_dot(vector3_load(self->discs.normals[i]), found->toward)), grazing, square_on);
        self->duties[n] = (float)(facing * ((self->model->views[i] & near) == near ? 1 : doubtful_duty));
        discs_copy(&self->shown, &self->discs, i);
    }
}
