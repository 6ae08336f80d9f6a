#include "scan/rank.h"

#include "base/memory.h"

enum { REFINEMENTS = 14, LEAST_REFINED = 5, RELAXED = 2 };
static const double score_weight = 2;

typedef void aligning_stage(scan_aligner *self, const scan_pair *pair, scan_alignment *found);

double scan_metres(const scan_target *target) {
    return target->metres > 0 ? target->metres : target->to_vertices.scale < 2 ? 1 : 1e-3;
}

static int by_merit(const void *left, const void *right) {
    const scan_candidate *a = left, *b = right;
    return a->merit != b->merit ? (a->merit < b->merit) - (a->merit > b->merit)
                                : (a->tag > b->tag) - (a->tag < b->tag);
}

static void improve(scan_aligner *aligner, const scan_target *target, const rank_options *options,
                    aligning_stage *stage, scan_candidate *one) {
    one->merit = -INFINITY;
    if (!one->model)
        return;
    double metres = one->model->metres > 0 ? one->model->metres : 1e-3;
    scan_pair pair = {.target = target,
                      .model = one->model,
                      .scale = options->same_size ? metres / scan_metres(target) : 0};
    stage(aligner, &pair, &one->found);
    scan_matrix(&pair, &one->found, one->matrix);
    /* The descriptor has seen the outline and the small holes more finely than the discs do. */
    one->merit = one->found.merit + score_weight * share_merit(one->score);
}

static ssk_status improve_all(const scan_target *target, const rank_options *options, aligning_stage *stage,
                              scan_candidate *candidates, size_t count) {
    error_slot failure = {0};
#pragma omp parallel num_threads(options->threads) if (options->threads > 1 && count > 1)
    {
        scan_aligner *aligner;
        error_keep(&failure, scan_aligner_create(&aligner));
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < count; i++)
            if (aligner)
                improve(aligner, target, options, stage, &candidates[i]);
        free(aligner);
    }
    if (!options->keeps_order && count)
        qsort(candidates, count, sizeof *candidates, by_merit);
    return error_raise(&failure);
}

ssk_status scan_rank(const scan_target *target, const rank_options *options, scan_candidate *candidates,
                     size_t count) {
    TRY(improve_all(target, options, scan_align, candidates, count));
    size_t refined = MAX(REFINEMENTS / MAX(options->share, 1), LEAST_REFINED);
    TRY(improve_all(target, options, scan_refine, candidates,
                    MIN(count, options->keeps_order ? options->refined : refined)));
    return improve_all(target, options, scan_relax, candidates,
                       MIN(count, options->keeps_order ? options->refined : RELAXED));
}
