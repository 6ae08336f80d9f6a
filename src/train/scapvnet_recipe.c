/* SCA-PVNet's training: on class folders, on generated families, or on clusters of unlabelled shapes. */
#include "base/memory.h"
#include "generate/generate.h"
#include "items/items.h"
#include "source/fetch.h"
#include "train/clusters.h"
#include "train/lost.h"
#include "train/run.h"
#include "train/stage.h"

#include <string.h>

typedef struct {
    enum { FROM_FOLDERS, FROM_FAMILIES, FROM_CLUSTERS } labels;
    dataset data;
    sample_cache cache;
    data_part training;
    int classes;
    batch_order order;
    training_stage stage;
    describer *describer; /* for clustering */
} scapvnet_run;

/* Clusters mean something only to a model that has learned already. */
static ssk_status open_folder(training_run *run, scapvnet_run *own, bool adapting) {
    ssk_status status = SSK_UNSUPPORTED;
    if (run->context.preset.recipe.labels == LABELS_NONE && !adapting)
        return FAIL(SSK_INVALID,
                    "data.labels = none needs a trained SCA-PVNet to start from, such as the starter");
    if (run->context.preset.recipe.labels == LABELS_FOLDERS)
        status = dataset_open(run->request->data, DATASET_CLASSES, &run->context.options, &own->data);
    if (status != SSK_UNSUPPORTED || !adapting)
        return status;
    own->labels = FROM_CLUSTERS;
    TRY(dataset_open(run->request->data, DATASET_ANY, &run->context.options, &own->data));
    dataset_forget_labels(&own->data);
    return SSK_OK;
}

static ssk_status open_data(training_run *run) {
    scapvnet_run *own = run->own;
    model_config *config = &run->context.preset.model;
    recipe_config *recipe = &run->context.preset.recipe;
    bool adapting = run->source && net_kind(&run->source->config) == net_kind(config);
    if (run->request->photos)
        return FAIL(SSK_INVALID, "%s: SCA-PVNet takes no photos; the presets photo and paper-t3drn do",
                    run->request->preset);
    if (!run->request->data && !recipe->families)
        return FAIL(SSK_INVALID, "%s: needs a folder of shapes to train on", run->request->preset);
    own->labels = run->request->data ? FROM_FOLDERS : FROM_FAMILIES;
    if (run->request->data)
        TRY(open_folder(run, own, adapting));
    if (adapting && run->request->data && recipe->overridden[STAGE_ADAPT])
        recipe->stages = 1 << STAGE_ADAPT;
    if (config->members > 1 && (own->labels != FROM_FOLDERS || recipe->stages & 1 << STAGE_AGGREGATE))
        return FAIL(SSK_INVALID,
                    "network.members above 1 needs class folders, and train.stages without aggregate");
    if (own->labels != FROM_FOLDERS)
        config->class_share = 0;
    if (own->labels == FROM_CLUSTERS) {
        recipe->branch_weight = 0;
        recipe->stages &= ~(1 << STAGE_POINTS | 1 << STAGE_VIEWS);
    }
    return run_create_model(run, own->labels == FROM_FOLDERS ? &own->data : NULL);
}

/* The named families are the likest to real things, and are repeated to make up a third of a pass. */
static ssk_status list_families(const recipe_config *recipe, scapvnet_run *own) {
    size_t families = (size_t)recipe->families, named = MIN((size_t)generate_family_count(), families);
    size_t repeats = MAX(families / (2 * named), 1);
    TRY(part_create(families + named * (repeats - 1), &own->training));
    for (size_t i = 0; i < own->training.count; i++)
        own->training.labels[i] = (int)(own->training.indices[i] = i < families ? i : i % named);
    own->classes = recipe->families;
    return SSK_OK;
}

static ssk_status read_folder(training_run *run, scapvnet_run *own) {
    own->cache =
        (sample_cache){.store = &run->store, .data = &own->data, .config = &run->context.model->config};
    run->validated = &own->cache;
    TRY(run_prepare_files(run, &own->cache));
    if (own->labels == FROM_CLUSTERS) {
        TRY(part_select_unlabelled(&own->data, &own->training));
        own->classes = (int)MIN(MAX(own->training.count / (size_t)run->context.preset.recipe.cluster_size, 2),
                                MOST_CLUSTERS);
        return run_note_data(run, "its data", part_fingerprint(&own->data, &own->training));
    }
    own->classes = run->context.model->class_count;
    TRY(dataset_hold_out(&own->data, run->context.preset.recipe.validation));
    TRY(part_select(&own->data, SPLIT_TRAIN, &own->training));
    TRY(part_select(&own->data, SPLIT_VALIDATION, &run->validation));
    return run_note_data(run, "its data", dataset_fingerprint(&own->data));
}

static ssk_status prepare_data(training_run *run) {
    scapvnet_run *own = run->own;
    TRY(own->labels == FROM_FAMILIES ? list_families(&run->context.preset.recipe, own)
                                     : read_folder(run, own));
    run->samples = own->training.count;
    return run->samples < 2 ? FAIL(SSK_UNSUPPORTED, "%s: fewer than two training shapes can be read",
                                   run->request->data ? run->request->data : "data.families")
                            : SSK_OK;
}

static ssk_status make_member(const void *user, size_t family, random_stream random, shape *made) {
    (void)user;
    return generate_shape((int)family, random, made);
}

static ssk_status read_shape(const void *user, size_t index, random_stream random, shape *made) {
    (void)random;
    dataset *data = ((const sample_cache *)user)->data;
    TRY(file_check_reading(data, index,
                           shape_read_within(data->entries[index].path, data->options.memory, made)));
    return items_clean(made, NULL);
}

static ssk_status labels_tensor(const training_run *run, nn_tensor **labels) {
    return nn_weights_require(&run->context.model->weights, TRAINING_PREFIX ".labels",
                              (nn_dims){{(int)run->samples}}, (nn_initial){NN_CONSTANT, 0}, labels);
}

static ssk_status begin_stage(training_run *run, stage_kind kind, int64_t step) {
    scapvnet_run *own = run->own;
    training_set set = {.source = sample_cache_source(&own->cache),
                        .part = own->training,
                        .classes = own->classes,
                        .files = own->cache.data};
    /* A change of pose, or into a scan, needs the shape itself. */
    if (own->labels == FROM_FAMILIES ||
        (run->context.preset.model.sample.pose == POSE_PRINCIPAL && !own->data.options.views))
        set.shapes = (shape_source){own->labels == FROM_FAMILIES ? make_member : read_shape, &own->cache};
    if (own->labels == FROM_FAMILIES && kind == STAGE_AGGREGATE)
        return FAIL(SSK_INVALID,
                    "generated shapes are new at every step, so train.stages cannot hold aggregate");
    if (own->labels == FROM_CLUSTERS) {
        nn_tensor *labels;
        TRY(labels_tensor(run, &labels));
        for (size_t i = 0; step > 0 && i < labels->count; i++)
            own->training.labels[i] = (int)MIN(MAX(labels->data[i], 0), (float)own->classes - 1);
        run->report->stage = "unlabelled";
    }
    stage_free(&own->stage);
    TRY(batch_order_create(&own->order, run_random(run, KEY_ORDER, kind), run->samples));
    return stage_create(&own->stage, &run->context, kind, set, run->plan.stages[kind].batch);
}

/* A file that is lost takes the descriptor of the one before it. */
static void fill_in_missing(const sample_batch *all, size_t width) {
    size_t last = 0;
    while (last + 1 < all->count && all->missing[last])
        last++;
    for (size_t i = 0; i < all->count; i++)
        if (all->missing[i])
            memmove(all->results + i * width, all->results + last * width, width * sizeof(float));
        else
            last = i;
}

/* The clusters become the labels, and their centres the classifier. */
static ssk_status relabel(training_run *run, scapvnet_run *own) {
    const training_context *context = &run->context;
    TRY(own->describer ? nn_load(own->describer->program)
                       : context_describer(context, DESCRIBE_SHAPES, &own->describer));
    nn_tensor *labels, *centres = nn_weights_find(&context->model->weights, "arcface.weight");
    TRY(labels_tensor(run, &labels));
    sample_batch all = {.source = sample_cache_source(&own->cache),
                        .indices = own->training.indices,
                        .count = run->samples,
                        .results = NEW(float, run->samples * own->describer->width),
                        .missing = NEW(bool, run->samples)};
    ssk_status status = all.results && all.missing ? describe_samples(own->describer, &context->options, &all)
                                                   : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        fill_in_missing(&all, own->describer->width);
        status = find_clusters(
            &(clustering){.descriptors = all.results,
                          .count = (int)run->samples,
                          .width = (int)own->describer->width,
                          .clusters = own->classes,
                          .threads = context->options.threads,
                          .random = run_random(run, KEY_CLUSTERS, (uint64_t)run->position.step)},
            own->training.labels, centres->data);
    }
    free(all.missing);
    for (size_t i = 0; i < labels->count; i++)
        labels->data[i] = (float)own->training.labels[i];
    free(all.results);
    return status;
}

static ssk_status take_step(training_run *run, int64_t step, int64_t steps, step_result *result) {
    scapvnet_run *own = run->own;
    training_stage *stage = &own->stage;
    if (own->labels == FROM_CLUSTERS && step % run->plan.stages[stage->kind].epoch_steps == 0)
        TRY(relabel(run, own));
    return stage_step(stage, batch_order_at(&own->order, step, stage->batch),
                      run_random(run, KEY_STEP, (uint64_t)run->position.step), step, steps, result);
}

static void close_run(training_run *run) {
    scapvnet_run *own = run->own;
    stage_free(&own->stage);
    describer_free(own->describer);
    batch_order_free(&own->order);
    part_free(&own->training);
    dataset_free(&own->data);
}

const training_recipe scapvnet_recipe = {.state_size = sizeof(scapvnet_run),
                                         .open = open_data,
                                         .prepare = prepare_data,
                                         .begin_stage = begin_stage,
                                         .step = take_step,
                                         .close = close_run};
