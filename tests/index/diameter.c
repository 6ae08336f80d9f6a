/* A shape's diameter against the greatest distance of all pairs. */
#include "fixture.h"

#include "geometry/diameter.h"
#include "geometry/pose.h"

enum { BALL, BOX, CONE, DOME, TRIANGLE, KINDS };

static vector3 draw_point(int kind, random_stream *random) {
    double u = random_unit(random), v = random_unit(random), w = random_unit(random), angle = 2 * M_PI * u;
    double z = kind == BALL ? 2 * v - 1 : v, radius = kind == CONE ? (1 - z) * 0.58 : sqrt(1 - z * z);
    return kind == BOX        ? (vector3){8 * u, v, 0.1 * w}
           : kind == TRIANGLE ? (vector3){u * (1 - v) + v / 2, v * 0.866, 0}
                              : (vector3){radius * cos(angle), radius * sin(angle), z};
}

static double of_all_pairs(const shape *s) {
    double square = 0;
    for (size_t i = 0; i < s->vertex_count; i++)
        for (size_t j = 0; j < i; j++) {
            vector3 gap = vector3_sub(vector3_load(s->vertices[i]), vector3_load(s->vertices[j]));
            square = MAX(square, vector3_dot(gap, gap));
        }
    return sqrt(square);
}

static void no_pose_changes_it(void **state) {
    (void)state;
    random_stream random = random_seeded(1);
    for (int trial = 0; trial < 4 * KINDS; trial++) {
        shape cloud = {0};
        int count = (int[]){2, 384, 385, 3000}[trial / KINDS];
        for (int i = 0; i < count; i++)
            assert_ok(shape_add_vertex(&cloud, draw_point(trial % KINDS, &random)));
        double exact = of_all_pairs(&cloud);
        for (uint64_t turn = 0; turn < 20; turn++) {
            double ratio = shape_diameter(&cloud) / exact;
            if (ratio > 1.00001 || ratio < (count <= 384 ? 0.99999 : 0.98))
                fail_msg("trial %d: %f of the diameter", trial, ratio);
            shape_turn_at_random(&cloud, random_branch(random, turn));
        }
        shape_free(&cloud);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_pose_changes_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
