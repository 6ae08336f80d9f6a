/* The parts of training that have an answer on paper: the plan, the groups and the augmentation. */
#include "base/memory.h"
#include "base/options.h"
#include "generate/generate.h"
#include "train/augment.h"
#include "train/plan.h"
#include "train/stage.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static training_preset preset(const char *name, const char *const *overrides, size_t count) {
    training_preset config;
    char *path = text_format("%s/models/%s.ini", getenv("SOURCE_DIR"), name);
    assert_int_equal(preset_read(path, NULL, overrides, count, &config), SSK_OK);
    free(path);
    return config;
}

static void assert_steps(training_plan plan, const int64_t expected[STAGE_ADAPT]) {
    assert_int_equal(plan.stages[STAGE_ADAPT].steps, 0);
    for (int stage = 0; stage < STAGE_ADAPT; stage++)
        assert_int_equal(plan.stages[stage].steps, expected[stage]);
}

/* 2,800 shapes make 7 batches of 400 and 100 of 28; the stages have 50, 50, 10 and 40 epochs. */
static void stages_shrink_in_proportion(void **state) {
    (void)state;
    training_preset config = preset("paper-alexnet", NULL, 0);
    assert_steps(plan_training(&config.recipe, 2800, -1, -1), (int64_t[]){350, 350, 1000, 4000});
    assert_steps(plan_training(&config.recipe, 2800, 15, -1), (int64_t[]){35, 35, 100, 400});
    assert_steps(plan_training(&config.recipe, 2800, 15, 114), (int64_t[]){7, 7, 20, 80});
    assert_steps(plan_training(&config.recipe, 2800, -1, 4), (int64_t[]){1, 1, 1, 1});
    assert_steps(plan_training(&config.recipe, 2800, -1, 1), (int64_t[]){0, 0, 0, 1});
}

static void a_command_line_setting_reaches_every_stage(void **state) {
    (void)state;
    training_preset config =
        preset("paper-alexnet", (const char *[]){"train.batch=9", "stage.joint.batch=5"}, 2);
    assert_int_equal(config.recipe.stage[STAGE_POINTS].batch, 9);
    assert_int_equal(config.recipe.stage[STAGE_AGGREGATE].batch, 9);
    assert_int_equal(config.recipe.stage[STAGE_JOINT].batch, 5);
}

static ssk_status load_generated(const void *user, size_t index, const sample_space *space) {
    (void)user;
    shape made = {0};
    TRY(generate_shape((int)index % generate_family_count(), random_seeded(index), &made));
    shape_normalise(&made, SSK_UP_Z);
    ssk_status status = sample_points(space->buffers, &made, NULL, space->points);
    if (status == SSK_OK)
        status = sample_views(space->buffers, &made, 1, space->views);
    shape_free(&made);
    return status;
}

enum { COUNT = 200 };

/* Adds `weight` times the first convolution's gradient over some samples to `sum`. */
static void add_gradient(const training_preset *config, const int *samples, int batch, double progress,
                         float weight, float *sum) {
    static size_t indices[] = {0, 1, 2, 3, 4, 5, 6};
    static int labels[] = {0, 1, 0, 1, 1, 0, 0};
    training_context context = {.preset = *config};
    training_stage stage;
    stage_totals totals;
    assert_int_equal(options_resolve(&(ssk_options){.precision = SSK_F32}, &context.options), SSK_OK);
    assert_int_equal(model_new(&config->model, (const char *[]){"a", "b"}, 2, 1, &context.model), SSK_OK);
    neural_model *model = context.model;
    assert_int_equal(stage_create(&stage, &context, STAGE_JOINT,
                                  (training_set){.source = {load_generated, NULL},
                                                 .part = {indices, 7, labels},
                                                 .classes = model->class_count},
                                  batch),
                     SSK_OK);
    assert_int_equal(stage_gradient(&stage, samples, random_seeded(3), progress, &totals), SSK_OK);
    for (size_t i = 0; i < COUNT; i++)
        sum[i] += weight * nn_weights_find(&model->weights, "view_net.0.0.weight")->gradient[i];
    stage_free(&stage);
    model_release(model);
}

static void a_batch_is_the_mean_of_its_groups(void **state) {
    (void)state;
    static const int samples[] = {6, 2, 3, 0, 5, 1, 4};
    training_preset config = preset(
        "compact",
        (const char *[]){"train.group=4", "views.size=16", "augment.drop=0", "augment.drop_views=0"}, 4);
    float whole[COUNT] = {0}, parts[COUNT] = {0};
    add_gradient(&config, samples, 7, 0.5, 1, whole);
    add_gradient(&config, samples, 4, 0.5, 4.0F / 7, parts);
    add_gradient(&config, samples + 4, 3, 0.5, 3.0F / 7, parts);
    float length = sqrtf(simd.dot(whole, whole, COUNT));
    assert_true(length > 0);
    for (int i = 0; i < COUNT; i++)
        assert_true(fabsf(whole[i] - parts[i]) <= 1e-4F * length);
}

/* `compact` with no augmentation but what `overrides` name. */
static training_preset only_augmenting(const char *const *overrides, size_t count) {
    training_preset config = preset("compact", NULL, 0);
    config.recipe.augment = preset("backbone", NULL, 0).recipe.augment;
    assert_int_equal(preset_override(&config, overrides, count), SSK_OK);
    return config;
}

static void a_stage_ends_on_plain_samples(void **state) {
    (void)state;
    static const int samples[] = {0, 1, 2, 3};
    const char *overrides[] = {"views.size=16", "augment.drop=1", "augment.until=0.8"};
    training_preset varied = preset("compact", overrides, 3), plain = only_augmenting(overrides, 1);
    float expected[COUNT] = {0}, before[COUNT] = {0}, after[COUNT] = {0};
    add_gradient(&plain, samples, 4, 0.9, 1, expected);
    add_gradient(&varied, samples, 4, 0.7, 1, before);
    add_gradient(&varied, samples, 4, 0.9, 1, after);
    assert_memory_equal(after, expected, sizeof expected);
    assert_memory_not_equal(before, expected, sizeof expected);
}

/* The linear map that took the sample's points to the item's, read off three points along the axes. */
static void pose_shape(shape *target, const float moved[9]) {
    for (size_t v = 0; v < target->vertex_count; v++) {
        float *p = target->vertices[v], x = p[0], y = p[1];
        p[0] = moved[0] * x + moved[3] * y;
        p[1] = moved[1] * x + moved[4] * y;
    }
}

/* Augmented views must show the shape in the pose of the augmented points. */
static void check_views_follow(const char *turn, const char *rig, const char *count, const char *azimuth) {
    training_preset config =
        only_augmenting((const char *[]){"augment.mirror=x", turn, rig, count, azimuth}, 5);
    size_t bytes = sample_view_bytes(&config.model.sample);
    sample_space *spaces;
    assert_int_equal(sample_spaces_create(&config.model.sample, 3, &spaces), SSK_OK);
    for (uint64_t seed = 0; seed < 12; seed++) {
        float corners[4][3] = {{0, 0, 0}, {1, 0.1F, 0}, {0.2F, 0.5F, 0}, {0.7F, 0.1F, 0.8F}};
        uint32_t faces[4][3] = {{0, 1, 2}, {0, 1, 3}, {1, 2, 3}, {0, 2, 3}};
        shape lopsided = {.vertices = corners, .triangles = faces, .vertex_count = 4, .triangle_count = 4};
        shape_normalise(&lopsided, SSK_UP_Z);
        assert_int_equal(sample_views(spaces[0].buffers, &lopsided, 1, spaces[0].views), SSK_OK);
        memcpy(spaces[0].points, (float[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, 9 * sizeof(float));
        augment_sample(
            &config, random_seeded(seed), &spaces[0],
            &(augmented_item){spaces[1].points, spaces[1].views, NULL, 3, config.model.sample.views});
        pose_shape(&lopsided, spaces[1].points);
        assert_int_equal(sample_views(spaces[2].buffers, &lopsided, 1, spaces[2].views), SSK_OK);
        for (size_t view = 0; view < (size_t)config.model.sample.views; view++) {
            size_t difference = 0;
            for (size_t i = view * bytes; i < (view + 1) * bytes; i++)
                difference += (size_t)abs(spaces[1].views[i] - spaces[2].views[i]);
            assert_in_range(difference, 0, bytes / 2);
        }
    }
    sample_spaces_free(spaces, 3);
}

static void views_follow_the_points(void **state) {
    (void)state;
    check_views_follow("augment.turn=both", "views.rig=ring", "views.count=4", "views.azimuth=0");
    check_views_follow("augment.turn=both", "views.rig=ring", "views.count=4", "views.azimuth=30");
    check_views_follow("augment.turn=none", "views.rig=ring", "views.count=4", "views.azimuth=-135");
    check_views_follow("augment.turn=none", "views.rig=cube", "views.count=6", "views.azimuth=0");
    check_views_follow("augment.turn=none", "views.rig=cube", "views.count=14", "views.azimuth=0");
}

static void aspect_scales_each_axis_on_its_own(void **state) {
    (void)state;
    training_preset config = only_augmenting((const char *[]){"augment.aspect=2"}, 1);
    float corner[3] = {1, 1, 1}, moved[3], least = 1, most = 1;
    for (uint64_t seed = 0; seed < 50; seed++) {
        augment_sample(&config, random_seeded(seed), &(sample_space){.points = corner},
                       &(augmented_item){.points = moved, .point_count = 1});
        assert_true(moved[0] != moved[1] && moved[1] != moved[2]);
        for (int axis = 0; axis < 3; axis++) {
            least = fminf(least, moved[axis]);
            most = fmaxf(most, moved[axis]);
        }
    }
    assert_true(least >= 0.5F && least < 0.55F && most > 1.8F && most <= 2);
}

static void erasing_blanks_one_rectangle_in_a_share_of_views(void **state) {
    (void)state;
    enum { SIDE = 16, DRAWS = 400 };
    training_preset config = only_augmenting((const char *[]){"augment.erase=0.25", "views.size=16"}, 2);
    uint8_t full[SIDE * SIDE], view[SIDE * SIDE];
    int erased = 0;
    memset(full, 200, sizeof full);
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        augment_sample(&config, random_seeded(seed), &(sample_space){.views = full},
                       &(augmented_item){.views = view, .view_count = 1});
        int blank = 0, first = 0, last = 0;
        for (int i = 0; i < SIDE * SIDE; i++)
            if (!view[i]) {
                first = blank++ ? first : i;
                last = i;
            }
        if (!blank)
            continue;
        erased++;
        assert_int_equal(blank, (last / SIDE - first / SIDE + 1) * (last % SIDE - first % SIDE + 1));
        assert_in_range(blank, 2 * 2, 9 * 9);
    }
    assert_in_range(erased, DRAWS / 5, DRAWS / 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stages_shrink_in_proportion),
                                       cmocka_unit_test(a_command_line_setting_reaches_every_stage),
                                       cmocka_unit_test(a_batch_is_the_mean_of_its_groups),
                                       cmocka_unit_test(a_stage_ends_on_plain_samples),
                                       cmocka_unit_test(views_follow_the_points),
                                       cmocka_unit_test(aspect_scales_each_axis_on_its_own),
                                       cmocka_unit_test(erasing_blanks_one_rectangle_in_a_share_of_views)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
