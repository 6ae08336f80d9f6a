/* Affine transforms. */
#ifndef FORMATS_SCENE_PLACEMENT_H
#define FORMATS_SCENE_PLACEMENT_H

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
