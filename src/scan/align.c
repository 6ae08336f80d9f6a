/* Each view of the model offers placings that match its moments with the scan's. Ever fewer of them are
 * settled, with ever more care. */
#include "scan/align.h"

#include "base/memory.h"
#include "scan/settle.h"

enum { ROLLS = 12, MOST_STARTS = 36, QUICK_CELLS = 13, FINE_CELLS = 22 };

typedef struct {
    scan_alignment list[MOST_STARTS]; /* best first */
    int count, limit;
} start_list;

ssk_status scan_aligner_create(scan_aligner **made) {
    return (*made = NEW(scan_aligner, 1)) ? SSK_OK : SSK_NO_MEMORY;
}

static bool take_pair(scan_aligner *self, const scan_pair *pair, float fineness) {
    const surfel_model *model = pair->model;
    self->target = pair->target;
    self->model = model;
    self->scale = pair->scale * model->radius / pair->target->to_vertices.scale;
    self->discs.count = 0;
    self->discs.radius = model->spacing;
    for (size_t i = 0; i < MIN(model->count, SURFEL_COUNT); i++)
        discs_add(&self->discs, surfel_place(model, i), surfel_normal(model, i));
    if (self->discs.count)
        disc_grid_make(&self->discs, fineness, &self->grid);
    return self->discs.count;
}

static bool are_alike(const pose *a, const pose *b, double least_cosine) {
    double trace = 0;
    for (int row = 0; row < 3; row++)
        trace += vector3_dot(a->turn[row], b->turn[row]);
    return trace > 1 + 2 * least_cosine && vector3_length(vector3_sub(a->shift, b->shift)) < 0.1 &&
           fabs(a->scale - b->scale) < 0.1 * a->scale;
}

/* Of two that are alike, only the better is kept. */
static void offer(start_list *starts, const scan_alignment *start, double least_cosine) {
    if (!(start->fit > (starts->count == starts->limit ? starts->list[starts->count - 1].fit : 0)))
        return;
    int place = 0;
    while (place < starts->count && !are_alike(&starts->list[place].placing, &start->placing, least_cosine))
        place++;
    if (place < starts->count && starts->list[place].fit >= start->fit)
        return;
    if (place == starts->count)
        place = (starts->count = MIN(starts->count + 1, starts->limit)) - 1;
    for (; place > 0 && starts->list[place - 1].fit < start->fit; place--)
        starts->list[place] = starts->list[place - 1];
    starts->list[place] = *start;
}

/* Right-handed, starting with axis `first`. */
static void axes_of(const surfel_moments *moments, int first, vector3 axes[3]) {
    vector3 all[3] = {vector3_load(moments->axes[0]), vector3_load(moments->axes[1])};
    all[2] = vector3_cross(all[0], all[1]);
    for (int i = 0; i < 3; i++)
        axes[i] = all[(first + i) % 3];
}

static bool may_be_camera(const scan_target *target, vector3 toward) {
    double cosine = vector3_dot(toward, target->toward);
    return target->setting.depth ? cosine >= 0.75
                                 : vector3_dot(toward, target->setting.up) >= 0 && fabs(cosine) >= 0.2;
}

/* The scan's most distinct axis is laid on the view's, either way round, and rolled about. */
static void offer_rolls(const scan_aligner *self, int view, int first, int rolls, start_list *starts) {
    const scan_target *target = self->target;
    const surfel_moments *own = &self->model->moments[view];
    double size = vector3_length(vector3_load(own->spreads));
    if (!(size > 0.01))
        return;
    vector3 from[3], to[3], toward = surfel_views()[view];
    axes_of(own, first, from);
    axes_of(&target->moments, first, to);
    for (int roll = 0; roll < rolls; roll++) {
        vector3 heading = vector3_heading(360.0 * roll / rolls), rolled[3];
        rolled[1] = vector3_step(vector3_scale(to[1], heading.x), to[2], heading.y);
        for (int sign = -1; sign <= 1; sign += 2) {
            rolled[0] = vector3_scale(to[0], sign);
            rolled[2] = vector3_cross(rolled[0], rolled[1]);
            scan_alignment start = {.placing = pose_between(from, rolled), .toward = toward};
            if (!may_be_camera(target, vector3_transform(start.placing.turn, toward)))
                continue;
            start.placing.scale = self->scale > 0 ? self->scale : 0.5 / size;
            start.placing.shift = vector3_scale(pose_apply(&start.placing, vector3_load(own->centre)), -1);
            start.fit = settle_glance(self, &start.placing, view, 20);
            offer(starts, &start, 0.97);
        }
    }
}

/* Axes of nearly one spread may have changed places, and so more turns are tried. */
static void offer_view(const scan_aligner *self, int view, start_list *starts) {
    const float *spreads = self->target->moments.spreads;
    bool is_rod = spreads[0] * spreads[2] > spreads[1] * spreads[1];
    double tie = is_rod ? spreads[2] / spreads[1] : spreads[1] / spreads[0];
    offer_rolls(self, view, is_rod ? 0 : 2, tie > 0.35 ? ROLLS : 2, starts);
    if ((is_rod ? spreads[1] / spreads[0] : spreads[2] / spreads[1]) > 0.7)
        offer_rolls(self, view, is_rod ? 2 : 0, ROLLS, starts);
}

static int nearest_view(vector3 toward) {
    const vector3 *views = surfel_views();
    int best = 0;
    for (int v = 0; v < SURFEL_VIEWS; v++)
        best = vector3_dot(views[v], toward) > vector3_dot(views[best], toward) ? v : best;
    return best;
}

static start_list settle_all(scan_aligner *self, const start_list *starts, const settling *plan, int limit) {
    start_list kept = {.limit = limit};
    for (int i = 0; i < starts->count; i++) {
        scan_alignment start = starts->list[i];
        settle(self, plan, &start);
        start.fit = settle_glance(self, &start.placing, nearest_view(start.toward), 2 * plan->points);
        offer(&kept, &start, 0.99);
    }
    return kept;
}

/* How many placings go into each round. */
typedef struct {
    int starts, settled, judged, judged_points;
} effort;

static void search(scan_aligner *self, effort spent, scan_alignment *best) {
    start_list starts = {.limit = spent.starts};
    for (int view = 0; view < SURFEL_VIEWS; view++)
        offer_view(self, view, &starts);

    starts = settle_all(self, &starts, &(settling){.steps = 4, .points = 32, .from = 0.3, .to = 0.15},
                        spent.settled);
    starts = settle_all(self, &starts, &(settling){.steps = 6, .points = 80, .from = 0.15, .to = 0.06},
                        spent.judged);
    for (int i = 0; i < starts.count; i++) {
        settle_judge(self, spent.judged_points, &starts.list[i]);
        *best = starts.list[i].fit > best->fit ? starts.list[i] : *best;
    }
}

scan_alignment scan_align(scan_aligner *self, const scan_pair *pair) {
    scan_alignment best = {.placing = pose_between(unit_axes, unit_axes)};
    if (take_pair(self, pair, QUICK_CELLS))
        search(self, (effort){.starts = 10, .settled = 3, .judged = 2, .judged_points = 80}, &best);
    return best;
}

void scan_refine(scan_aligner *self, const scan_pair *pair, scan_alignment *found) {
    if (!take_pair(self, pair, FINE_CELLS))
        return;
    if (found->fit > 0)
        settle_judge(self, 160, found);
    search(self, (effort){.starts = MOST_STARTS, .settled = 8, .judged = 4, .judged_points = 160}, found);
    if (found->fit == 0)
        return;
    settle(self, &(settling){.steps = 6, .points = 320, .from = 0.08, .to = 0.04, .is_exact = true}, found);
    settle_judge(self, SCAN_SURFELS, found);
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
