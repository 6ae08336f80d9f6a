/* The principal pose, and what the views hide. */
#include "../shape/support.h"

#include "base/memory.h"
#include "generate/generate.h"
#include "generate/parts.h"
#include "geometry/pose.h"
#include "sample/sample.h"

static const sample_settings settings = {.points = 200,
                                         .candidates = 4,
                                         .views = 6,
                                         .side = 48,
                                         .supersample = 1,
                                         .shading = SHADING_DEPTH,
                                         .rig = RIG_CUBE,
                                         .pose = POSE_PRINCIPAL,
                                         .visible = true};

/* Cuts every third triangle in two. */
static void retriangulate(shape *mesh) {
    for (size_t t = 0, count = mesh->triangle_count; t < count; t += 3) {
        uint32_t added = (uint32_t)mesh->vertex_count, second = mesh->triangles[t][1];
        expect_ok(shape_add_vertex(
            mesh, vector3_step(vector3_scale(shape_corner(mesh, t, 0), 0.3), shape_corner(mesh, t, 1), 0.7)));
        expect_ok(shape_add_triangle(mesh, added, second, mesh->triangles[t][2]));
        mesh->triangles[t][1] = added;
    }
}

/* Whether a turned, mirrored, scaled and retriangulated copy gets the same bounds. */
static bool poses_alike(shape *original, uint64_t seed) {
    shape copy = {0};
    for (size_t i = 0; i < original->vertex_count; i++)
        expect_ok(shape_add_vertex(&copy, vector3_scale(vector3_load(original->vertices[i]), -37)));
    for (size_t t = 0; t < original->triangle_count; t++)
        expect_ok(shape_add_triangle(&copy, original->triangles[t][0], original->triangles[t][1],
                                     original->triangles[t][2]));
    retriangulate(&copy);
    shape_turn_at_random(&copy, random_seeded(seed));
    float low[3], high[2][3];
    shape *both[] = {original, &copy};
    for (int i = 0; i < 2; i++) {
        sample_pose(&settings, both[i], SSK_UP_Z);
        shape_bounds(both[i], low, high[i]);
        shape_free(both[i]);
    }
    return vector3_length(vector3_sub(vector3_load(high[0]), vector3_load(high[1]))) < 0.02;
}

static void copies_get_one_pose(void **state) {
    (void)state;
    int alike = 0;
    for (int family = 0; family < 600; family++) {
        shape made = {0};
        expect_ok(generate_shape(family, random_seeded(1), &made));
        alike += poses_alike(&made, (uint64_t)family);
    }
    assert_in_range(alike, 588, 600);
}

static void tied_axes_follow_the_sides(void **state) {
    (void)state;
    static const vector3 sizes[] = {{1, 1, 1}, {1, 1, 3}, {1, 1, 0.2}, {1, 1.02, 0.98}};
    for (uint64_t seed = 0; seed < 40; seed++) {
        assembly work = {0};
        vector3 size = sizes[seed % COUNT_OF(sizes)];
        part_box(&work, 0, 0, 0, size);
        shape_turn_at_random(&work.mesh, random_seeded(seed));
        sample_pose(&settings, &work.mesh, SSK_UP_Z);
        float low[3], high[3];
        shape_bounds(&work.mesh, low, high);
        assert_float_equal(high[0] * high[1] * high[2],
                           size.x * size.y * size.z / pow(vector3_length(size), 3), 2e-3);
        shape_free(&work.mesh);
        polygon_splitter_free(&work.splitter);
    }
}

/* Around Z, with `radii` repeated `repeats` times; a cone if the top is narrow. */
static shape prism(const double *radii, int count, int repeats, double height, double top, double twist) {
    shape made = {0};
    uint32_t sides = (uint32_t)(count * repeats);
    for (uint32_t i = 0; i < 2 * sides + 2; i++) {
        uint32_t side = i / 2;
        double angle = 2 * M_PI * side / sides + i % 2 * twist;
        double radius = side == sides ? 0 : radii[side % count] * (i % 2 ? top : 1);
        expect_ok(
            shape_add_vertex(&made, (vector3){radius * cos(angle), radius * sin(angle), i % 2 * height}));
    }
    for (uint32_t i = 0; i < 2 * sides; i += 2) {
        uint32_t next = (i + 2) % (2 * sides);
        expect_ok(shape_add_triangle(&made, i, next, next + 1));
        expect_ok(shape_add_triangle(&made, i, next + 1, i + 1));
        expect_ok(shape_add_triangle(&made, 2 * sides, next, i));
        expect_ok(shape_add_triangle(&made, 2 * sides + 1, i + 1, next + 1));
    }
    return made;
}

static shape symmetric(int kind) {
    static const double round[] = {1}, teeth[] = {1, 1, 0.75, 0.75}, ratchet[] = {1, 0.65, 0.3};
    switch (kind) {
    case 0: /* an octahedron */
        return prism(round, 1, 3, M_SQRT2, 1, -M_PI / 3);
    case 1: /* a tetrahedron */
        return prism(round, 1, 3, M_SQRT2, 0, 0);
    case 2: /* a cube */
        return prism(round, 1, 4, M_SQRT2, 1, 0);
    case 3: /* a hexagonal nut's blank, whose three axes tie */
        return prism(round, 1, 6, 1.6, 1, 0);
    case 4:
        return prism(round, 1, 32, 3, 1, 0);
    case 5:
        return prism(round, 1, 4, 0.1, 1, 0);
    case 6:
        return prism(teeth, 4, 11, 0.3, 1, 0);
    default:
        return prism(ratchet, 3, 4, 0.2, 1, 0);
    }
}

static void symmetric_shapes_get_one_pose(void **state) {
    (void)state;
    for (int kind = 0; kind < 8; kind++) {
        shape first = symmetric(kind);
        sample_pose(&settings, &first, SSK_UP_Z);
        for (uint64_t seed = 0; seed < 12; seed++) {
            shape turned = symmetric(kind);
            retriangulate(&turned);
            shape_turn_at_random(&turned, random_seeded(seed));
            sample_pose(&settings, &turned, SSK_UP_Z);
            for (size_t v = 0; v < first.vertex_count - 2; v++) { /* the caps' middles are no corners */
                double nearest = INFINITY;
                for (size_t other = 0; other < first.vertex_count; other++)
                    nearest =
                        fmin(nearest, vector3_length(vector3_sub(vector3_load(first.vertices[v]),
                                                                 vector3_load(turned.vertices[other]))));
                if (nearest > 1e-3)
                    fail_msg("shape %d, turn %d: a vertex moved by %g", kind, (int)seed, nearest);
            }
            shape_free(&turned);
        }
        shape_free(&first);
    }
}

static void inner_faces_give_no_points(void **state) {
    (void)state;
    assembly work = {0};
    part_box(&work, 0, 0, -1, (vector3){2, 2, 2});
    part_box(&work, 0, 0, -0.5, (vector3){1, 1, 1});
    for (int visible = 0; visible < 2; visible++) {
        sample_settings own = settings;
        sampler *buffers;
        float points[200][3];
        uint8_t views[6 * 48 * 48];
        own.visible = visible;
        expect_ok(sampler_create(&own, &buffers));
        expect_ok(sample_shape(buffers, &work.mesh, SSK_UP_Z, 1, points[0], views));
        int inner = 0;
        for (int i = 0; i < own.points; i++)
            inner += fmaxf(fmaxf(fabsf(points[i][0]), fabsf(points[i][1])), fabsf(points[i][2])) < 0.4F;
        assert_true(visible ? inner == 0 : inner > 20);
        sampler_free(buffers);
    }
    shape_free(&work.mesh);
    polygon_splitter_free(&work.splitter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_get_one_pose), cmocka_unit_test(tied_axes_follow_the_sides),
        cmocka_unit_test(symmetric_shapes_get_one_pose), cmocka_unit_test(inner_faces_give_no_points)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
