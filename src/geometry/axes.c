/* Every moment is integrated exactly: the mean of z^m over a triangle, for a linear z, is the sum of all
 * products of m of its corners' values, over (m + 1)(m + 2) / 2. */
#include "geometry/axes.h"

#include "geometry/moments.h"

#include <complex.h>

enum { HIGHEST_ORDER = 8, TIE_SWEEPS = 4, DIRECTIONS = 400, CLIMB_HALVINGS = 20 };

/* Two axes tie when their variances differ by less than this share of their sum. */
static const double tie = 0.08;
/* Below this share, and more for a cloud, the tie comes from a symmetry, and the axes from chance. */
static const double close_tie = 0.005;
/* A moment without a unit that is below this is rounding, and the shape has a symmetry that cancels it. */
static const double negligible = 1e-4;

static bool ties(const principal_frame *f, int a, int b, double share) {
    return fabs(frame_covariance(f, a, a) - frame_covariance(f, b, b)) <
           share * (frame_covariance(f, a, a) + frame_covariance(f, b, b));
}

/* The means of z^m, where z is the position in the plane of a and b, over its root mean square. */
static void measure_harmonics(const shape *source, const principal_frame *f, int a, int b,
                              double complex means[HIGHEST_ORDER + 1]) {
    double scale = 1 / sqrt(frame_covariance(f, a, a) + frame_covariance(f, b, b)), total = 0;
    double real[HIGHEST_ORDER + 1] = {0}, imaginary[HIGHEST_ORDER + 1] = {0};
    facet_block block;
    EACH_FACET(i, &block, source, f->centre) {
        vector3 corners[3];
        double weight = facet_corners(&block, i, corners), x[3], y[3];
        double re[3] = {weight, weight, weight}, im[3] = {0}; /* over the first one, two and three corners */
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            x[c] = scale * vector3_dot(corners[c], f->axes[a]);
            y[c] = scale * vector3_dot(corners[c], f->axes[b]);
        }
        total += weight;
        for (int m = 1; m <= HIGHEST_ORDER; m++) {
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++) {
                double next = (c ? re[c - 1] : 0) + (x[c] * re[c] - y[c] * im[c]);
                im[c] = (c ? im[c - 1] : 0) + (x[c] * im[c] + y[c] * re[c]);
                re[c] = next;
            }
            real[m] += re[2];
            imaginary[m] += im[2];
        }
    }
    for (int m = 0; m <= HIGHEST_ORDER; m++)
        means[m] = (real[m] + imaginary[m] * I) / (total * (m + 1) * (m + 2) / 2);
}

static vector3 off_axis(const shape *source, size_t vertex, vector3 centre, vector3 axis) {
    vector3 step = vector3_sub(vector3_load(source->vertices[vertex]), centre);
    return vector3_step(step, axis, -vector3_dot(step, axis));
}

/* The step to the vertex that lies farthest from the centre, or from `axis` through it unless that is 0.
 */
static vector3 outermost(const shape *source, vector3 centre, vector3 axis) {
    vector3 best = {0};
    for (size_t v = 0; v < source->vertex_count; v++) {
        vector3 step = off_axis(source, v, centre, axis);
        best = vector3_dot(step, step) > vector3_dot(best, best) ? step : best;
    }
    return best;
}

/* Toward the middle between an outermost vertex and the next that is as far out, which is a line of symmetry.
 */
static vector3 tooth_direction(const shape *source, vector3 centre, vector3 axis) {
    vector3 tip = outermost(source, centre, axis), next = {0};
    double square = vector3_dot(tip, tip);
    for (size_t v = 0; v < source->vertex_count; v++) {
        vector3 step = off_axis(source, v, centre, axis);
        double along = vector3_dot(step, tip);
        if (vector3_dot(step, step) > (1 - negligible) * square && along < (1 - negligible) * square &&
            along > vector3_dot(next, tip))
            next = step;
    }
    return vector3_add(tip, next);
}

/* Of the equivalent turns, it takes the nearest to `aim`. */
static void turn_to_harmonic(principal_frame *f, int a, int b, double complex mean, int order, double aim) {
    double step = 2 * M_PI / order, angle = carg(order % 2 ? mean : -mean) / order;
    frame_turn(f, a, b, aim + remainder(angle - aim, order % 2 ? step / 2 : step));
}

/* Lets the strongest symmetry of order 3 or more settle a tie, with a square's or a hexagon's sides across
 * the axes.  A higher order, as a gear's,
 * leaves no harmonic, and then a tooth settles it. Returns a bit for an axis whose sign is settled too. */
static unsigned settle_tie(const shape *source, principal_frame *f, int a, int b) {
    double complex means[HIGHEST_ORDER + 1];
    measure_harmonics(source, f, a, b, means);
    int order = 4;
    /* A square has a strong harmonic of order 8 too, and noise grows with the order. */
    for (int m = 3; m <= HIGHEST_ORDER; m++)
        order = cabs(means[m]) / (m * m) > cabs(means[order]) / (order * order) ? m : order;
    if (fmax(cabs(means[order]), cabs(means[2])) < negligible) {
        vector3 tip = tooth_direction(source, f->centre, f->axes[3 - a - b]);
        frame_turn(f, a, b, atan2(vector3_dot(tip, f->axes[b]), vector3_dot(tip, f->axes[a])));
        return 1U << a;
    }
    if (cabs(means[order]) > cabs(means[2]))
        turn_to_harmonic(f, a, b, means[order], order, frame_principal_angle(f, a, b));
    return 0;
}

/* ---- Three axes that tie ---- */

/* The mean of (u.p)^4 over the surface, as a polynomial in u: terms[i][j] goes with x^i y^j z^(4 - i - j). */
typedef struct {
    double terms[5][5];
    const vector3 *covariance;
} quartic;

static quartic measure_quartic(const shape *source, const principal_frame *f) {
    quartic mean = {.covariance = f->covariance};
    double total = 0;
    facet_block block;
    EACH_FACET(facet, &block, source, f->centre) {
        vector3 corners[3];
        double sums[5][5][5] = {{{facet_corners(&block, facet, corners)}}}; /* by degree */
        for (int c = 0; c < 3; c++)
            for (int m = 0; m < 4; m++)
                for (int i = 0; i <= m; i++)
                    for (int j = 0; i + j <= m; j++) {
                        sums[m + 1][i + 1][j] += corners[c].x * sums[m][i][j];
                        sums[m + 1][i][j + 1] += corners[c].y * sums[m][i][j];
                        sums[m + 1][i][j] += corners[c].z * sums[m][i][j];
                    }
        total += sums[0][0][0];
        for (int term = 0; term < 25; term++)
            mean.terms[term / 5][term % 5] += sums[4][term / 5][term % 5];
    }
    for (int term = 0; term < 25; term++)
        mean.terms[term / 5][term % 5] /= 15 * total;
    return mean;
}

static double kurtosis(const quartic *moment, vector3 u) {
    double sum = 0, x = 1, z[5] = {1, u.z, u.z * u.z, u.z * u.z * u.z, u.z * u.z * u.z * u.z};
    for (int i = 0; i <= 4; i++, x *= u.x) {
        double y = 1;
        for (int j = 0; i + j <= 4; j++, y *= u.y)
            sum += moment->terms[i][j] * x * y * z[4 - i - j];
    }
    double variance = vector3_dot(u, vector3_transform(moment->covariance, u));
    return sum / (variance * variance);
}

/* Evenly over half a sphere. */
static vector3 direction(int number) {
    double z = (number + 0.5) / DIRECTIONS;
    return vector3_step((vector3){0, 0, z}, vector3_heading(137.507764 * number), sqrt(1 - z * z));
}

static vector3 climb(const quartic *moment, vector3 u, double sign) {
    double step = 0.1;
    for (int halving = 0; halving < CLIMB_HALVINGS; halving++, step /= 2)
        for (int turn = 0; turn < 24; turn++) {
            vector3 across = vector3_across(u), side = turn % 2 ? vector3_cross(u, across) : across;
            vector3 next = vector3_unit(vector3_step(u, side, turn % 4 < 2 ? step : -step));
            u = sign * kurtosis(moment, next) > sign * kurtosis(moment, u) ? next : u;
        }
    return u;
}

/* The direction whose kurtosis is most unlike the others'. That is a fourfold axis of a cube and of an
 * octahedron, and a cylinder's or a cone's own. An icosahedron has none, and takes a vertex. */
static vector3 distinct_axis(const shape *source, const principal_frame *f) {
    quartic moment = measure_quartic(source, f);
    double values[DIRECTIONS], mean = 0;
    int least = 0, most = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        mean += (values[d] = kurtosis(&moment, direction(d))) / DIRECTIONS;
        least = values[d] < values[least] ? d : least;
        most = values[d] > values[most] ? d : most;
    }
    if (!(values[most] - values[least] > negligible))
        return vector3_unit(outermost(source, f->centre, (vector3){0}));
    vector3 low = climb(&moment, direction(least), -1), high = climb(&moment, direction(most), 1);
    return mean - kurtosis(&moment, low) > kurtosis(&moment, high) - mean ? low : high;
}

/* Axes that differ a little are a steady start, from which the nearest squarish sides are found. */
static void square_up(const shape *source, principal_frame *f) {
    for (int i = 0; i < 3 * TIE_SWEEPS; i++) {
        int a = i % 3 == 2, b = i % 3 ? 2 : 1;
        double complex means[HIGHEST_ORDER + 1];
        measure_harmonics(source, f, a, b, means);
        if (cabs(means[4]) > cabs(means[2]))
            turn_to_harmonic(f, a, b, means[4], 4, 0);
    }
    frame_sort_axes(f);
}

static void settle_three(const shape *source, principal_frame *f) {
    double close = close_tie + (source->triangle_count ? 0 : 1.5 / sqrt((double)source->vertex_count));
    if (!ties(f, 0, 1, close) && !ties(f, 1, 2, close)) {
        square_up(source, f);
        return;
    }
    vector3 axis = distinct_axis(source, f);
    f->axes[0] = vector3_across(axis);
    f->axes[1] = vector3_cross(axis, f->axes[0]);
    f->axes[2] = axis;
    frame_turn(f, 0, 1, frame_principal_angle(f, 0, 1));
    settle_tie(source, f, 0, 1);
    /* Rounding must not reorder axes whose variances are equal. */
    double variances[3];
    for (int a = 0; a < 3; a++)
        variances[a] = frame_covariance(f, a, a);
    for (int i = 0; i < 3; i++) {
        int a = i % 2;
        if (variances[a + 1] > variances[a] * (1 + negligible)) {
            double lower = variances[a];
            variances[a] = variances[a + 1];
            variances[a + 1] = lower;
            frame_turn(f, a, a + 1, M_PI / 2);
        }
    }
}

/* ---- The pose ---- */

/* Bit a of a set of flips reverses axis a. */
static vector3 flipped_axis(const principal_frame *f, int axis, unsigned flips) {
    return vector3_scale(f->axes[axis], flips >> axis & 1 ? -1 : 1);
}

/* Where symmetry leaves no longer tail, as in a tetrahedron or a pinwheel, the moments along an oblique line
 * choose among the `undecided` flips. */
static unsigned choose_flips(const shape *source, const principal_frame *f, unsigned undecided,
                             double radius) {
    static const double oblique[3] = {0.8, 0.45, 0.4};
    double scores[8] = {0};
    vector3 lines[4] = {{0}};
    for (unsigned flips = 0; flips < 4; flips++)
        for (int axis = 0; axis < 3; axis++)
            lines[flips] = vector3_step(lines[flips], flipped_axis(f, axis, flips), oblique[axis] / radius);
    facet_block block;
    EACH_FACET(i, &block, source, f->centre) {
        vector3 corners[3];
        double weight = facet_corners(&block, i, corners);
        for (unsigned flips = 0; flips < 4; flips++) {
            double sums[HIGHEST_ORDER + 1] = {weight};
            for (int c = 0; c < 3; c++)
                for (int m = 1; m <= HIGHEST_ORDER; m++)
                    sums[m] += vector3_dot(corners[c], lines[flips]) * sums[m - 1];
            /* Reversing all three axes reverses the odd moments. */
            double odd = sums[3] / 10 + sums[5] / 21 + sums[7] / 36,
                   even = sums[4] / 15 + sums[6] / 28 + sums[8] / 45;
            scores[flips] += even + odd;
            scores[7 - flips] += even - odd;
        }
    }
    unsigned best = 0;
    for (unsigned flips = 1; flips < 8; flips++)
        best = !(flips & ~undecided) && scores[flips] > scores[best] + negligible / 10 * fabs(scores[best])
                   ? flips
                   : best;
    return best;
}

static void flip_axes(principal_frame *f, unsigned flips) {
    for (int axis = 0; axis < 3; axis++)
        f->axes[axis] = flipped_axis(f, axis, flips);
}

static void orient_axes(const shape *source, principal_frame *f, bool tied, unsigned settled) {
    double skews[3] = {0}, total = 0;
    facet_block block;
    EACH_FACET(i, &block, source, f->centre) {
        vector3 corners[3];
        double weight = facet_corners(&block, i, corners);
        total += weight;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            double a = vector3_dot(corners[0], f->axes[axis]), b = vector3_dot(corners[1], f->axes[axis]),
                   c = vector3_dot(corners[2], f->axes[axis]);
            double a1 = a * weight, a2 = a * a1, a3 = a * a2;
            double b1 = a1 + b * weight, b2 = a2 + b * b1, b3 = a3 + b * b2;
            skews[axis] += b3 + c * (b2 + c * (b1 + c * weight));
        }
    }
    double radius = sqrt(f->covariance[0].x + f->covariance[1].y + f->covariance[2].z);
    unsigned flips = 0, undecided = 0;
    for (int axis = 0; axis < 3; axis++) {
        flips |= (unsigned)(skews[axis] < 0) << axis;
        undecided |= (unsigned)(fabs(skews[axis]) < negligible * total * pow(radius, 3)) << axis;
    }
    flip_axes(f, flips & ~(undecided & settled));
    if (tied && undecided & ~settled)
        flip_axes(f, choose_flips(source, f, undecided & ~settled, radius));
}

pose shape_pose_principal(shape *target) {
    principal_frame f = principal_frame_of(target, (vector3){0});
    bool first_two = ties(&f, 0, 1, tie), last_two = ties(&f, 1, 2, tie);
    unsigned settled = 0;
    if (first_two && last_two)
        settle_three(target, &f);
    else if (first_two || last_two)
        settled = settle_tie(target, &f, last_two, last_two + 1);
    orient_axes(target, &f, first_two || last_two, settled);
    shape_transform(target, f.axes);
    return (pose){.turn = {f.axes[0], f.axes[1], f.axes[2]}, .scale = 1};
}
