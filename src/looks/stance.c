#include "looks/stance.h"

#include "base/memory.h"
#include "simd.h"

static const double SAME_UP = 0.94, OTHER_UP = 0.8; /* cosines */
static const float SURE = 0.75F;
static const double AZIMUTH = 45, ELEVATION = 20, THINNEST = 0.08;

ssk_status stance_judge_load(stance_judge *judge) {
    const constants *from = &judge->installed;
    TRY(constants_load("stances.safetensors", &judge->installed));
    TRY(constants_find(from, "first.weight", JUDGE_WIDTH, CUE_COUNT, &judge->first));
    TRY(constants_find(from, "first.bias", JUDGE_WIDTH, 0, &judge->first_bias));
    TRY(constants_find(from, "second.weight", JUDGE_NARROW, JUDGE_WIDTH, &judge->second));
    TRY(constants_find(from, "second.bias", JUDGE_NARROW, 0, &judge->second_bias));
    return constants_find(from, "last.weight", 1, JUDGE_NARROW, &judge->last);
}

void stances_list(const surface_survey *survey, stance_list *list) {
    square_frame frames[MOST_FRAMES];
    int count = frames_propose(survey, frames);
    list->count = 0;
    for (int f = 0; f < count; f++) {
        frame_cues cues;
        cues_measure(survey, frames + f, &cues);
        for (int s = 0; s < STANCES_A_FRAME; s++, list->count++)
            list->stances[list->count] = cues_of_stance(&cues, s, list->cues[list->count]);
    }
}

static void run_layer(const float *weights, const float *bias, const float *x, int inputs, float *y,
                      int outputs) {
    for (int i = 0; i < outputs; i++)
        y[i] = fmaxf(0, bias[i] + simd.dot(weights + (size_t)i * (size_t)inputs, x, inputs));
}

static void find_chances(const stance_list *list, const stance_judge *judge, float *chances) {
    float most = -INFINITY, total = 0;
    for (int s = 0; s < list->count; s++) {
        float wide[JUDGE_WIDTH], narrow[JUDGE_NARROW];
        run_layer(judge->first, judge->first_bias, list->cues[s], CUE_COUNT, wide, JUDGE_WIDTH);
        run_layer(judge->second, judge->second_bias, wide, JUDGE_WIDTH, narrow, JUDGE_NARROW);
        chances[s] = simd.dot(judge->last, narrow, JUDGE_NARROW);
        most = MAX(most, chances[s]);
    }
    for (int s = 0; s < list->count; s++)
        total += chances[s] = expf(chances[s] - most);
    for (int s = 0; s < list->count; s++)
        chances[s] /= total;
}

/* A three-quarter view that leans toward the larger faces of the box: a car from the side, a keyboard from
 * above. `way` is 1 from the front, and -1 from behind. */
static viewpoint look_at(const stance *stood, double way) {
    vector3 around = vector3_heading(AZIMUTH), tilt = vector3_heading(ELEVATION), toward = {0};
    vector3 axes[3] = {vector3_scale(stood->front, way), vector3_scale(stood->side, way), stood->up};
    double shares[3] = {tilt.x * around.x, tilt.x * around.y, tilt.y};
    for (int a = 0; a < 3; a++)
        toward = vector3_step(toward, axes[a], shares[a] / sqrt(fmax(stood->extents[a], THINNEST)));
    toward = vector3_unit(toward);
    vector3 right = vector3_step(vector3_scale(axes[1], vector3_dot(toward, axes[0])), axes[0],
                                 -vector3_dot(toward, axes[1]));
    vector3 up = vector3_step(stood->up, toward, -vector3_dot(stood->up, toward));
    return (viewpoint){vector3_unit(right), vector3_unit(up), toward};
}

void stances_choose_views(const stance_list *list, const stance_judge *judge, viewpoint views[2]) {
    const stance *all = list->stances;
    float chances[MOST_STANCES] = {0}, merits[MOST_STANCES] = {0};
    int first = 0, second = -1;
    find_chances(list, judge, chances);
    /* A merit is the chance of a stance's up, and then its own, which chooses the front. */
    for (int s = 0; s < list->count; s++) {
        merits[s] = chances[s];
        for (int other = 0; other < list->count; other++)
            merits[s] += vector3_dot(all[s].up, all[other].up) > SAME_UP ? chances[other] : 0;
        first = merits[s] > merits[first] ? s : first;
    }
    for (int s = 0; merits[first] - chances[first] < SURE && s < list->count; s++)
        if (vector3_dot(all[s].up, all[first].up) < OTHER_UP && (second < 0 || merits[s] > merits[second]))
            second = s;
    views[0] = look_at(all + first, 1);
    views[1] = look_at(all + (second < 0 ? first : second), -1);
}
