#include "duplicates/relation.h"

#include "base/c_locale.h"
#include "shapeseek/duplicates.h"

/* The second's unit over the first's. A file that states none counts as millimetres, unless it has the
 * other's numbers. */
static double unit_ratio(const signature *first, const signature *second, const alignment *match) {
    return match->same_size ? first->radius / (second->radius * match->found.scale)
                            : signature_millimetres(second) / signature_millimetres(first);
}

/* From the origin, in radii and along the principal axes. */
static vector3 position(const signature *s) {
    return vector3_scale(vector3_transform(s->axes, s->position), 1 / s->radius);
}

/* A shape that was only turned or scaled, about its centre or about the origin, has not moved. */
static bool has_moved(const signature *first, const signature *second, const pose *still,
                      const alignment *match, double units, double error) {
    const pose *turn = match->turned ? still : &match->found;
    vector3 before = vector3_transform(turn->turn, position(first)), after = position(second);
    double shrinking = first->radius / (second->radius * units);
    if (vector3_length(vector3_step(after, before, -shrinking)) <= error)
        return false;
    /* The error in the scale grows with the distance from the origin, but a survey's offset is no excuse. */
    error *= 1 + fmin(vector3_length(before), 10);
    before = vector3_scale(before, match->found.scale);
    return (match->turned ? fabs(vector3_length(after) - vector3_length(before))
                          : vector3_length(vector3_sub(after, before))) > error;
}

ssk_status relate(const specimen *first, const surface *first_surface, const specimen *second,
                  const surface *second_surface, verdict *result) {
    const signature *a = &first->facts.whole.traits, *b = &second->facts.whole.traits;
    bool same_up = first->facts.up == second->facts.up;
    /* Some converters stand a shape up anew, and others copy its numbers. */
    pose still[] = {signatures_unturned(a, first->facts.up, b, second->facts.up),
                    signatures_unturned(a, SSK_UP_Z, b, SSK_UP_Z)};
    alignment match;
    TRY(align_surfaces(first_surface, second_surface, still, same_up ? 1 : 2, &match));
    *result = (verdict){.kind = match.kind, .scale = 1};
    if (match.kind == MATCH_NONE)
        return SSK_OK;

    double error = 1e-4 + 2 * match.error, units = unit_ratio(a, b, &match);
    bool converted =
        fabs(log(units)) > 1e-6 || !same_up ||
        c_strcasecmp(path_extension(first->entry->path), path_extension(second->entry->path)) != 0;
    unsigned relations = (converted ? SSK_COPY_CONVERTED : 0) | (match.turned ? SSK_COPY_TURNED : 0) |
                         (match.same_size ? 0 : SSK_COPY_SCALED) |
                         (has_moved(a, b, still, &match, units, error) ? SSK_COPY_MOVED : 0) |
                         (a->triangles && !match.same_triangles ? SSK_COPY_RETRIANGULATED : 0);
    result->relations = relations ? relations : SSK_COPY_CONVERTED;
    result->scale = match.same_size ? 1 : match.found.scale / signatures_real_scale(a, b);
    return SSK_OK;
}
