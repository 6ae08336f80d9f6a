/* Comparing shapes that differ: the relation, the pose and the deviation. Lengths are millimetres. */
#include "solids.h"

#include "geometry/compare.h"
#include "geometry/heat_map.h"

typedef struct {
    shape shapes[2];
    signature traits[2];
    surface surfaces[2];
} pair;

/* Takes over the shapes, and turns the second. */
static void pair_open(pair *p, shape a, shape b, uint64_t seed) {
    shape_turn_at_random(&b, random_seeded(seed));
    *p = (pair){.shapes = {a, b}};
    p->shapes[1].origin[0] = 500;
    for (int i = 0; i < 2; i++) {
        OK(signature_take(p->shapes + i, p->traits + i));
        OK(surface_create(p->shapes + i, p->traits + i, p->surfaces + i));
    }
}

static void pair_close(pair *p) {
    for (int i = 0; i < 2; i++) {
        surface_free(p->surfaces + i);
        shape_free(p->shapes + i);
    }
}

/* The quick comparison must find the same relation. */
static comparison compared(shape a, shape b, double tolerance) {
    pair p;
    comparison full, quick;
    pair_open(&p, a, b, a.vertex_count);
    OK(surfaces_compare(p.surfaces, p.surfaces + 1, EFFORT_FULL, tolerance, 2, &full));
    OK(surfaces_compare(p.surfaces, p.surfaces + 1, EFFORT_QUICK, tolerance, 1, &quick));
    pair_close(&p);
    assert_int_equal(quick.relation, full.relation);
    return full;
}

static shape with_boss(shape base, double x) {
    return joined(base, wheel((wheel_form){.sides = 24, .height = 1}), 2, (vector3){x, 5, 2});
}

static void measures_a_moved_feature(void **state) {
    (void)state;
    comparison found = compared(with_boss(bracket(2), 30), with_boss(bracket(2), 30.2), 0);
    assert_int_equal(found.relation, SSK_VARIANT);
    assert_false(pose_mirrors(&found.placement));
    assert_true(found.scale == 1);
    assert_float_equal(found.most, 0.2, 0.004);
    assert_true(found.mean > 0 && found.mean < 0.005);
    assert_int_equal(compared(with_boss(bracket(2), 30), with_boss(bracket(2), 30.2), 0.25).relation,
                     SSK_SAME);
}

/* Every vertex of a drilled plate lies on the whole one. */
static void finds_the_farthest_point_inside_a_triangle(void **state) {
    (void)state;
    comparison found = compared(scaled(plate(1, 0.2, 0.1), 10, 10, 10), box(30, 20, 1), 0);
    assert_int_equal(found.relation, SSK_VARIANT);
    assert_float_equal(found.most, 2 * cos(M_PI / 32), 0.02);
}

static void lays_another_size_on_what_is_shared(void **state) {
    (void)state;
    shape longer = joined(bracket(2), box(6, 10, 2), 1, (vector3){50, 0, 0});
    comparison found = compared(bracket(2), longer, 0);
    assert_int_equal(found.relation, SSK_VARIANT);
    assert_true(found.scale == 1);
    assert_float_equal(found.most, 6, 0.05);

    found = compared(bracket(2), scaled(with_boss(bracket(2), 30), 3, 3, 3), 0);
    assert_int_equal(found.relation, SSK_VARIANT);
    assert_float_equal(found.scale, 3, 0.001);
    assert_float_equal(found.most, 2, 0.02);
}

static void mirrors_a_part_whose_marks_differ(void **state) {
    (void)state;
    shape marked = joined(bracket(2), box(5, 1, 0.4), 1, (vector3){20, 4, 2});
    comparison found = compared(bracket(2), scaled(marked, -1, 1, 1), 0);
    assert_int_equal(found.relation, SSK_VARIANT);
    assert_true(pose_mirrors(&found.placement));
    assert_float_equal(found.most, 0.4, 0.008);
}

static void tells_the_other_relations(void **state) {
    (void)state;
    comparison found = compared(bracket(2), scaled(bracket(2), 2, 2, 2), 0);
    assert_int_equal(found.relation, SSK_SAME);
    assert_float_equal(found.scale, 2, 1e-5);
    assert_true(found.most < 1e-3);
    assert_int_equal(compared(bracket(2), scaled(bracket(2), -1, 1, 1), 0).relation, SSK_MIRROR);
    assert_int_equal(compared(bracket(2), scaled(ball(2), 20, 20, 20), 0).relation, SSK_DIFFERENT);
    assert_int_equal(compared(cloud_of(bracket(2)), cloud_of(bracket(2)), 0).relation, SSK_SAME);
    assert_int_equal(compared(cloud_of(ball(2)), bracket(2), 0).relation, SSK_DIFFERENT);
}

static void paints_a_filled_hole(void **state) {
    (void)state;
    pair p;
    comparison found;
    heat_map map;
    pair_open(&p, box(30, 20, 1), scaled(plate(1, 0.2, 0.1), 10, 10, 10), 1);
    comparison shared;
    OK(surfaces_compare(p.surfaces, p.surfaces + 1, EFFORT_FULL, 0, 1, &found));
    OK(surfaces_compare(p.surfaces, p.surfaces + 1, EFFORT_FULL, 0, 3, &shared));
    assert_memory_equal(&found.forth, &shared.forth, sizeof found.forth);
    assert_true(found.mean == shared.mean && found.most == shared.most && found.fit == shared.fit);
    crossing way = crossing_of((const surface *[]){p.surfaces, p.surfaces + 1}, &found.forth);
    OK(heat_map_create(&way, 0, 5000, 0.005, &map));
    assert_in_range(map.mesh.triangle_count, 100, 5000);
    assert_float_equal(shape_area(&map.mesh), p.surfaces[0].area, 1e-3);
    size_t far = 0;
    for (size_t v = 0; v < map.mesh.vertex_count; v++)
        far += map.distances[v] * p.traits[0].radius > 1.5;
    assert_in_range(far, 2, map.mesh.vertex_count / 4);
    heat_map_free(&map);
    pair_close(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(measures_a_moved_feature),
                                       cmocka_unit_test(finds_the_farthest_point_inside_a_triangle),
                                       cmocka_unit_test(lays_another_size_on_what_is_shared),
                                       cmocka_unit_test(mirrors_a_part_whose_marks_differ),
                                       cmocka_unit_test(tells_the_other_relations),
                                       cmocka_unit_test(paints_a_filled_hole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
