/* Which pieces are parts, and how often each is there. */
#include "scenes.h"

#include "geometry/pose.h"

static const vector3 unit = {1, 1, 1};

/* `counts` ends with 0, and is in the file's order unless the scene is shuffled. */
static void expect_counts(shape (*make)(void), int ways, const uint32_t *counts) {
    size_t parts = 0, placings = 0;
    while (counts[parts])
        placings += counts[parts++];
    for (int way = 0; way < ways; way++) {
        shape scene = make();
        item_list found;
        disguise(&scene, way);
        OK(items_find(&scene, &found));
        assert_int_equal(found.removed, 0);
        assert_int_equal(found.part_count, parts);
        size_t listed = 0;
        for (size_t p = 0; p < parts; p++) {
            listed += found.parts[p].count;
            assert_true(way == 2 || found.parts[p].count == counts[p]);
        }
        assert_int_equal(listed, placings);
        items_free(&found);
        shape_free(&scene);
    }
}

static shape chair(void) {
    shape made = {0};
    add_box(&made, (vector3){0, 0, 4}, (vector3){4, 4, 0.4});
    for (int leg = 0; leg < 4; leg++)
        add_box(&made, (vector3){leg % 2 ? 0.1 : 3.5, leg < 2 ? 0.1 : 3.5, 0},
                (vector3){0.4, 0.4, leg < 2 ? 9 : 3.99});
    for (int slat = 0; slat < 15; slat++)
        add_box(&made, (vector3){0.5, 0.2, 4.6 + 0.28 * slat}, (vector3){3, 0.2, 0.2});
    return made;
}

static shape soup(void) {
    shape solid = generated(2), made = {0};
    for (size_t t = 0; t < solid.triangle_count; t++) {
        vector3 corners[3], middle = {0};
        for (int c = 0; c < 3; c++)
            middle = vector3_step(middle, shape_corner(&solid, t, c), 0.1);
        for (int c = 0; c < 3; c++)
            corners[c] = vector3_step(middle, shape_corner(&solid, t, c), 0.7);
        add_triangle(&made, corners[0], corners[1], corners[2]);
    }
    shape_free(&solid);
    return made;
}

static shape filled_box(void) {
    shape made = {0};
    add_box(&made, (vector3){-3, -3, -3}, (vector3){11, 9, 8});
    add_bracket(&made, (vector3){0});
    return made;
}

static shape car(void) {
    shape made = {0};
    add_cubes(&made, "3232323\n7777777\n3232323", (vector3){0}, unit);
    for (int wheel = 0; wheel < 4; wheel++)
        add_cubes(&made, "11\n10", (vector3){wheel % 2 ? 1.15 : 5.15, wheel < 2 ? 0.15 : 2.15, -0.2},
                  (vector3){0.35, 0.35, 1});
    return made;
}

static void pieces_that_touch_or_overlap_are_one_thing(void **state) {
    (void)state;
    expect_counts(chair, DISGUISES, (uint32_t[]){0});
    expect_counts(car, DISGUISES, (uint32_t[]){0});
    expect_counts(soup, DISGUISES, (uint32_t[]){0});
    expect_counts(filled_box, DISGUISES, (uint32_t[]){0});
}

/* Two combs with their teeth between each other's, and a block in a frame. */
static shape nested_plate(void) {
    shape made = {0};
    add_cubes(&made, "1111111\n1000001\n1000001", (vector3){0}, unit);
    add_cubes(&made, "10001\n10001\n10001\n11111", (vector3){1.05, 1.05, 0}, (vector3){0.98, 1, 1});
    add_box(&made, (vector3){2.2, 1.2, 0}, (vector3){2.5, 2.5, 1});
    return made;
}

static shape copies_and_a_mirror_image(void) {
    shape made = {0};
    for (int copy = 0; copy < 4; copy++) {
        shape one = {0};
        add_bracket(&one, (vector3){0});
        if (copy == 3)
            shape_transform(&one, (vector3[]){{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
        if (copy != 1)
            shape_turn_at_random(&one, random_seeded((uint64_t)copy));
        add_shape(&made, one, (vector3){13 * copy, 0, 0});
    }
    return made;
}

static shape arches(void) {
    shape made = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            add_cubes(&made, "74447", (vector3){7 * column, 7 * row, 0}, unit);
    return made;
}

static shape panel_and_shim(void) {
    shape made = {0};
    add_cubes(&made, "11111\n10101\n11111", (vector3){0}, (vector3){20, 20, 5});
    add_box(&made, (vector3){101, 0, 0}, (vector3){3, 3, 1});
    return made;
}

static shape two_chairs(void) {
    shape made = chair();
    add_shape(&made, chair(), (vector3){4.5, 0, 0});
    return made;
}

static shape cloud_of_two(void) {
    shape made = {0};
    random_stream random = random_seeded(1);
    add_bracket(&made, (vector3){0});
    add_box(&made, (vector3){6.5, 0, 0}, (vector3){2, 2, 2});
    return cloud_on(made, 6000, &random);
}

static void things_that_lie_apart_are_parts(void **state) {
    (void)state;
    expect_counts(nested_plate, DISGUISES, (uint32_t[]){1, 1, 1, 0});
    expect_counts(copies_and_a_mirror_image, DISGUISES, (uint32_t[]){3, 1, 0});
    expect_counts(arches, DISGUISES, (uint32_t[]){9, 0});
    expect_counts(panel_and_shim, 1, (uint32_t[]){1, 1, 0});
    expect_counts(two_chairs, DISGUISES, (uint32_t[]){2, 0});
    expect_counts(cloud_of_two, DISGUISES, (uint32_t[]){1, 1, 0});
}

static shape bolted_plates(void) {
    shape made = {0};
    add_bracket(&made, (vector3){0});
    add_cubes(&made, "11111\n10101\n11111", (vector3){0, 0, -1}, unit);
    return made;
}

static void machined_solids_stay_apart_though_they_share_vertices(void **state) {
    (void)state;
    expect_counts(bolted_plates, 2, (uint32_t[]){1, 1, 0});
}

static void a_part_has_its_own_measures_and_hash(void **state) {
    (void)state;
    shape plate = copies_and_a_mirror_image(), pair = {0};
    item_list found, other;
    add_bracket(&pair, (vector3){1, 2, 3});
    add_bracket(&pair, (vector3){1, 6, 3});
    OK(items_find(&plate, &found));
    OK(items_find(&pair, &other));
    assert_float_equal(found.volume, 4 * 15, 1e-3);
    assert_float_equal(found.parts[0].volume, 15, 1e-3);
    assert_float_equal(found.parts[0].share, 0.25, 1e-5);
    for (int axis = 0; axis < 3; axis++)
        assert_float_equal(found.parts[0].extent[axis], ((float[]){5, 3, 2})[axis], 1e-5);
    assert_true(found.parts[0].hash == other.parts[0].hash);
    assert_true(found.parts[0].hash != found.parts[1].hash);
    items_free(&found);
    items_free(&other);
    shape_free(&plate);
    shape_free(&pair);
}

static void volume_leaves_out_cavities_and_open_shapes(void **state) {
    (void)state;
    shape hollow = {0}, open = {0};
    item_list found;
    add_box(&hollow, (vector3){0}, (vector3){4, 4, 4});
    add_box(&hollow, (vector3){3, 1, 1}, (vector3){-2, 2, 2});
    OK(items_find(&hollow, &found));
    assert_int_equal(found.part_count, 0);
    assert_float_equal(found.volume, 56, 1e-4);
    add_box(&open, (vector3){0}, unit);
    open.triangle_count -= 2;
    OK(items_find(&open, &found));
    assert_true(found.volume == 0);
    shape_free(&hollow);
    shape_free(&open);
}

static void place_box(shape *target, uint32_t *part, const char *name, vector3 low, vector3 size) {
    add_box(target, low, size);
    OK(shape_add_placing(target, part, name, target->triangle_count - 12, 12));
}

static void a_files_own_parts_keep_their_names_though_they_touch(void **state) {
    (void)state;
    shape assembly = {0};
    item_list found;
    uint32_t parts[] = {SHAPE_NEW_PART, SHAPE_NEW_PART, SHAPE_NEW_PART};
    place_box(&assembly, &parts[0], "speck", (vector3){900, 0, 0}, (vector3){0.01, 0.01, 0.01});
    place_box(&assembly, &parts[1], "beam", (vector3){0}, (vector3){9, 1, 1});
    place_box(&assembly, &parts[2], "post", (vector3){0, 0, 1}, (vector3){1, 1, 4});
    place_box(&assembly, &parts[2], "post", (vector3){8, 0, 1}, (vector3){1, 1, 4});
    OK(items_find(&assembly, &found));
    assert_int_equal(found.removed, ITEMS_STRAYS);
    assert_true(shape_parts_are_sound(&assembly));
    assert_int_equal(found.part_count, 2);
    assert_string_equal(found.parts[0].name, "beam");
    assert_string_equal(found.parts[1].name, "post");
    assert_int_equal(found.parts[1].count, 2);
    items_free(&found);
    shape_free(&assembly);
}

static void patches_of_one_surface_are_no_parts(void **state) {
    (void)state;
    shape halves = {0};
    item_list found;
    add_box(&halves, (vector3){0}, unit);
    for (size_t half = 0; half < 2; half++)
        OK(shape_add_placing(&halves, &(uint32_t){SHAPE_NEW_PART}, "half", 6 * half, 6));
    OK(items_find(&halves, &found));
    assert_int_equal(found.part_count, 0);
    assert_float_equal(found.volume, 1, 1e-6);
    shape_free(&halves);
}

static shape rows_of_blocks(int count, int kinds) {
    shape made = {0};
    for (int i = 0; i < count; i++) {
        int row = i / 150, kind = i % kinds, length = kind / 150;
        add_box(&made, (vector3){3 * (i % 150) - 225, 3 * row - 100, 0},
                (vector3){1 + kind % 150 / 150.0, 1, 2.5 + length / 40.0});
    }
    return made;
}

static void ten_thousand_placings_are_a_few_parts(void **state) {
    (void)state;
    shape plate = rows_of_blocks(10000, 4);
    item_list found;
    OK(items_find(&plate, &found));
    assert_int_equal(found.part_count, 4);
    assert_int_equal(found.parts[3].count, 2500);
    items_free(&found);
    shape_free(&plate);
}

static void too_many_parts_are_not_listed(void **state) {
    (void)state;
    shape plate = rows_of_blocks(SHAPE_MAX_PARTS + 200, SHAPE_MAX_PARTS + 200);
    item_list found;
    OK(items_find(&plate, &found));
    assert_true(found.too_many_parts);
    assert_int_equal(found.part_count, 0);
    shape_free(&plate);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_that_touch_or_overlap_are_one_thing),
        cmocka_unit_test(things_that_lie_apart_are_parts),
        cmocka_unit_test(machined_solids_stay_apart_though_they_share_vertices),
        cmocka_unit_test(a_part_has_its_own_measures_and_hash),
        cmocka_unit_test(volume_leaves_out_cavities_and_open_shapes),
        cmocka_unit_test(a_files_own_parts_keep_their_names_though_they_touch),
        cmocka_unit_test(patches_of_one_surface_are_no_parts),
        cmocka_unit_test(ten_thousand_placings_are_a_few_parts),
        cmocka_unit_test(too_many_parts_are_not_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
