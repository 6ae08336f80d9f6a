/* Faces with holes: the triangles cover the face once, and nothing else. */
#include "support.h"

#include "formats/polygon.h"

enum { CELLS = 5, MOST_CORNERS = 9, MOST_RINGS = CELLS * CELLS + 2 };

typedef struct {
    shape mesh;
    uint32_t corners[MOST_RINGS * MOST_CORNERS];
    size_t sizes[MOST_RINGS], ring_count;
    int axis;
} face;

/* Returns the ring's area. */
static double add_ring(face *made, double (*points)[2], size_t count, bool backwards) {
    double twice = 0;
    for (size_t i = 0; i < count; i++) {
        const double *p = points[backwards ? count - 1 - i : i], *a = points[i], *b = points[(i + 1) % count];
        double place[3] = {0};
        place[made->axis] = p[0];
        place[(made->axis + 1) % 3] = p[1];
        made->corners[made->mesh.vertex_count] = (uint32_t)made->mesh.vertex_count;
        expect_ok(shape_add_vertex(&made->mesh, (vector3){place[0], place[1], place[2]}));
        twice += a[0] * b[1] - a[1] * b[0];
    }
    made->sizes[made->ring_count++] = count;
    return fabs(twice) / 2;
}

/* Windows line up with each other, and stars do not. */
static double add_hole(face *made, double x, double y, bool window, random_stream *random) {
    double points[MOST_CORNERS][2] = {
        {x - .25, y - .25}, {x + .25, y - .25}, {x + .25, y + .25}, {x - .25, y + .25}};
    size_t count = window ? 4 : 3 + random_below(random, MOST_CORNERS - 2);
    for (size_t i = 0; !window && i < count; i++) {
        double reach = (double)(2 + random_below(random, 6)) / 16,
               angle = 2 * M_PI * (double)i / (double)count;
        points[i][0] = x + round(64 * reach * cos(angle)) / 64;
        points[i][1] = y + round(64 * reach * sin(angle)) / 64;
    }
    return add_ring(made, points, count, random_below(random, 2));
}

static void holes_are_left_open(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        random_stream random = random_seeded(seed);
        face made = {.axis = (int)(seed % 3)};
        double outline[][2] = {{0, 0}, {CELLS + 3, 0}, {CELLS, 2.25}, {CELLS + 2, CELLS}, {0, CELLS}};
        double area = add_ring(&made, outline, COUNT_OF(outline), seed / 3 % 2);
        for (int row = 0; row < CELLS; row++)
            for (int column = 0; column < CELLS; column++)
                if (random_below(&random, 2))
                    area -=
                        add_hole(&made, column + .5, row + .5, random_below(&random, 5) < seed % 7, &random);
        add_hole(&made, -3, 2, true, &random); /* outside */
        polygon_splitter splitter = {0};
        expect_ok(polygon_split_with_holes(&splitter, &made.mesh, made.corners, made.sizes, made.ring_count));
        if (fabs(shape_area(&made.mesh) - area) > 1e-9)
            fail_msg("seed %d: an area of %g, not %g", (int)seed, shape_area(&made.mesh), area);
        polygon_splitter_free(&splitter);
        shape_free(&made.mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(holes_are_left_open)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
