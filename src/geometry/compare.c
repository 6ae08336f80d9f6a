#include "geometry/compare.h"

#include "geometry/align.h"
#include "geometry/deviation.h"

static const size_t sample_counts[] = {[EFFORT_QUICK] = 128, [EFFORT_FULL] = 16384};

/* Among real parts, unrelated ones share under 40% of their area, and sizes of a series mostly over 60%. */
static const double near = 0.02, variant_fit = 0.55;

static ssk_status find_pose(const surface *const sides[2], effort spent, int threads, alignment *match) {
    const signature *a = sides[0]->traits, *b = sides[1]->traits;
    pose unturned = signatures_unturned(a, SSK_UP_Z, b, SSK_UP_Z);
    *match = (alignment){0};
    if (signatures_may_match(a, b))
        TRY(align_surfaces(sides[0], sides[1], &unturned, 1, match));
    if (match->kind == MATCH_NONE)
        return overlay_surfaces(sides, spent, threads, &match->found);
    return spent == EFFORT_FULL ? overlay_refine(sides, !match->same_size, &match->found) : SSK_OK;
}

static void describe_pose(const signature *a, const signature *b, comparison *result) {
    pose into_a = signature_pose(a), into_b = signature_pose(b), onto_b = pose_then(&into_a, &result->forth);
    pose from_b = pose_inverse(&onto_b);
    result->placement = pose_then(&into_b, &from_b);
    result->scale = result->forth.scale / signatures_real_scale(a, b);
    if (fabs(log(result->scale)) < 1e-6)
        result->scale = 1;
}

ssk_status surfaces_compare(const surface *first, const surface *second, effort spent, double tolerance,
                            int threads, comparison *result) {
    const surface *const sides[] = {first, second};
    alignment match;
    sampled_deviation sampled;
    TRY(find_pose(sides, spent, threads, &match));
    crossing way = crossing_of(sides, &match.found);
    TRY(deviation_sample(&way, sample_counts[spent], near, threads, &sampled));
    if (spent == EFFORT_FULL)
        TRY(deviation_find_greatest(&way, &sampled.most));

    double millimetres = first->traits->radius * signature_millimetres(first->traits);
    *result = (comparison){.forth = match.found,
                           .most = sampled.most * millimetres,
                           .mean = sampled.mean * millimetres,
                           .fit = fmin(sampled.shared, 1)};
    describe_pose(first->traits, second->traits, result);
    if (tolerance > 0 ? result->most <= tolerance : match.kind != MATCH_NONE)
        result->relation = pose_mirrors(&match.found) ? SSK_MIRROR : SSK_SAME;
    else
        result->relation = result->fit >= variant_fit ? SSK_VARIANT : SSK_DIFFERENT;
    return SSK_OK;
}
