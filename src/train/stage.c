#include "train/stage.h"

#include "base/memory.h"
#include "train/augment.h"

#include <omp.h>
#include <string.h>

static void add_loss(stage_program *built, nn_graph *graph, nn_value *scores) {
    nn_value *controls =
        nn_input(graph, (nn_shape){1, 1, 1, sizeof(nn_loss_controls) / sizeof(float)}, SIMD_F32);
    built->controls[built->loss_count] = controls;
    built->losses[built->loss_count++] = nn_cross_entropy(graph, scores, built->labels, controls);
}

static void build_graph(const training_stage *stage, stage_program *built, nn_graph *graph, step_kind seen) {
    const model_config *config = &stage->model->config;
    int classes = stage->set.classes, items = built->items;
    int points =
        seen == SEES_FEW_OF_BOTH ? MAX(config->sample.points / 4, config->neighbours) : config->sample.points;
    built->labels = nn_input(graph, (nn_shape){items, 1, 1, 1}, SIMD_S32);
    built->keys = nn_input(graph, (nn_shape){items, 1, 1, 2}, SIMD_S32);
    net_features features = {0};
    for (int i = 0; stage->extractor && i < FEATURE_COUNT; i++) {
        if (!stage->extractor->outputs[i])
            continue;
        nn_shape level = nn_shape_of(stage->extractor->outputs[i]);
        level.items = items;
        features.levels[i] = built->features[i] = nn_input(graph, level, SIMD_F32);
    }
    if (!stage->extractor)
        built->inputs =
            net_make_inputs(graph, config, items, points,
                            seen == SEES_ALL ? config->sample.views : MAX(config->sample.views / 3, 1));
    if (stage->kind == STAGE_POINTS)
        features.levels[FEATURE_POINT] = net_point_branch(graph, config, &built->inputs);
    else if (stage->kind == STAGE_VIEWS)
        features.maps = net_image_maps(graph, config, built->inputs.views);
    else if (stage->kind >= STAGE_JOINT)
        features = net_extract(graph, config, &built->inputs);

    if (stage->kind >= STAGE_AGGREGATE)
        add_loss(built, graph,
                 net_cosines(graph, net_aggregate(graph, config, &features, built->inputs.slots), classes));
    bool both_heads = stage->kind >= STAGE_JOINT && config->branch_weight > 0 && features.maps &&
                      features.levels[FEATURE_POINT];
    if (both_heads || stage->kind == STAGE_POINTS)
        add_loss(built, graph,
                 net_point_head(graph, (nn_name){POINT_HEAD_PREFIX}, config, features.levels[FEATURE_POINT],
                                classes, built->keys));
    if (both_heads || stage->kind == STAGE_VIEWS)
        add_loss(built, graph, net_view_head(graph, config, features.maps, classes, built->keys));
}

static ssk_status compile_program(training_stage *stage, step_kind seen, bool is_short, int items) {
    stage_program *built = &stage->programs[seen][is_short];
    nn_graph *graph;
    TRY(groups_graph(&stage->groups, &graph));
    built->items = items;
    build_graph(stage, built, graph, seen);
    return groups_compile(&stage->groups, graph, &built->program);
}

/* Frozen branches see no augmentation, so that their features need computing only once. */
static ssk_status prepare_features(training_stage *stage, int group) {
    TRY(describer_create(stage->model,
                         (describer_request){.job = DESCRIBE_FEATURES, .threading = NN_LANE_A_THREAD},
                         &stage->extractor));
    size_t row = stage->extractor->width * sizeof(float), count = stage->set.part.count;
    /* The ranks compute them together, so they must decide alike. */
    double too_large = count * row > stage->model->options.memory / 4;
    cluster_sum(stage->model->options.cluster, &too_large, 1);
    stage->features_kept = too_large == 0;
    if (!(stage->features = memory_aligned((stage->features_kept ? count : (size_t)group) * row)))
        return SSK_NO_MEMORY;
    describer_batch all = {stage->set.source,
                           stage->set.part.indices,
                           count,
                           stage->features,
                           NULL,
                           "frozen features",
                           0,
                           count,
                           false};
    return stage->features_kept ? describer_run_all(stage->extractor, &all) : SSK_OK;
}

static float share_of_steps(const training_stage *stage, step_kind fewer) {
    const model_config *config = &stage->model->config;
    return stage->extractor            ? 0
           : fewer == SEES_FEW_OF_BOTH ? config->augment.drop
                                       : config->augment.drop_views;
}

static step_kind draw_step_kind(const training_stage *stage, random_stream *random) {
    float both = share_of_steps(stage, SEES_FEW_OF_BOTH),
          fewer = both + share_of_steps(stage, SEES_FEW_VIEWS);
    float draw = fewer > 0 ? random_unit(random) : 0;
    return draw < both ? SEES_FEW_OF_BOTH : draw < fewer ? SEES_FEW_VIEWS : SEES_ALL;
}

ssk_status stage_create(training_stage *stage, ssk_model *model, stage_kind kind, training_set set,
                        int batch) {
    *stage = (training_stage){.model = model, .kind = kind, .set = set, .batch = batch};
    TRY(groups_create(&stage->groups, model, batch, false));
    int sizes[2] = {groups_program_items(&stage->groups, false), groups_program_items(&stage->groups, true)};
    if (kind == STAGE_AGGREGATE)
        TRY(prepare_features(stage, MAX(sizes[0], sizes[1])));
    for (step_kind seen = SEES_ALL; seen < STEP_KINDS; seen++)
        for (int is_short = 0; is_short < 2 && sizes[is_short]; is_short++)
            if (seen == SEES_ALL || share_of_steps(stage, seen) > 0)
                TRY(compile_program(stage, seen, is_short, sizes[is_short]));
    TRY(groups_prepare(&stage->groups, stage->programs[0][0].program, kind));
    return sample_spaces_create(&model->config.sample, model->options.threads, &stage->spaces);
}

void stage_free(training_stage *stage) {
    for (int i = 0; i < 2 * STEP_KINDS; i++)
        nn_program_free(stage->programs[i / 2][i % 2].program);
    if (stage->model)
        sample_spaces_free(stage->spaces, stage->model->options.threads);
    groups_free(&stage->groups);
    describer_free(stage->extractor);
    free(stage->features);

    *stage = (training_stage){0};
}

static ssk_status fill_features(const training_stage *stage, const stage_program *group, int item,
                                size_t sample) {
    const describer *extractor = stage->extractor;
    float *from = stage->features + (stage->features_kept ? sample : (size_t)item) * extractor->width;
    if (!stage->features_kept) {
        int lane = omp_get_thread_num();
        TRY(stage->set.source.load(stage->set.source.user, stage->set.part.indices[sample],
                                   &extractor->spaces[lane]));
        TRY(describer_run(extractor, lane, from));
    }
    for (int i = 0; i < FEATURE_COUNT; i++) {
        if (!group->features[i])
            continue;
        size_t size = nn_item_size(nn_shape_of(group->features[i]));
        memcpy((float *)nn_data(group->program, 0, group->features[i]) + item * size, from,
               size * sizeof(float));
        from += size;
    }
    return SSK_OK;
}

/* A stage ends on whole, plain samples, so that the norms keep the statistics that describing meets. */
static bool is_augmented(const training_stage *stage, double progress) {
    return progress <= stage->model->config.augment.until;
}

static ssk_status fill_item(const training_stage *stage, const stage_program *group, int item, size_t sample,
                            random_stream random, double progress) {
    const nn_program *program = group->program;
    ((int32_t *)nn_data(program, 0, group->labels))[item] = stage->set.part.labels[sample];
    ((uint64_t *)nn_data(program, 0, group->keys))[item] = random_bits(&random);
    if (stage->extractor)
        return fill_features(stage, group, item, sample);
    const model_config *config = &stage->model->config;
    const sample_space *space = &stage->spaces[omp_get_thread_num()];
    const net_inputs *inputs = &group->inputs;
    size_t index = stage->set.part.indices[sample];
    TRY(stage->set.shapes.load
            ? sample_varied_shape(config, stage->set.shapes, index, random_branch(random, 0), space)
            : stage->set.source.load(stage->set.source.user, index, space));
    size_t points = (size_t)nn_shape_of(inputs->points).height,
           views = (size_t)(nn_shape_of(inputs->views).items / group->items);
    augmented_item to = {
        (float *)nn_data(program, 0, inputs->points) + item * points * 3,
        (uint8_t *)nn_data(program, 0, inputs->views) + item * views * sample_view_bytes(&config->sample),
        inputs->slots ? (int32_t *)nn_data(program, 0, inputs->slots) + item * (1 + views) : NULL,
        (int)points, (int)views};
    if (is_augmented(stage, progress)) {
        augment_sample(config, random, space, &to);
    } else {
        memcpy(to.points, space->points, points * 3 * sizeof(float));
        memcpy(to.views, space->views, views * sample_view_bytes(&config->sample));
    }
    return SSK_OK;
}

static nn_loss_controls loss_controls(const training_stage *stage, int loss, double progress) {
    const model_config *config = &stage->model->config;
    nn_loss_controls controls = {(loss ? config->branch_weight : 1) / (float)stage->batch, 0, 1,
                                 config->smoothing};
    if (loss == 0 && stage->kind >= STAGE_AGGREGATE) {
        controls.margin =
            config->margin * (progress < config->margin_ramp ? (float)progress / config->margin_ramp : 1);
        controls.scale = config->scale;
    }
    return controls;
}

static ssk_status run_group(training_stage *stage, const stage_program *group, group_turn turn,
                            const int *samples, random_stream random, double progress, stage_totals *totals) {
    error_slot failure = {0};
#pragma omp parallel for schedule(dynamic) num_threads(stage->model->options.threads)
    for (int item = 0; item < group->items; item++) {
        size_t sample = (size_t)samples[groups_place(&stage->groups, turn, item)];
        error_keep(&failure, fill_item(stage, group, item, sample, random_branch(random, sample), progress));
    }
    TRY(error_raise(&failure));
    for (int i = 0; i < group->loss_count; i++)
        *(nn_loss_controls *)nn_data(group->program, 0, group->controls[i]) =
            loss_controls(stage, i, progress);
    TRY(groups_run(&stage->groups, group->program, turn, NN_BOTH));
    totals->own_samples += group->items;
    for (int i = 0; i < group->loss_count; i++) {
        const float *results = nn_data(group->program, 0, group->losses[i]);
        for (int item = 0; item < group->items; item++, results += 2) {
            totals->loss += results[0] * (i ? stage->model->config.branch_weight : 1);
            totals->correct += i ? 0 : results[1];
        }
    }
    return SSK_OK;
}

ssk_status stage_gradient(training_stage *stage, const int *samples, random_stream random, double progress,
                          stage_totals *totals) {
    step_kind seen = is_augmented(stage, progress) ? draw_step_kind(stage, &random) : SEES_ALL;
    *totals = (stage_totals){0};
    groups_begin_step(&stage->groups);
    for (group_turn turn = {.number = -1}; groups_next(&stage->groups, &turn);) {
        const stage_program *group = &stage->programs[seen][turn.is_short];
        TRY(groups_enter(&stage->groups, group->program));
        TRY(run_group(stage, group, turn, samples, random, progress, totals));
    }
    groups_end_step(&stage->groups);
    double sums[] = {totals->loss, totals->correct};
    cluster_sum(stage->model->options.cluster, sums, COUNT_OF(sums));
    *totals = (stage_totals){sums[0], sums[1], totals->own_samples};
    return SSK_OK;
}
