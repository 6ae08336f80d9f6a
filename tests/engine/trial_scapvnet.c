/* SCA-PVNet's trial. */
#include "record.h"

#include "encode/describer.h"
#include "nn/op.h"
#include "train/stage.h"

/* A box of points, and in each view a patch of noise on the background. */
static void invent_sample(const sample_settings *settings, random_stream random, const sample_space *space) {
    float box[3] = {random_between(&random, 0.2F, 1), random_between(&random, 0.2F, 1),
                    random_between(&random, 0.2F, 1)};
    for (int i = 0; i < 3 * settings->points; i++)
        space->points[i] = box[i % 3] * random_between(&random, -1, 1);
    size_t side = (size_t)settings->side;
    memset(space->views, sample_background(settings), settings->views * side * side);
    for (size_t view = 0; view < (size_t)settings->views; view++) {
        size_t top = random_below(&random, side / 2), left = random_below(&random, side / 2),
               size = 2 + random_below(&random, side / 2 - 1);
        for (size_t i = 0; i < size * size; i++)
            space->views[(view * side + top + i / size) * side + left + i % size] =
                (uint8_t)random_bits(&random);
    }
}

static ssk_status make_inputs(trial_state *state) {
    const sample_settings *settings = &state->context.model->config.sample;
    int batch = state->setup->batch;
    size_t floats = 3 * (size_t)settings->points, pixels = settings->views * sample_view_bytes(settings);
    TRY(record_tensor(state, (nn_name){"points"}, (nn_dims){{batch, settings->points, 3}}, NULL, NULL));
    TRY(record_tensor(state, (nn_name){"views"},
                      (nn_dims){{batch, settings->views, settings->side, settings->side}}, NULL, NULL));
    sample_space *space;
    ssk_status status = sample_spaces_create(settings, 1, &space);
    for (size_t item = 0; status == SSK_OK && item < (size_t)batch; item++) {
        if (state->setup->files)
            status = sample_file(space->buffers, state->setup->files[item], SSK_UP_Z, 1, space->points,
                                 space->views);
        else
            invent_sample(settings, random_seeded(item), space);
        memcpy(nn_weights_find(state->record, "points")->data + item * floats, space->points,
               floats * sizeof(float));
        float *levels = nn_weights_find(state->record, "views")->data + item * pixels;
        for (size_t i = 0; i < pixels; i++)
            levels[i] = space->views[i];
    }
    sample_spaces_free(space, 1);
    return status;
}

typedef struct {
    nn_graph *graph;
    nn_program *program;
    void *memory;
    net_inputs inputs;
    nn_value *result, *labels, *controls;
} trial_program;

/* Where rounding can tip a result one way or the other. */
typedef enum { NO_CHOICE, NEIGHBOURS, EDGE_MAXIMA, PRODUCT_MAXIMA, GATES } choice_kind;
enum { GATES_A_FLOAT = 16 };

static choice_kind choice_of(const nn_node *node) {
    static const char *const ops[] = {"", "knn", "edge_max", "product_max"};
    for (choice_kind kind = NEIGHBOURS; node->op && kind < GATES; kind++)
        if (strcmp(node->op->name, ops[kind]) == 0)
            return kind;
    /* Only the views' feature maps are square. */
    nn_shape size = node->out->shape;
    return node->op && node->activation == SIMD_RELU && size.height > 1 && size.height == size.width
               ? GATES
               : NO_CHOICE;
}

static ssk_status keep_choices(const trial_state *state, const nn_program *program, const nn_node *node,
                               nn_name name) {
    choice_kind kind = choice_of(node);
    nn_shape size = node->out->shape;
    size_t count = nn_rows(size) * size.channels;
    nn_tensor *kept;
    TRY(record_tensor(state, name,
                      kind == GATES ? (nn_dims){{(int)divide_up(count, GATES_A_FLOAT)}}
                                    : (nn_dims){{size.items, size.height, size.channels}},
                      NULL, &kept));
    const float *values = nn_data(program, 0, kind == NEIGHBOURS || kind == GATES ? node->out : node->saved);
    for (size_t i = 0; i < count; i++) {
        if (kind == GATES)
            kept->data[i / GATES_A_FLOAT] += values[i] > 0 ? (float)(1 << i % GATES_A_FLOAT) : 0;
        else /* both maxima save their places after their values */
            kept->data[i] = kind == NEIGHBOURS    ? (float)((const int32_t *)values)[i]
                            : kind == EDGE_MAXIMA ? (float)((const uint8_t *)(values + count))[i]
                                                  : values[count + i];
    }
    return SSK_OK;
}

static ssk_status compile(const trial_state *state, nn_mode mode, trial_program *built) {
    const model_config *config = &state->context.model->config;
    int items = mode == NN_TRAINING ? state->setup->batch : 1;
    nn_graph *graph = built->graph = nn_graph_create(&state->context.model->weights, mode, NN_F32);
    if (!graph)
        return SSK_NO_MEMORY;
    built->inputs = net_make_inputs(graph, config, items, config->sample.points, config->sample.views);
    net_features features = net_extract(graph, config, &built->inputs);
    built->result = nn_output(net_aggregate(graph, config, &features, NULL));
    if (mode == NN_TRAINING) {
        built->labels = nn_input(graph, (nn_shape){items, 1, 1, 1}, SIMD_S32);
        built->controls = nn_input(graph, (nn_shape){1, 1, 1, 4}, SIMD_F32);
        built->result = nn_cross_entropy(graph, net_cosines(graph, built->result, TRIAL_CLASSES),
                                         built->labels, built->controls);
    }
    for (nn_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        choice_kind kind = choice_of(node);
        if (kind == NEIGHBOURS || (kind != NO_CHOICE && mode == NN_TRAINING))
            nn_output(kind == NEIGHBOURS || kind == GATES ? node->out : node->saved);
    }
    TRY(nn_compile(graph, state->setup->threads, NN_ONE_TEAM, &built->program));
    if (!(built->memory = memory_aligned(nn_memory_needed(built->program))))
        return SSK_NO_MEMORY;
    nn_bind(built->program, built->memory);
    return SSK_OK;
}

static ssk_status run(const trial_state *state, const trial_program *built, size_t first_item,
                      nn_name label) {
    const nn_value *points = built->inputs.points, *views = built->inputs.views;
    size_t pixels = nn_value_bytes(views);
    TRY(nn_load(built->program));
    memcpy(nn_data(built->program, 0, points),
           nn_weights_find(state->record, "points")->data + first_item * nn_item_size(points->shape),
           nn_value_bytes(points));
    const float *levels = nn_weights_find(state->record, "views")->data + first_item * pixels;
    for (size_t i = 0; i < pixels; i++)
        ((uint8_t *)nn_data(built->program, 0, views))[i] = (uint8_t)levels[i];
    TRY(nn_run(built->program, 0));
    for (int i = 0; i < built->graph->node_count; i++) {
        static const char *const kinds[] = {"", "neighbours", "maxima", "maxima", "gates"};
        const nn_node *node = &built->graph->nodes[i];
        choice_kind kind = choice_of(node);
        if (kind == NEIGHBOURS || (kind != NO_CHOICE && built->graph->mode == NN_TRAINING))
            TRY(keep_choices(state, built->program, node, nn_child(label, "%s.%03d", kinds[kind], i)));
    }
    return SSK_OK;
}

static ssk_status describe(const trial_state *state, trial_program *built) {
    size_t width = (size_t)model_width(state->context.model);
    nn_tensor *descriptors;
    TRY(record_tensor(state, (nn_name){"descriptors"}, (nn_dims){{state->setup->batch, (int)width}}, NULL,
                      &descriptors));
    TRY(compile(state, NN_INFERENCE, built));
    for (size_t item = 0; item < (size_t)state->setup->batch; item++) {
        TRY(run(state, built, item, nn_child(NN_ROOT, "choices.describe%zu", item)));
        memcpy(descriptors->data + item * width, nn_data(built->program, 0, built->result),
               width * sizeof(float));
    }
    return SSK_OK;
}

static ssk_status train(const trial_state *state, trial_program *built, optimizer *updates) {
    const model_config *config = &state->context.model->config;
    const recipe_config *recipe = &state->context.preset.recipe;
    nn_tensor *losses;
    int batch = state->setup->batch;
    TRY(record_tensor(state, (nn_name){"losses"}, (nn_dims){{TRIAL_STEPS}}, NULL, &losses));
    TRY(compile(state, NN_TRAINING, built));
    TRY(optimizer_create(updates, &recipe->stage[STAGE_JOINT], &state->context.model->weights, built->graph,
                         1));
    for (int item = 0; item < batch; item++)
        ((int32_t *)nn_data(built->program, 0, built->labels))[item] = item % TRIAL_CLASSES;
    *(nn_loss_controls *)nn_data(built->program, 0, built->controls) =
        (nn_loss_controls){1 / (float)batch, recipe->margin, config->scale, recipe->smoothing};
    for (int step = 0; step < TRIAL_STEPS; step++) {
        TRY(run(state, built, 0, nn_child(NN_ROOT, "choices.step%d", step)));
        for (size_t item = 0; item < (size_t)batch; item++)
            losses->data[step] +=
                ((const float *)nn_data(built->program, 0, built->result))[2 * item] / (float)batch;
        if (step == 0)
            TRY(record_gradients(state));
        optimizer_step(updates, step, TRIAL_STEPS, state->setup->threads);
    }
    return record_changes(state);
}

static ssk_status run_all(trial_state *state, trial_program programs[2], optimizer *updates) {
    TRY(record_start(state));
    TRY(make_inputs(state));
    TRY(describe(state, &programs[0]));
    return train(state, &programs[1], updates);
}

ssk_status trial_scapvnet(trial_state *state) {
    trial_program programs[2] = {0};
    optimizer updates = {0};
    ssk_status status = run_all(state, programs, &updates);
    for (int i = 0; i < 2; i++) {
        nn_program_free(programs[i].program);
        free(programs[i].memory);
    }
    optimizer_free(&updates);
    return status;
}
