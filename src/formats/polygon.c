#include "formats/polygon.h"

#include "base/memory.h"

/* Ear clipping is quadratic or worse. This allowance keeps a file's time linear in its size. */
enum { FREE_TESTS = 400000000, TESTS_PER_CORNER = 200 };

typedef struct ring_corner {
    double x, y; /* in the face's plane, going anticlockwise */
    uint32_t vertex;
    bool ends_cut;
    struct ring_corner *before, *after;
} ring_corner;

static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const ring_corner *corner) { return turn(corner->before, corner, corner->after); }
static bool coincide(const ring_corner *a, const ring_corner *b) { return a->x == b->x && a->y == b->y; }

/* Its length is twice the ring's area. */
static vector3 ring_normal(const shape *mesh, const uint32_t *corners, size_t count) {
    vector3 origin = vector3_load(mesh->vertices[corners[0]]), normal = {0}, last = {0};
    for (size_t i = 1; i < count; i++) {
        vector3 next = vector3_sub(vector3_load(mesh->vertices[corners[i]]), origin);
        normal = vector3_add(normal, vector3_cross(last, next));
        last = next;
    }
    return normal;
}

static void flatten(ring_corner *ring, const shape *mesh, const uint32_t *corners, size_t count,
                    vector3 normal, bool backwards) {
    /* Dropping an axis, unlike turning the face, keeps corners that are in line exactly so. */
    double parts[3] = {normal.x, normal.y, normal.z};
    int axis = fabs(parts[0]) > fabs(parts[1]) ? 0 : 1;
    axis = fabs(parts[axis]) > fabs(parts[2]) ? axis : 2;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = corners[backwards ? count - 1 - i : i];
        const float *p = mesh->vertices[vertex];
        ring[i] = (ring_corner){.x = p[(axis + 1) % 3],
                                .y = parts[axis] < 0 ? -p[(axis + 2) % 3] : p[(axis + 2) % 3],
                                .vertex = vertex,
                                .before = ring + (i ? i : count) - 1,
                                .after = ring + (i + 1 < count ? i + 1 : 0)};
    }
}

static bool is_convex(const ring_corner *ring, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (turn_at(ring + i) < 0 || turn(ring, ring + i, ring[i].after) < 0)
            return false;
    return true;
}

static bool goes_straight_on(const ring_corner *p) {
    return (p->x - p->before->x) * (p->after->x - p->x) + (p->y - p->before->y) * (p->after->y - p->y) > 0;
}

static bool is_ear(const ring_corner *tip, size_t *tests) {
    const ring_corner *a = tip->before, *c = tip->after;
    ++*tests;
    /* Without the end of a cut, its twin would lie on an edge and spoil the ears on both sides. */
    if (turn_at(tip) <= 0)
        return turn_at(tip) == 0 && !(tip->ends_cut && goes_straight_on(tip));
    /* A face with a hole passes twice through the ends of the cut that leads to it. */
    for (const ring_corner *p = c->after; p != a; p = p->after, ++*tests)
        if (turn(c, a, p) >= 0 && turn(a, tip, p) >= 0 && turn(tip, c, p) >= 0 && !coincide(p, a) &&
            !coincide(p, tip) && !coincide(p, c))
            return false;
    return true;
}

static bool is_spent(const polygon_splitter *splitter) {
    return splitter->tests > FREE_TESTS + TESTS_PER_CORNER * splitter->corners;
}

static ssk_status too_intricate(size_t count) {
    return FAIL(SSK_UNSUPPORTED, "a concave face of %zu corners is too intricate; save it as triangles",
                count);
}

static ssk_status clip_ears(polygon_splitter *splitter, shape *mesh, ring_corner *tip, size_t count,
                            bool convex) {
    for (size_t left = count; left >= 3; left--) {
        /* Only a face that crosses itself has no ear; then any corner will do. */
        for (size_t tried = 0;
             !convex && tried < left && !is_ear(tip, &splitter->tests) && !is_spent(splitter); tried++)
            tip = tip->after;
        if (is_spent(splitter))
            return too_intricate(count);
        TRY(shape_add_triangle(mesh, tip->before->vertex, tip->vertex, tip->after->vertex));
        tip->before->after = tip->after;
        tip->after->before = tip->before;
        tip = tip->after;
    }
    return SSK_OK;
}

/* ---- Holes ---- */

/* Whether a line from `corner` to `target` starts into the face. */
static bool opens_towards(const ring_corner *corner, const ring_corner *target) {
    bool left_of_arrival = turn(corner->before, corner, target) >= 0;
    bool left_of_departure = turn(corner, corner->after, target) >= 0;
    return turn_at(corner) > 0 ? left_of_arrival && left_of_departure : left_of_arrival || left_of_departure;
}

/* The right end of the first edge that a ray from `start` to the right meets, and in `hit` the place. NULL if
 * `start` lies outside the face. */
static ring_corner *cast_right(ring_corner *outline, const ring_corner *start, ring_corner *hit) {
    ring_corner *end = NULL, *a = outline;
    *hit = (ring_corner){.x = INFINITY, .y = start->y};
    bool inside = false;
    do {
        ring_corner *b = a->after;
        if (a->y == b->y || start->y < MIN(a->y, b->y) || start->y > MAX(a->y, b->y))
            continue;
        double x = start->y == b->y ? b->x : a->x + (start->y - a->y) / (b->y - a->y) * (b->x - a->x);
        inside ^= x >= start->x && start->y < MAX(a->y, b->y);
        if (a->y < b->y && x >= start->x && x < hit->x) {
            hit->x = x;
            end = start->y == a->y ? a : start->y == b->y || b->x > a->x ? b : a;
        }
    } while ((a = a->after) != outline);
    return inside || hit->x == start->x ? end : NULL;
}

/* A corner of the outline that no edge hides from `start`. Whatever hides the end of the edge to its right
 * lies in the triangle between them, and there the corner that is nearest to the ray in angle is in plain
 * view. */
static ring_corner *corner_in_view(ring_corner *outline, const ring_corner *start) {
    ring_corner hit, *end = cast_right(outline, start, &hit), *best = end, *p = outline;
    if (!end)
        return NULL;
    double side = end->y < start->y ? -1 : 1, least_slope = INFINITY;
    do {
        if (p->x <= start->x || p->x > MAX(end->x, hit.x) || side * (p->y - start->y) < 0 ||
            side * turn(&hit, end, p) < 0 || side * turn(end, start, p) < 0 || !opens_towards(p, start))
            continue;
        double slope = fabs(p->y - start->y) / (p->x - start->x);
        if (slope < least_slope || (slope == least_slope && p->x < best->x)) {
            least_slope = slope;
            best = p;
        }
    } while ((p = p->after) != outline);
    return best;
}

static void join(ring_corner *from, ring_corner *to) {
    from->after = to;
    to->before = from;
}

/* Makes the hole part of the outline, by a cut that is walked both ways. */
static void cut_to_hole(ring_corner *outer, ring_corner *inner, ring_corner spare[2]) {
    outer->ends_cut = inner->ends_cut = true;
    spare[0] = *inner;
    spare[1] = *outer;
    join(inner->before, spare);
    join(spare + 1, outer->after);
    join(spare, spare + 1);
    join(outer, inner);
}

static int rightmost_first(const void *first, const void *second) {
    const ring_corner *a = *(ring_corner *const *)first, *b = *(ring_corner *const *)second;
    return a->x != b->x ? (a->x < b->x) - (a->x > b->x) : (a > b) - (a < b);
}

static ring_corner *rightmost(ring_corner *ring, size_t count) {
    ring_corner *found = ring;
    for (size_t i = 1; i < count; i++)
        found = ring[i].x > found->x ? ring + i : found;
    return found;
}

static size_t ring_length(const ring_corner *ring) {
    size_t count = 1;
    for (const ring_corner *p = ring->after; p != ring; p = p->after)
        count++;
    return count;
}

ssk_status polygon_split_with_holes(polygon_splitter *splitter, shape *mesh, const uint32_t *corners,
                                    const size_t *sizes, size_t ring_count) {
    size_t total = 0, holes = 0, count = sizes[0];
    if (count < 3)
        return SSK_OK;
    for (size_t r = 0; r < ring_count; r++)
        total += sizes[r];
    TRY(RESERVE(splitter->ring, splitter->capacity, total + 2 * (ring_count - 1)));
    TRY(RESERVE(splitter->holes, splitter->hole_capacity, ring_count - 1));
    splitter->corners += total;
    ring_corner *ring = splitter->ring;
    vector3 normal = ring_normal(mesh, corners, count);
    if (!isfinite(vector3_dot(normal, normal)))
        return SSK_OK;
    flatten(ring, mesh, corners, count, normal, false);
    for (size_t r = 1, start = count; r < ring_count; start += sizes[r++]) {
        double facing = sizes[r] < 3 ? 0 : vector3_dot(normal, ring_normal(mesh, corners + start, sizes[r]));
        if (facing == 0 || !isfinite(facing))
            continue;
        flatten(ring + start, mesh, corners + start, sizes[r], normal, facing > 0);
        splitter->holes[holes++] = rightmost(ring + start, sizes[r]);
    }
    /* From right to left, so that no cut crosses a hole that has yet to be joined. */
    if (holes)
        qsort(splitter->holes, holes, sizeof(ring_corner *), rightmost_first);
    for (size_t h = 0; h < holes; h++) {
        splitter->tests += 2 * count;
        if (is_spent(splitter))
            return too_intricate(total);
        ring_corner *outer = corner_in_view(ring, splitter->holes[h]);
        if (outer) {
            count += ring_length(splitter->holes[h]) + 2;
            cut_to_hole(outer, splitter->holes[h], ring + total + 2 * h);
        }
    }
    return clip_ears(splitter, mesh, ring + 1, count, count == sizes[0] && is_convex(ring, count));
}

ssk_status polygon_split(polygon_splitter *splitter, shape *mesh, const uint32_t *corners, size_t count) {
    return polygon_split_with_holes(splitter, mesh, corners, &count, 1);
}

void polygon_splitter_free(polygon_splitter *splitter) {
    free(splitter->ring);
    free(splitter->holes);
}
