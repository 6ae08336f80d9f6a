#include "scan/target.h"

#include "base/memory.h"

/* One direction shows about half of a whole shape, and more of an open, a slender or a sparse one. */
static const double least_shown = 0.8, least_shown_if_sparse = 0.87;
enum { SPARSE = 2048 };

/* The direction that shows the most, and most squarely. */
static void estimate_view(const surfel_model *model, scan_target *target) {
    const vector3 *views = surfel_views();
    double scores[SURFEL_VIEWS] = {0}, counts[SURFEL_VIEWS] = {0};
    for (size_t i = 0; i < model->count; i++) {
        vector3 normal = surfel_normal(model, i);
        for (int v = 0; v < SURFEL_VIEWS; v++)
            if (model->views[i] >> v & 1) {
                counts[v]++;
                scores[v] += sqrt(fabs(vector3_dot(normal, views[v]))) / model->count;
            }
    }
    int best = 0;
    for (int v = 0; v < SURFEL_VIEWS; v++) {
        best = scores[v] > scores[best] ? v : best;
        target->shown = MAX(target->shown, counts[v] / model->count);
    }
    vector3 sum = {0};
    for (int v = 0; v < SURFEL_VIEWS; v++)
        if (vector3_dot(views[v], views[best]) > 0.7)
            sum = vector3_step(sum, views[v], MAX(scores[v] - scores[best] + 0.05, 0));
    target->toward = vector3_length(sum) > 0 ? vector3_unit(sum) : views[best];
}

static void take_setting(const scan_setting *setting, scan_target *target) {
    pose back = pose_inverse(&target->to_vertices);
    target->setting = (scan_setting){.depth = setting->depth,
                                     .ground = pose_apply(&back, setting->ground),
                                     .up = setting->up,
                                     .clearance = setting->clearance * back.scale};
    double rise = vector3_dot(target->toward, setting->up);
    if (setting->depth)
        target->toward = vector3_unit(back.shift);
    else if (rise < 0)
        target->toward = vector3_scale(target->toward, -1);
    target->is_signed = setting->depth || fabs(rise) > 0.3;
    target->is_partial |= setting->depth || setting->clearance > 0;
}

static void take_discs(const surfel_model *model, const shape *source, scan_target *target) {
    surfel_moments *moments = &target->moments;
    *moments = model->moments[SURFEL_VIEWS];
    vector3 centre = vector3_load(moments->centre), spreads = vector3_load(moments->spreads);
    double zoom = 0.5 / MAX(vector3_length(spreads), 0.05);
    for (size_t i = 0; i < model->count; i++)
        discs_add(&target->discs, vector3_scale(vector3_sub(surfel_place(model, i), centre), zoom),
                  surfel_normal(model, i));
    target->discs.radius = (float)(zoom * model->spacing);
    vector3_store(moments->centre, (vector3){0});
    vector3_store(moments->spreads, vector3_scale(spreads, zoom));
    vector3 middle = {model->centre[0] - source->origin[0], model->centre[1] - source->origin[1],
                      model->centre[2] - source->origin[2]};
    target->to_vertices = pose_between(unit_axes, unit_axes);
    target->to_vertices.scale = model->radius / zoom;
    target->to_vertices.shift = vector3_step(middle, centre, model->radius);
    for (int axis = 0; axis < 3; axis++)
        target->origin[axis] = source->origin[axis];
    target->metres = source->metres;
}

ssk_status scan_target_create(const shape *source, const scan_setting *setting, scan_target **made) {
    surfel_model *model = NEW(surfel_model, 1);
    scan_target *target = NEW(scan_target, 1);
    ssk_status status = model && target ? surfels_make_few(source, SCAN_SURFELS, model) : SSK_NO_MEMORY;
    if (status == SSK_OK && !model->count)
        status = FAIL(SSK_INVALID, "has no surface to align");
    if (status == SSK_OK) {
        take_discs(model, source, target);
        estimate_view(model, target);
        target->is_partial =
            target->shown >= (source->vertex_count > SPARSE ? least_shown : least_shown_if_sparse);
        if (setting)
            take_setting(setting, target);
        status = halo_make(&target->discs, &target->moments, &target->halo);
    }
    free(model);
    if (status != SSK_OK)
        free(target);
    *made = status == SSK_OK ? target : NULL;
    return status;
}

double scan_target_size(const scan_target *target) {
    double most = 0;
    for (int i = 0; i < MIN(target->discs.count, 48); i++)
        for (int j = 0; j < i; j++)
            most = fmax(most, vector3_length(
                                  vector3_sub(disc_place(&target->discs, i), disc_place(&target->discs, j))));
    return most * target->to_vertices.scale;
}
