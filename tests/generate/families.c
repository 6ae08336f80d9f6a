/* What holds for every member of every family. */
#include "../shape/support.h"

#include "generate/generate.h"
#include "generate/outline.h"

#include <limits.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BASIC = 10, RANDOM_FAMILIES = 3000 };

static shape member(int family, int seed) {
    shape made;
    expect_ok(generate_shape(family, random_seeded((uint64_t)seed), &made));
    return made;
}

static uint64_t hash_member(int family, int seed, uint64_t hash) {
    shape made;
    if (generate_shape(family, random_seeded((uint64_t)seed), &made) != SSK_OK || !made.vertices ||
        !made.triangles)
        return 0;
    hash = XXH64(made.vertices, made.vertex_count * sizeof *made.vertices, hash);
    hash = XXH64(made.triangles, made.triangle_count * sizeof *made.triangles, hash);
    shape_free(&made);
    return hash;
}

static int family_named(const char *wanted) {
    char name[GENERATE_NAME_SIZE];
    for (int family = 0; family < generate_family_count(); family++) {
        generate_family_name(family, name);
        if (!strcmp(name, wanted))
            return family;
    }
    fail_msg("no family is named %s", wanted);
    return 0;
}

static void the_first_ten_never_change(void **state) {
    uint64_t hash = 0;
    (void)state;
    for (int family = 0; family < BASIC; family++)
        for (int seed = 0; seed < 20; seed++)
            hash = hash_member(family, seed, hash);
    assert_int_equal(hash, 0x1486143e2c90ba5eU);
}

static void the_seed_alone_decides_a_member(void **state) {
    enum { FAMILIES = 1000 };
    uint64_t hashes[FAMILIES];
    (void)state;
#pragma omp parallel for num_threads(3) schedule(dynamic)
    for (int family = FAMILIES - 1; family >= 0; family--)
        hashes[family] = hash_member(family, 1, 0);
    for (int family = 0; family < FAMILIES; family++) {
        assert_int_equal(hashes[family], hash_member(family, 1, 0));
        assert_int_not_equal(hashes[family], hash_member(family, 2, 0));
    }
}

/* A closed surface runs along each edge once each way, so its edges' keys cancel. */
static void expect_solid(shape made, int family, int seed) {
    uint64_t edges = 0;
    double volume = 0;
    for (size_t v = 0; v < made.vertex_count; v++)
        if (!(vector3_length(vector3_load(made.vertices[v])) < 30))
            fail_msg("family %d, seed %d: a vertex is far off or not a number", family, seed);
    for (size_t t = 0; t < made.triangle_count; t++) {
        for (int c = 0; c < 3; c++) {
            uint64_t from = made.triangles[t][c], to = made.triangles[t][(c + 1) % 3];
            assert_true(from < made.vertex_count);
            edges += random_seeded(from << 32 | to).state - random_seeded(to << 32 | from).state;
        }
        volume += vector3_dot(shape_corner(&made, t, 0), shape_normal(&made, t));
    }
    if (edges || !(volume > 0) || made.triangle_count > 5000 || shape_area(&made) < 0.005)
        fail_msg("family %d, seed %d: %s, volume %g, area %g, %zu triangles", family, seed,
                 edges ? "open" : "closed", volume / 6, shape_area(&made), made.triangle_count);
    shape_free(&made);
}

static void members_are_closed_solids_of_modest_size(void **state) {
    int named = generate_family_count();
    (void)state;
    for (int family = BASIC; family < named + RANDOM_FAMILIES; family++)
        for (int seed = 0; seed < (family < named ? 12 : 1); seed++)
            expect_solid(member(family, family + seed), family, family + seed);
    expect_solid(member(INT_MAX, 0), INT_MAX, 0);
    for (int number = 0; number < RANDOM_FAMILIES; number++) {
        shape part;
        expect_ok(generate_machine_part((size_t)number, &part));
        expect_solid(part, -1, number);
    }
}

/* Area for the size, which moving and scaling leave alone. */
static double fullness(int family, int seed) {
    shape made = member(family, seed);
    float low[3], high[3];
    shape_bounds(&made, low, high);
    vector3 extent = vector3_sub(vector3_load(high), vector3_load(low));
    double measure = log(shape_area(&made) / vector3_dot(extent, extent));
    shape_free(&made);
    return measure;
}

static void members_differ_but_less_than_families(void **state) {
    int named = generate_family_count();
    double within = 0, between = 0;
    (void)state;
    for (int family = BASIC; family < named; family++) {
        double first = fullness(family, 0), spread = 0;
        for (int seed = 1; seed < 8; seed++)
            spread = fmax(spread, fabs(fullness(family, seed) - first));
        if (spread < 0.005)
            fail_msg("the members of family %d are all alike", family);
    }
    for (int family = named; family < named + 500; family++) {
        double first = fullness(family, 0);
        within += fabs(fullness(family, 1) - first);
        between += fabs(fullness(family + 1, 1) - first);
    }
    assert_true(within > between / 10 && within < between / 2);
}

/* How many faces the upright line through (x, y) meets. */
static int crossings(const shape *mesh, double x, double y) {
    int count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        int turns = 0;
        for (int c = 0; c < 3; c++) {
            vector3 a = shape_corner(mesh, t, c), b = shape_corner(mesh, t, (c + 1) % 3);
            double side = (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
            turns += (side > 0) - (side < 0);
        }
        count += abs(turns) == 3;
    }
    return count;
}

static void bores_go_through(void **state) {
    static const char *const names[] = {"bearing",   "bevel_gear",    "bushing", "flange",
                                        "handwheel", "hose_fitting",  "nut",     "pulley",
                                        "sprocket",  "straight_pipe", "washer",  "wing_nut"};
    (void)state;
    for (size_t n = 0; n < COUNT_OF(names); n++)
        for (int seed = 0; seed < 10; seed++) {
            shape made = member(family_named(names[n]), seed);
            int beside = 0;
            for (int step = 1; step < 100; step++)
                beside += crossings(&made, -0.01 * step, 0.003);
            assert_int_equal(crossings(&made, 0.011, 0.007), 0);
            assert_true(beside > 0);
            shape_free(&made);
        }
}

/* Holes of any place and size, on grids and off them; many miss the plate or overlap, and are left out. */
static void drill_at_random(pen p, outline *o) {
    if (MAYBE(0.5))
        outline_rounded(o, 1, ANY(0.3, 1), SOME(0, 2) / 2.0);
    else
        outline_gear(o, SOME(3, 20), 1, ANY(0.1, 0.5), 0.3);
    if (MAYBE(0.5))
        outline_drill_grid(o, SOME(1, 5), SOME(1, 4), 0.6, 0.4, ANY(0.03, 0.15));
    else
        outline_drill_circle(o, SOME(2, 8), 0.5, ANY(0.03, 0.2));
    for (int hole = 0; hole < 8; hole++) {
        p = varied(p, hole);
        outline_slot(o, ANY(-1, 1), ANY(-1, 1), ANY(0.02, 0.4), ANY(0.02, 0.2), SOME(0, 1));
    }
}

static int holes_seen;

static void check_plate(pen p) {
    outline o;
    drill_at_random(p, &o);
    draw_outline(p, &o, 0, 1);
    const shape *plate = &p.sheet->mesh;
    double wanted = 0, covered = 0;
    for (int loop = 0, start = 0; loop < o.loops; start = o.ends[loop++]) {
        vector3 middle = {0, 0, 0};
        for (int i = start, last = o.ends[loop] - 1; i < o.ends[loop]; last = i++) {
            wanted += o.points[last][0] * o.points[i][1] - o.points[last][1] * o.points[i][0];
            middle = vector3_step(middle, V(o.points[i][0], o.points[i][1], 0), 1.0 / (o.ends[loop] - start));
        }
        if (loop)
            assert_int_equal(crossings(plate, middle.x, middle.y), 0);
    }
    for (size_t t = 0; t < plate->triangle_count; t++)
        covered += fabs(shape_normal(plate, t).z);
    assert_float_equal(covered, 2 * wanted, 1e-4);
    holes_seen += o.loops - 1;
}

static void a_plate_covers_all_but_its_holes(void **state) {
    enum { PLATES = 1500 };
    (void)state;
    for (uint64_t seed = 0; seed < PLATES; seed++) {
        shape plate;
        expect_ok(pen_draw(check_plate, random_seeded(0), random_seeded(seed), &plate));
        shape_free(&plate);
    }
    assert_true(holes_seen > 3 * PLATES);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_first_ten_never_change),
                                       cmocka_unit_test(the_seed_alone_decides_a_member),
                                       cmocka_unit_test(members_are_closed_solids_of_modest_size),
                                       cmocka_unit_test(members_differ_but_less_than_families),
                                       cmocka_unit_test(bores_go_through),
                                       cmocka_unit_test(a_plate_covers_all_but_its_holes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
