#include "geometry/signature.h"

#include "base/memory.h"
#include "geometry/moments.h"

/* Keeps the thickness of a flat shape, which may be noise, from being stretched to its length. */
static const double least_spread = 0.05;
/* Copies differ by less in every proportion; and so do two tessellations of a curved surface. */
static const double proportion_tolerance = 0.005, recut_proportion_tolerance = 0.02;
/* A finer step is lost in a float. Numbers on a coarser one were chosen, not rounded. */
static const double finest_grain = 2e-5, coarsest_grain = 0.01;

static void find_frame(const shape *source, signature *taken) {
    principal_frame frame = principal_frame_of(source, vector3_load(source->vertices[0]));
    taken->centre = frame.centre;
    taken->position =
        vector3_add(frame.centre, (vector3){source->origin[0], source->origin[1], source->origin[2]});
    taken->radius = sqrt(frame.covariance[0].x + frame.covariance[1].y + frame.covariance[2].z);
    for (int a = 0; a < 3; a++) {
        taken->axes[a] = frame.axes[a];
        taken->spreads[a] = sqrt(fmax(frame_covariance(&frame, a, a), 0)) / taken->radius;
    }
}

/* Weighted sums over w, which is a point once the shape is stretched to spread alike along every axis. */
typedef struct {
    double weight;
    vector3 cubic[3]; /* w_i^2 w_j */
    double product;   /* w_x w_y w_z */
    vector3 quartic;  /* w_i^2 |w|^2 */
    vector3 mixed;    /* w_y w_z |w|^2, and so on */
} moments;

static inline void add_point(moments *sums, vector3 w, double weight) {
    vector3 squares = {w.x * w.x * weight, w.y * w.y * weight, w.z * w.z * weight};
    double square = vector3_dot(w, w);
    sums->weight += weight;
    sums->cubic[0] = vector3_step(sums->cubic[0], w, squares.x);
    sums->cubic[1] = vector3_step(sums->cubic[1], w, squares.y);
    sums->cubic[2] = vector3_step(sums->cubic[2], w, squares.z);
    sums->product += w.x * w.y * w.z * weight;
    sums->quartic = vector3_step(sums->quartic, squares, square);
    sums->mixed = vector3_step(sums->mixed, (vector3){w.y * w.z, w.z * w.x, w.x * w.y}, square * weight);
}

static moments integrate(const shape *source, const signature *frame, const double stretch[3]) {
    /* The six-point rule, which is exact to degree 4: each point has the share `near` of two corners. */
    static const struct {
        double near, weight;
    } rule[] = {{0.445948490915965, 0.223381589678011}, {0.091576213509771, 0.109951743655322}};
    vector3 rows[3], corners[3];
    for (int a = 0; a < 3; a++)
        rows[a] = vector3_scale(frame->axes[a], 1 / (frame->radius * stretch[a]));
    moments sums = {0};
    facet_block block;
    EACH_FACET(i, &block, source, frame->centre) {
        double weight = facet_corners(&block, i, corners);
        for (int c = 0; c < 3; c++)
            corners[c] = vector3_transform(rows, corners[c]);
        vector3 sum = vector3_add(vector3_add(corners[0], corners[1]), corners[2]);
        for (int p = 0; p < 6; p++) {
            double near = rule[p / 3].near;
            add_point(&sums, vector3_step(vector3_scale(sum, near), corners[p % 3], 1 - 3 * near),
                      weight * rule[p / 3].weight);
        }
    }
    return sums;
}

/* Each trait is scaled to move about as much as a proportion does. */
static void find_traits(const shape *source, signature *taken) {
    double stretch[3], farthest = 0;
    for (int a = 0; a < 3; a++)
        stretch[a] = sqrt(3) * hypot(taken->spreads[a], least_spread);
    for (size_t v = 0; v < source->vertex_count; v++) {
        vector3 p = vector3_sub(vector3_load(source->vertices[v]), taken->centre);
        farthest = MAX(farthest, vector3_dot(p, p));
    }
    taken->farthest = sqrt(farthest) / taken->radius;
    moments m = integrate(source, taken, stretch);
    vector3 skew = {0}, plain_skew = {0}, diagonal = {m.cubic[0].x, m.cubic[1].y, m.cubic[2].z};
    double cubic_norm = 6 * m.product * m.product - 2 * vector3_dot(diagonal, diagonal);
    for (int a = 0; a < 3; a++) {
        skew = vector3_add(skew, m.cubic[a]);
        plain_skew = vector3_step(plain_skew, m.cubic[a], stretch[a] * stretch[a] / 3);
        cubic_norm += 3 * vector3_dot(m.cubic[a], m.cubic[a]);
    }
    double quartic_norm = vector3_dot(m.quartic, m.quartic) + 2 * vector3_dot(m.mixed, m.mixed);
    double traits[TRAITS] = {log(stretch[1] / stretch[0]),
                             log(stretch[2] / stretch[0]),
                             log(taken->farthest) / 2,
                             asinh(sqrt(fmax(cubic_norm, 0)) / m.weight) / 2,
                             asinh(vector3_length(skew) / m.weight) / 2,
                             asinh(vector3_length(plain_skew) / m.weight) / 2,
                             log((m.quartic.x + m.quartic.y + m.quartic.z) / m.weight) / 2,
                             log(quartic_norm / (m.weight * m.weight)) / 4};
    for (int i = 0; i < TRAITS; i++)
        taken->traits[i] = (float)traits[i];
}

/* Whether the coordinates along an axis are multiples of `step`. Returns a bit for each last digit seen. */
static unsigned last_digits(const shape *source, int axis, double step) {
    unsigned digits = 0;
    for (size_t v = 1; v < source->vertex_count; v++) {
        double steps = fabs(((double)source->vertices[v][axis] - source->vertices[0][axis]) / step);
        uint64_t whole = (uint64_t)(MIN(steps, 1e18) + 0.05);
        if (steps - (double)whole > 0.05)
            return 0;
        digits |= 1U << whole % 10;
    }
    return digits;
}

/* Boards of 18 mm and of 19 mm have round numbers too, but they were not rounded. */
static bool is_rectilinear(const shape *source) {
    size_t slanted = 0;
    for (size_t t = 0; t < source->triangle_count; t++) {
        vector3 normal = shape_normal(source, t);
        slanted += (normal.x != 0) + (normal.y != 0) + (normal.z != 0) > 1;
    }
    return 10 * slanted < source->triangle_count;
}

/* Text has steps of 10^k, and floats far from the origin have steps of 2^k. */
static double find_grain(const shape *source, double radius) {
    double grain = 0;
    for (int base = 2; base <= 10; base += 8)
        for (int k = (int)floor(log(coarsest_grain * radius) / log(base));
             pow(base, k) > fmax(finest_grain, grain) * radius; k--) {
            unsigned digits = 0;
            for (int axis = 0; axis < 3; axis++)
                digits |= last_digits(source, axis, pow(base, k));
            if (__builtin_popcount(digits) >= 5)
                grain = pow(base, k) / radius;
        }
    return grain > 0 && is_rectilinear(source) ? 0 : grain;
}

ssk_status signature_take(const shape *source, signature *taken) {
    *taken = (signature){
        .metres = source->metres, .triangles = source->triangle_count, .vertices = source->vertex_count};
    find_frame(source, taken);
    find_traits(source, taken);
    for (int i = 0; i < TRAITS; i++)
        if (!isfinite(taken->traits[i]))
            return FAIL(SSK_UNSUPPORTED, "its surface is too small to measure");
    taken->full_area = source->original.area / (taken->radius * taken->radius);
    taken->deflection = source->deflection / taken->radius;
    taken->grain = find_grain(source, taken->radius);
    return SSK_OK;
}

pose signature_pose(const signature *s) {
    pose made = {.turn = {s->axes[0], s->axes[1], s->axes[2]}, .scale = 1 / s->radius};
    made.shift = vector3_scale(pose_apply(&made, s->position), -1);
    return made;
}

pose signature_upright(const signature *s, ssk_up up) {
    /* For each up axis, the file's directions that become X, Y and Z. */
    static const vector3 upright[][3] = {[SSK_UP_Z] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                         [SSK_UP_Y] = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
                                         [SSK_UP_X] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}};
    pose made = {.scale = 1};
    for (int i = 0; i < 3; i++)
        made.turn[i] = vector3_transform(s->axes, upright[up][i]);
    return made;
}

pose signatures_unturned(const signature *a, ssk_up a_up, const signature *b, ssk_up b_up) {
    pose from = signature_upright(a, a_up), to = signature_upright(b, b_up);
    return pose_between(from.turn, to.turn);
}

/* Whether two traits are `distance` apart for no other reason than rounding or a flipped diagonal. */
static bool signatures_coincide(const signature *a, const signature *b, double distance) {
    return distance < 0.004 + 10 * (a->grain + b->grain);
}

bool signatures_agree(const signature *a, const signature *b, double distance) {
    if (!a->triangles != !b->triangles)
        return false;
    /* Reducing hides small features, but the area as it was still shows them. */
    if (fabs(a->full_area - b->full_area) > 1e-5 * a->full_area)
        return false;
    if (a->triangles == b->triangles && !signatures_coincide(a, b, distance))
        return false;
    /* One scale must suit all three axes: a thin plate's thickness counts as much as its length. */
    double noise = finest_grain + (a->grain + b->grain) / 2, least = 0, most = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        least = fmax(least, (b->spreads[axis] - noise) / (a->spreads[axis] + finest_grain));
        most = fmin(most, (b->spreads[axis] + noise) / fmax(a->spreads[axis] - finest_grain, 0));
    }
    return least <=
           most * (1 + (a->triangles == b->triangles ? proportion_tolerance : recut_proportion_tolerance));
}
