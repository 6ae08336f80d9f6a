/* Both search trees, against looking at everything. */
#include "solids.h"

#include "duplicates/neighbours.h"
#include "geometry/nearest.h"

static void finds_the_nearest_triangle(void **state) {
    (void)state;
    random_stream random = random_seeded(1);
    shape mesh = wheel((wheel_form){40, .height = 0.5, .bore = 0.3, .tooth = 0.1});
    OK(shape_add_triangle(&mesh, 0, 0, 200)); /* of no area */
    signature traits;
    surface made;
    OK(signature_take(&mesh, &traits));
    OK(surface_create(&mesh, &traits, &made));
    enum { STEPS = 24 };
    for (int i = 0; i < 50; i++) {
        vector3 point = {random_normal(&random), random_normal(&random), random_normal(&random) / 4};
        double least = INFINITY;
        for (size_t t = 0; t < made.mesh.triangle_count; t++)
            for (int u = 0; u <= STEPS; u++)
                for (int v = 0; u + v <= STEPS; v++) {
                    vector3 p = vector3_scale(shape_corner(&made.mesh, t, 0), STEPS - u - v);
                    p = vector3_step(vector3_step(p, shape_corner(&made.mesh, t, 1), u),
                                     shape_corner(&made.mesh, t, 2), v);
                    least = fmin(least, vector3_length(vector3_step(point, p, -1.0 / STEPS)));
                }
        nearest_hit hit = nearest_find(&made, &(nearest_query){.point = point, .limit = INFINITY});
        assert_true(hit.gap <= least + 1e-6 && hit.gap > least - 1.0 / STEPS);
        assert_float_equal(vector3_length(vector3_sub(hit.point, point)), hit.gap, 1e-6);
    }
    surface_free(&made);
    shape_free(&mesh);
}

static void finds_the_nearest_earlier_traits(void **state) {
    (void)state;
    enum { COUNT = 600 };
    static signature items[COUNT];
    const signature *list[COUNT];
    random_stream random = random_seeded(2);
    for (int i = 0; i < COUNT; i++) {
        list[i] = items + i;
        for (int t = 0; t < TRAITS; t++)
            items[i].traits[t] = i % 7 ? random_unit(&random) / (float)(4 + 30 * t) : 0;
    }
    trait_tree tree;
    OK(trait_tree_build(&tree, list, COUNT));
    for (size_t i = 0; i < COUNT; i += 2)
        trait_tree_admit(&tree, FIRST_ITEMS, i);
    for (size_t i = 0; i < COUNT; i++) {
        neighbours found = trait_tree_search(&tree, FIRST_ITEMS, i);
        double reach = found.count == NEIGHBOURS ? found.distances[NEIGHBOURS - 1] : TRAIT_REACH;
        int nearer = 0;
        for (size_t other = 0; other < i; other += 2)
            nearer += trait_tree_distance(&tree, i, other) < reach;
        for (int k = 0; k < found.count; k++) {
            assert_true(found.items[k] < i && found.items[k] % 2 == 0);
            assert_true(found.distances[k] == trait_tree_distance(&tree, i, found.items[k]));
            assert_true(k == 0 || found.distances[k - 1] <= found.distances[k]);
            nearer -= found.distances[k] < reach;
        }
        assert_int_equal(nearer, 0);
    }
    trait_tree_free(&tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_nearest_triangle),
                                       cmocka_unit_test(finds_the_nearest_earlier_traits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
