#include "geometry/fitting.h"

enum { SCALE = 6 };

/* Asks that `from` should move by `way` along the unit vector `direction`. */
static void add_equation(fit_equations *fit, vector3 from, vector3 way, vector3 direction, double weight) {
    vector3 torque = vector3_cross(from, direction);
    double row[] = {torque.x,
                    torque.y,
                    torque.z,
                    direction.x,
                    direction.y,
                    direction.z,
                    vector3_dot(from, direction),
                    vector3_dot(way, direction)};
    for (int i = 0; i < FIT_UNKNOWNS; i++)
        for (int j = 0; j <= FIT_UNKNOWNS; j++)
            fit->sums[i][j] += weight * row[i] * row[j];
}

void fit_pull(fit_equations *fit, const crossing *way, int side, vector3 point, const nearest_hit *projection,
              double share, double weight) {
    const surface *other = way->sides[!side];
    vector3 from = pose_apply(way->from, side ? projection->point : point);
    vector3 gap = vector3_sub(side ? point : projection->point, from), wanted = vector3_scale(gap, share);
    if (!other->traits->triangles) {
        for (int axis = 0; axis < 3; axis++)
            add_equation(fit, from, wanted, unit_axes[axis], weight);
        return;
    }
    vector3 normal = shape_normal(&other->mesh, projection->triangle);
    vector3 direction = projection->gap > 1e-6 ? gap
                        : side                 ? vector3_transform(way->from[0].turn, normal)
                                               : normal;
    add_equation(fit, from, wanted, vector3_unit(direction), weight);
}

/* The damping leaves alone what the points do not fix, such as a cylinder's spin. */
static void solve(fit_equations *fit, double solution[FIT_UNKNOWNS]) {
    double(*sums)[FIT_UNKNOWNS + 1] = fit->sums;
    double damping = 1e-6 * (sums[3][3] + sums[4][4] + sums[5][5]) + 1e-9;
    for (int i = 0; i < FIT_UNKNOWNS; i++)
        sums[i][i] += damping;
    for (int i = 0; i < FIT_UNKNOWNS; i++)
        for (int other = 0; other < FIT_UNKNOWNS; other++) {
            double factor = other == i ? 0 : sums[other][i] / sums[i][i];
            for (int j = 0; j <= FIT_UNKNOWNS; j++)
                sums[other][j] -= factor * sums[i][j];
        }
    for (int i = 0; i < FIT_UNKNOWNS; i++)
        solution[i] = sums[i][FIT_UNKNOWNS] / sums[i][i];
}

double fit_move(fit_equations *fit, fit_locks locked, pose *moving) {
    double x[FIT_UNKNOWNS];
    for (int i = 0; i < FIT_UNKNOWNS; i++)
        if ((locked.turn && i < 3) || (locked.scale && i == SCALE))
            fit->sums[i][i] = 1e60;
    solve(fit, x);
    vector3 spin = {x[0], x[1], x[2]}, shift = {x[3], x[4], x[5]};
    pose change = {.scale = exp(fmin(fmax(x[SCALE], -0.2), 0.2)), .shift = shift};
    change.turn[0] = vector3_unit((vector3){1, -spin.z, spin.y});
    change.turn[1] = vector3_unit(off_axis((vector3){spin.z, 1, -spin.x}, change.turn[0]));
    change.turn[2] = vector3_cross(change.turn[0], change.turn[1]);
    *moving = pose_then(moving, &change);
    return vector3_length(spin) + vector3_length(shift) + fabs(x[SCALE]);
}
