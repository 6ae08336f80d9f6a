/* Pretraining the network for photos of parts. Each shape is a class: one of each generated family, and the
 * files of a folder, which needs no labels. */
#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "generate/generate.h"
#include "items/items.h"
#include "photos/lesson.h"
#include "train/run.h"

typedef struct {
    path_list files;
    subject_list subjects;
    lesson lesson;
} studio_run;

static ssk_status open_data(training_run *run) {
    const ssk_training *request = run->request;
    if (request->photos)
        return FAIL(SSK_INVALID, "%s: trains on pictures that it draws, and takes no photos",
                    request->preset);
    if (cluster_size(run->context.options.cluster) > 1)
        return FAIL(SSK_UNSUPPORTED, "%s: trains on one rank", request->preset);
    if (request->data)
        TRY(collection_list(&request->data, 1, &run->context.options, &((studio_run *)run->own)->files));
    return run_create_model(run, NULL);
}

static ssk_status read_shape(void *user, size_t number, shape *result) {
    const training_run *run = user;
    const path_list *files = &((const studio_run *)run->own)->files;
    if (number >= files->count)
        return generate_shape((int)(number - files->count), run_random(run, KEY_ORDER, number - files->count),
                              result);
    ssk_status status = shape_read(files->paths[number], result);
    if (status == SSK_OK && (status = items_clean(result, NULL)) != SSK_OK)
        shape_free(result);
    if (status != SSK_OK)
        report_skipped(&run->context.options);
    return status;
}

static bool are_alike(const subject *a, const subject *b) {
    for (size_t i = 0; i < COUNT_OF(a->proportions); i++)
        if (fabsf(a->proportions[i] - b->proportions[i]) > 0.008F)
            return false;
    return true;
}

/* A library holds each screw and beam in a hundred sizes, which no picture tells apart. */
static void drop_repeats(subject_list *subjects) {
    size_t kept = 0;
    for (subject *next = subjects->members; next < subjects->members + subjects->count; next++) {
        size_t i = 0;
        while (i < kept && !are_alike(subjects->members + i, next))
            i++;
        if (i < kept)
            subject_free(next);
        else
            subjects->members[kept++] = *next;
    }
    subjects->count = kept;
}

static content_hash fingerprint(const subject_list *subjects) {
    random_stream mixed = {0};
    for (size_t i = 0; i < subjects->count; i++)
        mixed = random_branch(mixed, (uint64_t)subjects->members[i].facets.count);
    return (content_hash){.high = subjects->count, .low = mixed.state};
}

static ssk_status prepare_data(training_run *run) {
    studio_run *own = run->own;
    const recipe_config *recipe = &run->context.preset.recipe;
    shape_supply shapes = {own->files.count + (size_t)recipe->families, read_shape, run};
    TRY(subjects_gather(&shapes, shapes.count, &run->context.options, &own->subjects));
    drop_repeats(&own->subjects);
    if (own->subjects.count < 2)
        return FAIL(SSK_INVALID, "%s: needs two shapes or more that differ, from a folder or data.families",
                    run->request->preset);
    run->samples = MAX(own->subjects.count, (size_t)recipe->stage[STAGE_JOINT].batch);
    return run_note_data(run, "its shapes", fingerprint(&own->subjects));
}

static ssk_status begin_stage(training_run *run, stage_kind kind, int64_t step) {
    (void)step;
    studio_run *own = run->own;
    const training_context *context = &run->context;
    own->lesson = (lesson){.model = context->model,
                           .subjects = &own->subjects,
                           .settings = &context->preset.recipe.stage[kind],
                           .contrast = context->preset.recipe.contrast,
                           .widening = 0.7F,
                           .precision = context->options.precision,
                           .threads = context->options.threads};
    return lesson_begin(&own->lesson);
}

static ssk_status take_step(training_run *run, int64_t step, int64_t steps, step_result *result) {
    lesson *taught = &((studio_run *)run->own)->lesson;
    lesson_marks marks;
    TRY(lesson_step(taught, step, steps, run_random(run, KEY_STEP, (uint64_t)step), &marks));
    *result =
        (step_result){.loss = marks.loss, .accuracy = marks.accuracy, .own_samples = taught->settings->batch};
    return SSK_OK;
}

static void close_run(training_run *run) {
    studio_run *own = run->own;
    lesson_free(&own->lesson);
    subjects_free(&own->subjects);
    path_list_free(&own->files);
}

const training_recipe studio_recipe = {.state_size = sizeof(studio_run),
                                       .open = open_data,
                                       .prepare = prepare_data,
                                       .begin_stage = begin_stage,
                                       .step = take_step,
                                       .close = close_run};
