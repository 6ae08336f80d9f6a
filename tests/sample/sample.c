/* Points and views: their geometry, and that nothing but the shape and the settings decides them. */
#include "../shape/support.h"

#include "generate/generate.h"
#include "generate/parts.h"
#include "sample/points.h"
#include "sample/sample.h"
#include "simd.h"

enum { POINTS = 256, VIEWS = 4, SIDE = 61, PIXELS = VIEWS * SIDE * SIDE, BRACKET = 3, MUG = 7 };

typedef struct {
    float points[POINTS][3];
    uint8_t views[VIEWS][SIDE][SIDE];
} sample;

static const sample_settings plain = {
    .points = POINTS, .candidates = 4, .views = VIEWS, .side = SIDE, .supersample = 1, .elevation = 30};

static sample take(const shape *source, sample_settings settings, int threads) {
    sample taken;
    sampler *buffers;
    expect_ok(sampler_create(&settings, &buffers));
    expect_ok(sample_points(buffers, source, NULL, (float *)taken.points));
    expect_ok(sample_views(buffers, source, threads, (uint8_t *)taken.views));
    sampler_free(buffers);
    return taken;
}

static shape generated(int family) {
    shape made;
    expect_ok(generate_shape(family, random_seeded(3), &made));
    shape_normalise(&made, SSK_UP_Z);
    return made;
}

static shape cloud_of(const shape *mesh, int count) {
    point_pool pool = {0};
    shape cloud = {0};
    expect_ok(pool_reset(&pool, 2 * count));
    pool_draw_surface(&pool, mesh, 2 * count);
    pool_choose(&pool, count);
    for (int i = 0; i < count; i++)
        expect_ok(shape_add_vertex(&cloud, pool_chosen(&pool, i)));
    pool_free(&pool);
    return cloud;
}

static int pixels_apart(const sample *a, const sample *b, int tolerance) {
    int count = 0;
    for (int i = 0; i < PIXELS; i++)
        count += abs(((const uint8_t *)a->views)[i] - ((const uint8_t *)b->views)[i]) > tolerance;
    return count;
}

static void tiers_and_threads_agree(void **state) {
    simd_kernels best = simd;
    shape sources[3] = {generated(MUG)};
    sources[1] = cloud_of(sources, 100);
    sources[2] = cloud_of(sources, 1500);
    (void)state;
    for (int variant = 0; variant < 12; variant++) {
        sample_settings settings = plain;
        settings.supersample = 1 + variant % 4;
        settings.shading = variant % 2;
        settings.framing = variant / 6;
        sample wanted = take(sources + variant % 3, settings, 1);
        for (int tier = 0; simd_tier(tier, &simd); tier++) {
            sample found = take(sources + variant % 3, settings, 1 + tier);
            assert_memory_equal(found.points, wanted.points, sizeof found.points);
            assert_int_equal(pixels_apart(&found, &wanted, 0), 0);
        }
        simd = best;
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        shape_free(sources + i);
}

static void expect_farthest_order(const sample *taken) {
    double last_gap = INFINITY, radius = 0;
    vector3 sum = {0};
    for (int i = 0; i < POINTS; i++) {
        vector3 p = vector3_load(taken->points[i]);
        double gap = INFINITY;
        for (int j = 0; j < i; j++)
            gap = fmin(gap, vector3_length(vector3_sub(p, vector3_load(taken->points[j]))));
        assert_true(gap > 0.01 && gap <= last_gap + 1e-5);
        last_gap = gap;
        radius = fmax(radius, vector3_length(p));
        sum = vector3_add(sum, p);
    }
    assert_true(fabs(radius - 1) < 1e-6 && vector3_length(sum) < 1e-4);
}

static void points_are_spread_even_from_a_small_cloud(void **state) {
    shape mesh = generated(MUG), cloud = cloud_of(&mesh, 50);
    (void)state;
    sample taken = take(&mesh, plain, 1);
    expect_farthest_order(&taken);
    /* Copies make it large enough, but add nothing. */
    for (size_t i = 0; i < POINTS; i++)
        expect_ok(shape_add_vertex(&cloud, vector3_load(cloud.vertices[i])));
    taken = take(&cloud, plain, 1);
    expect_farthest_order(&taken);
    shape_free(&mesh);
    shape_free(&cloud);
}

static void candidates_follow_area(void **state) {
    shape two = {.vertices = (float[][3]){{0, 0, 0}, {-1, 0, 0}, {3, 0, 0}, {0, 1, 0}},
                 .triangles = (uint32_t[][3]){{0, 1, 3}, {0, 0, 1}, {0, 2, 3}},
                 .vertex_count = 4,
                 .triangle_count = 3};
    point_pool pool = {0};
    int on_small = 0;
    (void)state;
    expect_ok(pool_reset(&pool, 1000));
    pool_draw_surface(&pool, &two, 1000);
    for (int i = 0; i < pool.count; i++)
        on_small += pool.columns[i] < 0;
    assert_int_equal(on_small, 250);
    pool_free(&pool);
}

static void a_box_covers_exactly_its_pixels(void **state) {
    assembly work = {0};
    sample_settings level = plain;
    (void)state;
    /* Y is up. The diagonal is 7, and the edges fall between pixel centres. */
    part_box(&work, 5, 5, 5, (vector3){2, 6, 3});
    shape_normalise(&work.mesh, SSK_UP_Y);
    level.elevation = 0;
    sample phong = take(&work.mesh, level, 1);
    level.shading = SHADING_DEPTH;
    sample depth = take(&work.mesh, level, 1);
    for (int i = 0; i < PIXELS; i++) {
        int v = i / (SIDE * SIDE), y = i / SIDE % SIDE, x = i % SIDE;
        bool inside =
            abs(x - SIDE / 2) < (v % 2 ? 2 : 3) * SIDE / 14.0 && abs(y - SIDE / 2) < 6 * SIDE / 14.0;
        assert_in_range(phong.views[v][y][x], inside ? 229 : 255, inside ? 230 : 255);
        assert_int_equal(depth.views[v][y][x], !inside ? 0 : v % 2 ? 191 : 176);
    }
    shape_free(&work.mesh);
    polygon_splitter_free(&work.splitter);
}

static void cameras_go_from_x_toward_y_with_z_up(void **state) {
    shape sail = {.vertices = (float[][3]){{0.3F, 0.2F, 0.2F}, {0.2F, 0.7F, 0.2F}, {0.6F, 0.2F, 0.7F}},
                  .triangles = (uint32_t[][3]){{0, 1, 2}},
                  .vertex_count = 3,
                  .triangle_count = 1};
    sample_settings level = plain;
    int drawn[VIEWS] = {0};
    (void)state;
    level.elevation = 0;
    sample taken = take(&sail, level, 1);
    for (int i = 0; i < PIXELS; i++) {
        int v = i / (SIDE * SIDE), y = i / SIDE % SIDE, x = i % SIDE;
        if (taken.views[v][y][x] != 255) {
            assert_true(y < SIDE / 2 && (x > SIDE / 2) == (v == 0 || v == 3));
            drawn[v]++;
        }
    }
    assert_true(drawn[0] && drawn[1] && drawn[0] == drawn[2] && drawn[1] == drawn[3]);
}

static void tight_views_are_centred_and_full(void **state) {
    shape mesh = generated(MUG);
    sample_settings tight = plain;
    (void)state;
    tight.framing = FRAMING_TIGHT;
    sample taken = take(&mesh, tight, 1);
    for (int v = 0; v < VIEWS; v++) {
        int left = SIDE, right = 0, top = SIDE, bottom = 0;
        for (int i = 0; i < SIDE * SIDE; i++)
            if (taken.views[v][i / SIDE][i % SIDE] != 255) {
                left = MIN(left, i % SIDE);
                right = MAX(right, i % SIDE);
                top = MIN(top, i / SIDE);
                bottom = i / SIDE;
            }
        assert_in_range(MAX(right - left, bottom - top) + 1, SIDE * 9 / 10, SIDE - 2);
        assert_true(abs(left + right - SIDE + 1) <= 1 && abs(top + bottom - SIDE + 1) <= 1);
    }
    shape_free(&mesh);
}

static void a_cloud_looks_like_its_mesh(void **state) {
    shape mesh = generated(BRACKET), cloud = cloud_of(&mesh, 4000);
    sample_settings depth = plain;
    (void)state;
    depth.shading = SHADING_DEPTH;
    sample solid = take(&mesh, depth, 1), splatted = take(&cloud, depth, 1);
    assert_in_range(pixels_apart(&solid, &splatted, 12), 0, PIXELS / 25);
    shape_free(&mesh);
    shape_free(&cloud);
}

static void the_last_triangles_of_a_large_mesh_are_drawn(void **state) {
    shape mesh = generated(MUG), large = {.vertices = mesh.vertices, .vertex_count = mesh.vertex_count};
    (void)state;
    for (int t = 0; t < 300000; t++)
        expect_ok(shape_add_triangle(&large, 0, 0, 0));
    for (size_t t = 0; t < mesh.triangle_count; t++)
        expect_ok(
            shape_add_triangle(&large, mesh.triangles[t][0], mesh.triangles[t][1], mesh.triangles[t][2]));
    sample wanted = take(&mesh, plain, 1), found = take(&large, plain, 2);
    assert_int_equal(pixels_apart(&wanted, &found, 0), 0);
    free(large.triangles);
    shape_free(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(tiers_and_threads_agree),
                                       cmocka_unit_test(points_are_spread_even_from_a_small_cloud),
                                       cmocka_unit_test(candidates_follow_area),
                                       cmocka_unit_test(a_box_covers_exactly_its_pixels),
                                       cmocka_unit_test(cameras_go_from_x_toward_y_with_z_up),
                                       cmocka_unit_test(tight_views_are_centred_and_full),
                                       cmocka_unit_test(a_cloud_looks_like_its_mesh),
                                       cmocka_unit_test(the_last_triangles_of_a_large_mesh_are_drawn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
