/* Every moment is integrated exactly: the mean of z^m over a triangle, for a linear z, is the sum of all
 * products of m of its corners' values, over (m + 1)(m + 2) / 2. A point counts as a triangle of no size. */
#include "geometry/axes.h"

#include "geometry/pose.h"

#include <complex.h>

enum { HIGHEST_ORDER = 8, SWEEPS = 6, TIE_SWEEPS = 4 };

/* Two axes tie when their variances differ by less than this share of their sum. */
static const double tie = 0.08;

typedef struct {
    const shape *source;
    vector3 centre, axes[3];
    vector3 covariance[3]; /* in the shape's own axes */
} frame;

static size_t element_count(const shape *source) {
    return source->triangle_count ? source->triangle_count : source->vertex_count;
}

/* Gives an element's corners, from the centre, and returns its weight. */
static double element(const frame *f, size_t index, vector3 corners[3]) {
    for (int c = 0; c < 3; c++)
        corners[c] = vector3_sub(f->source->triangle_count ? shape_corner(f->source, index, c)
                                                           : vector3_load(f->source->vertices[index]),
                                 f->centre);
    return f->source->triangle_count ? vector3_length(vector3_cross(vector3_sub(corners[1], corners[0]),
                                                                    vector3_sub(corners[2], corners[0])))
                                     : 1;
}

static void measure_spread(frame *f) {
    vector3 sum = {0}, corners[4];
    double total = 0;
    for (size_t i = 0; i < element_count(f->source); i++) {
        double weight = element(f, i, corners);
        corners[3] = vector3_add(vector3_add(corners[0], corners[1]), corners[2]);
        total += weight;
        sum = vector3_step(sum, corners[3], weight / 3);
        for (int c = 0; c < 4; c++)
            vector3_add_outer(f->covariance, corners[c], weight / 12);
    }
    if (!(total > 0))
        return;
    f->centre = vector3_scale(sum, 1 / total);
    for (int row = 0; row < 3; row++)
        f->covariance[row] = vector3_scale(f->covariance[row], 1 / total);
    vector3_add_outer(f->covariance, f->centre, -1);
}

static double covariance(const frame *f, int a, int b) {
    return vector3_dot(f->axes[a], vector3_transform(f->covariance, f->axes[b]));
}

static void turn(frame *f, int a, int b, double angle) {
    vector3 first = f->axes[a], second = f->axes[b];
    f->axes[a] = vector3_step(vector3_scale(first, cos(angle)), second, sin(angle));
    f->axes[b] = vector3_step(vector3_scale(second, cos(angle)), first, -sin(angle));
}

/* The turn of a and b that gives a the most variance. */
static double principal_angle(const frame *f, int a, int b) {
    return atan2(2 * covariance(f, a, b), covariance(f, a, a) - covariance(f, b, b)) / 2;
}

static bool ties(const frame *f, int a, int b) {
    return fabs(covariance(f, a, a) - covariance(f, b, b)) <
           tie * (covariance(f, a, a) + covariance(f, b, b));
}

/* The means of z^m, where z is the position in the plane of a and b, over its root mean square. */
static void measure_harmonics(const frame *f, int a, int b, double complex means[HIGHEST_ORDER + 1]) {
    double scale = 1 / sqrt(covariance(f, a, a) + covariance(f, b, b)), total = 0;
    for (int m = 0; m <= HIGHEST_ORDER; m++)
        means[m] = 0;
    for (size_t i = 0; i < element_count(f->source); i++) {
        vector3 corners[3];
        double weight = element(f, i, corners);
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
static void settle_tie(frame *f, int a, int b, bool square_only) {
    double complex means[HIGHEST_ORDER + 1];
    measure_harmonics(f, a, b, means);
    int order = 4;
    /* A square has a strong harmonic of order 8 too, and noise grows with the order. */
    for (int m = 3; !square_only && m <= HIGHEST_ORDER; m++)
        order = cabs(means[m]) / (m * m) > cabs(means[order]) / (order * order) ? m : order;
    if (cabs(means[order]) > cabs(means[2])) {
        double step = 2 * M_PI / order, angle = carg(order % 2 ? means[order] : -means[order]) / order;
        double aim = square_only ? 0 : principal_angle(f, a, b);
        turn(f, a, b, aim + remainder(angle - aim, order % 2 ? step / 2 : step));
    }
}

static void sort_axes(frame *f) {
    static const int pairs[][2] = {{0, 1}, {1, 2}, {0, 1}};
    for (int i = 0; i < 3; i++)
        if (covariance(f, pairs[i][0], pairs[i][0]) < covariance(f, pairs[i][1], pairs[i][1]))
            turn(f, pairs[i][0], pairs[i][1], M_PI / 2);
}

static void orient_axes(frame *f) {
    double skews[3] = {0};
    for (size_t i = 0; i < element_count(f->source); i++) {
        vector3 corners[3];
        double weight = element(f, i, corners);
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

void shape_pose_principal(shape *target) {
    static const int pairs[][2] = {{0, 1}, {0, 2}, {1, 2}};
    frame f = {.source = target, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    measure_spread(&f);
    for (int i = 0; i < 3 * SWEEPS; i++)
        turn(&f, pairs[i % 3][0], pairs[i % 3][1], principal_angle(&f, pairs[i % 3][0], pairs[i % 3][1]));
    sort_axes(&f);
    if (ties(&f, 0, 1) && ties(&f, 1, 2)) {
        for (int i = 0; i < 3 * TIE_SWEEPS; i++)
            settle_tie(&f, pairs[i % 3][0], pairs[i % 3][1], true);
        sort_axes(&f);
    } else if (ties(&f, 0, 1) || ties(&f, 1, 2)) {
        int first = ties(&f, 0, 1) ? 0 : 1;
        settle_tie(&f, first, first + 1, false);
    }
    orient_axes(&f);
    shape_transform(target, f.axes);
}
