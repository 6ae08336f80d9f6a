/* Ever fewer of a model's first placings are settled, with ever more care. */
#include "scan/align.h"

#include "base/memory.h"
#include "scan/aligner.h"
#include "scan/starts.h"

/* A narrow rim holds the pairs that happen to be near, like friction, and so only the last plan has one. */
static const settling
    rough = {.steps = 4,
             .points = 32,
             .discs = 96,
             .from = 0.3,
             .to = 0.15,
             .rim = 0.85,
             .pull = 2,
             .is_rough = true},
    fair = {.steps = 4, .points = 64, .discs = 192, .from = 0.15, .to = 0.08, .rim = 0.85, .pull = 2},
    fine = {.steps = 5, .points = 160, .discs = 384, .from = 0.1, .to = 0.05, .rim = 0.85, .pull = 2},
    finest = {
        .steps = 6, .points = 480, .discs = SURFEL_COUNT, .from = 0.08, .to = 0.04, .rim = 0.7, .pull = 1.4};

/* A scan lacks its rims and maybe an end, so the model's pull, which finds the placing, also shrinks it. */
static const settling loose = {
    .steps = 10, .points = 480, .discs = SURFEL_COUNT, .from = 0.06, .to = 0.06, .rim = 0.85, .pull = 0.15};

/* How many placings go into each round, and how many points judge those of the last. */
typedef struct {
    int rough, fair, fine, judges;
} effort;

static const effort haste = {12, 3, 1, 96}, care = {MOST_STARTS, 16, 6, 192};

ssk_status scan_aligner_create(scan_aligner **made) {
    return (*made = NEW(scan_aligner, 1)) ? SSK_OK : SSK_NO_MEMORY;
}

static bool take_pair(scan_aligner *self, const scan_pair *pair) {
    const surfel_model *model = pair->model;
    self->target = pair->target;
    self->model = model;
    self->scale = pair->scale * model->radius / pair->target->to_vertices.scale;
    self->discs.count = 0;
    self->discs.radius = model->spacing;
    for (size_t i = 0; i < MIN(model->count, SURFEL_COUNT); i++)
        discs_add(&self->discs, surfel_place(model, i), surfel_normal(model, i));
    return self->discs.count;
}

/* Settles the best `count`, judges them if there are `judges`, and orders them anew. */
static void settle_best(scan_aligner *self, int count, const settling *plan, int judges, start_list *starts) {
    count = MIN(count, starts->count);
    starts->count = 0;
    for (int i = 0; i < count; i++) {
        scan_alignment start = starts->list[i];
        settle(self, plan, &start);
        if (judges)
            judge_placing(self, judges, &start);
        starts_offer(starts, &start, 0.99);
    }
}

static void search(scan_aligner *self, const effort *spent, start_list *starts) {
    starts->limit = spent->rough;
    starts_find(self->target, self->model, self->scale, starts);
    settle_best(self, spent->rough, &rough, 0, starts);
    settle_best(self, spent->fair, &fair, 0, starts);
    settle_best(self, spent->fine, &fine, spent->judges, starts);
}

static scan_alignment best_of(const start_list *starts) {
    return starts->count
               ? starts->list[0]
               : (scan_alignment){.placing = pose_between(unit_axes, unit_axes), .merit = -INFINITY};
}

void scan_align(scan_aligner *self, const scan_pair *pair, scan_alignment *found) {
    start_list starts = {0};
    if (take_pair(self, pair))
        search(self, &haste, &starts);
    *found = best_of(&starts);
}

void scan_refine(scan_aligner *self, const scan_pair *pair, scan_alignment *found) {
    start_list starts;
    if (!take_pair(self, pair))
        return;
    search(self, &care, &starts);
    if (found->fit > 0)
        judge_placing(self, care.judges, found);
    starts_offer(&starts, found, 0.99);
    settle_best(self, 1, &finest, SCAN_SURFELS, &starts);
    *found = best_of(&starts);
}

void scan_relax(scan_aligner *self, const scan_pair *pair, scan_alignment *found) {
    scan_alignment relaxed = *found;
    if (!(found->fit > 0) || !take_pair(self, pair))
        return;
    settle(self, &loose, &relaxed);
    found->placing = relaxed.placing;
}

void scan_matrix(const scan_pair *pair, const scan_alignment *found, double matrix[4][4]) {
    const double *centre = pair->model->centre;
    pose whole = pose_then(&found->placing, &pair->target->to_vertices);
    const double shift[3] = {whole.shift.x, whole.shift.y, whole.shift.z};
    for (int row = 0; row < 3; row++) {
        vector3 scaled = vector3_scale(whole.turn[row], whole.scale / pair->model->radius);
        matrix[row][0] = scaled.x;
        matrix[row][1] = scaled.y;
        matrix[row][2] = scaled.z;
        matrix[row][3] = pair->target->origin[row] + shift[row] -
                         vector3_dot(scaled, (vector3){centre[0], centre[1], centre[2]});
        matrix[3][row] = 0;
    }
    matrix[3][3] = 1;
}
