/* Training the network for sides: in each group, a scan must pick its own shape's side. The shapes are
 * generated anew at every step, several of a family, so that telling families apart is not enough. */
#include "base/memory.h"
#include "generate/generate.h"
#include "train/groups.h"
#include "train/run.h"
#include "train/side_pairs.h"

#include <omp.h>

enum { PAIRS_OF_A_SHAPE = 2, SHAPES_OF_A_FAMILY = 4 };

typedef struct {
    nn_program *program;
    int pairs;
    nn_value *pictures; /* all scans, then all sides */
    nn_value *labels, *controls, *losses;
} pair_program;

typedef struct {
    group_set groups;
    pair_program programs[2]; /* the second is for a batch's short last group */
    pair_space *spaces;       /* one a thread */
} sides_run;

static ssk_status open_data(training_run *run) {
    const ssk_training *request = run->request;
    if (request->data || request->photos)
        return FAIL(SSK_INVALID, "%s: trains on generated shapes alone, and takes no folder",
                    request->preset);
    if (!run->context.preset.recipe.families)
        return FAIL(SSK_INVALID, "%s: data.families must be above 0", request->preset);
    if (cluster_size(run->context.options.cluster) > 1)
        return FAIL(SSK_UNSUPPORTED, "%s: compares all the pairs of a group, so it trains on one rank",
                    request->preset);
    return run_create_model(run, NULL);
}

static ssk_status prepare_data(training_run *run) {
    sides_run *own = run->own;
    const recipe_config *recipe = &run->context.preset.recipe;
    run->samples = (size_t)MAX(recipe->families, recipe->stage[STAGE_JOINT].batch);
    return (own->spaces = NEW(pair_space, run->context.options.threads)) ? SSK_OK : SSK_NO_MEMORY;
}

static ssk_status compile(sides_run *own, pair_program *built, int pairs) {
    nn_graph *graph;
    TRY(groups_graph(&own->groups, &graph));
    built->pairs = pairs;
    built->pictures = net_make_side_input(graph, 2 * pairs);
    built->labels = nn_input(graph, (nn_shape){pairs, 1, 1, 1}, SIMD_S32);
    built->controls =
        nn_input(graph, (nn_shape){1, 1, 1, sizeof(nn_loss_controls) / sizeof(float)}, SIMD_F32);
    nn_value *vectors = net_sides(graph, &own->groups.context->model->config, built->pictures);
    built->losses = net_matching_loss(graph, vectors, built->labels, built->controls);
    return groups_compile(&own->groups, graph, &built->program);
}

static ssk_status begin_stage(training_run *run, stage_kind kind, int64_t step) {
    (void)step;
    sides_run *own = run->own;
    TRY(groups_create(&own->groups, &run->context, run->plan.stages[kind].batch, false));
    for (int is_short = 0; is_short < 2 && groups_program_items(&own->groups, is_short); is_short++)
        TRY(compile(own, own->programs + is_short, groups_program_items(&own->groups, is_short)));
    return groups_prepare(&own->groups, own->programs->program, kind);
}

/* The named families are the likest to real things, and make up half. */
static int draw_family(const training_run *run, random_stream *random) {
    int families = run->context.preset.recipe.families;
    return (int)random_below(random,
                             random_below(random, 2) ? families : MIN(families, generate_family_count()));
}

static ssk_status fill_shape(const training_run *run, const pair_program *group, int number,
                             random_stream random) {
    pair_space *space = ((sides_run *)run->own)->spaces + omp_get_thread_num();
    random_stream kin = random_branch(random_branch(random, 0), (uint64_t)(number / SHAPES_OF_A_FAMILY)),
                  member = random_branch(random_branch(random, 1), (uint64_t)number);
    uint8_t(*pictures)[PICTURE_BYTES] = nn_data(group->program, 0, group->pictures);
    shape mesh = {0};
    int family = draw_family(run, &kin), first = number * PAIRS_OF_A_SHAPE;
    ssk_status status = side_pair_shape(family, kin, member, &mesh);
    for (int pair = first; status == SSK_OK && pair < MIN(first + PAIRS_OF_A_SHAPE, group->pairs); pair++) {
        ((int32_t *)nn_data(group->program, 0, group->labels))[pair] = number;
        status = side_pair_draw(space, &mesh, random_branch(member, 1 + (uint64_t)pair), pictures[pair],
                                pictures[group->pairs + pair]);
    }
    shape_free(&mesh);
    return status;
}

static ssk_status run_group(const training_run *run, group_turn turn, step_result *result) {
    sides_run *own = run->own;
    const pair_program *group = own->programs + turn.is_short;
    random_stream random =
        random_branch(run_random(run, KEY_STEP, (uint64_t)run->position.step), (uint64_t)turn.number);
    TRY(groups_enter(&own->groups, group->program));
    error_slot failure = {0};
#pragma omp parallel for schedule(dynamic) num_threads(run->context.options.threads)
    for (int number = 0; number < (int)divide_up((size_t)group->pairs, PAIRS_OF_A_SHAPE); number++)
        error_keep(&failure, fill_shape(run, group, number, random));
    TRY(error_raise(&failure));
    float share = 1 / (float)own->groups.batch;
    *(nn_loss_controls *)nn_data(group->program, 0, group->controls) =
        (nn_loss_controls){.weight = share, .scale = run->context.preset.recipe.contrast};
    TRY(groups_run(&own->groups, group->program, turn, NN_BOTH));
    float(*losses)[2] = nn_data(group->program, 0, group->losses);
    for (int pair = 0; pair < group->pairs; pair++) {
        result->loss += share * losses[pair][0];
        result->accuracy += share * losses[pair][1];
    }
    result->own_samples += group->pairs;
    return SSK_OK;
}

static ssk_status take_step(training_run *run, int64_t step, int64_t steps, step_result *result) {
    sides_run *own = run->own;
    groups_begin_step(&own->groups);
    for (group_turn turn = {.number = -1}; groups_next(&own->groups, &turn);)
        TRY(run_group(run, turn, result));
    groups_end_step(&own->groups);
    optimizer_step(&own->groups.optimizer, step, steps, run->context.options.threads);
    return SSK_OK;
}

static void close_run(training_run *run) {
    sides_run *own = run->own;
    for (size_t i = 0; i < COUNT_OF(own->programs); i++)
        nn_program_free(own->programs[i].program);
    groups_free(&own->groups);
    for (int i = 0; own->spaces && i < run->context.options.threads; i++)
        shape_free(&own->spaces[i].scan);
    free(own->spaces);
}

const training_recipe sides_recipe = {.state_size = sizeof(sides_run),
                                      .open = open_data,
                                      .prepare = prepare_data,
                                      .begin_stage = begin_stage,
                                      .step = take_step,
                                      .close = close_run};
