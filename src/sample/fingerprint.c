#include "sample/fingerprint.h"

#include "base/memory.h"

enum { SAMPLES = 8192, WAVES = 8, BINS = 512, BINS_A_UNIT = 128, SPREADS = 3 };
_Static_assert(FINGERPRINT_SIZE == SPREADS + 4 * WAVES + 1,
               "two radii, each with a cosine and a sine a wave");

static const double spread_weight = 4, first_frequency = 2.5;
/* Keeps the thickness of a flat shape, which may be noise, from counting as much as its length. */
static const double least_variance = 0.003;
/* From clouds of 2,048 and 10,000 points, 99% of distances to their meshes were within these. */
static const double tolerance_a_root_point = 10, mesh_tolerance = 0.04, widest_tolerance = 0.25;

static void invert(const vector3 rows[3], vector3 inverse[3]) {
    double determinant = vector3_dot(rows[0], vector3_cross(rows[1], rows[2]));
    for (int i = 0; i < 3; i++)
        inverse[i] = vector3_scale(vector3_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]), 1 / determinant);
}

/* The means of cos(k f r) and sin(k f r) over a histogram of radii. */
static void write_waves(const int *bins, int count, float *waves) {
    double sums[WAVES][2] = {0};
    for (int bin = 0; bin < BINS; bin++) {
        vector3 step = bins[bin] ? vector3_heading(first_frequency * (bin + 0.5) / BINS_A_UNIT * (180 / M_PI))
                                 : (vector3){0},
                wave = step;
        for (int k = 0; bins[bin] && k < WAVES; k++) {
            sums[k][0] += bins[bin] * wave.x;
            sums[k][1] += bins[bin] * wave.y;
            wave = (vector3){wave.x * step.x - wave.y * step.y, wave.x * step.y + wave.y * step.x, 0};
        }
    }
    for (int i = 0; i < 2 * WAVES; i++)
        waves[i] = (float)(sums[i / 2][i % 2] / count);
}

static void count_radius(int *bins, double square) {
    bins[(int)MIN(sqrt(MAX(square, 0)) * BINS_A_UNIT, BINS - 1)]++;
}

ssk_status fingerprint_take(const shape *source, point_pool *pool, float fingerprint[FINGERPRINT_SIZE]) {
    int count = source->triangle_count ? SAMPLES : (int)MIN(source->vertex_count, 4 * (size_t)SAMPLES);
    TRY(pool_reset(pool, count));
    if (source->triangle_count)
        TRY(pool_draw_surface(pool, source, count));
    else
        pool_draw_vertices(pool, source, count);
    vector3 centre = {0}, covariance[3] = {0}, inverse[3];
    for (int i = 0; i < count; i++) {
        centre = vector3_step(centre, pool_point(pool, i), 1.0 / count);
        vector3_add_outer(covariance, pool_point(pool, i), 1.0 / count);
    }
    vector3_add_outer(covariance, centre, -1);
    double variances[] = {covariance[0].x, covariance[1].y, covariance[2].z};
    double total = MAX(variances[0] + variances[1] + variances[2], 1e-12);
    for (int axis = 0; axis < SPREADS; axis++) {
        fingerprint[axis] = (float)(spread_weight * sqrt(MAX(variances[axis], 0) / total));
        covariance[axis] = vector3_step(vector3_scale(covariance[axis], 3),
                                        (vector3){axis == 0, axis == 1, axis == 2}, least_variance * total);
    }
    invert(covariance, inverse);

    /* The plain radius, and the radius once the shape is stretched to spread alike along every axis. */
    int bins[2][BINS] = {0};
    for (int i = 0; i < count; i++) {
        vector3 p = vector3_sub(pool_point(pool, i), centre);
        count_radius(bins[0], vector3_dot(p, p) / total);
        count_radius(bins[1], vector3_dot(p, vector3_transform(inverse, p)));
    }
    for (size_t i = 0; i < 2; i++)
        write_waves(bins[i], count, fingerprint + SPREADS + i * 2 * WAVES);
    fingerprint[FINGERPRINT_SIZE - 1] =
        (float)(source->triangle_count ? mesh_tolerance
                                       : MIN(tolerance_a_root_point / sqrt(count), widest_tolerance));
    for (int i = 0; i < FINGERPRINT_SIZE; i++)
        fingerprint[i] *= FINGERPRINT_SCALE;
    return SSK_OK;
}

float fingerprint_distance(const float *a, const float *b) {
    float square = 0;
    for (int i = 0; i < FINGERPRINT_SIZE - 1; i++)
        square += (a[i] - b[i]) * (a[i] - b[i]);
    return sqrtf(square) < a[FINGERPRINT_SIZE - 1] + b[FINGERPRINT_SIZE - 1]
               ? sqrtf(square) / FINGERPRINT_SCALE
               : INFINITY;
}
