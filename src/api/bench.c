/* Timing each stage of describing and training. */
#include "base/memory.h"
#include "base/options.h"
#include "generate/generate.h"
#include "shapeseek/training.h"
#include "source/collection.h"
#include "source/fetch.h"
#include "train/stage.h"
#include "train/t3drn_step.h"

#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { JOBS = 3, SHAPES = 64, CLASSES = 40, FAMILIES = 10, T3DRN_BATCH = 8 };
enum { READ, VIEWS, POINTS, PREPARE_STAGES };
static const double seconds_a_job = 1.5;

typedef struct {
    neural_model *model;      /* that describes */
    training_context context; /* its model is an untrained one of the same settings */
    path_list files;          /* empty for generated shapes */
    ssk_timings *timings;
    size_t jobs_done;
    int render_threads;
    /* The first thread's share of preparing. */
    double prepare_seconds[PREPARE_STAGES];
    size_t prepared;
    sample_space *samples;
    int sample_count;
} bench_run;

static ssk_status report(const bench_run *run) {
    return report_progress(&run->context.options, "timing", run->jobs_done, JOBS);
}

static ssk_status prepare(const void *user, size_t index, const sample_space *space) {
    bench_run *run = (bench_run *)user;
    shape made = {0};
    double clock[PREPARE_STAGES + 1] = {omp_get_wtime()};
    index %= SHAPES;
    TRY(report(run));
    TRY(run->files.count ? shape_read_within(run->files.paths[index * run->files.count / SHAPES], 0, &made)
                         : generate_shape((int)index % FAMILIES, random_seeded(index), &made));
    sample_pose(&run->model->config.sample, &made, shape_up(&made, &run->context.options));
    clock[VIEWS] = omp_get_wtime();
    ssk_status status = sample_views(space->buffers, &made, run->render_threads, space->views);
    clock[POINTS] = omp_get_wtime();
    if (status == SSK_OK)
        status = sample_points(space->buffers, &made, space->views, space->points);
    shape_free(&made);
    clock[PREPARE_STAGES] = omp_get_wtime();
    if (omp_get_thread_num() == 0) {
        run->prepared++;
        for (int i = 0; i < PREPARE_STAGES; i++)
            run->prepare_seconds[i] += clock[i + 1] - clock[i];
    }
    return status;
}

static ssk_status recall(const void *user, size_t index, const sample_space *space) {
    const bench_run *run = user;
    memcpy(space->points, run->samples[index % (size_t)run->sample_count].points, space->bytes);
    return SSK_OK;
}

static void add_time(ssk_timings *timings, const char *job, const char *name, double seconds, double work) {
    size_t i = 0;
    while (i < timings->stage_count &&
           (strcmp(timings->stages[i].job, job) != 0 || strcmp(timings->stages[i].name, name) != 0))
        i++;
    if (i == COUNT_OF(timings->stages))
        return;
    timings->stage_count = MAX(timings->stage_count, i + 1);
    timings->stages[i].job = job;
    snprintf(timings->stages[i].name, sizeof timings->stages[i].name, "%s", name);
    timings->stages[i].ms += 1e3 * seconds;
    timings->stages[i].work += work;
}

/* A stage is one kind of operation in one module. A node without a name belongs to the module before it. */
static void add_program(ssk_timings *timings, const char *job, const nn_program *program, double shapes,
                        double work_factor, bool with_loads) {
    const char *module = "input";
    char name[sizeof timings->stages->name];
    nn_node_time node;
    for (int i = 0; nn_profile(program, i, &node); i++) {
        if (!node.op)
            continue;
        module = *node.name ? node.name : module;
        snprintf(name, sizeof name, "%.*s %s", (int)strcspn(module, "."), module, node.op);
        add_time(timings, job, name, (node.forward_seconds + node.backward_seconds) / shapes,
                 node.work * work_factor);
        if (with_loads)
            add_time(timings, job, "packing weights", node.load_seconds / shapes, 0);
    }
}

static ssk_status time_describing(bench_run *run, nn_threading threading, double *ms) {
    const ssk_options *options = &run->context.options;
    describer *timed;
    TRY(describer_create(run->model, &run->context.options, (describer_request){.threading = threading},
                         &timed));
    size_t count = round_up(run->model->config.backbone == BACKBONE_VIT ? 4 : SHAPES, (size_t)timed->lanes),
           shapes = 0;
    sample_batch batch = {
        .source = {prepare, run}, .count = count, .results = NEW(float, count * timed->width)};
    ssk_status status = batch.results ? SSK_OK : SSK_NO_MEMORY;
    run->render_threads = threading == NN_ONE_TEAM ? options->threads : 1;
    double start = omp_get_wtime();
    for (; status == SSK_OK && omp_get_wtime() - start < seconds_a_job; shapes += count) {
        for (size_t i = 0; threading == NN_ONE_TEAM && status == SSK_OK && i < count; i++)
            if ((status = prepare(run, i, timed->spaces)) == SSK_OK)
                status = describer_run(timed, 0, batch.results);
        if (threading == NN_LANE_A_THREAD)
            status = describe_samples(timed, &run->context.options, &batch);
    }
    *ms = 1e3 * (omp_get_wtime() - start) / (double)shapes;
    if (threading == NN_LANE_A_THREAD) {
        const char *names[] = {run->files.count ? "read" : "generate", "render views", "sample points"};
        double all_lanes = (double)run->prepared * timed->lanes;
        for (int i = 0; i < PREPARE_STAGES; i++)
            add_time(run->timings, "prepare", names[i], run->prepare_seconds[i] / all_lanes, 0);
        add_program(run->timings, "describe", timed->program, all_lanes, 1, false);
    }
    free(batch.results);
    describer_free(timed);
    return status;
}

static ssk_status grey_photo(const void *user, size_t index, const sample_space *space) {
    const bench_run *run = user;
    memset(space->views, (int)index, 3 * sample_view_bytes(&run->model->config.sample));
    return report(run);
}

static ssk_status time_photos(bench_run *run) {
    describer *timed;
    TRY(describer_create(run->model, &run->context.options,
                         (describer_request){.job = DESCRIBE_PHOTOS, .threading = NN_LANE_A_THREAD}, &timed));
    size_t count = 4 * (size_t)timed->lanes, photos = 0;
    sample_batch batch = {
        .source = {grey_photo, run}, .count = count, .results = NEW(float, count * timed->width)};
    ssk_status status = batch.results ? SSK_OK : SSK_NO_MEMORY;
    double start = omp_get_wtime();
    for (; status == SSK_OK && omp_get_wtime() - start < seconds_a_job; photos += count)
        status = describe_samples(timed, &run->context.options, &batch);
    run->timings->photo_ms = 1e3 * (omp_get_wtime() - start) / (double)photos;
    add_program(run->timings, "photo", timed->program, (double)photos, 1, false);
    free(batch.results);
    describer_free(timed);
    return status;
}

typedef struct {
    ssk_status (*gradient)(void *user, int step);
    void *user;
    nn_program *program;
    const optimizer *optimizer;
    int items;
} timed_training;

static ssk_status time_steps(bench_run *run, timed_training job) {
    int steps = 0;
    double warm = omp_get_wtime(), updating = 0;
    for (; steps < 3 || omp_get_wtime() - warm < seconds_a_job; steps++) {
        TRY(report(run));
        TRY(job.gradient(job.user, steps));
        double before = omp_get_wtime();
        optimizer_step(job.optimizer, 0, 1, run->context.options.threads);
        updating += omp_get_wtime() - before;
        if (steps == 0) { /* the first step pays for touching its memory */
            nn_profile_reset(job.program);
            updating = 0;
            warm = omp_get_wtime();
        }
    }
    double items = (double)(steps - 1) * job.items;
    run->timings->train_ms = 1e3 * (omp_get_wtime() - warm) / items;
    add_program(run->timings, "train", job.program, items, 3.0 / job.items, true);
    add_time(run->timings, "train", "optimizer", updating / items, 0);
    return SSK_OK;
}

static ssk_status noise_image(const void *settings, int domain, int place, void *image, int32_t *tag) {
    random_stream random = random_seeded(2 * (uint64_t)place + (uint64_t)domain);
    for (size_t i = 0; i < 3 * sample_view_bytes(settings); i++)
        ((uint8_t *)image)[i] = (uint8_t)random_bits(&random);
    *tag = 0;
    return SSK_OK;
}

/* The middle block's cost is the mean of all. */
static ssk_status t3drn_step_at(void *user, int step) {
    t3drn_trainer *trainer = user;
    const model_config *config = &trainer->context->model->config;
    const recipe_config *recipe = &trainer->context->preset.recipe;
    return t3drn_gradient(trainer,
                          &(t3drn_batch){.load = noise_image,
                                         .user = &config->sample,
                                         .random = random_seeded((uint64_t)step),
                                         .block = trainer->blocks / 2,
                                         .clean_leads = true,
                                         .alpha = recipe->adapt.alpha,
                                         .beta = config->adapt.beta,
                                         .reversal = recipe->adapt.reversal},
                          &(t3drn_totals){0});
}

static ssk_status time_t3drn(bench_run *run) {
    const training_context *fresh = &run->context;
    const recipe_config *recipe = &fresh->preset.recipe;
    t3drn_trainer trainer;
    int batch = MIN(MIN(recipe->stage[STAGE_JOINT].batch, recipe->group), T3DRN_BATCH);
    ssk_status status = t3drn_trainer_create(&trainer, fresh, batch);
    if (status == SSK_OK)
        status = time_steps(
            run, (timed_training){.gradient = t3drn_step_at,
                                  .user = &trainer,
                                  .program = trainer.groups[trainer.blocks / 2][0].program,
                                  .optimizer = &trainer.set.optimizer,
                                  .items = t3drn_adapts(&fresh->model->config) ? 2 * batch : batch});
    t3drn_trainer_free(&trainer);
    return status;
}

/* The samples are numbered in order, and so are their labels. */
static ssk_status scapvnet_step_at(void *stage, int step) {
    return stage_gradient(stage, ((training_stage *)stage)->set.part.labels, random_seeded((uint64_t)step), 1,
                          &(stage_totals){0});
}

/* One group of the joint stage, on an untrained model of the same settings. */
static ssk_status time_scapvnet(bench_run *run) {
    const training_context *fresh = &run->context;
    const recipe_config *recipe = &fresh->preset.recipe;
    int batch = run->sample_count = MIN(recipe->stage[STAGE_JOINT].batch, recipe->group);
    training_set set = {.source = {recall, run}, .classes = MAX(batch, CLASSES)};
    training_stage stage = {0};
    run->render_threads = fresh->options.threads;
    ssk_status status = part_create((size_t)batch, &set.part);
    if (status == SSK_OK)
        status = sample_spaces_create(&fresh->model->config.sample, batch, &run->samples);
    for (int i = 0; status == SSK_OK && i < batch; i++)
        status = prepare(run, set.part.indices[i] = (size_t)(set.part.labels[i] = i), &run->samples[i]);
    nn_weights_remove(&fresh->model->weights,
                      NULL); /* describing has made them for another number of classes */
    if (status == SSK_OK)
        status = stage_create(&stage, fresh, STAGE_JOINT, set, batch);
    if (status == SSK_OK)
        status = time_steps(run, (timed_training){.gradient = scapvnet_step_at,
                                                  .user = &stage,
                                                  .program = stage.programs[0][0].program,
                                                  .optimizer = &stage.groups.optimizer,
                                                  .items = batch});
    stage_free(&stage);
    sample_spaces_free(run->samples, batch);
    part_free(&set.part);
    return status;
}

static ssk_status bench(bench_run *run, const char *preset, const char *const *overrides,
                        size_t override_count) {
    ssk_file_kind kind;
    training_preset *settings = &run->context.preset;
    ssk_options *options = &run->context.options;
    if (access(preset, F_OK) == 0 && ssk_identify(preset, &kind) == SSK_OK && kind == SSK_FILE_MODEL) {
        if (override_count)
            return FAIL(SSK_INVALID, "%s: a model's settings cannot be changed", preset);
        TRY(model_load(preset, &run->model));
        TRY(error_about(preset, preset_of_model(run->model, settings)));
    } else {
        TRY(preset_read(preset, NULL, overrides, override_count, settings));
    }
    settings->recipe.augment.drop = 0;
    settings->recipe.trained_layers = VIT_MAX_DEPTH;
    const char *classes[CLASSES];
    for (int i = 0; i < CLASSES; i++)
        classes[i] = "";
    TRY(model_new(&settings->model, classes, CLASSES, 0, &run->context.model));
    run->model = run->model ? run->model : model_retain(run->context.model);
    nn_precision precision;
    TRY(describer_precision(run->model, options->precision, false, &precision));
    *run->timings = (ssk_timings){.kernels = simd.name,
                                  .precision = (const char *[]){"f32", "bf16", "int8"}[precision],
                                  .threads = options->threads,
                                  .train_ms = NAN,
                                  .photo_ms = NAN};
    TRY(time_describing(run, NN_LANE_A_THREAD, &run->timings->describe_ms));
    run->jobs_done++;
    TRY(time_describing(run, NN_ONE_TEAM, &run->timings->describe_latency_ms));
    run->jobs_done++;
    if (model_describes_photos(run->model))
        TRY(time_photos(run));
    static ssk_status (*const time_training[TRAINING_WAYS])(bench_run *) = {
        [TRAINS_IN_STAGES] = time_scapvnet, [TRAINS_ON_PHOTOS] = time_t3drn};
    net_training training = net_kind(&run->model->config)->training;
    if (options->precision == SSK_INT8) /* which does not train */
        options->precision = SSK_PRECISION_AUTO;
    if (time_training[training])
        TRY(time_training[training](run));
    run->jobs_done++;
    return report(run);
}

ssk_status ssk_bench(const char *preset, const char *const *overrides, size_t override_count,
                     const char *data, const ssk_options *options, ssk_timings *timings) {
    NOT_NULL(preset, timings);
    NONE_NULL(overrides, override_count);
    bench_run run = {.timings = timings};
    ssk_options *resolved = &run.context.options;
    TRY(options_resolve(options, resolved));
    resolved->cluster = NULL;
    ssk_status status = data ? collection_list(&data, 1, resolved, &run.files) : SSK_OK;
    if (status == SSK_OK)
        status = data && !run.files.count ? FAIL(SSK_DAMAGED, "%s: holds no shapes", data)
                                          : bench(&run, preset, overrides, override_count);
    model_release(run.model);
    model_release(run.context.model);
    path_list_free(&run.files);
    return status;
}
