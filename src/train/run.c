/* A training run: its stages, epochs, validation and checkpoints. */
#include "base/memory.h"
#include "base/options.h"
#include "eval/retrieval.h"
#include "train/cache.h"
#include "train/checkpoint.h"
#include "train/plan.h"
#include "train/stage.h"

#include <inttypes.h>
#include <omp.h>
#include <unistd.h>

enum { KEY_ORDER = 1, KEY_STEP }; /* the random streams under the seed */
enum { LENGTH_LIMIT = 1000000000 };

typedef struct {
    size_t *indices, count;
    int *labels;
} labelled_part;

typedef struct {
    const ssk_training *request;
    ssk_options options;
    dataset data;
    sample_cache cache;
    labelled_part training, validation;
    int *order;
    ssk_model *model;
    training_plan plan;
    json_t *identity;
    char *checkpoint;
    run_position position;
    double saved_at, saving_seconds;
    training_stage stage;
    describer *validator;
    ssk_epoch *report;
} training_run;

static void free_run(training_run *run) {
    stage_free(&run->stage);
    describer_free(run->validator);
    model_free(run->model);
    sample_cache_free(&run->cache);
    dataset_free(&run->data);
    json_decref(run->identity);
    void *blocks[] = {run->training.indices,  run->training.labels, run->validation.indices,
                      run->validation.labels, run->order,           run->checkpoint};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

static ssk_status select_part(const dataset *data, dataset_split split, labelled_part *part) {
    TRY(dataset_select(data, split, &part->indices, &part->count));
    if (!(part->labels = NEW(int, part->count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < part->count; i++)
        part->labels[i] = data->entries[part->indices[i]].label;
    return SSK_OK;
}

static ssk_status save(training_run *run) {
    double start = omp_get_wtime();
    TRY(checkpoint_write(run->model, run->identity, &run->position, run->checkpoint));
    run->saved_at = omp_get_wtime();
    run->saving_seconds = run->saved_at - start;
    return SSK_OK;
}

static ssk_status validate(training_run *run, double *map) {
    if (run->validator)
        TRY(nn_load(run->validator->program));
    else
        TRY(describer_create(run->model, (describer_request){.threading = NN_LANE_A_THREAD},
                             &run->validator));
    const labelled_part *part = &run->validation;
    describer_batch batch = {sample_cache_source(&run->cache),
                             part->indices,
                             part->count,
                             NEW(float, part->count * run->validator->width),
                             NULL,
                             NULL,
                             0,
                             0,
                             false};
    ssk_scores scores = {0};
    ssk_status status = batch.results ? describer_run_all(run->validator, &batch) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = retrieval_scores(batch.results, part->labels, part->count, model_width(run->model),
                                  &(ssk_options){.threads = run->options.threads}, &scores);
    free(batch.results);
    *map = scores.map;
    return status;
}

static bool has_pair(const labelled_part *part) {
    for (size_t i = 1; i < part->count; i++)
        if (part->labels[i] == part->labels[i - 1])
            return true;
    return false;
}

static ssk_status end_epoch(training_run *run, int epoch) {
    run_position *at = &run->position;
    ssk_epoch *report = run->report;
    double samples = (double)at->epoch_samples;
    *report = (ssk_epoch){stage_names[run->stage.kind],
                          epoch + 1,
                          run->plan.epochs,
                          at->step,
                          run->plan.steps,
                          (uint64_t)at->samples,
                          at->epoch_loss / samples,
                          at->epoch_correct / samples,
                          NAN,
                          report->seconds,
                          report->timed_samples};
    at->epoch_loss = at->epoch_correct = 0;
    at->epoch_samples = 0;
    /* Until the aggregation is trained, the descriptor means nothing. */
    if (run->stage.kind >= STAGE_AGGREGATE && has_pair(&run->validation))
        TRY(validate(run, &report->validation_map));
    if (run->model->config.keep == KEEP_BEST && report->validation_map >= at->best_map) {
        at->best_map = report->validation_map;
        TRY(weights_keep_as_best(run->model));
    }
    return SSK_OK;
}

static ssk_status take_step(training_run *run, int64_t step, int64_t steps, const int *samples) {
    run_position *at = &run->position;
    random_stream random =
        random_branch(random_branch(random_seeded(run->request->seed), KEY_STEP), (uint64_t)at->step);
    stage_totals totals;
    double start = omp_get_wtime();
    TRY(stage_gradient(&run->stage, samples, random, (double)step / (double)steps, &totals));
    if (!isfinite(totals.loss))
        return FAIL(SSK_DIVERGED, "the loss is not finite");
    optimizer_step(&run->stage.optimizer, step, steps, run->options.threads);
    run->report->seconds += omp_get_wtime() - start;
    run->report->timed_samples += (uint64_t)run->stage.batch;
    at->step++;
    at->samples += run->stage.batch;
    at->epoch_samples += run->stage.batch;
    at->epoch_loss += totals.loss;
    at->epoch_correct += totals.correct;
    return SSK_OK;
}

/* Saves when the time is up, and after an epoch unless saving would take over a twentieth of the run. */
static ssk_status after_step(training_run *run, bool ends_epoch, int64_t step, int64_t steps) {
    double unsaved = omp_get_wtime() - run->saved_at;
    ssk_status cancelled =
        report_progress(&run->options, stage_names[run->stage.kind], (size_t)(step + 1) * run->stage.batch,
                        (size_t)steps * run->stage.batch);
    bool due = unsaved >= run->model->config.checkpoint_seconds ||
               (ends_epoch && unsaved >= 20 * run->saving_seconds);
    bool finished = run->position.step == run->plan.steps;
    if (!finished && (due || cancelled))
        TRY(save(run));
    if (ends_epoch && run->request->epoch)
        run->request->epoch(run->options.user, run->report);
    return cancelled && !finished
               ? FAIL(SSK_CANCELLED, "interrupted; the same command resumes from %s", run->checkpoint)
               : SSK_OK;
}

static ssk_status run_stage(training_run *run, stage_kind kind) {
    int64_t steps = run->plan.stages[kind].steps, epoch_steps = run->plan.stages[kind].epoch_steps;
    int64_t first = run->position.step - run->plan.stages[kind].first;
    if (first >= steps)
        return SSK_OK;
    if (first == 0)
        weights_end_stage(run->model);
    training_set set = {sample_cache_source(&run->cache), run->training.indices, run->training.labels,
                        run->training.count};
    TRY(stage_create(&run->stage, run->model, kind, set, run->plan.stages[kind].batch));
    for (int64_t step = first; step < steps; step++) {
        int epoch = run->plan.stages[kind].first_epoch + (int)(step / epoch_steps);
        if (step == first || step % epoch_steps == 0) {
            random_stream random =
                random_branch(random_branch(random_seeded(run->request->seed), KEY_ORDER), (uint64_t)epoch);
            random_order(&random, run->order, (int)set.count);
            run->report->seconds = 0;
            run->report->timed_samples = 0;
        }
        TRY(take_step(run, step, steps, run->order + step % epoch_steps * run->stage.batch));
        bool ends_epoch = (step + 1) % epoch_steps == 0 || step + 1 == steps;
        if (ends_epoch)
            TRY(end_epoch(run, epoch));
        TRY(after_step(run, ends_epoch, step, steps));
    }
    stage_free(&run->stage);
    return SSK_OK;
}

static ssk_status create_model(training_run *run, const model_config *config) {
    const ssk_training *request = run->request;
    nn_precision precision;
    TRY(model_create(config, (const char *const *)run->data.classes, (int)run->data.class_count,
                     request->seed, &run->options, &run->model));
    TRY(model_precision(run->model, false, &precision));
    TRY(stage_declare_model(run->model));
    ssk_model *source = NULL;
    if (request->from)
        TRY(model_open(request->from, NULL, &source));
    ssk_status status = source ? error_about(request->from, weights_start_from(run->model, source)) : SSK_OK;
    run->identity = json_pack("{s:o, s:s, s:i}", "--seed", json_sprintf("%" PRIu64, request->seed), "--from",
                              source ? model_checksum(source) : "", "--up", (int)run->options.up);
    model_free(source);
    return status;
}

static ssk_status prepare_data(training_run *run) {
    const ssk_training *request = run->request;
    const model_config *config = &run->model->config;
    TRY(sample_cache_prepare(&run->cache, &run->data, &config->sample, &run->options));
    TRY(dataset_hold_out(&run->data, config->validation));
    TRY(select_part(&run->data, SPLIT_TRAIN, &run->training));
    TRY(select_part(&run->data, SPLIT_VALIDATION, &run->validation));
    if (run->training.count < 2)
        return FAIL(SSK_UNSUPPORTED, "%s: fewer than two training shapes can be read", request->data);
    run->plan = plan_training(config, run->training.count, request->epochs, request->steps);
    content_hash data = dataset_fingerprint(&run->data);
    if (!(run->order = NEW(int, run->training.count)) ||
        json_object_set_new(run->identity, "its data",
                            json_sprintf("%016" PRIx64 "%016" PRIx64, data.high, data.low)) ||
        json_object_set_new(run->identity, "its length", json_integer(run->plan.steps)))
        return FAIL(SSK_NO_MEMORY, "out of memory");
    if (request->restart || access(run->checkpoint, F_OK) != 0)
        return SSK_OK;
    TRY(checkpoint_read(run->model, run->identity, &run->position, run->checkpoint));
    if (request->resumed)
        request->resumed(run->options.user, run->position.step, run->plan.steps);
    return SSK_OK;
}

static ssk_status train(training_run *run) {
    const ssk_training *request = run->request;
    model_config config;
    if (request->epochs > LENGTH_LIMIT || request->steps > LENGTH_LIMIT)
        return FAIL(SSK_INVALID, "a run is limited to %d epochs or steps", LENGTH_LIMIT);
    TRY(config_from_preset(request->preset, request->overrides, request->override_count, &config));
    if (!(run->checkpoint = text_format("%s.checkpoint", request->output)))
        return SSK_NO_MEMORY;
    TRY(file_check_writable(request->output));
    TRY(file_check_writable(run->checkpoint));
    TRY(dataset_open(request->data, DATASET_CLASSES, &run->options, &run->data));
    TRY(create_model(run, &config));
    if (request->steps == 0)
        return write_finished_model(run->model, request->output);
    TRY(prepare_data(run));
    run->saved_at = omp_get_wtime();
    for (stage_kind kind = 0; kind < STAGE_COUNT; kind++)
        TRY(run_stage(run, kind));
    TRY(write_finished_model(run->model, request->output));
    unlink(run->checkpoint);
    return SSK_OK;
}

ssk_status ssk_train(const ssk_training *training, const ssk_options *options, ssk_epoch *last) {
    ssk_epoch report = {.stage = "", .loss = NAN, .accuracy = NAN, .validation_map = NAN};
    training_run run = {.request = training, .position.best_map = -1, .report = &report};
    TRY(options_resolve(options, &run.options));
    run.options.keep_points = run.options.keep_views = 0;
    ssk_status status = train(&run);
    if (status == SSK_DIVERGED)
        error_set("training stopped at step %lld: %s; try a lower train.learning_rate%s", run.position.step,
                  error_message(),
                  access(run.checkpoint, F_OK) == 0 ? " (the last good checkpoint is kept)" : "");
    if (last)
        *last = report;
    free_run(&run);
    return status;
}
