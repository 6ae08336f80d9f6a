/* Distilling: an SCA-PVNet learns to rank as its teachers do. Their vectors of the examples are clustered,
 * and the model must give each shape their chances for the clusters. */
#include "base/memory.h"
#include "generate/generate.h"
#include "items/subset.h"
#include "nn/op.h"
#include "train/clusters.h"
#include "train/examples.h"
#include "train/run.h"
#include "train/stage.h"
#include "vectors/panels.h"

#include <string.h>

enum { EXAMPLES_A_CLUSTER = 4, LEAST_EXAMPLES = 2 * EXAMPLES_A_CLUSTER, SCORED_AT_ONCE = 48 };

/* A sample's index is an example, or past those a family, which gives a new member each time. */
typedef struct {
    const recipe_config *recipe;
    neural_model *teacher;
    path_list files;
    example_set examples;
    int clusters;
    float *centres; /* [clusters][the examples' width] */
    float *chances; /* [examples + families][clusters] */
    data_part training;
    batch_order order;
    training_stage stage;
} distil_run;

static ssk_status open_data(training_run *run) {
    distil_run *own = run->own;
    const ssk_training *request = run->request;
    model_config *config = &run->context.preset.model;
    recipe_config *recipe = &run->context.preset.recipe;
    if (!run->source || net_kind(&run->source->config) != net_kind(config) || run->source->config.members > 1)
        return FAIL(SSK_INVALID, "data.labels = teachers needs one trained SCA-PVNet to start from, such as "
                                 "the starter");
    if (request->photos || run->context.options.views)
        return FAIL(SSK_INVALID, "%s: the teachers take shapes, and no photos or views", request->preset);
    if (config->members > 1 || recipe->stages != 1 << STAGE_JOINT || recipe->branch_weight > 0)
        return FAIL(SSK_INVALID, "data.labels = teachers needs one member, the joint stage alone, and no "
                                 "loss.branch_weight");
    if (recipe->examples && !recipe->families)
        return FAIL(SSK_INVALID, "data.examples needs data.families");
    if (request->data)
        TRY(collection_list(&request->data, 1, &run->context.options, &own->files));
    if (own->files.count > MOST_EXAMPLE_FILES)
        return FAIL(SSK_UNSUPPORTED, "%s: the teachers take at most %d files", request->data,
                    MOST_EXAMPLE_FILES);
    config->class_share = 0;
    own->recipe = recipe;
    own->teacher = model_retain(run->source);
    return run_create_model(run, NULL);
}

/* What all shapes share tells none apart. */
static ssk_status centre_vectors(const example_set *set) {
    size_t width = (size_t)set->width;
    float *mean = NEW(float, width);
    if (!mean)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < set->count; i++)
        nn_add_scaled(mean, set->vectors + i * width, width, 1 / (float)set->count);
    for (float *row = set->vectors; row < set->vectors + set->count * width; row += width) {
        nn_add_scaled(row, mean, width, -1);
        nn_unit_row(row, row, set->width);
    }
    free(mean);
    return SSK_OK;
}

static ssk_status find_centres(const training_run *run, distil_run *own) {
    const example_set *set = &own->examples;
    size_t floats = set->count * (size_t)set->width;
    own->clusters = (int)MIN(set->count / EXAMPLES_A_CLUSTER, MOST_CLUSTERS);
    own->centres = NEW(float, (size_t)own->clusters *(size_t)set->width);
    float *copy = NEW(float, floats);
    int *labels = NEW(int, set->count);
    ssk_status status = SSK_NO_MEMORY;
    if (own->centres && copy && labels)
        status = find_clusters(&(clustering){.descriptors = memcpy(copy, set->vectors, floats * sizeof *copy),
                                             .count = (int)set->count,
                                             .width = set->width,
                                             .clusters = own->clusters,
                                             .threads = run->context.options.threads,
                                             .random = run_random(run, KEY_CLUSTERS, 0)},
                               labels, own->centres);
    free(copy);
    free(labels);
    return status;
}

static float *chances_of(const distil_run *own, size_t index) {
    return own->chances + index * (size_t)own->clusters;
}

static ssk_status find_chances(distil_run *own) {
    const example_set *set = &own->examples;
    size_t stride = panels_stride(own->clusters);
    panels centres = panels_create(own->clusters, set->width);
    float *scores = NEW(float, SCORED_AT_ONCE *stride);
    own->chances = NEW(float, (set->count + (size_t)own->recipe->families) * (size_t)own->clusters);
    ssk_status status = centres.floats && scores && own->chances ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK)
        panels_fill(&centres, own->centres, own->clusters);
    for (size_t i = 0; status == SSK_OK && i < set->count; i++) {
        if (i % SCORED_AT_ONCE == 0)
            panels_score(&centres, set->vectors + i * (size_t)set->width,
                         (int)MIN(SCORED_AT_ONCE, set->count - i), scores);
        memcpy(chances_of(own, i), scores + i % SCORED_AT_ONCE * stride,
               (size_t)own->clusters * sizeof(float));
        net_soften(chances_of(own, i), own->clusters, own->recipe->teachers.sharpness);
    }
    free(centres.floats);
    free(scores);
    return status;
}

static size_t family_of(const distil_run *own, size_t example) {
    return (size_t)example_family(example - own->examples.singles, own->recipe->families);
}

/* A new member, which the teachers have not seen, has the mean chances of its family's examples. */
static ssk_status average_families(const distil_run *own) {
    const example_set *set = &own->examples;
    int *members = NEW(int, own->recipe->families);
    if (!members)
        return SSK_NO_MEMORY;
    for (size_t i = set->singles; i < set->count; i++)
        members[family_of(own, i)]++;
    for (size_t i = set->singles; i < set->count; i++)
        nn_add_scaled(chances_of(own, set->count + family_of(own, i)), chances_of(own, i),
                      (size_t)own->clusters, 1 / (float)members[family_of(own, i)]);
    free(members);
    return SSK_OK;
}

/* A pass has each single shape twice, and beside each other example a new member of its family. */
static ssk_status list_samples(distil_run *own) {
    const example_set *set = &own->examples;
    TRY(part_create(2 * set->count, &own->training));
    for (size_t i = 0; i < set->count; i++) {
        own->training.indices[2 * i] = i;
        own->training.indices[2 * i + 1] = i < set->singles ? i : set->count + family_of(own, i);
    }
    return SSK_OK;
}

static ssk_status prepare_data(training_run *run) {
    distil_run *own = run->own;
    TRY(examples_gather(&run->context, own->teacher, &own->files, &run->store, &own->examples));
    if (own->examples.count < LEAST_EXAMPLES)
        return FAIL(SSK_UNSUPPORTED,
                    "%s: needs %d shapes or more that differ, from a folder or data.examples",
                    run->request->preset, LEAST_EXAMPLES);
    TRY(centre_vectors(&own->examples));
    TRY(find_centres(run, own));
    TRY(find_chances(own));
    TRY(average_families(own));
    TRY(list_samples(own));
    run->samples = own->training.count;
    return run_note_data(run, "its shapes", own->examples.fingerprint);
}

/* Things of one kind differ in their proportions, and so in their principal axes. */
static ssk_status make_shape(const void *user, size_t index, random_stream random, shape *made) {
    const distil_run *own = user;
    const example_set *set = &own->examples;
    if (index >= set->count)
        return generate_shape((int)(index - set->count), random, made);
    TRY(index < set->singles ? shape_copy(&set->shapes[index], made)
                             : example_generate(index - set->singles, own->recipe->families, made));
    generate_stretch(made, own->recipe->augment.proportions, random);
    return SSK_OK;
}

static ssk_status begin_stage(training_run *run, stage_kind kind, int64_t step) {
    distil_run *own = run->own;
    training_set set = {.shapes = {make_shape, own},
                        .part = own->training,
                        .classes = own->clusters,
                        .chances = own->chances};
    run->report->stage = "distil";
    TRY(batch_order_create(&own->order, run_random(run, KEY_ORDER, kind), run->samples));
    TRY(stage_create(&own->stage, &run->context, kind, set, run->plan.stages[kind].batch));
    /* The model begins as its teacher, whose descriptor begins each centre. */
    nn_tensor *classifier = nn_weights_find(&run->context.model->weights, "arcface.weight");
    size_t width = (size_t)run->context.model->config.descriptor;
    for (size_t c = 0; step == 0 && c < (size_t)own->clusters; c++)
        nn_unit_row(classifier->data + c * width, own->centres + c * (size_t)own->examples.width, (int)width);
    return SSK_OK;
}

static ssk_status take_step(training_run *run, int64_t step, int64_t steps, step_result *result) {
    distil_run *own = run->own;
    return stage_step(&own->stage, batch_order_at(&own->order, step, own->stage.batch),
                      run_random(run, KEY_STEP, (uint64_t)run->position.step), step, steps, result);
}

static void close_run(training_run *run) {
    distil_run *own = run->own;
    stage_free(&own->stage);
    batch_order_free(&own->order);
    part_free(&own->training);
    free(own->chances);
    free(own->centres);
    examples_free(&own->examples);
    path_list_free(&own->files);
    model_release(own->teacher);
}

const training_recipe distil_recipe = {.state_size = sizeof(distil_run),
                                       .open = open_data,
                                       .prepare = prepare_data,
                                       .begin_stage = begin_stage,
                                       .step = take_step,
                                       .close = close_run};
