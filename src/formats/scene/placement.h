/* Affine transforms. */
#ifndef FORMATS_SCENE_PLACEMENT_H
#define FORMATS_SCENE_PLACEMENT_H

#include <math.h>

typedef struct {
    double rows[3][4];
} placement;

static inline placement placement_scaling(double scale) {
    placement scaling = {{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}};
    return scaling;
}

/* From a quaternion x, y, z, w of any length. */
static inline placement placement_turning(const double quaternion[4]) {
    double x = quaternion[0], y = quaternion[1], z = quaternion[2], w = quaternion[3];
    double square = x * x + y * y + z * z + w * w, s = square > 0 ? 2 / square : 0;
    placement turning = {{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0},
                          {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0},
                          {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0}}};
    return turning;
}

/* From a turn in radians about an axis of any length. */
static inline placement placement_about(const double axis[3], double angle) {
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    double unit = length > 0 ? 1 / length : 1, sine = sin(angle / 2);
    const double quaternion[4] = {axis[0] * unit * sine, axis[1] * unit * sine, axis[2] * unit * sine,
                                  cos(angle / 2)};
    return placement_turning(quaternion);
}

static inline placement placement_moving(double x, double y, double z) {
    placement moving = {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}};
    return moving;
}

static inline placement placement_stretching(const double scales[3]) {
    placement stretching = {{{scales[0], 0, 0, 0}, {0, scales[1], 0, 0}, {0, 0, scales[2], 0}}};
    return stretching;
}

/* `inner` acts first. */
static inline placement placement_join(const placement *outer, const placement *inner) {
    placement joined;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++) {
            joined.rows[r][c] = c == 3 ? outer->rows[r][3] : 0;
            for (int k = 0; k < 3; k++)
                joined.rows[r][c] += outer->rows[r][k] * inner->rows[k][c];
        }
    return joined;
}

/* Lets `inner` act before all that `where` does. */
static inline void placement_append(placement *where, placement inner) {
    *where = placement_join(where, &inner);
}

/* Adds `weight` times the moved point to `sum`. */
static inline void placement_add(const placement *where, const double point[3], double weight,
                                 double sum[3]) {
    for (int r = 0; r < 3; r++) {
        const double *row = where->rows[r];
        sum[r] += weight * (row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3]);
    }
}

/* From four columns that lie `stride` values apart. */
static inline placement placement_from_columns(const double *values, int stride) {
    placement made;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            made.rows[r][c] = values[c * stride + r];
    return made;
}

#endif
