/* Every moment is integrated exactly: the mean of z^m over a triangle, for a linear z, is the sum of all
 * products of m of its corners' values, over (m + 1)(m + 2) / 2. */
#include "geometry/axes.h"

#include "geometry/moments.h"

#include <complex.h>

enum { HIGHEST_ORDER = 8, TIE_SWEEPS = 4 };

/* Two axes tie when their variances differ by less than this share of their sum. */
static const double tie = 0.08;

static bool ties(const principal_frame *f, int a, int b) {
    return fabs(frame_covariance(f, a, a) - frame_covariance(f, b, b)) <
           tie * (frame_covariance(f, a, a) + frame_covariance(f, b, b));
}

/* The means of z^m, where z is the position in the plane of a and b, over its root mean square. */
static void measure_harmonics(const shape *source, const principal_frame *f, int a, int b,
                              double complex means[HIGHEST_ORDER + 1]) {
    double scale = 1 / sqrt(frame_covariance(f, a, a) + frame_covariance(f, b, b)), total = 0;
    for (int m = 0; m <= HIGHEST_ORDER; m++)
        means[m] = 0;
    for (size_t i = 0; i < facet_count(source); i++) {
        vector3 corners[3];
        double weight = facet_corners(source, i, f->centre, corners);
        double complex sums[HIGHEST_ORDER + 1] = {weight};
        for (int c = 0; c < 3; c++) {
            double complex z =
                scale * vector3_dot(corners[c], f->axes[a]) + scale * vector3_dot(corners[c], f->axes[b]) * I;
            for (int m = 1; m <= HIGHEST_ORDER; m++)
                sums[m] += z * sums[m - 1];
        }
        total += weight;
        for (int m = 0; m <= HIGHEST_ORDER; m++)
            means[m] += sums[m];
    }
    for (int m = 0; m <= HIGHEST_ORDER; m++)
        means[m] /= total * (m + 1) * (m + 2) / 2;
}

/* Lets the strongest symmetry of order 3 or more settle a tie, with a square's or a hexagon's sides across
 * the axes. Of the equivalent turns, it takes the nearest to the principal one. */
static void settle_tie(const shape *source, principal_frame *f, int a, int b, bool square_only) {
    double complex means[HIGHEST_ORDER + 1];
    measure_harmonics(source, f, a, b, means);
    int order = 4;
    /* A square has a strong harmonic of order 8 too, and noise grows with the order. */
    for (int m = 3; !square_only && m <= HIGHEST_ORDER; m++)
        order = cabs(means[m]) / (m * m) > cabs(means[order]) / (order * order) ? m : order;
    if (cabs(means[order]) > cabs(means[2])) {
        double step = 2 * M_PI / order, angle = carg(order % 2 ? means[order] : -means[order]) / order;
        double aim = square_only ? 0 : frame_principal_angle(f, a, b);
        frame_turn(f, a, b, aim + remainder(angle - aim, order % 2 ? step / 2 : step));
    }
}

static void orient_axes(const shape *source, principal_frame *f) {
    double skews[3] = {0};
    for (size_t i = 0; i < facet_count(source); i++) {
        vector3 corners[3];
        double weight = facet_corners(source, i, f->centre, corners);
        for (int axis = 0; axis < 3; axis++) {
            double sums[4] = {weight};
            for (int c = 0; c < 3; c++)
                for (int m = 1; m <= 3; m++)
                    sums[m] += vector3_dot(corners[c], f->axes[axis]) * sums[m - 1];
            skews[axis] += sums[3];
        }
    }
    for (int axis = 0; axis < 3; axis++)
        f->axes[axis] = vector3_scale(f->axes[axis], skews[axis] < 0 ? -1 : 1);
}

pose shape_pose_principal(shape *target) {
    static const int pairs[][2] = {{0, 1}, {0, 2}, {1, 2}};
    principal_frame f = principal_frame_of(target, (vector3){0});
    if (ties(&f, 0, 1) && ties(&f, 1, 2)) {
        for (int i = 0; i < 3 * TIE_SWEEPS; i++)
            settle_tie(target, &f, pairs[i % 3][0], pairs[i % 3][1], true);
        frame_sort_axes(&f);
    } else if (ties(&f, 0, 1) || ties(&f, 1, 2)) {
        int first = ties(&f, 0, 1) ? 0 : 1;
        settle_tie(target, &f, first, first + 1, false);
    }
    orient_axes(target, &f);
    shape_transform(target, f.axes);
    return (pose){.turn = {f.axes[0], f.axes[1], f.axes[2]}, .scale = 1};
}
