#include "duplicates/relation.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "shapeseek/duplicates.h"

/* For each up axis, the file's directions that become X, Y and Z once the shape stands along Z. */
static const vector3 upright[][3] = {[SSK_UP_Z] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                     [SSK_UP_Y] = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
                                     [SSK_UP_X] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}};

/* The pose in which nothing has turned, if the files' up axes are these. */
static pose unturned(const specimen *first, ssk_up first_up, const specimen *second, ssk_up second_up) {
    vector3 from[3], to[3];
    for (int i = 0; i < 3; i++) {
        from[i] = vector3_transform(first->traits.axes, upright[first_up][i]);
        to[i] = vector3_transform(second->traits.axes, upright[second_up][i]);
    }
    return pose_between(from, to);
}

static bool is_one(double ratio, double error) { return fabs(log(ratio)) <= error; }

/* The second's unit over the first's. A file that states none has the common unit that explains `ratio`. */
static double unit_ratio(const specimen *first, const specimen *second, double ratio, double error) {
    static const double common_units[] = {1, 0.01, 0.001, 0.0254};
    if (first->metres > 0 && second->metres > 0)
        return second->metres / first->metres;
    for (size_t i = 0; (first->metres > 0 || second->metres > 0) && i < COUNT_OF(common_units); i++) {
        double units = first->metres > 0 ? common_units[i] / first->metres : second->metres / common_units[i];
        if (is_one(ratio * units, error))
            return units;
    }
    return 1;
}

/* From the origin, in radii and along the principal axes. */
static vector3 position(const specimen *s) {
    return vector3_scale(vector3_transform(s->traits.axes, s->centre), 1 / s->traits.radius);
}

/* A shape that was only turned or scaled, about its centre or about the origin, has not moved. */
static bool has_moved(const specimen *first, const specimen *second, const pose *still,
                      const alignment *match, double units, double error) {
    const pose *turn = match->turned ? still : &match->found;
    vector3 before = vector3_transform(turn->turn, position(first)), after = position(second);
    double shrinking = first->traits.radius / (second->traits.radius * units);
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
    /* Some converters stand a shape up anew, and others copy its numbers. */
    pose still[] = {unturned(first, first->up, second, second->up),
                    unturned(first, SSK_UP_Z, second, SSK_UP_Z)};
    alignment match;
    TRY(align_surfaces(first_surface, second_surface, still, first->up == second->up ? 1 : 2, &match));
    *result = (verdict){.kind = match.kind, .scale = 1};
    if (match.kind == MATCH_NONE)
        return SSK_OK;

    double error = 1e-4 + 2 * match.error;
    double ratio = match.found.scale * second->traits.radius / first->traits.radius;
    double units = unit_ratio(first, second, ratio, error), scale = ratio * units;
    bool scaled = !is_one(scale, error);
    bool converted =
        !is_one(units, 1e-6) || first->up != second->up ||
        c_strcasecmp(path_extension(first->entry->path), path_extension(second->entry->path)) != 0;
    unsigned relations = (converted ? SSK_COPY_CONVERTED : 0) | (match.turned ? SSK_COPY_TURNED : 0) |
                         (scaled ? SSK_COPY_SCALED : 0) |
                         (has_moved(first, second, still, &match, units, error) ? SSK_COPY_MOVED : 0) |
                         (first->traits.triangles && !match.same_triangles ? SSK_COPY_RETRIANGULATED : 0);
    result->relations = relations ? relations : SSK_COPY_CONVERTED;
    result->scale = scaled ? scale : 1;
    return SSK_OK;
}
