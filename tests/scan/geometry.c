/* Scenes are split into their objects, and models are laid on scans. */
#include "../shape/support.h"
#include "tables.h"

#include "base/memory.h"
#include "sample/points.h"
#include "scan/packing.h"
#include "scan/rank.h"
#include "scan/scene.h"

#define OK(call) assert_int_equal(call, SSK_OK)

static table_scan table;
static scan_scene scene;
static surfel_model models[3];
static const sensor_flaws noisy = {.noise = 0.5F, .rounding = 1, .steep = 0.15F, .flying = 0.1F};
static const sensor_setup close_up = {
    .flaws = {.noise = 0.3F, .steep = 0.15F}, .pixels = 110, .distance = 10};

static void add_box(shape *mesh, vector3 low, vector3 size) {
    static const uint32_t faces[][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (int c = 0; c < 8; c++)
        OK(shape_add_vertex(
            mesh, vector3_add(low, (vector3){c & 1 ? size.x : 0, c & 2 ? size.y : 0, c & 4 ? size.z : 0})));
    for (int f = 0; f < 6; f++)
        for (int t = 1; t < 3; t++)
            OK(shape_add_triangle(mesh, first + faces[f][0], first + faces[f][t], first + faces[f][t + 1]));
}

/* It has no symmetry. */
static shape crank(double hand) {
    shape mesh = {.origin = {1000, -20, 3}};
    add_box(&mesh, (vector3){0, 0, 0}, (vector3){60, 12, 12});
    add_box(&mesh, (vector3){0, hand > 0 ? 12 : -24, 0}, (vector3){14, 24, 12});
    add_box(&mesh, (vector3){44, 0, 12}, (vector3){16, 12, 18});
    return mesh;
}

static shape box(double x, double y, double z) {
    shape mesh = {0};
    add_box(&mesh, (vector3){0}, (vector3){x, y, z});
    return mesh;
}

static shape whole_cloud(const shape *mesh, int count) {
    point_pool pool = {0};
    shape cloud = {0};
    OK(pool_reset(&pool, count));
    pool_draw_surface(&pool, mesh, count);
    for (int i = 0; i < count; i++)
        OK(shape_add_vertex(&cloud, pool_point(&pool, i)));
    pool_free(&pool);
    memcpy(cloud.origin, mesh->origin, sizeof cloud.origin);
    return cloud;
}

static size_t count_objects(const shape *cloud) {
    OK(scene_split(cloud, &scene));
    size_t count = scene.count;
    scene_objects_free(&scene);
    return count;
}

/* The farthest that `matrix` takes a corner from where `truth` does, in the mesh's units. */
static double pose_error(const shape *mesh, double matrix[4][4], const pose *truth) {
    double most = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        vector3 at = vector3_load(mesh->vertices[v]), gap = pose_apply(truth, at);
        at = vector3_add(at, (vector3){mesh->origin[0], mesh->origin[1], mesh->origin[2]});
        for (int row = 0; row < 3; row++) {
            const double *m = matrix[row];
            gap = vector3_step(gap, unit_axes[row], -vector3_dot((vector3){m[0], m[1], m[2]}, at) - m[3]);
        }
        most = MAX(most, vector3_length(gap) / truth->scale);
    }
    return most;
}

static void rank(const shape *cloud, const scan_setting *setting, rank_options options,
                 scan_candidate *candidates, size_t count) {
    scan_target *target;
    OK(scan_target_create(cloud, setting, &target));
    for (size_t i = 0; i < count; i++)
        candidates[i] = (scan_candidate){.model = &models[i], .tag = i};
    OK(scan_rank(target, &options, candidates, count));
    free(target);
}

static void three_things_are_split_in_any_axes(void **state) {
    (void)state;
    shape meshes[] = {crank(1), box(60, 40, 1.5), box(8, 8, 40)}, cloud;
    for (uint64_t seed = 0; seed < 4; seed++) {
        OK(table_scan_make(meshes, 3, seed % 2, &noisy, random_seeded(seed), &table));
        OK(depth_to_cloud(&table.seen, &cloud));
        assert_int_equal(count_objects(&cloud), 3);
        shape_turn_at_random(&cloud, random_seeded(seed));
        OK(scene_split(&cloud, &scene));
        assert_int_equal(scene.count, 3);
        assert_true(scene.objects[0].cloud.vertex_count >= scene.objects[1].cloud.vertex_count);
        scene_objects_free(&scene);
        shape_free(&cloud);
    }
    for (int i = 0; i < 3; i++)
        shape_free(&meshes[i]);
}

static void a_thing_alone_is_a_scan_and_no_scene(void **state) {
    (void)state;
    shape meshes[] = {box(60, 40, 1), box(30, 40, 50), crank(1)}, cloud = {0};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        scan_target *target;
        vector3 toward = vector3_unit((vector3){0.4, 0.5, 1});
        OK(sensor_scan(&meshes[i], toward, &close_up, random_seeded(i), &cloud));
        assert_int_equal(count_objects(&cloud), 0);
        OK(scan_target_create(&cloud, NULL, &target));
        assert_true(target->is_partial);
        assert_true(fabs(vector3_dot(target->toward, toward)) > 0.75);
        free(target);
        shape_free(&meshes[i]);
    }
    shape_free(&cloud);
}

static void a_whole_cloud_is_no_scan(void **state) {
    (void)state;
    shape desk = box(100, 60, 0.1), bent = crank(1);
    for (int leg = 0; leg < 4; leg++)
        add_box(&desk, (vector3){leg & 1 ? 70 : 25, leg & 2 ? 38 : 17, -40}, (vector3){4, 4, 40});
    shape cloud = whole_cloud(&desk, 20000);
    assert_int_equal(count_objects(&cloud), 0);
    shape_free(&cloud);
    cloud = whole_cloud(&bent, 4000);
    scan_target *target;
    OK(scan_target_create(&cloud, NULL, &target));
    assert_false(target->is_partial);
    free(target);
    shape_free(&cloud);
    shape_free(&desk);
    shape_free(&bent);
}

/* The rivals are its mirror image, and a box on which much of any scan could lie. */
static void make_models(const shape *own) {
    shape rivals[] = {box(60, 36, 30), crank(-1)};
    for (int i = 0; i < 2; i++) {
        OK(surfels_make(&rivals[i], &models[i]));
        shape_free(&rivals[i]);
    }
    OK(surfels_make(own, &models[2]));
}

static void a_thing_on_a_table_gets_its_pose(void **state) {
    (void)state;
    shape mesh = crank(1), cloud;
    make_models(&mesh);
    for (uint64_t seed = 0; seed < 4; seed++) {
        scan_candidate found[3], again[3];
        OK(table_scan_make(&mesh, 1, false, &noisy, random_seeded(seed), &table));
        OK(depth_to_cloud(&table.seen, &cloud));
        OK(scene_split(&cloud, &scene));
        assert_int_equal(scene.count, 1);
        scan_object *object = scene.objects;
        object->setting.depth = seed % 2 ? &table.seen : NULL;
        rank(&object->cloud, &object->setting, (rank_options){.threads = 1}, found, 3);
        assert_int_equal(found->tag, 2);
        assert_true(found->found.fit > 0.7 && found->found.fit <= 1);
        assert_true(pose_error(&mesh, found->matrix, table.placings) < 2);
        rank(&object->cloud, &object->setting, (rank_options){.threads = 3}, again, 3);
        assert_memory_equal(found->matrix, again->matrix, sizeof found->matrix);
        scene_objects_free(&scene);
        shape_free(&cloud);
    }
    shape_free(&mesh);
}

static void the_model_may_be_a_cloud(void **state) {
    (void)state;
    shape mesh = crank(1), whole = whole_cloud(&mesh, 6000), side = {0};
    make_models(&whole);
    OK(sensor_scan(&mesh, (vector3){0.5, 0.7, 0.6}, &close_up, random_seeded(1), &side));
    pose unmoved = pose_between(unit_axes, unit_axes);
    scan_candidate found[3];
    rank(&side, NULL, (rank_options){.threads = 1}, found, 3);
    assert_int_equal(found->tag, 2);
    unmoved.shift = (vector3){side.origin[0], side.origin[1], side.origin[2]};
    assert_true(pose_error(&mesh, found->matrix, &unmoved) < 2);
    shape_free(&mesh);
    shape_free(&whole);
    shape_free(&side);
}

static void real_sizes_tell_two_sizes_apart(void **state) {
    (void)state;
    shape mesh = crank(1), cloud = {0};
    OK(sensor_scan(&mesh, (vector3){0.5, 0.7, 0.6}, &close_up, random_seeded(1), &cloud));
    for (int i = 0; i < 3; i++) {
        mesh.metres = (double[]){0.8e-3, 1.25e-3, 0}[i];
        OK(surfels_make(&mesh, &models[i]));
    }
    for (int in_metres = 0; in_metres < 2; in_metres++) {
        scan_candidate found[3];
        rank(&cloud, NULL, (rank_options){.same_size = true, .threads = 1}, found, 3);
        assert_int_equal(found->tag, 2);
        assert_true(found[0].found.fit > found[1].found.fit + 0.1);
        const double *row = found->matrix[0];
        assert_float_equal(vector3_length((vector3){row[0], row[1], row[2]}) * (in_metres ? 1000 : 1), 1,
                           1e-6);
        shape_transform(&cloud, (vector3[]){{1e-3, 0, 0}, {0, 1e-3, 0}, {0, 0, 1e-3}});
    }
    shape_free(&mesh);
    shape_free(&cloud);
}

static void lines_specks_and_damaged_models_do_no_harm(void **state) {
    (void)state;
    random_stream random = random_seeded(1);
    for (size_t i = 0; i < sizeof *models; i++)
        ((uint8_t *)&models[0])[i] = (uint8_t)random_bits(&random);
    memset(&models[1], 0xff, sizeof *models);
    for (int count = 2; count < 3000; count *= 6) {
        shape line = {0};
        for (int i = 0; i < count; i++)
            OK(shape_add_vertex(&line, (vector3){i % 50, 0, 0}));
        assert_int_equal(count_objects(&line), 0);
        OK(surfels_make(&line, &models[2]));
        scan_candidate found[3];
        rank(&line, NULL, (rank_options){.same_size = count > 100, .threads = 1}, found, 3);
        for (int i = 0; i < 3; i++)
            assert_true(found[i].found.fit >= 0 && found[i].found.fit <= 1);
        shape_free(&line);
    }
}

static void packing_keeps_the_discs(void **state) {
    (void)state;
    static packed_surfels packed;
    shape mesh = crank(1);
    shape_turn_at_random(&mesh, random_seeded(1));
    const surfel_model *before = &models[0], *after = &models[1];
    OK(surfels_make(&mesh, &models[0]));
    OK(surfels_pack(before, &packed));
    assert_in_range(packed.size, 1, 9000);
    OK(surfels_unpack(&packed, &models[1]));
    assert_memory_equal(before, after, offsetof(surfel_model, moments));
    for (size_t i = 0; i < before->count; i++) {
        vector3 normal = surfel_normal(before, i);
        assert_true(vector3_length(vector3_sub(surfel_place(before, i), surfel_place(after, i))) < 0.007);
        assert_true(fabs(vector3_dot(normal, surfel_normal(after, i))) > 0.98);
        for (int v = 0; v < SURFEL_VIEWS; v++)
            if (fabs(vector3_dot(normal, surfel_views()[v])) > 0.35)
                assert_int_equal(before->views[i] >> v & 1, after->views[i] >> v & 1);
    }
    packed.size--;
    assert_int_equal(surfels_unpack(&packed, &models[1]), SSK_DAMAGED);
    shape_free(&mesh);
}

static void a_depth_image_becomes_its_points(void **state) {
    (void)state;
    /* The 700 hangs between two surfaces. */
    const uint16_t depths[] = {500, 700, 900, 0, UINT16_MAX, 1000};
    depth_image seen = depth_image_of(depths, 3, 2, (double[]){100, 200, 1, 0.5});
    shape cloud;
    OK(depth_to_cloud(&seen, &cloud));
    const float expected[][3] = {{-5, -1.25F, 500}, {9, -2.25F, 900}, {10, 2.5F, 1000}};
    assert_int_equal(cloud.vertex_count, 3);
    assert_memory_equal(cloud.vertices, expected, sizeof expected);
    shape_free(&cloud);
    seen.fy = NAN;
    assert_int_equal(depth_to_cloud(&seen, &cloud), SSK_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_things_are_split_in_any_axes),
        cmocka_unit_test(a_thing_alone_is_a_scan_and_no_scene),
        cmocka_unit_test(a_whole_cloud_is_no_scan),
        cmocka_unit_test(a_thing_on_a_table_gets_its_pose),
        cmocka_unit_test(the_model_may_be_a_cloud),
        cmocka_unit_test(real_sizes_tell_two_sizes_apart),
        cmocka_unit_test(lines_specks_and_damaged_models_do_no_harm),
        cmocka_unit_test(packing_keeps_the_discs),
        cmocka_unit_test(a_depth_image_becomes_its_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
