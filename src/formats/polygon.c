#include "formats/polygon.h"

#include "base/memory.h"

/* Ear clipping is quadratic or worse. This allowance keeps a file's time linear in its size. */
enum { FREE_TESTS = 400000000, TESTS_PER_CORNER = 200 };

typedef struct ring_corner {
    double x, y; /* in the face's plane, going anticlockwise */
    uint32_t vertex;
    struct ring_corner *before, *after;
} ring_corner;

static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const ring_corner *corner) { return turn(corner->before, corner, corner->after); }
static bool coincide(const ring_corner *a, const ring_corner *b) { return a->x == b->x && a->y == b->y; }

static void flatten(ring_corner *ring, const shape *mesh, const uint32_t *corners, size_t count) {
    vector3 origin = vector3_load(mesh->vertices[corners[0]]), normal = {0}, last = {0};
    for (size_t i = 1; i < count; i++) {
        vector3 next = vector3_sub(vector3_load(mesh->vertices[corners[i]]), origin);
        normal = vector3_add(normal, vector3_cross(last, next));
        last = next;
    }
    /* Dropping an axis, unlike turning the face, keeps corners that are in line exactly so. */
    double parts[3] = {normal.x, normal.y, normal.z};
    int axis = fabs(parts[0]) > fabs(parts[1]) ? 0 : 1;
    axis = fabs(parts[axis]) > fabs(parts[2]) ? axis : 2;
    for (size_t i = 0; i < count; i++) {
        const float *p = mesh->vertices[corners[i]];
        ring[i] = (ring_corner){p[(axis + 1) % 3], parts[axis] < 0 ? -p[(axis + 2) % 3] : p[(axis + 2) % 3],
                                corners[i], ring + (i ? i : count) - 1, ring + (i + 1 < count ? i + 1 : 0)};
    }
}

static bool is_convex(const ring_corner *ring, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (turn_at(ring + i) < 0 || turn(ring, ring + i, ring[i].after) < 0)
            return false;
    return true;
}

static bool is_ear(const ring_corner *tip, size_t *tests) {
    const ring_corner *a = tip->before, *c = tip->after;
    ++*tests;
    if (turn_at(tip) <= 0)
        return turn_at(tip) == 0;
    /* A face with a hole passes twice through the ends of the cut that leads to it. */
    for (const ring_corner *p = c->after; p != a; p = p->after, ++*tests)
        if (turn(c, a, p) >= 0 && turn(a, tip, p) >= 0 && turn(tip, c, p) >= 0 && !coincide(p, a) &&
            !coincide(p, tip) && !coincide(p, c))
            return false;
    return true;
}

ssk_status polygon_split(polygon_splitter *splitter, shape *mesh, const uint32_t *corners, size_t count) {
    TRY(RESERVE(splitter->ring, splitter->capacity, count));
    flatten(splitter->ring, mesh, corners, count);
    splitter->corners += count;
    bool convex = is_convex(splitter->ring, count);
    ring_corner *tip = splitter->ring + 1;
    for (size_t left = count; left >= 3; left--) {
        /* Only a face that crosses itself has no ear; then any corner will do. */
        for (size_t tried = 0; !convex && tried < left && !is_ear(tip, &splitter->tests); tried++) {
            if (splitter->tests > FREE_TESTS + TESTS_PER_CORNER * splitter->corners)
                break;
            tip = tip->after;
        }
        if (splitter->tests > FREE_TESTS + TESTS_PER_CORNER * splitter->corners)
            return FAIL(SSK_UNSUPPORTED,
                        "a concave face of %zu corners is too intricate; save it as triangles", count);
        TRY(shape_add_triangle(mesh, tip->before->vertex, tip->vertex, tip->after->vertex));
        tip->before->after = tip->after;
        tip->after->before = tip->before;
        tip = tip->after;
    }
    return SSK_OK;
}

void polygon_splitter_free(polygon_splitter *splitter) { free(splitter->ring); }
