/* The shipped model finds a scan's shape among the sides of others, and the loss that trained it is right. */
#include "base/memory.h"
#include "generate/generate.h"
#include "nn/program.h"
#include "sample/points.h"
#include "sides/sensor.h"
#include "sides/sides.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SHAPES = 12, MEMBERS = 3, UNSEEN_FAMILY = 100000 };

static side_describer *describer;
static shape shapes[SHAPES];
static shape_sides sides[SHAPES];

static int set_up(void **state) {
    (void)state;
    neural_model *model;
    char *path = text_format("%s/models/sides.safetensors", getenv("SOURCE_DIR"));
    assert_int_equal(model_load(path, &model), SSK_OK);
    free(path);
    assert_int_equal(side_describer_create(model, SSK_PRECISION_AUTO, &describer), SSK_OK);
    model_release(model);
    for (int i = 0; i < SHAPES; i++) {
        assert_int_equal(generate_shape(UNSEEN_FAMILY + i / MEMBERS, random_seeded(i), shapes + i), SSK_OK);
        assert_int_equal(sides_of_shape(describer, shapes + i, sides + i), SSK_OK);
    }
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    side_describer_free(describer);
    for (int i = 0; i < SHAPES; i++)
        shape_free(shapes + i);
    return 0;
}

static const pose elsewhere = {
    .turn = {{0.6, 0.8, 0}, {0, 0, 1}, {0.8, -0.6, 0}}, .scale = 250, .shift = {900, -40, 7}};

static void move_elsewhere(shape *target) {
    for (size_t v = 0; v < target->vertex_count; v++)
        vector3_store(target->vertices[v], pose_apply(&elsewhere, vector3_load(target->vertices[v])));
}

static scan_queries scan(int number, vector3 toward, sensor_setup setup) {
    shape cloud = {0};
    scan_queries queries;
    assert_int_equal(sensor_scan(shapes + number, toward, &setup, random_seeded(number), &cloud), SSK_OK);
    move_elsewhere(&cloud);
    assert_int_equal(sides_of_scan(describer, &cloud, vector3_transform(elsewhere.turn, toward), &queries),
                     SSK_OK);
    shape_free(&cloud);
    return queries;
}

static int best_shape(const shape_sides *among, const scan_queries *queries) {
    int best = 0;
    for (int i = 1; i < SHAPES; i++)
        best = sides_match(among + i, queries).score > sides_match(among + best, queries).score ? i : best;
    return best;
}

static int count_found(const shape_sides *among) {
    sensor_setup noisy = {
        .flaws = {.noise = 0.3F, .rounding = 1, .steep = 0.15F}, .pixels = 80, .distance = 6};
    int found = 0;
    for (int i = 0; i < 2 * SHAPES; i++) {
        scan_queries queries =
            scan(i / 2, vector3_add(side_direction(3 * i), (vector3){0.1, -0.08, 0.05}), noisy);
        found += best_shape(among, &queries) == i / 2;
    }
    return found;
}

static void scans_find_their_own_member_of_a_family(void **state) {
    (void)state;
    assert_in_range(count_found(sides), 20, 2 * SHAPES);
}

static void clouds_have_sides_too(void **state) {
    (void)state;
    enum { POINTS = 1500 };
    static shape_sides of_clouds[SHAPES];
    point_pool pool = {0};
    for (int i = 0; i < SHAPES; i++) {
        shape cloud = {0};
        assert_int_equal(pool_reset(&pool, POINTS), SSK_OK);
        pool_draw_surface(&pool, shapes + i, POINTS);
        for (int p = 0; p < POINTS; p++)
            assert_int_equal(shape_add_vertex(&cloud, pool_point(&pool, p)), SSK_OK);
        move_elsewhere(&cloud);
        assert_int_equal(sides_of_shape(describer, &cloud, of_clouds + i), SSK_OK);
        shape_free(&cloud);
    }
    pool_free(&pool);
    assert_in_range(count_found(of_clouds), 16, 2 * SHAPES);
}

static void repeats_are_dropped_and_units_do_not_matter(void **state) {
    (void)state;
    static const float units[] = {1, 1e-30F, 1e30F};
    uint32_t halves[2][3] = {{0, 1, 2}, {0, 2, 3}};
    shape_sides made[COUNT_OF(units)];
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        float corners[4][3] = {{0}, {3 * units[i]}, {3 * units[i], units[i]}, {0, units[i]}};
        shape plate = {.vertices = corners, .triangles = halves, .vertex_count = 4, .triangle_count = 2};
        assert_int_equal(sides_of_shape(describer, &plate, made + i), SSK_OK);
        assert_in_range(made[i].count, 1, SIDE_COUNT / 4);
        assert_true(simd.dot(made[i].vectors[0], made[0].vectors[0], SIDE_WIDTH) > 0.99F);
    }
}

static void what_shows_no_surface_has_no_vectors(void **state) {
    (void)state;
    float corners[3][3] = {{0}, {1, 1, 1}, {2, 2, 2}};
    uint32_t triangle[1][3] = {{0, 0, 2}};
    shape_sides made;
    scan_queries queries;
    shape line = {.vertices = corners, .triangles = triangle, .vertex_count = 3, .triangle_count = 1};
    assert_int_equal(sides_of_shape(describer, &line, &made), SSK_OK);
    assert_int_equal(made.count, 0);
    for (size_t count = 0; count <= 2; count++) {
        shape few = {.vertices = corners, .vertex_count = count};
        assert_int_equal(sides_of_scan(describer, &few, unit_axes[2], &queries), SSK_OK);
        assert_int_equal(queries.count, 0);
    }
}

enum { PAIRS = 5, WIDTH = 4 };

typedef struct {
    nn_program *program;
    nn_value *labels, *controls, *losses;
} loss_trial;

static double total_loss(const loss_trial *trial) {
    assert_int_equal(nn_load(trial->program), SSK_OK);
    for (int i = 0; i < PAIRS; i++)
        ((int32_t *)nn_data(trial->program, 0, trial->labels))[i] = i / 2;
    *(nn_loss_controls *)nn_data(trial->program, 0, trial->controls) =
        (nn_loss_controls){.weight = 1, .scale = 3};
    assert_int_equal(nn_run(trial->program, 0), SSK_OK);
    double sum = 0;
    for (size_t i = 0; i < PAIRS; i++)
        sum += ((float *)nn_data(trial->program, 0, trial->losses))[2 * i];
    return sum;
}

static void the_loss_has_the_gradient_of_its_differences(void **state) {
    (void)state;
    nn_weights weights = {.growing = true, .random = random_seeded(1)};
    nn_graph *graph = nn_graph_create(&weights, NN_TRAINING, NN_F32);
    loss_trial trial = {.labels = nn_input(graph, (nn_shape){PAIRS, 1, 1, 1}, SIMD_S32),
                        .controls = nn_input(graph, (nn_shape){1, 1, 1, 4}, SIMD_F32)};
    nn_value *rows = nn_input(graph, (nn_shape){2 * PAIRS, 1, 1, 1}, SIMD_S32);
    nn_value *vectors =
        nn_unit_rows(graph, nn_embedding(graph, (nn_name){"vectors"}, 2 * PAIRS, WIDTH, rows));
    trial.losses = net_matching_loss(graph, vectors, trial.labels, trial.controls);
    assert_int_equal(nn_compile(graph, 2, NN_ONE_TEAM, &trial.program), SSK_OK);
    void *memory = memory_aligned(nn_memory_needed(trial.program));
    nn_bind(trial.program, memory);
    for (int i = 0; i < 2 * PAIRS; i++)
        ((int32_t *)nn_data(trial.program, 0, rows))[i] = i;
    nn_tensor *table = weights.tensors[0];
    float gradient[2 * PAIRS * WIDTH] = {0}, unused[COUNT_OF(gradient)] = {0};

    /* With all vectors alike, a scan picks its shape by chance: 2 in 5 four times, and 1 in 5 once. */
    table->gradient = unused;
    for (size_t i = 0; i < table->count; i++)
        table->data[i] = 1;
    assert_true(fabs(total_loss(&trial) - 4 * log(2.5) - log(5)) < 1e-4);

    for (size_t i = 0; i < table->count; i++)
        table->data[i] = random_normal(&weights.random);
    table->gradient = gradient;
    total_loss(&trial);
    table->gradient = unused;
    for (size_t i = 0; i < table->count; i++) {
        table->data[i] += 0.01F;
        double above = total_loss(&trial);
        table->data[i] -= 0.02F;
        assert_true(fabs(gradient[i] - (above - total_loss(&trial)) / 0.02) < 2e-3);
        table->data[i] += 0.01F;
    }
    nn_program_free(trial.program);
    free(memory);
    nn_weights_free(&weights);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scans_find_their_own_member_of_a_family),
                                       cmocka_unit_test(clouds_have_sides_too),
                                       cmocka_unit_test(repeats_are_dropped_and_units_do_not_matter),
                                       cmocka_unit_test(what_shows_no_surface_has_no_vectors),
                                       cmocka_unit_test(the_loss_has_the_gradient_of_its_differences)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
