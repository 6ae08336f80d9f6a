#include "train/stage.h"

#include "base/memory.h"
#include "nn/members.h"
#include "train/augment.h"
#include "train/lost.h"

#include <omp.h>
#include <string.h>

static void add_loss(stage_program *built, nn_graph *graph, nn_value *scores) {
    nn_value *controls =
        nn_input(graph, (nn_shape){1, 1, 1, sizeof(nn_loss_controls) / sizeof(float)}, SIMD_F32);
    built->controls[built->loss_count] = controls;
    built->losses[built->loss_count++] = built->chances
                                             ? nn_soft_cross_entropy(graph, scores, built->chances, controls)
                                             : nn_cross_entropy(graph, scores, built->labels, controls);
}

/* `features` are the frozen ones, if any. */
static void add_member(const training_stage *stage, stage_program *built, nn_graph *graph,
                       net_features features) {
    const model_config *config = &stage->context->model->config;
    const recipe_config *recipe = &stage->context->preset.recipe;
    int classes = stage->set.classes;
    net_dropout dropout = {built->keys, recipe->dropout};
    if (stage->kind == STAGE_POINTS)
        features.levels[FEATURE_POINT] = net_point_branch(graph, config, &built->inputs);
    else if (stage->kind == STAGE_VIEWS)
        features.maps = net_image_maps(graph, config, built->inputs.views);
    else if (stage->kind >= STAGE_JOINT)
        features = net_extract(graph, config, &built->inputs);

    if (stage->kind >= STAGE_AGGREGATE)
        add_loss(built, graph,
                 net_cosines(graph, net_aggregate(graph, config, &features, built->inputs.slots), classes));
    bool both_heads = stage->kind >= STAGE_JOINT && recipe->branch_weight > 0 && features.maps &&
                      features.levels[FEATURE_POINT];
    if (both_heads || stage->kind == STAGE_POINTS)
        add_loss(built, graph,
                 net_point_head(graph, (nn_name){POINT_HEAD_PREFIX}, features.levels[FEATURE_POINT], classes,
                                dropout));
    if (both_heads || stage->kind == STAGE_VIEWS)
        add_loss(built, graph, net_view_head(graph, config, features.maps, classes, dropout));
}

static void build_graph(const training_stage *stage, stage_program *built, nn_graph *graph, step_kind seen) {
    const model_config *config = &stage->context->model->config;
    int items = built->items;
    int points =
        seen == SEES_FEW_OF_BOTH ? MAX(config->sample.points / 4, config->neighbours) : config->sample.points;
    built->labels = nn_input(graph, (nn_shape){items, 1, 1, 1}, SIMD_S32);
    if (stage->set.chances)
        built->chances = nn_input(graph, (nn_shape){items, 1, 1, stage->set.classes}, SIMD_F32);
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
    for (int member = 0; member < config->members; member++) {
        nn_graph_enter_member(graph, member);
        add_member(stage, built, graph, features);
    }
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
    TRY(context_describer(stage->context, DESCRIBE_FEATURES, &stage->extractor));
    size_t row = stage->extractor->width * sizeof(float), count = stage->set.part.count;
    /* The ranks compute them together, so they must decide alike. */
    double too_large = count * row > stage->context->options.memory / 4;
    cluster_sum(stage->context->options.cluster, &too_large, 1);
    stage->features_kept = too_large == 0;
    if (!(stage->features = memory_aligned((stage->features_kept ? count : (size_t)group) * row)))
        return SSK_NO_MEMORY;
    if (!stage->features_kept)
        return SSK_OK;
    sample_batch all = {.source = stage->set.source,
                        .indices = stage->set.part.indices,
                        .count = count,
                        .results = stage->features,
                        .missing = NEW(bool, count),
                        .task = "frozen features"};
    ssk_status status =
        all.missing ? describe_samples(stage->extractor, &stage->context->options, &all) : SSK_NO_MEMORY;
    free(all.missing);
    TRY(status);
    return share_lost_files(stage->set.files); /* so that no rank trains on their zeros */
}

static float share_of_steps(const training_stage *stage, step_kind fewer) {
    const augment_config *augment = &stage->context->preset.recipe.augment;
    return stage->extractor ? 0 : fewer == SEES_FEW_OF_BOTH ? augment->drop : augment->drop_views;
}

static step_kind draw_step_kind(const training_stage *stage, random_stream *random) {
    float both = share_of_steps(stage, SEES_FEW_OF_BOTH),
          fewer = both + share_of_steps(stage, SEES_FEW_VIEWS);
    float draw = fewer > 0 ? random_unit(random) : 0;
    return draw < both ? SEES_FEW_OF_BOTH : draw < fewer ? SEES_FEW_VIEWS : SEES_ALL;
}

ssk_status stage_create(training_stage *stage, const training_context *context, stage_kind kind,
                        training_set set, int batch) {
    *stage = (training_stage){.context = context, .kind = kind, .set = set, .batch = batch};
    TRY(groups_create(&stage->groups, context, batch, false));
    int sizes[2] = {groups_program_items(&stage->groups, false), groups_program_items(&stage->groups, true)};
    if (kind == STAGE_AGGREGATE)
        TRY(prepare_features(stage, MAX(sizes[0], sizes[1])));
    for (step_kind seen = SEES_ALL; seen < STEP_KINDS; seen++)
        for (int is_short = 0; is_short < 2 && sizes[is_short]; is_short++)
            if (seen == SEES_ALL || share_of_steps(stage, seen) > 0)
                TRY(compile_program(stage, seen, is_short, sizes[is_short]));
    TRY(groups_prepare(&stage->groups, stage->programs[0][0].program, kind));
    return sample_spaces_create(&context->model->config.sample, context->options.threads, &stage->spaces);
}

void stage_free(training_stage *stage) {
    for (int i = 0; i < 2 * STEP_KINDS; i++)
        nn_program_free(stage->programs[i / 2][i % 2].program);
    if (stage->context)
        sample_spaces_free(stage->spaces, stage->context->options.threads);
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
    return progress <= stage->context->preset.recipe.augment.until;
}

static ssk_status fill_item(const training_stage *stage, const stage_program *group, int item, size_t sample,
                            random_stream random, double progress) {
    const nn_program *program = group->program;
    ((int32_t *)nn_data(program, 0, group->labels))[item] = stage->set.part.labels[sample];
    ((uint64_t *)nn_data(program, 0, group->keys))[item] = random_bits(&random);
    if (stage->extractor)
        return fill_features(stage, group, item, sample);
    const model_config *config = &stage->context->model->config;
    const sample_space *space = &stage->spaces[omp_get_thread_num()];
    const net_inputs *inputs = &group->inputs;
    size_t index = stage->set.part.indices[sample], classes = (size_t)stage->set.classes;
    if (group->chances)
        memcpy((float *)nn_data(program, 0, group->chances) + item * classes,
               stage->set.chances + index * classes, classes * sizeof(float));
    TRY(stage->set.shapes.load ? sample_varied_shape(&stage->context->preset, stage->set.shapes, index,
                                                     random_branch(random, 0), space)
                               : stage->set.source.load(stage->set.source.user, index, space));
    size_t points = (size_t)nn_shape_of(inputs->points).height,
           views = (size_t)(nn_shape_of(inputs->views).items / group->items);
    augmented_item to = {
        .points = (float *)nn_data(program, 0, inputs->points) + item * points * 3,
        .views =
            (uint8_t *)nn_data(program, 0, inputs->views) + item * views * sample_view_bytes(&config->sample),
        .slots = inputs->slots ? (int32_t *)nn_data(program, 0, inputs->slots) + item * (1 + views) : NULL,
        .point_count = (int)points,
        .view_count = (int)views};
    if (is_augmented(stage, progress)) {
        augment_sample(&stage->context->preset, random, space, &to);
    } else {
        memcpy(to.points, space->points, points * 3 * sizeof(float));
        memcpy(to.views, space->views, views * sample_view_bytes(&config->sample));
    }
    return SSK_OK;
}

static ssk_status fill_item_or_stand_in(const training_stage *stage, const stage_program *group, int item,
                                        size_t sample, random_stream random, double progress) {
    const training_set *set = &stage->set;
    ssk_status status;
    do {
        TRY(choose_stand_in(set->files, &set->part, &sample));
        status = fill_item(stage, group, item, sample, random, progress);
    } while (status != SSK_OK && file_is_lost(set->files, set->part.indices[sample]));
    return status;
}

static nn_loss_controls loss_controls(const training_stage *stage, int loss, double progress) {
    const recipe_config *recipe = &stage->context->preset.recipe;
    nn_loss_controls controls = {(loss ? recipe->branch_weight : 1) / (float)stage->batch, 0, 1,
                                 recipe->smoothing};
    if (loss == 0 && stage->kind >= STAGE_AGGREGATE) {
        controls.margin =
            recipe->margin * (progress < recipe->margin_ramp ? (float)progress / recipe->margin_ramp : 1);
        controls.scale = stage->context->model->config.scale;
    }
    return controls;
}

static ssk_status run_group(training_stage *stage, const stage_program *group, group_turn turn,
                            const int *samples, random_stream random, double progress, stage_totals *totals) {
    error_slot failure = {0};
#pragma omp parallel for schedule(dynamic) num_threads(stage->context->options.threads)
    for (int item = 0; item < group->items; item++) {
        size_t sample = (size_t)samples[groups_place(&stage->groups, turn, item)];
        error_keep(&failure, fill_item_or_stand_in(stage, group, item, sample, random_branch(random, sample),
                                                   progress));
    }
    TRY(error_raise(&failure));
    int members = stage->context->model->config.members, each = group->loss_count / members;
    for (int i = 0; i < group->loss_count; i++)
        *(nn_loss_controls *)nn_data(group->program, 0, group->controls[i]) =
            loss_controls(stage, i % each, progress);
    TRY(groups_run(&stage->groups, group->program, turn, NN_BOTH));
    totals->own_samples += group->items;
    for (int i = 0; i < group->loss_count; i++) {
        const float *results = nn_data(group->program, 0, group->losses[i]);
        for (int item = 0; item < group->items; item++, results += 2) {
            totals->loss +=
                results[0] * (i % each ? stage->context->preset.recipe.branch_weight : 1) / (float)members;
            totals->correct += i % each ? 0 : results[1] / (float)members;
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
    cluster_sum(stage->context->options.cluster, sums, COUNT_OF(sums));
    *totals = (stage_totals){sums[0], sums[1], totals->own_samples};
    return SSK_OK;
}

ssk_status stage_step(training_stage *stage, const int *samples, random_stream random, int64_t step,
                      int64_t steps, step_result *result) {
    stage_totals totals;
    TRY(stage_gradient(stage, samples, random, (double)step / (double)steps, &totals));
    optimizer_step(&stage->groups.optimizer, step, steps, stage->context->options.threads);
    *result = (step_result){.loss = totals.loss / stage->batch,
                            .accuracy = totals.correct / stage->batch,
                            .own_samples = totals.own_samples,
                            .sending = stage->groups.sending,
                            .waited = stage->groups.waited};
    return SSK_OK;
}
