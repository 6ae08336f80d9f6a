#include "generate/outline.h"

#include <string.h>

/* Positive when c lies to the left of the line from a to b. */
static double side_of(const double *a, const double *b, const double *c) {
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static void set_point(double *point, double x, double y) {
    point[0] = x;
    point[1] = y;
}

static int loop_start(const outline *o, int loop) { return loop ? o->ends[loop - 1] : 0; }

/* Makes the first points the rim, anticlockwise. */
static void close_rim(outline *o, int count) {
    double area = 0;
    for (int i = 2; i < count; i++)
        area += side_of(o->points[0], o->points[i - 1], o->points[i]);
    for (int i = 0, j = count - 1; area < 0 && i < j; i++, j--) {
        double x = o->points[i][0], y = o->points[i][1];
        set_point(o->points[i], o->points[j][0], o->points[j][1]);
        set_point(o->points[j], x, y);
    }
    o->ends[0] = count;
    o->loops = 1;
}

void outline_through(outline *o, point2 *rim, int count, bool curved) {
    knot k[SOLID_MAX_KNOTS];
    for (int i = 0; i < count; i++)
        memcpy(k[i], (knot){rim[i][0], rim[i][1], 0, 0}, sizeof *k);
    if (curved)
        count = knots_refine(k, count, true);
    for (int i = 0; i < count; i++)
        set_point(o->points[i], k[i][0], k[i][1]);
    close_rim(o, count);
}

void outline_mirrored(outline *o, point2 *half, int count, bool curved) {
    point2 rim[SOLID_MAX_KNOTS / 2];
    memcpy(rim, half, (size_t)count * sizeof *rim);
    int total = count;
    for (int i = count - 1; i >= 0; i--)
        if (half[i][1] > 0)
            set_point(rim[total++], half[i][0], -half[i][1]);
    outline_through(o, rim, total, curved);
}

void outline_radial(outline *o, int periods, point2 *period, int count) {
    periods = MIN(periods, OUTLINE_MAX_POINTS / count);
    for (int i = 0; i < periods * count; i++) {
        int whole = i / count;
        const double *point = period[i % count];
        vector3 h = vector3_heading(360 * (whole + point[0]) / periods);
        set_point(o->points[i], h.x * point[1], h.y * point[1]);
    }
    close_rim(o, periods * count);
}

void outline_gear(outline *o, int teeth, double radius, double depth, double tip) {
    outline_radial(
        o, teeth,
        LIST(point2, {-0.33, radius - depth}, {-tip / 2, radius}, {tip / 2, radius}, {0.33, radius - depth}));
}

enum { MAX_CORNER_STEPS = 6, MAX_ROUNDED_POINTS = 4 * (MAX_CORNER_STEPS + 1) };

/* Clockwise, and not starting on an axis, so that holes in a row do not line up with the cuts between them.
 */
static int rounded_rectangle(point2 *points, double middle_x, double middle_y, double x, double y,
                             double corner) {
    double radius = corner * fmin(x, y);
    int steps = radius == 0 ? 1 : radius < 0.1 ? 2 : radius < 0.25 ? 3 : radius < 0.5 ? 4 : MAX_CORNER_STEPS;
    for (int i = 0; i < 4 * steps; i++) {
        vector3 h = vector3_heading(-90 * (i + 0.5) / steps);
        set_point(points[i], middle_x + copysign(x - radius, h.x) + radius * h.x,
                  middle_y + copysign(y - radius, h.y) + radius * h.y);
    }
    return 4 * steps;
}

void outline_rounded(outline *o, double x, double y, double corner) {
    close_rim(o, rounded_rectangle(o->points, 0, 0, x, y, corner));
}

/* Touching counts. */
static bool segments_meet(const double *a, const double *b, const double *c, const double *d) {
    for (int k = 0; k < 2; k++)
        if (MAX(a[k], b[k]) < MIN(c[k], d[k]) || MAX(c[k], d[k]) < MIN(a[k], b[k]))
            return false;
    return side_of(a, b, c) * side_of(a, b, d) <= 1e-14 && side_of(c, d, a) * side_of(c, d, b) <= 1e-14;
}

/* Whether the clockwise convex loop lies in the material, and holds no part of the outline. */
static bool is_clear(const outline *o, point2 *loop, int count, const point2 middle, double x, double y) {
    bool inside = false;
    for (int l = 0; l < o->loops; l++)
        for (int i = loop_start(o, l), last = o->ends[l] - 1; i < o->ends[l]; last = i++) {
            const double *a = o->points[last], *b = o->points[i];
            if ((a[1] > middle[1]) != (b[1] > middle[1]) && (side_of(a, b, middle) > 0) == (b[1] > a[1]))
                inside = !inside;
            if (MIN(a[0], b[0]) > middle[0] + x || MAX(a[0], b[0]) < middle[0] - x ||
                MIN(a[1], b[1]) > middle[1] + y || MAX(a[1], b[1]) < middle[1] - y)
                continue;
            bool held = true;
            for (int j = 0; j < count; j++) {
                if (segments_meet(a, b, loop[j], loop[(j + 1) % count]))
                    return false;
                held = held && side_of(loop[j], loop[(j + 1) % count], b) < 0;
            }
            if (held)
                return false;
        }
    return inside;
}

void outline_slot(outline *o, double middle_x, double middle_y, double x, double y, double corner) {
    int start = o->ends[o->loops - 1];
    if (o->loops > OUTLINE_MAX_HOLES || start + MAX_ROUNDED_POINTS > OUTLINE_MAX_POINTS)
        return;
    int count = rounded_rectangle(o->points + start, middle_x, middle_y, x, y, corner);
    if (is_clear(o, o->points + start, count, (point2){middle_x, middle_y}, x, y))
        o->ends[o->loops++] = start + count;
}

void outline_drill_circle(outline *o, int count, double distance, double radius) {
    for (int i = 0; i < count; i++) {
        vector3 h = vector3_heading(360.0 * i / count);
        outline_drill(o, h.x * distance, h.y * distance, radius);
    }
}

void outline_drill_grid(outline *o, int columns, int rows, double x, double y, double radius) {
    for (int c = 0; c < columns; c++)
        for (int r = 0; r < rows; r++)
            outline_drill(o, x * (2 * c + 1 - columns) / MAX(columns - 1, 1),
                          y * (2 * r + 1 - rows) / MAX(rows - 1, 1), radius);
}

/* One way round the whole face, which goes along a cut to each hole and back. */
typedef struct {
    uint32_t corners[OUTLINE_MAX_POINTS + 2 * OUTLINE_MAX_HOLES];
    int count;
} circuit;

static bool can_cut(const outline *o, const circuit *way, int place, const double *to) {
    const double *from = o->points[way->corners[place]];
    const double *before = o->points[way->corners[(place + way->count - 1) % way->count]];
    const double *after = o->points[way->corners[(place + 1) % way->count]];
    bool left_of_in = side_of(before, from, to) > 1e-9, left_of_out = side_of(from, after, to) > 1e-9;
    if (side_of(before, from, after) > 0 ? !(left_of_in && left_of_out) : !(left_of_in || left_of_out))
        return false;
    for (int i = 0, last = way->count - 1; i < way->count; last = i++) {
        const double *a = o->points[way->corners[last]], *b = o->points[way->corners[i]];
        if (a != from && b != from && segments_meet(from, to, a, b))
            return false;
    }
    return true;
}

/* Cuts from the hole's rightmost point, `tip`, to the nearest corner in sight on its right. */
static void join_hole(const outline *o, circuit *way, int loop, int tip) {
    const double *to = o->points[tip];
    int best = 0, start = loop_start(o, loop), count = o->ends[loop] - start;
    double nearest = INFINITY;
    for (int i = 0; i < way->count; i++) {
        const double *from = o->points[way->corners[i]];
        double x = from[0] - to[0], y = from[1] - to[1];
        if (x > 1e-6 && x * x + y * y < nearest && can_cut(o, way, i, to)) {
            nearest = x * x + y * y;
            best = i;
        }
    }
    memmove(way->corners + best + count + 2, way->corners + best,
            (size_t)(way->count - best) * sizeof *way->corners);
    for (int i = 0; i <= count; i++)
        way->corners[best + 1 + i] = (uint32_t)(start + (tip - start + i) % count);
    way->count += count + 2;
}

/* Holes are joined from the right, so that no cut can cross one that is still loose. */
static void find_circuit(const outline *o, circuit *way) {
    bool joined[OUTLINE_MAX_HOLES + 1] = {false};
    for (way->count = 0; way->count < o->ends[0]; way->count++)
        way->corners[way->count] = (uint32_t)way->count;
    for (int left = o->loops - 1; left > 0; left--) {
        int loop = 0, tip = 0;
        for (int l = 1; l < o->loops; l++)
            for (int i = loop_start(o, l); !joined[l] && i < o->ends[l]; i++)
                if (!loop || o->points[i][0] > o->points[tip][0]) {
                    loop = l;
                    tip = i;
                }
        join_hole(o, way, loop, tip);
        joined[loop] = true;
    }
}

void draw_outline(pen p, const outline *o, double bottom, double top) {
    assembly *piece = &p.sheet->piece;
    uint32_t count = (uint32_t)o->ends[o->loops - 1];
    for (int level = 0; level < 2; level++)
        for (uint32_t i = 0; i < count; i++)
            part_vertex(piece, V(o->points[i][0], o->points[i][1], level ? bottom : top));
    circuit way;
    find_circuit(o, &way);
    part_face(piece, way.corners, way.count);
    for (size_t t = 0, face = piece->mesh.triangle_count; t < face; t++) {
        const uint32_t *c = piece->mesh.triangles[t];
        part_triangle(piece, c[2] + count, c[1] + count, c[0] + count);
    }
    for (int l = 0; l < o->loops; l++)
        for (uint32_t i = (uint32_t)loop_start(o, l), end = (uint32_t)o->ends[l], last = end - 1; i < end;
             last = i++) {
            part_triangle(piece, last + count, i + count, i);
            part_triangle(piece, last + count, i, last);
        }
    pen_stamp(p);
}

void draw_plate(pen p, double bottom, double top, point2 *rim, int count) {
    outline o = {0};
    outline_through(&o, rim, count, p.smooth);
    draw_outline(p, &o, bottom, top);
}

void draw_mirrored_plate(pen p, double bottom, double top, point2 *half, int count) {
    outline o = {0};
    outline_mirrored(&o, half, count, p.smooth);
    draw_outline(p, &o, bottom, top);
}
