/* Pairs of shapes, from the proposal to the verdict. SHAPESEEK_TEST_FAMILIES sets how many generated families
 * take part. */
#include "solids.h"

#include "base/memory.h"
#include "duplicates/relation.h"
#include "generate/generate.h"
#include "geometry/pose.h"
#include "shapeseek.h"

static int family_count(void) {
    const char *text = getenv("SHAPESEEK_TEST_FAMILIES");
    return text ? (int)strtol(text, NULL, 10) : 40;
}

static int family_at(int place) { return place * (generate_family_count() + 100) / family_count(); }

static verdict judge(const shape *a, const shape *b) {
    static const ssk_entry entry = {.path = "shape.off"};
    const shape *shapes[] = {a, b};
    specimen files[2];
    surface surfaces[2];
    for (int i = 0; i < 2; i++) {
        files[i] = (specimen){.entry = &entry, .facts.up = shapes[i]->up};
        OK(signature_take(shapes[i], &files[i].facts.whole.traits));
        OK(surface_create(shapes[i], &files[i].facts.whole.traits, surfaces + i));
    }
    verdict result = {0};
    if (signatures_may_match(surfaces[0].traits, surfaces[1].traits))
        OK(relate(files, surfaces, files + 1, surfaces + 1, &result));
    surface_free(surfaces);
    surface_free(surfaces + 1);
    return result;
}

enum { SHUFFLED = 1, SPLIT = 2, ROUNDED = 4, DISGUISES = 8 };

static shape disguised(const shape *source, int disguise, uint64_t seed) {
    random_stream random = random_seeded(seed);
    shape made = copy_of(source);
    if (disguise & SPLIT)
        split(&made, &random);
    if (disguise & SHUFFLED)
        shuffle(&made, &random);
    shape_turn_at_random(&made, random);
    stretch(&made, 2.5, 2.5, 2.5);
    if (disguise & ROUNDED)
        round_to(&made, 0.001);
    return made;
}

/* In every disguise and both orders. Frees the shapes. */
static void expect(const char *name, match_kind wanted, shape a, shape b) {
    for (int disguise = 0; disguise < DISGUISES; disguise++) {
        shape other = disguised(&b, disguise, (uint64_t)disguise + a.vertex_count);
        match_kind there = judge(&a, &other).kind, back = judge(&other, &a).kind;
        if (there != wanted || back != wanted)
            fail_msg("%s in disguise %d: %d and %d instead of %d", name, disguise, there, back, wanted);
        shape_free(&other);
    }
    shape_free(&a);
    shape_free(&b);
}

#define EXPECT(wanted, a, b) expect(#a " and " #b, wanted, a, b)
#define EXPECT_OWN_COPY(a) expect(#a, MATCH_COPY, a, a) /* evaluated twice, to make two */
#define WHEEL(...) wheel((wheel_form){__VA_ARGS__})

static shape mirrored(shape source) { return scaled(source, -1, 1, 1); }

/* As they are, in both orders. Frees the shapes. */
static verdict judged(shape a, shape b) {
    verdict there = judge(&a, &b);
    assert_int_equal(judge(&b, &a).kind, there.kind);
    shape_free(&a);
    shape_free(&b);
    return there;
}

static void finds_copies_whose_axes_tie(void **state) {
    (void)state;
    EXPECT_OWN_COPY(box(1, 1, 1));
    EXPECT_OWN_COPY(box(1, 1, 3));
    EXPECT_OWN_COPY(box(1, 1.01, 1.02));
    EXPECT_OWN_COPY(box(1, 1, 0));
    EXPECT_OWN_COPY(ball(0));
    EXPECT_OWN_COPY(ball(3));
    EXPECT_OWN_COPY(WHEEL(3, .height = 1));
    EXPECT_OWN_COPY(WHEEL(48, .height = 0));
    EXPECT_OWN_COPY(WHEEL(48, .height = 40));
    EXPECT_OWN_COPY(WHEEL(48, .height = sqrt(3))); /* all three tie */
    EXPECT_OWN_COPY(WHEEL(4 * 37, .height = 0.2, .bore = 0.2, .tooth = 0.1));
    EXPECT_OWN_COPY(WHEEL(4 * 37, .height = 0.2, .bore = 0.2, .tooth = 0.1, .keyway = 0.03));
    EXPECT_OWN_COPY(plate(5, 0.1, 0));
}

static void finds_other_tessellations(void **state) {
    (void)state;
    EXPECT(MATCH_COPY, ball(3), ball(4));
    for (int sides = 18; sides <= 48; sides += 6) {
        shape coarse = WHEEL(sides, .height = 3, .bore = 0.4), fine = WHEEL(100, .height = 3, .bore = 0.4);
        shape turned = disguised(&fine, SHUFFLED, 1);
        verdict result = judge(&coarse, &fine);
        assert_int_equal(result.relations, SSK_COPY_RETRIANGULATED);
        assert_int_equal(judge(&turned, &coarse).kind, MATCH_COPY);
        shape_free(&coarse);
        shape_free(&fine);
        shape_free(&turned);
    }
}

static void parts_local_differences(void **state) {
    (void)state;
    EXPECT(MATCH_NONE, plate(3, 0.03, 0.05), plate(7, 0.03, 0.05));
    EXPECT(MATCH_NONE, plate(3, 0.03, 0.05), plate(5, 0.03, 0.05));
    EXPECT(MATCH_NONE, plate(3, 0.03, 0), plate(7, 0.03, 0));
    EXPECT(MATCH_COPY, plate(0, 0, 0), box(3, 2, 0));
    EXPECT(MATCH_NONE, plate(1, 0.03, 0), box(3, 2, 0));
    EXPECT(MATCH_NONE, plate(3, 0.1, 0.05), plate(3, 0.105, 0.05));
    EXPECT(MATCH_NONE, plate(3, 0.1, 0.02), plate(3, 0.1, 0.021));
    EXPECT(MATCH_NONE, bracket(1), bracket(1.05));
    EXPECT(MATCH_NONE, WHEEL(32, .height = 100), WHEEL(32, .height = 105));
    EXPECT(MATCH_NONE, WHEEL(8, .height = 2), WHEEL(64, .height = 2));
    EXPECT(MATCH_NONE, WHEEL(32, .height = 0.2, .bore = 0.4), WHEEL(36, .height = 0.2, .bore = 0.42));
    EXPECT(MATCH_NONE, WHEEL(4 * 60, .height = 0.2, .tooth = 0.05),
           WHEEL(4 * 61, .height = 0.2, .tooth = 0.05));
    EXPECT(MATCH_NONE, WHEEL(96, .height = 1, .bore = 0.2),
           WHEEL(96, .height = 1, .bore = 0.2, .keyway = 0.03));
}

/* Lengths below are millimetres. */
static shape tube(int sides, double diameter, double wall, double length) {
    return scaled(WHEEL(sides, .height = length, .bore = 1 - 2 * wall / diameter), diameter / 2, diameter / 2,
                  1);
}

static shape rod(int sides) { return scaled(WHEEL(sides, .height = 3000), 4, 4, 1); }

static shape angle_iron(double wall) {
    return joined(box(40, wall, 6000), box(wall, 40, 6000), 1, (vector3){0});
}

static shape two_apart(shape one, double scale) {
    shape other = copy_of(&one);
    return joined(joined((shape){0}, one, scale, (vector3){0}), other, scale, (vector3){10000, 0, 0});
}

static shape centred_cube(void) { return joined((shape){0}, box(2, 2, 2), 1, (vector3){-1, -1, -1}); }

static void follows_the_thin_dimension(void **state) {
    (void)state;
    for (int sides = 32; sides <= 64; sides += 16) {
        assert_int_equal(judged(tube(32, 114.3, 3.0, 6000), tube(sides, 114.3, 3.6, 6000)).kind, MATCH_NONE);
        assert_int_equal(judged(tube(32, 114.3, 3.0, 6000), tube(sides, 114.3, 3.0, 6000)).kind, MATCH_COPY);
    }
    assert_int_equal(judged(tube(4, 141.4, 3.0 * M_SQRT2, 6000), tube(4, 141.4, 3.5 * M_SQRT2, 6000)).kind,
                     MATCH_NONE);
    assert_int_equal(judged(angle_iron(3.0), angle_iron(3.5)).kind, MATCH_NONE);
    assert_int_equal(judged(rod(48), rod(6)).kind, MATCH_NONE);
    assert_int_equal(judged(two_apart(centred_cube(), 1), two_apart(ball(2), 1.4)).kind, MATCH_NONE);
    /* The same in metres, in files that do not say so. */
    assert_int_equal(judged(scaled(tube(32, 114.3, 3.0, 6000), 1e-3, 1e-3, 1e-3),
                            scaled(tube(48, 114.3, 3.6, 6000), 1e-3, 1e-3, 1e-3))
                         .kind,
                     MATCH_NONE);
    EXPECT_OWN_COPY(tube(32, 114.3, 3.0, 6000));
    EXPECT_OWN_COPY(angle_iron(3.0));
}

static shape block_with_boss(double size, int sides, double offset) {
    return joined(box(size, 0.7 * size, 0.4 * size), WHEEL(sides, .height = 0.5), 20,
                  (vector3){0.3 * size + offset, 0.3 * size, 0.4 * size});
}

static void sees_a_fifth_of_a_millimetre(void **state) {
    (void)state;
    for (int size = 100; size <= 1600; size *= 4)
        for (int sides = 20; sides <= 60; sides += 20) {
            assert_int_equal(judged(block_with_boss(size, 20, 0), block_with_boss(size, sides, 0)).kind,
                             MATCH_COPY);
            assert_int_equal(judged(block_with_boss(size, 20, 0), block_with_boss(size, sides, 0.2)).kind,
                             MATCH_NONE);
        }
}

/* A CAD file's mesh has few triangles on a small curved face, as here with `levels` of 1. */
static shape knob(int levels, double height, double offset) {
    shape made = joined(box(30, 20, height), ball(levels), 0.5, (vector3){8 + offset, 6, 10});
    made.deflection = levels == 1 ? 0.06 : 0;
    return made;
}

static void allows_for_the_mesher_on_curved_faces_alone(void **state) {
    (void)state;
    assert_int_equal(judged(knob(1, 10, 0), knob(3, 10, 0)).kind, MATCH_COPY);
    assert_int_equal(judged(knob(1, 10, 0), knob(3, 10, 0.05)).kind, MATCH_NONE);
    assert_int_equal(judged(knob(1, 10, 0), knob(3, 10.04, 0)).kind, MATCH_NONE);
}

static void never_scales_by_nearly_one(void **state) {
    (void)state;
    verdict rounded = judged(bracket(2), scaled(bracket(2), 0.9998, 0.9998, 0.9998));
    assert_int_equal(rounded.kind, MATCH_COPY);
    assert_false(rounded.relations & SSK_COPY_SCALED);
    assert_int_equal(judged(tube(32, 20, 3, 6000), tube(32, 20, 3, 6002)).kind, MATCH_NONE);
    verdict shrunk = judged(bracket(2), scaled(bracket(2), 1.005, 1.005, 1.005));
    assert_true(shrunk.relations & SSK_COPY_SCALED);
    assert_float_equal(shrunk.scale, 1.005, 1e-5);
}

static shape reduced_from(double area) {
    shape made = bracket(2);
    made.original = (shape_measures){.triangles = 3000000, .points = 1500000, .area = area};
    return made;
}

static void looks_behind_a_reduced_mesh(void **state) {
    (void)state;
    assert_int_equal(judged(reduced_from(2500), reduced_from(2500)).kind, MATCH_COPY);
    assert_int_equal(judged(reduced_from(2500), reduced_from(2500.1)).kind, MATCH_NONE);
}

static void tells_hands_apart(void **state) {
    (void)state;
    EXPECT(MATCH_MIRROR, bracket(2), mirrored(bracket(2)));
    EXPECT(MATCH_COPY, plate(3, 0.2, 0.1), mirrored(plate(3, 0.2, 0.1)));
    EXPECT(MATCH_COPY, box(1, 2, 3), mirrored(box(1, 2, 3)));
}

static void matches_clouds_point_for_point(void **state) {
    (void)state;
    EXPECT_OWN_COPY(cloud_of(ball(3)));
    EXPECT_OWN_COPY(cloud_of(plate(3, 0.2, 0)));
    EXPECT(MATCH_MIRROR, cloud_of(bracket(2)), mirrored(cloud_of(bracket(2))));
    EXPECT(MATCH_NONE, cloud_of(ball(3)), cloud_of(ball(4)));
    EXPECT(MATCH_NONE, ball(3), cloud_of(ball(3)));
}

static void finds_generated_copies_and_no_near_misses(void **state) {
    (void)state;
    int failures = 0;
    for (int i = 0; i < family_count(); i++) {
        shape original = generated(family_at(i)), near = copy_of(&original);
        stretch(&near, i % 3 == 0 ? 1.05 : 1, i % 3 == 1 ? 1.05 : 1, i % 3 == 2 ? 1.05 : 1);
        shape copy = disguised(&original, i % DISGUISES, 1), miss = disguised(&near, i % DISGUISES, 2);
        verdict result = judge(&original, &copy);
        unsigned wanted = SSK_COPY_TURNED | SSK_COPY_SCALED | (i & SPLIT ? SSK_COPY_RETRIANGULATED : 0);
        if (result.kind != MATCH_COPY || result.relations != wanted || fabs(result.scale - 2.5) > 0.005 ||
            judge(&original, &miss).kind != MATCH_NONE) {
            print_message("family %d, disguise %d: kind %d, relations %u, scale %g\n", family_at(i),
                          i % DISGUISES, result.kind, result.relations, result.scale);
            failures++;
        }
        shape_free(&original);
        shape_free(&near);
        shape_free(&copy);
        shape_free(&miss);
    }
    assert_int_equal(failures, 0);
}

static void knows_units_and_up_axes(void **state) {
    (void)state;
    shape print = bracket(2), scene = bracket(2);
    shape_transform(&scene, (vector3[]){{0.001, 0, 0}, {0, 0, 0.001}, {0, -0.001, 0}});
    verdict unstated = judge(&print, &scene);
    assert_int_equal(unstated.relations, SSK_COPY_TURNED | SSK_COPY_SCALED);
    assert_float_equal(unstated.scale, 0.001, 1e-8);

    scene.metres = 1;
    scene.up = SSK_UP_Y;
    assert_int_equal(judge(&print, &scene).relations, SSK_COPY_CONVERTED);
    assert_int_equal(judge(&scene, &print).relations, SSK_COPY_CONVERTED);

    print.metres = 0.01;
    verdict stated = judge(&scene, &print);
    assert_int_equal(stated.relations, SSK_COPY_CONVERTED | SSK_COPY_SCALED);
    assert_float_equal(stated.scale, 10, 1e-4);

    /* A model at a tenth of the size is no conversion to centimetres. */
    shape model = scaled(bracket(2), 0.1, 0.1, 0.1), whole = bracket(2);
    whole.metres = 0.001;
    verdict tenth = judged(whole, model);
    assert_true(tenth.relations & SSK_COPY_SCALED);
    assert_float_equal(tenth.scale, 0.1, 1e-6);
    shape_free(&print);
    shape_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_copies_whose_axes_tie),
                                       cmocka_unit_test(finds_other_tessellations),
                                       cmocka_unit_test(parts_local_differences),
                                       cmocka_unit_test(follows_the_thin_dimension),
                                       cmocka_unit_test(sees_a_fifth_of_a_millimetre),
                                       cmocka_unit_test(allows_for_the_mesher_on_curved_faces_alone),
                                       cmocka_unit_test(never_scales_by_nearly_one),
                                       cmocka_unit_test(looks_behind_a_reduced_mesh),
                                       cmocka_unit_test(tells_hands_apart),

                                       cmocka_unit_test(matches_clouds_point_for_point),
                                       cmocka_unit_test(finds_generated_copies_and_no_near_misses),
                                       cmocka_unit_test(knows_units_and_up_axes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
