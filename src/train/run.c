/* A training run: its stages, epochs, validation and checkpoints. */
#include "train/run.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/output.h"
#include "cluster/cluster.h"
#include "eval/retrieval.h"
#include "train/file_list.h"
#include "train/lost.h"
#include "train/source.h"
#include "train/start.h"

#include <inttypes.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { LENGTH_LIMIT = 1000000000 };

typedef struct {
    training_run run;
    const training_recipe *recipe;
    char *checkpoint;
    double saved_at, saving_seconds;
    stage_kind stage;
    uint64_t *samples_by_rank;
} run_driver;

ssk_status run_create_model(training_run *run, dataset *labelled) {
    training_context *context = &run->context;
    if (labelled && run->saved)
        TRY(file_list_restore_classes(run->saved, labelled));
    TRY(model_new(&context->preset.model, labelled ? (const char *const *)labelled->classes : NULL,
                  labelled ? (int)labelled->class_count : 0, run->request->seed, &context->model));
    json_t *recipe = preset_to_json(&context->preset, PRESET_RECIPE);
    ssk_status status = model_note_recipe(context->model, recipe);
    json_decref(recipe);
    TRY(status);
    nn_precision precision;
    TRY(context_precision(context, &precision));
    TRY(model_declare(context->model));
    return run->source ? error_about(run_source_name(run), weights_start_from(context->model, run->source))
                       : SSK_OK;
}

ssk_status run_prepare_files(training_run *run, sample_cache *cache) {
    const char *name = cache->photos ? FILE_LIST_PREFIX ".photos" : FILE_LIST_PREFIX ".shapes";
    const nn_tensor *list = run->saved ? nn_weights_find(&run->saved->weights, name) : NULL;
    run->files[cache->photos] = cache->data;
    TRY(sample_cache_prepare(cache));
    return list ? file_list_restore(list, cache->data)
                : file_list_record(cache->data, name, &run->context.model->weights);
}

static bool has_new_loss(const training_run *run) {
    return (run->files[0] && run->files[0]->has_new_loss) || (run->files[1] && run->files[1]->has_new_loss);
}

static ssk_status share_losses(const training_run *run) {
    TRY(share_lost_files(run->files[0]));
    return share_lost_files(run->files[1]);
}

ssk_status run_note_data(training_run *run, const char *key, content_hash fingerprint) {
    return json_object_set_new(run->identity, key,
                               json_sprintf("%016" PRIx64 "%016" PRIx64, fingerprint.high, fingerprint.low))
               ? FAIL(SSK_NO_MEMORY, "out of memory")
               : SSK_OK;
}

/* Each rank keeps its own count up to date. */
static ssk_status gather_samples(const run_driver *driver) {
    const ssk_cluster *cluster = driver->run.context.options.cluster;
    json_t *counts = json_array();
    int failed = json_object_set_new(driver->run.position.notes, "samples_by_rank", counts);
    for (int rank = 0; rank < cluster_size(cluster); rank++)
        driver->samples_by_rank[rank] *= rank == cluster_rank(cluster);
    cluster_merge(cluster, driver->samples_by_rank, sizeof(uint64_t) * cluster_size(cluster));
    for (int rank = 0; !failed && rank < cluster_size(cluster); rank++)
        failed = json_array_append_new(counts, json_integer((json_int_t)driver->samples_by_rank[rank]));
    return failed ? FAIL(SSK_NO_MEMORY, "out of memory") : SSK_OK;
}

static ssk_status save(run_driver *driver) {
    training_run *run = &driver->run;
    double start = omp_get_wtime();
    TRY(gather_samples(driver));
    TRY(checkpoint_write(&run->context, run->identity, &run->position, driver->checkpoint));
    driver->saved_at = omp_get_wtime();
    driver->saving_seconds = driver->saved_at - start;
    return SSK_OK;
}

static bool has_pair(const data_part *part) {
    for (size_t i = 1; i < part->count; i++)
        for (size_t j = 0; j < i; j++)
            if (part->labels[i] == part->labels[j])
                return true;
    return false;
}

/* Leaves out the files that are lost. */
static ssk_status score_validation(const training_run *run, const sample_batch *batch, int *labels,
                                   double *map) {
    size_t width = run->validator->width, count = 0;
    TRY(describe_samples(run->validator, &run->context.options, batch));
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->missing[i]) {
            memmove(batch->results + count * width, batch->results + i * width, width * sizeof(float));
            labels[count++] = run->validation.labels[i];
        }
    if (!has_pair(&(data_part){.count = count, .labels = labels}))
        return SSK_OK;
    ssk_scores scores;
    TRY(retrieval_scores(batch->results, labels, count, (int)width,
                         &(ssk_options){.threads = run->context.options.threads}, &scores));
    *map = scores.map;
    return SSK_OK;
}

static ssk_status validate(training_run *run, double *map) {
    TRY(run->validator
            ? nn_load(run->validator->program)
            : context_describer(&run->context, run->validated->photos ? DESCRIBE_PHOTOS : DESCRIBE_SHAPES,
                                &run->validator));
    const data_part *part = &run->validation;
    sample_batch batch = {.source = sample_cache_source(run->validated),
                          .indices = part->indices,
                          .count = part->count,
                          .results = NEW(float, part->count * run->validator->width),
                          .missing = NEW(bool, part->count)};
    int *labels = NEW(int, part->count);
    ssk_status status =
        batch.results && batch.missing && labels ? score_validation(run, &batch, labels, map) : SSK_NO_MEMORY;
    free(batch.results);
    free(batch.missing);
    free(labels);
    return status;
}

static ssk_status end_epoch(run_driver *driver, int epoch) {
    training_run *run = &driver->run;
    run_position *at = &run->position;
    ssk_epoch *report = run->report;
    TRY(gather_samples(driver));
    report->epoch = epoch + 1;
    report->step = at->step;
    report->samples = (uint64_t)at->samples;
    report->loss = at->epoch_loss / (double)at->epoch_samples;
    report->accuracy = at->epoch_correct / (double)at->epoch_samples;
    report->validation_map = NAN;
    at->epoch_loss = at->epoch_correct = 0;
    at->epoch_samples = 0;
    /* Until the aggregation is trained, the descriptor means nothing. */
    if (driver->stage >= STAGE_AGGREGATE && has_pair(&run->validation))
        TRY(validate(run, &report->validation_map));
    if (run->context.preset.recipe.keep == KEEP_BEST && report->validation_map >= at->best_map) {
        at->best_map = report->validation_map;
        TRY(weights_keep_as_best(run->context.model));
    }
    return SSK_OK;
}

static ssk_status take_step(run_driver *driver, int64_t step, int64_t steps) {
    training_run *run = &driver->run;
    run_position *at = &run->position;
    int batch = run->plan.stages[driver->stage].batch;
    step_result result = {0};
    double start = omp_get_wtime();
    TRY(driver->recipe->step(run, step, steps, &result));
    if (!isfinite(result.loss))
        return FAIL(SSK_DIVERGED, "the loss is not finite");
    run->report->seconds += omp_get_wtime() - start;
    run->report->timed_samples += (uint64_t)batch;
    run->report->sending_seconds += result.sending;
    run->report->waiting_seconds += result.waited;
    driver->samples_by_rank[cluster_rank(run->context.options.cluster)] += (uint64_t)result.own_samples;
    at->samples += batch;
    at->epoch_samples += batch;
    at->epoch_loss += result.loss * batch;
    at->epoch_correct += result.accuracy * batch;
    return history_add(at->history, at->step++, run->plan.steps, &result);
}

/* Saves when the time is up, and after an epoch unless saving would take over a twentieth of the run. */
static ssk_status after_step(run_driver *driver, bool ends_epoch, int64_t step, int64_t steps) {
    training_run *run = &driver->run;
    double unsaved = omp_get_wtime() - driver->saved_at;
    size_t batch = (size_t)run->plan.stages[driver->stage].batch;
    ssk_status interrupted = report_progress(&run->context.options, run->report->stage,
                                             (size_t)(step + 1) * batch, (size_t)steps * batch);
    bool due = unsaved >= run->context.preset.run.checkpoint_seconds ||
               (ends_epoch && unsaved >= 20 * driver->saving_seconds);
    double votes[] = {interrupted != SSK_OK, due && cluster_leads(run->context.options.cluster),
                      has_new_loss(run)};
    cluster_sum(run->context.options.cluster, votes, COUNT_OF(votes));
    if (votes[2] > 0)
        TRY(share_losses(run));
    bool cancelled = votes[0] > 0, finished = run->position.step == run->plan.steps;
    /* What follows the last step can be interrupted too. */
    if (finished ? run->context.preset.model.align_shapes > 0 : votes[1] > 0 || cancelled)
        TRY(save(driver));
    if (ends_epoch && run->request->epoch)
        run->request->epoch(run->context.options.user, run->report);
    return cancelled && !finished
               ? FAIL(SSK_CANCELLED, "interrupted; the same command resumes from %s", driver->checkpoint)
               : SSK_OK;
}

static ssk_status run_stage(run_driver *driver) {
    training_run *run = &driver->run;
    const planned_stage *stage = &run->plan.stages[driver->stage];
    int64_t first = run->position.step - stage->first;
    if (first >= stage->steps)
        return SSK_OK;
    if (first == 0)
        weights_begin_stage(&run->context, driver->stage);
    run->report->stage = stage_names[driver->stage];
    run->report->epochs = run->plan.epochs;
    run->report->steps = run->plan.steps;
    TRY(driver->recipe->begin_stage(run, driver->stage, first));
    for (int64_t step = first; step < stage->steps; step++) {
        if (step == first || step % stage->epoch_steps == 0) {
            run->report->seconds = run->report->sending_seconds = run->report->waiting_seconds = 0;
            run->report->timed_samples = 0;
        }
        TRY(take_step(driver, step, stage->steps));
        bool ends_epoch = (step + 1) % stage->epoch_steps == 0 || step + 1 == stage->steps;
        if (ends_epoch)
            TRY(end_epoch(driver, stage->first_epoch + (int)(step / stage->epoch_steps)));
        TRY(after_step(driver, ends_epoch, step, stage->steps));
    }
    return SSK_OK;
}

static ssk_status agree_on_run(const training_run *run) {
    nn_precision precision;
    TRY(context_precision(&run->context, &precision));
    json_t *facts =
        json_pack("{ss si sO s[II]}", "Shapeseek's version", PACKAGE_VERSION, "the precision", (int)precision,
                  "the classes", run->context.model->class_names, "the epochs or steps",
                  (json_int_t)run->request->epochs, (json_int_t)run->request->steps);
    if (json_object_update_new(
            facts, preset_to_json(&run->context.preset, PRESET_MODEL | PRESET_RECIPE | PRESET_RUN)) ||
        json_object_update(facts, run->identity)) {
        json_decref(facts);
        facts = NULL;
    }
    return cluster_agree(run->context.options.cluster, facts);
}

static ssk_status or_start_afresh(ssk_status status) {
    return status == SSK_OK ? SSK_OK : FAIL(status, "%s; the run can only start afresh", error_message());
}

static void close_recipe(run_driver *driver) {
    training_run *run = &driver->run;
    if (run->own)
        driver->recipe->close(run);
    free(run->own);
    model_release(run->context.model);
    model_release(run->source);
    run->own = run->context.model = run->source = NULL;
}

/* `misfit` says that the checkpoint may belong to another version of the preset. */
static ssk_status open_recipe(run_driver *driver, const char *preset, bool *misfit) {
    static const training_recipe *const recipes[TRAINING_WAYS] = {[TRAINS_IN_STAGES] = &scapvnet_recipe,
                                                                  [TRAINS_ON_PHOTOS] = &t3drn_recipe,
                                                                  [TRAINS_ON_SCANS] = &sides_recipe,
                                                                  [TRAINS_IN_STUDIO] = &studio_recipe};
    training_run *run = &driver->run;
    *misfit = run->saved != NULL;
    TRY(run_open_source(run, preset));
    *misfit = false;
    const network_kind *kind = net_kind(&run->context.preset.model);
    driver->recipe =
        run->context.preset.recipe.labels == LABELS_TEACHERS ? &distil_recipe : recipes[kind->training];
    if (!driver->recipe)
        return FAIL(SSK_INVALID, "%s: %s is imported, not trained; it can be the model to start from", preset,
                    kind->title);
    if (!(run->own = memory_zeroed(1, driver->recipe->state_size)))
        return SSK_NO_MEMORY;
    TRY(driver->recipe->open(run));
    if (!run->saved)
        return SSK_OK;
    ssk_status status = checkpoint_check_settings(&run->context.preset, run->identity, run->saved);
    *misfit = status != SSK_OK;
    if (status == SSK_OK) /* now, since preparing the data may run the frozen layers */
        status = checkpoint_restore_weights(run->context.model, run->saved);
    return or_start_afresh(error_about(driver->checkpoint, status));
}

/* A checkpoint resumes on the version of the preset that began it. If none did, today's refusal stands. */
static ssk_status open_fitting_recipe(run_driver *driver) {
    const char *preset = driver->run.request->preset;
    bool misfit;
    error_slot first = {0};
    ssk_status status = open_recipe(driver, preset, &misfit);
    error_keep(&first, status);
    char *earlier;
    for (int version = 1; misfit && (earlier = preset_earlier(preset, version)); version++) {
        close_recipe(driver);
        status = open_recipe(driver, earlier, &misfit);
        free(earlier);
    }
    return status == SSK_OK ? SSK_OK : error_raise(&first);
}

static ssk_status open_run(run_driver *driver) {
    training_run *run = &driver->run;
    const ssk_training *request = run->request;
    const ssk_cluster *cluster = run->context.options.cluster;
    if (request->epochs > LENGTH_LIMIT || request->steps > LENGTH_LIMIT)
        return FAIL(SSK_INVALID, "a run is limited to %d epochs or steps", LENGTH_LIMIT);
    driver->checkpoint = text_format("%s.checkpoint", request->output);
    run->identity = json_pack("{s:o, s:i}", IDENTITY_SEED, json_sprintf("%" PRIu64, request->seed),
                              IDENTITY_UP, (int)run->context.options.up);
    run->position = (run_position){.best_map = -1, .history = json_object(), .notes = json_object()};
    run->report->ranks = cluster_size(cluster);
    run->report->samples_by_rank = driver->samples_by_rank = NEW(uint64_t, run->report->ranks);
    if (!driver->samples_by_rank || !driver->checkpoint || !run->identity || !run->position.history ||
        !run->position.notes)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    if (cluster_leads(cluster)) {
        TRY(output_claim(request->output, &output_model));
        TRY(output_claim(driver->checkpoint, &output_checkpoint));
    }
    bool resumes = !request->restart && request->steps != 0;
    TRY(cluster_agree(cluster, json_pack("{sb}", "whether it starts afresh", resumes)));
    if (resumes)
        TRY(or_start_afresh(checkpoint_open(cluster, driver->checkpoint, &run->saved)));
    TRY(open_fitting_recipe(driver));
    model_release(run->source);
    run->source = NULL;
    return agree_on_run(run);
}

static ssk_status prepare_run(run_driver *driver) {
    training_run *run = &driver->run;
    const ssk_training *request = run->request;
    TRY(store_open(&run->store));
    TRY(driver->recipe->prepare(run));
    run->plan = plan_training(&run->context.preset.recipe, run->samples, request->epochs, request->steps);
    if (json_object_set_new(run->identity, "its length", json_integer(run->plan.steps)))
        return FAIL(SSK_NO_MEMORY, "out of memory");
    TRY(cluster_agree(run->context.options.cluster, json_incref(run->identity)));
    if (run->saved)
        TRY(or_start_afresh(error_about(
            driver->checkpoint, checkpoint_restore_position(run->identity, &run->position, run->saved))));
    model_release(run->saved);
    run->saved = NULL;
    TRY(share_losses(run));
    /* Fewer ranks than before inherit the others' counts. */
    json_t *counts = json_object_get(run->position.notes, "samples_by_rank");
    for (size_t i = 0; i < json_array_size(counts); i++)
        driver->samples_by_rank[i % (size_t)run->report->ranks] +=
            (uint64_t)json_integer_value(json_array_get(counts, i));
    if (request->resumed && run->position.step)
        request->resumed(run->context.options.user, run->position.step, run->plan.steps);
    return SSK_OK;
}

static ssk_status train(run_driver *driver) {
    training_run *run = &driver->run;
    TRY(open_run(driver));
    if (run->request->steps == 0)
        return write_finished_model(&run->context, NULL, run->request->output);
    TRY(prepare_run(driver));
    driver->saved_at = omp_get_wtime();
    for (driver->stage = 0; driver->stage < STAGE_COUNT; driver->stage++)
        TRY(run_stage(driver));
    if (driver->recipe->finish)
        TRY(driver->recipe->finish(run));
    TRY(share_losses(run));
    run->report->step = run->position.step;
    TRY(write_finished_model(&run->context, run->position.history, run->request->output));
    if (cluster_leads(run->context.options.cluster))
        unlink(driver->checkpoint);
    return SSK_OK;
}

static void free_run(run_driver *driver) {
    training_run *run = &driver->run;
    describer_free(run->validator);
    close_recipe(driver);
    part_free(&run->validation);
    model_release(run->saved);
    store_close(&run->store);
    json_decref(run->identity);
    json_decref(run->position.history);
    json_decref(run->position.notes);
    free(driver->checkpoint);
    free(driver->samples_by_rank);
}

ssk_status ssk_train(const ssk_training *training, const ssk_options *options, ssk_epoch *last) {
    NOT_NULL(training);
    CLEARED(training);
    NOT_NULL(training->preset, training->output);
    NONE_NULL(training->overrides, training->override_count);
    ssk_epoch report = {.stage = "", .loss = NAN, .accuracy = NAN, .validation_map = NAN};
    run_driver driver = {.run = {.request = training, .report = &report}};
    ssk_options *resolved = &driver.run.context.options;
    TRY(options_resolve(options, resolved));
    resolved->keep_points = resolved->keep_views = 0;
    resolved->turn = 0;
    ssk_status status = train(&driver);
    if (status == SSK_DIVERGED)
        error_set("training stopped at step %lld: %s; try a lower train.learning_rate%s",
                  driver.run.position.step, error_message(),
                  access(driver.checkpoint, F_OK) == 0 ? " (the last good checkpoint is kept)" : "");
    if (last) {
        report.samples_by_rank = last->samples_by_rank;
        if (last->samples_by_rank && driver.samples_by_rank)
            memcpy(last->samples_by_rank, driver.samples_by_rank, sizeof(uint64_t) * report.ranks);
        *last = report;
    }
    free_run(&driver);
    return status;
}
