/* Strays, grounds and supports go, in every pose, and nothing else does. */
#include "scenes.h"

#include "generate/generate.h"
#include "items/subset.h"

enum { BRACKET_AREA = 56 };

/* `kept` and `standing` are shares of the area or the points: what the whole keeps, and what its one part
 * has, or 0 for no part. Frees `scene`. */
static void expect_items(shape scene, unsigned removed, double kept, double standing, double slack) {
    for (int way = 0; way < DISGUISES; way++) {
        shape copy = {0}, before = {0};
        item_list found;
        OK(shape_copy(&scene, &copy));
        disguise(&copy, way);
        before = copy;
        double weight = copy.triangle_count ? shape_area(&copy) : (double)copy.vertex_count;
        OK(items_find(&copy, &found));
        assert_int_equal(found.removed, removed);
        if (!removed)
            assert_memory_equal(&copy, &before, sizeof copy);
        double left = copy.triangle_count ? shape_area(&copy) : (double)copy.vertex_count;
        assert_float_equal(left / weight / kept, 1, slack);
        assert_int_equal(found.part_count, standing > 0);
        if (standing > 0)
            assert_float_equal(found.parts[0].share / standing, 1, slack);
        items_free(&found);
        shape_free(&copy);
    }
    shape_free(&scene);
}

static void expect_untouched(shape scene) { expect_items(scene, 0, 1, 0, 1e-6); }

static void expect_bracket_left(shape scene, unsigned removed) {
    expect_items(scene, removed, BRACKET_AREA / shape_area(&scene), 0, 1e-4);
}

static void expect_bracket_apart(shape scene, double slack) {
    expect_items(scene, 0, 1, BRACKET_AREA / shape_area(&scene), slack);
}

static shape bracket(void) {
    shape made = {0};
    add_bracket(&made, (vector3){0});
    return made;
}

static void the_fixtures_become_the_plain_solid(void **state) {
    (void)state;
    static const char *const names[] = {"far-speck.stl",   "ground-plane.glb",  "no-returns.pts",
                                        "one-outlier.xyz", "pre-supported.stl", "splat-floaters.ply",
                                        "two-plates.3mf"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = text_format("%s/tests/items/stray/%s", getenv("SOURCE_DIR"), names[i]);
        shape read;
        item_list found;
        OK(shape_read(path, &read));
        OK(items_find(&read, &found));
        bool is_plate = i + 1 == COUNT_OF(names);
        assert_int_equal(found.part_count, is_plate);
        assert_true(!is_plate || found.parts[0].count == 2);
        read.original = (shape_measures){0};
        shape_measures left = shape_measure(is_plate ? &found.parts[0].mesh : &read);
        assert_float_equal(left.extent[0], 3, 0.01);
        assert_float_equal(left.extent[1], 2, 0.01);
        assert_float_equal(left.extent[2], 0.5, 0.01);
        if (read.triangle_count)
            assert_float_equal(left.area, 13, 1e-3);
        items_free(&found);
        shape_free(&read);
        free(path);
    }
}

static void generated_shapes_and_their_clouds_lose_nothing(void **state) {
    (void)state;
    random_stream random = random_seeded(1);
    for (int family = 0; family < generate_family_count(); family += 3) {
        shape forms[] = {generated(family), cloud_on(generated(family), family % 2 ? 300 : 3000, &random)};
        for (size_t f = 0; f < COUNT_OF(forms); f++) {
            unsigned removed;
            OK(items_clean(&forms[f], &removed));
            assert_int_equal(removed, 0);
            shape_free(&forms[f]);
        }
    }
}

static void specks_and_floaters_leave_a_mesh(void **state) {
    (void)state;
    shape scene = bracket();
    add_box(&scene, (vector3){12, 3, 1}, (vector3){0.05, 0.05, 0.05});
    expect_bracket_left(scene, ITEMS_STRAYS);
    scene = bracket();
    random_stream random = random_seeded(2);
    for (int i = 0; i < 30; i++) {
        vector3 at = vector3_add(random_point(&random, 6), (vector3){0, 0, 8.2});
        add_triangle(&scene, at, vector3_add(at, (vector3){0.1, 0, 0}),
                     vector3_add(at, (vector3){0, 0.1, 0}));
    }
    expect_bracket_left(scene, ITEMS_STRAYS);
}

static void a_face_without_area_goes_only_if_it_sticks_out(void **state) {
    (void)state;
    shape scene = bracket();
    add_triangle(&scene, (vector3){0}, (vector3){-20, 0, 0}, (vector3){-40, 0, 0});
    expect_bracket_left(scene, ITEMS_STRAYS);
    scene = bracket();
    add_triangle(&scene, (vector3){0}, (vector3){1, 0, 0}, (vector3){2, 0, 0});
    unsigned removed;
    OK(items_clean(&scene, &removed));
    assert_int_equal(removed, 0);
    shape_free(&scene);
}

static void outliers_floaters_and_missed_rays_leave_a_cloud(void **state) {
    (void)state;
    static const struct {
        int count;
        double reach, shift;
    } strays[] = {{1, 0, 9}, {1, 0, 1e4}, {30, 15, 0}, {3000, 0, -20}, {500, 0, 0.5}};
    for (size_t i = 0; i < COUNT_OF(strays); i++) {
        random_stream random = random_seeded(i);
        shape cloud = cloud_on(bracket(), 3000, &random);
        double own = (double)cloud.vertex_count;
        for (int s = 0; s < strays[i].count; s++)
            OK(shape_add_vertex(&cloud, vector3_step(random_point(&random, strays[i].reach),
                                                     (vector3){1, 1, 1}, strays[i].shift)));
        expect_items(cloud, ITEMS_STRAYS, own / (double)cloud.vertex_count, 0, 1e-6);
    }
}

static void an_antenna_stays(void **state) {
    (void)state;
    shape scene = bracket(), sparse;
    for (int segment = 0; segment < 12; segment++)
        add_box(&scene, (vector3){0.5, 0.5, 2 + 0.5 * segment}, (vector3){0.01, 0.01, 0.5});
    expect_untouched(scene);
    random_stream random = random_seeded(3);
    sparse = cloud_on(bracket(), 4000, &random);
    for (int step = 1; step <= 8; step++)
        OK(shape_add_vertex(&sparse, (vector3){0.5, 0.5, 2 + 0.75 * step}));
    expect_untouched(sparse);
}

static void a_wide_ground_goes(void **state) {
    (void)state;
    static const struct {
        double half, height;
        int cells;
    } sheets[] = {{200, 0, 1}, {10, 0, 20}, {10, -1, 3}, {10, 0.1, 1}}; /* the second shares its vertices */
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        shape scene = {0};
        add_sheet(&scene, (vector3){0, 0, sheets[i].height}, sheets[i].half, sheets[i].cells);
        add_bracket(&scene, (vector3){0});
        expect_bracket_left(scene, ITEMS_GROUND);
    }
    shape slab = bracket();
    add_box(&slab, (vector3){-15, -15, -0.2}, (vector3){30, 30, 0.2});
    expect_bracket_left(slab, ITEMS_GROUND);
    shape flat = {0};
    add_cubes(&flat, "11111\n10101\n11111", (vector3){0}, (vector3){1, 1, 0.05});
    double area = shape_area(&flat);
    add_sheet(&flat, (vector3){0}, 12, 1);
    expect_items(flat, ITEMS_GROUND, area / shape_area(&flat), 0, 1e-4);
}

static void strays_can_go_while_the_ground_stays(void **state) {
    (void)state;
    shape scene = bracket();
    add_sheet(&scene, (vector3){0}, 20, 1);
    size_t triangles = scene.triangle_count;
    add_box(&scene, (vector3){0, 0, 500}, (vector3){0.1, 0.1, 0.1});
    OK(items_drop_strays(&scene));
    assert_int_equal(scene.triangle_count, triangles);
    shape_free(&scene);
}

static void a_ground_leaves_a_cloud(void **state) {
    (void)state;
    shape scene = bracket();
    add_sheet(&scene, (vector3){0}, 10, 1);
    double share = (BRACKET_AREA + 13) / shape_area(&scene); /* the ground under it stays */
    random_stream random = random_seeded(4);
    shape cloud = cloud_on(scene, 12000, &random);
    for (size_t v = 0; v < cloud.vertex_count; v++)
        cloud.vertices[v][2] += 0.01F * random_normal(&random);
    expect_items(cloud, ITEMS_GROUND, share, 0, 0.1);
}

static void what_may_be_a_base_stays_and_the_thing_is_a_part(void **state) {
    (void)state;
    shape scene = bracket();
    add_sheet(&scene, (vector3){2.5, 1.5, 0}, 4, 1);
    expect_bracket_apart(scene, 1e-4);
    scene = bracket();
    add_box(&scene, (vector3){-0.5, -0.5, -0.1}, (vector3){6, 4, 0.1});
    expect_bracket_apart(scene, 1e-4);
}

static void flat_parts_tables_and_plinths_survive(void **state) {
    (void)state;
    shape flat = {0}, sheet = {0}, table = {0}, statue = bracket();
    add_cubes(&flat, "11111\n10101\n11111", (vector3){0}, (vector3){10, 10, 0.2});
    expect_untouched(flat);
    add_sheet(&sheet, (vector3){0}, 1, 4);
    expect_untouched(sheet);
    add_box(&table, (vector3){0, 0, 7}, (vector3){16, 10, 0.3});
    for (int leg = 0; leg < 4; leg++)
        add_box(&table, (vector3){leg % 2 ? 1 : 14.5, leg < 2 ? 1 : 8.5, 0}, (vector3){0.5, 0.5, 7});
    expect_untouched(table);
    add_box(&statue, (vector3){-1, -1, -1}, (vector3){7, 5, 1});
    expect_untouched(statue);
}

/* Without tips, each pillar's corner is a vertex of the bracket. */
static shape supported(bool raft, bool tips) {
    shape scene = bracket();
    if (raft)
        add_box(&scene, (vector3){-0.5, -0.5, -2.1}, (vector3){6, 4, 0.1});
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 5; column++) {
            add_box(&scene, (vector3){column, row, -2}, (vector3){0.1, 0.1, tips ? 1.6 : 2});
            if (tips)
                add_box(&scene, (vector3){column + 0.03, row + 0.03, -0.45}, (vector3){0.04, 0.04, 0.5});
        }
    return scene;
}

static void supports_are_set_aside(void **state) {
    (void)state;
    expect_bracket_left(supported(true, true), ITEMS_SUPPORTS);
    for (int way = 0; way < DISGUISES; way++) {
        shape scene = supported(true, false);
        item_list found;
        double share = BRACKET_AREA / shape_area(&scene);
        disguise(&scene, way);
        double area = shape_area(&scene);
        OK(items_find(&scene, &found));
        assert_int_equal(found.part_count, !found.removed);
        assert_float_equal(shape_area(found.removed ? &scene : &found.parts[0].mesh) / area, share, 1e-4);
        items_free(&found);
        shape_free(&scene);
    }
    expect_bracket_apart(supported(false, true), 1e-4);
}

static void wings_keep_their_struts(void **state) {
    (void)state;
    shape wings = {0};
    for (int wing = 0; wing < 2; wing++)
        add_box(&wings, (vector3){-0.5, -0.5, 2.1 * wing - 0.1}, (vector3){5, 3, 0.1});
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 5; column++)
            add_box(&wings, (vector3){column, row, 0}, (vector3){0.1, 0.1, 2});
    unsigned removed;
    OK(items_clean(&wings, &removed));
    assert_int_equal(removed, 0);
    shape_free(&wings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fixtures_become_the_plain_solid),
        cmocka_unit_test(generated_shapes_and_their_clouds_lose_nothing),
        cmocka_unit_test(specks_and_floaters_leave_a_mesh),
        cmocka_unit_test(a_face_without_area_goes_only_if_it_sticks_out),
        cmocka_unit_test(outliers_floaters_and_missed_rays_leave_a_cloud),
        cmocka_unit_test(an_antenna_stays),
        cmocka_unit_test(a_wide_ground_goes),
        cmocka_unit_test(strays_can_go_while_the_ground_stays),
        cmocka_unit_test(a_ground_leaves_a_cloud),
        cmocka_unit_test(what_may_be_a_base_stays_and_the_thing_is_a_part),
        cmocka_unit_test(flat_parts_tables_and_plinths_survive),
        cmocka_unit_test(supports_are_set_aside),
        cmocka_unit_test(wings_keep_their_struts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
