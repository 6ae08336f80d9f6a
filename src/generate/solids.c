#include "generate/solids.h"

#include <string.h>

/* A ring's vertices are `step` apart, so a step of 0 is a single point. */
typedef struct {
    uint32_t start, step;
} ring;

typedef struct {
    assembly *piece;
    int sides, rings;
    ring first, last;
    vector3 section[SOLID_MAX_SIDES]; /* of unit size */
} skin;

static double signed_power(double value, double power) {
    return power == 1 ? value : copysign(pow(fabs(value), power), value);
}

static int sides_for(pen p, double radius) {
    double size = radius * pen_scale(p) / (p.crowd > 4 ? 2 : 1);
    if (p.sides)
        return p.sides;
    if (size < 0.04)
        return size < 0.015 || p.roundness < 0.5 ? 4 : 6;
    return size < 0.13 ? 8 : size < 0.3 ? 12 : size < 0.7 ? 16 : 24;
}

static void skin_begin(skin *s, pen p, double radius) {
    s->piece = &p.sheet->piece;
    s->sides = sides_for(p, radius);
    s->rings = 0;
    s->first = s->last = (ring){0, 0};
    for (int i = 0; i < s->sides; i++) {
        vector3 h = vector3_heading(360 * (i + 0.5) / s->sides);
        s->section[i] = V(signed_power(h.x, p.roundness), signed_power(h.y, p.roundness), 0);
    }
}

static void skin_join(const skin *s, ring lower, ring upper) {
    for (uint32_t i = 0, last = (uint32_t)s->sides - 1; i < (uint32_t)s->sides; last = i++) {
        uint32_t a = lower.start + last * lower.step, c = upper.start + i * upper.step;
        if (lower.step)
            part_triangle(s->piece, a, lower.start + i, c);
        if (upper.step)
            part_triangle(s->piece, a, c, upper.start + last);
    }
}

/* Takes in the vertices that were added from `start` on. */
static void skin_extend(skin *s, size_t start) {
    ring next = {(uint32_t)start, s->piece->mesh.vertex_count > start + 1};
    if (s->rings++)
        skin_join(s, s->last, next);
    else
        s->first = next;
    s->last = next;
}

static void skin_section(skin *s, vector3 centre, vector3 u, vector3 v) {
    size_t start = s->piece->mesh.vertex_count;
    int count = vector3_dot(u, u) + vector3_dot(v, v) < 1e-12 ? 1 : s->sides;
    for (int i = 0; i < count; i++)
        part_vertex(s->piece, vector3_step(vector3_step(centre, u, s->section[i].x), v, s->section[i].y));
    skin_extend(s, start);
}

/* Caps the two ends, or joins them to each other. */
static void skin_end(const skin *s, pen p, bool loop) {
    if (loop)
        skin_join(s, s->last, s->first);
    for (uint32_t i = 2; !loop && i < (uint32_t)s->sides; i++) {
        if (s->first.step)
            part_triangle(s->piece, s->first.start, s->first.start + i, s->first.start + i - 1);
        if (s->last.step)
            part_triangle(s->piece, s->last.start, s->last.start + i - 1, s->last.start + i);
    }
    pen_stamp(p);
}

/* The four-point scheme, kept near each span so that a radius cannot swing below zero. */
int knots_refine(knot *knots, int count, bool closed) {
    knot old[SOLID_MAX_KNOTS / 2];
    memcpy(old, knots, (size_t)count * sizeof *old);
    for (int i = 0; i < count; i++) {
        int next = closed ? (i + 1) % count : MIN(i + 1, count - 1);
        int before = closed ? (i + count - 1) % count : MAX(i - 1, 0);
        int after = closed ? (i + 2) % count : MIN(i + 2, count - 1);
        for (int k = 0; k < 4; k++) {
            double middle = (old[i][k] + old[next][k]) / 2,
                   limit = fabs(middle) / 2 + fabs(old[i][k] - old[next][k]) / 4;
            double bulge = (2 * middle - old[before][k] - old[after][k]) / 16;
            knots[2 * i][k] = old[i][k];
            knots[2 * i + 1][k] = middle + MAX(-limit, MIN(limit, bulge));
        }
    }
    return 2 * count - !closed;
}

static int finished_knots(pen p, knot *given, int count, knot *knots) {
    memcpy(knots, given, (size_t)count * sizeof *knots);
    return p.smooth && count > 2 ? knots_refine(knots, count, false) : count;
}

static void level_section(skin *s, const knot k, double inward, double upward) {
    skin_section(s, V(k[3], 0, k[0] + upward), V(MAX(k[1] - inward, k[1] / 20), 0, 0),
                 V(0, MAX(k[2] - inward, k[2] / 20), 0));
}

static void loft(pen p, double bore, knot *sections, int count) {
    knot k[SOLID_MAX_KNOTS];
    count = finished_knots(p, sections, count, k);
    double widest = 0;
    for (int i = 0; i < count; i++)
        widest = MAX(widest, (k[i][1] + k[i][2]) / 2);
    skin s;
    skin_begin(&s, p, widest);
    for (int i = 0; i < count; i++)
        level_section(&s, k[i], 0, 0);
    for (int i = count - 1; p.wall > 0 && i >= 0; i--) {
        const double *below = k[MAX(i - 1, 0)], *above = k[MIN(i + 1, count - 1)];
        vector3 slope = vector3_unit(V(above[1] - below[1], 0, above[0] - below[0]));
        double wall = k[count - 1][0] < k[0][0] ? -p.wall : p.wall;
        level_section(&s, k[i], k[i][1] > 0 ? wall * slope.z : 0, wall * slope.x);
    }
    for (int end = 1; bore > 0 && end >= 0; end--)
        level_section(&s, (knot){k[end * (count - 1)][0], bore, bore, 0}, 0, 0);
    skin_end(&s, p, bore > 0 || (p.wall > 0 && s.first.step));
}

void draw_loft(pen p, knot *sections, int count) { loft(p, 0, sections, count); }

void draw_lathe(pen p, double bore, point2 *profile, int count) {
    knot k[SOLID_MAX_KNOTS];
    for (int i = 0; i < count; i++)
        memcpy(k[i], (knot){profile[i][1], profile[i][0], profile[i][0], 0}, sizeof *k);
    loft(p, bore, k, count);
}

void draw_hull(pen p, knot *ribs, int count) {
    knot k[SOLID_MAX_KNOTS];
    for (int i = 0; i < count; i++)
        memcpy(k[i],
               (knot){ribs[i][0], (ribs[i][3] - ribs[i][2]) / 2, ribs[i][1], -(ribs[i][2] + ribs[i][3]) / 2},
               sizeof *k);
    draw_loft(pitched(p, 90), k, count);
}

static vector3 place_of(const knot k) { return V(k[0], k[1], k[2]); }

/* Each section's two axes. They are carried along the path without a twist, and mitred at its corners. */
static void follow(knot *path, int count, bool loop, double breadth, vector3 (*axes)[2]) {
    vector3 across = {0, 1, 0};
    for (int i = 0; i < count; i++) {
        int before = i ? i - 1 : loop ? count - 1 : 0, after = i + 1 < count ? i + 1 : loop ? 0 : i;
        vector3 in = vector3_unit(vector3_sub(place_of(path[i]), place_of(path[before])));
        vector3 out = vector3_unit(vector3_sub(place_of(path[after]), place_of(path[i])));
        vector3 along = vector3_unit(vector3_add(in, out)), bend = vector3_unit(vector3_sub(out, in));
        if (fabs(vector3_dot(across, along)) > 0.95)
            across = vector3_cross(V(0, 0, 1), along);
        across = vector3_unit(vector3_step(across, along, -vector3_dot(across, along)));
        double mitre = 1 / fmax(0.7, fmax(vector3_dot(in, along), vector3_dot(out, along))) - 1;
        axes[i][0] = vector3_cross(across, along);
        axes[i][1] = vector3_scale(across, breadth);
        for (int a = 0; a < 2; a++)
            axes[i][a] = vector3_step(axes[i][a], bend, mitre * vector3_dot(axes[i][a], bend));
    }
}

static void sweep(pen p, knot *path, int count, bool loop) {
    vector3 axes[SOLID_MAX_KNOTS][2];
    follow(path, count, loop, p.breadth, axes);
    double widest = 0;
    for (int i = 0; i < count; i++)
        widest = MAX(widest, path[i][3]);
    skin s;
    skin_begin(&s, p, count > 10 ? widest / 2 : widest);
    for (int n = 0; n < (p.wall > 0 ? 2 : 1) * count; n++) {
        int i = n < count ? n : 2 * count - 1 - n;
        double radius = n < count ? path[i][3] : MAX(path[i][3] - p.wall, path[i][3] / 4);
        skin_section(&s, place_of(path[i]), vector3_scale(axes[i][0], radius),
                     vector3_scale(axes[i][1], radius));
    }
    skin_end(&s, p, loop || p.wall > 0);
}

void draw_tube(pen p, knot *path, int count) {
    knot k[SOLID_MAX_KNOTS];
    sweep(p, k, finished_knots(p, path, count, k), false);
}

/* The path lies about Y, so that a broad pen widens the wire along the coil's axis. */
void draw_coil(pen p, const knot from, const knot to) {
    knot k[SOLID_MAX_KNOTS];
    double angle = fabs(to[0] - from[0]);
    bool loop = angle == 360 && from[1] == to[1] && from[2] == to[2];
    double stride = angle > 720 || from[1] * pen_scale(p) < 0.25 || p.crowd > 4 ? 36 : 22.5;
    int steps = (int)fmin(fmax(ceil(angle / stride), 2), SOLID_MAX_KNOTS - 1);
    for (int i = 0; i <= steps; i++) {
        double t = (double)i / steps, radius = blend(from[1], to[1], t);
        vector3 h = vector3_heading(blend(from[0], to[0], t));
        memcpy(k[i], (knot){radius * h.x, blend(from[2], to[2], t), radius * h.y, blend(from[3], to[3], t)},
               sizeof *k);
    }
    sweep(side_on(p), k, steps + !loop, loop);
}

void draw_egg(pen p, vector3 centre, vector3 radii) {
    skin s;
    skin_begin(&s, p, (radii.x + radii.y + radii.z) / 3.5);
    int rings = MAX(s.sides / 2, 3);
    for (int i = 0; i < rings; i++) {
        vector3 h = vector3_heading(180 * (i + 0.5) / rings);
        double width = signed_power(h.y, p.roundness);
        skin_section(&s, vector3_step(centre, V(0, 0, -radii.z), signed_power(h.x, p.roundness)),
                     V(radii.x * width, 0, 0), V(0, radii.y * width, 0));
    }
    skin_end(&s, p, false);
}

/* The swellings are waves that cross the sphere. */
void draw_lump(pen base, vector3 centre, vector3 radii, double roughness) {
    enum { WAVES = 4 };
    vector3 waves[WAVES];
    double phases[WAVES];
    for (int w = 0; w < WAVES; w++) {
        pen p = varied(base, w);
        waves[w] =
            w < 2 ? V(TRAIT(-3, 3), TRAIT(-3, 3), TRAIT(-3, 3)) : V(ANY(-6, 6), ANY(-6, 6), ANY(-6, 6));
        phases[w] = w < 2 ? TRAIT(0, 6.3) + WOBBLE(0.5) : ANY(0, 6.3);
    }
    skin s;
    skin_begin(&s, rounded(base, 1), (radii.x + radii.y + radii.z) / 4);
    int rings = s.sides / 2 + 1;
    for (int i = 0; i <= rings; i++) {
        size_t start = s.piece->mesh.vertex_count;
        vector3 h = vector3_heading(180.0 * i / rings);
        for (int side = 0; side < (i % rings ? s.sides : 1); side++) {
            vector3 out = {h.y * s.section[side].x, h.y * s.section[side].y, -h.x};
            double reach = 1;
            for (int w = 0; w < WAVES; w++)
                reach += roughness / 2 * sin(vector3_dot(waves[w], out) + phases[w]);
            part_vertex(s.piece,
                        vector3_step(centre, V(out.x * radii.x, out.y * radii.y, out.z * radii.z), reach));
        }
        skin_extend(&s, start);
    }
    skin_end(&s, base, false);
}

void draw_thread(pen p, double radius, double bottom, double top, int turns, double nut) {
    enum { SIDES = 12, RINGS_A_TURN = 4 };
    skin s;
    skin_begin(&s, sided(plain(p), SIDES), radius);
    int rings = RINGS_A_TURN * turns;
    double depth = fmin(0.6 * fabs(top - bottom) / turns, radius * 0.4);
    for (int i = 0; i <= rings + (nut > radius ? 2 : 0); i++) {
        size_t start = s.piece->mesh.vertex_count;
        double z = i <= rings ? blend(bottom, top, (double)i / rings) : i == rings + 1 ? top : bottom;
        for (int side = 0; side < SIDES; side++) {
            int phase = (i * (SIDES / RINGS_A_TURN) + SIDES - side) % SIDES;
            double reach = i <= rings ? radius - depth * fabs(2.0 * phase / SIDES - 1)
                           : side % 2 ? nut
                                      : nut * sqrt(0.75);
            part_vertex(s.piece, vector3_step(V(0, 0, z), s.section[side], reach));
        }
        skin_extend(&s, start);
    }
    skin_end(&s, p, nut > radius);
}
