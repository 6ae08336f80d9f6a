/* A training run: its stages, epochs, validation and checkpoints. */
#include "train/run.h"

#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "eval/retrieval.h"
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

ssk_status run_create_model(training_run *run, const dataset *labelled) {
    nn_precision precision;
    TRY(model_create(&run->config, labelled ? (const char *const *)labelled->classes : NULL,
                     labelled ? (int)labelled->class_count : 0, run->request->seed, &run->options,
                     &run->model));
    TRY(model_precision(run->model, false, &precision));
    TRY(model_declare(run->model));
    return run->source ? error_about(run->request->from, weights_start_from(run->model, run->source))
                       : SSK_OK;
}

ssk_status run_note_data(training_run *run, const char *key, content_hash fingerprint) {
    return json_object_set_new(run->identity, key,
                               json_sprintf("%016" PRIx64 "%016" PRIx64, fingerprint.high, fingerprint.low))
               ? FAIL(SSK_NO_MEMORY, "out of memory")
               : SSK_OK;
}

/* Each rank keeps its own count up to date. */
static ssk_status gather_samples(const run_driver *driver) {
    const ssk_cluster *cluster = driver->run.options.cluster;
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
    TRY(checkpoint_write(run->model, run->identity, &run->position, driver->checkpoint));
    driver->saved_at = omp_get_wtime();
    driver->saving_seconds = driver->saved_at - start;
    return SSK_OK;
}

static ssk_status validate(training_run *run, double *map) {
    describer_request request = {.job = run->validated->photos ? DESCRIBE_PHOTOS : DESCRIBE_SHAPES,
                                 .threading = NN_LANE_A_THREAD,
                                 .prepared = true};
    TRY(run->validator ? nn_load(run->validator->program)
                       : describer_create(run->model, request, &run->validator));
    const data_part *part = &run->validation;
    describer_batch batch = {.source = sample_cache_source(run->validated),
                             .indices = part->indices,
                             .count = part->count,
                             .results = NEW(float, part->count * run->validator->width)};
    ssk_scores scores = {0};
    ssk_status status = batch.results ? describer_run_all(run->validator, &batch) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = retrieval_scores(batch.results, part->labels, part->count, (int)run->validator->width,
                                  &(ssk_options){.threads = run->options.threads}, &scores);
    free(batch.results);
    *map = scores.map;
    return status;
}

static bool has_pair(const data_part *part) {
    for (size_t i = 1; i < part->count; i++)
        for (size_t j = 0; j < i; j++)
            if (part->labels[i] == part->labels[j])
                return true;
    return false;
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
    if (run->config.keep == KEEP_BEST && report->validation_map >= at->best_map) {
        at->best_map = report->validation_map;
        TRY(weights_keep_as_best(run->model));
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
    driver->samples_by_rank[cluster_rank(run->options.cluster)] += (uint64_t)result.own_samples;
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
    ssk_status interrupted =
        report_progress(&run->options, run->report->stage, (size_t)(step + 1) * batch, (size_t)steps * batch);
    bool due =
        unsaved >= run->config.checkpoint_seconds || (ends_epoch && unsaved >= 20 * driver->saving_seconds);
    double votes[] = {interrupted != SSK_OK, due && cluster_leads(run->options.cluster)};
    cluster_sum(run->options.cluster, votes, COUNT_OF(votes));
    bool cancelled = votes[0] > 0, finished = run->position.step == run->plan.steps;
    /* What follows the last step can be interrupted too. */
    if (finished ? run->config.align_shapes > 0 : votes[1] > 0 || cancelled)
        TRY(save(driver));
    if (ends_epoch && run->request->epoch)
        run->request->epoch(run->options.user, run->report);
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
        weights_begin_stage(run->model, driver->stage);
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
    TRY(model_precision(run->model, false, &precision));
    json_t *facts = json_pack("{ss si sO s[II] si}", "Shapeseek's version", PACKAGE_VERSION, "the precision",
                              (int)precision, "the classes", run->model->class_names, "--epochs or --steps",
                              (json_int_t)run->request->epochs, (json_int_t)run->request->steps, "--restart",
                              run->request->restart);
    if (json_object_update_new(facts, config_to_json(&run->config)) ||
        json_object_update(facts, run->identity)) {
        json_decref(facts);
        facts = NULL;
    }
    return cluster_agree(run->options.cluster, facts);
}

static ssk_status open_run(run_driver *driver) {
    training_run *run = &driver->run;
    const ssk_training *request = run->request;
    if (request->epochs > LENGTH_LIMIT || request->steps > LENGTH_LIMIT)
        return FAIL(SSK_INVALID, "a run is limited to %d epochs or steps", LENGTH_LIMIT);
    if (request->from)
        TRY(model_open(request->from, NULL, &run->source));
    TRY(config_from_preset_on(request->preset, run->source ? &run->source->config : NULL, request->overrides,
                              request->override_count, &run->config));
    if (run->config.network == NETWORK_BACKBONE)
        return FAIL(SSK_INVALID, "%s: a backbone is imported, not trained; name it with --from",
                    request->preset);
    driver->recipe = run->config.network == NETWORK_T3DRN ? &t3drn_recipe : &scapvnet_recipe;
    driver->checkpoint = text_format("%s.checkpoint", request->output);
    run->own = memory_zeroed(1, driver->recipe->state_size);
    run->identity = json_pack("{s:o, s:s, s:i}", "--seed", json_sprintf("%" PRIu64, request->seed), "--from",
                              run->source ? model_checksum(run->source) : "", "--up", (int)run->options.up);
    run->position = (run_position){.best_map = -1, .history = json_object(), .notes = json_object()};
    run->report->ranks = cluster_size(run->options.cluster);
    run->report->samples_by_rank = driver->samples_by_rank = NEW(uint64_t, run->report->ranks);
    if (!driver->samples_by_rank || !driver->checkpoint || !run->own || !run->identity ||
        !run->position.history || !run->position.notes)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    if (cluster_leads(run->options.cluster)) {
        TRY(file_claim(request->output));
        TRY(file_claim(driver->checkpoint));
    }
    TRY(driver->recipe->open(run));
    model_free(run->source);
    run->source = NULL;
    return agree_on_run(run);
}

static ssk_status prepare_run(run_driver *driver) {
    training_run *run = &driver->run;
    const ssk_training *request = run->request;
    TRY(store_open(&run->store));
    TRY(driver->recipe->prepare(run));
    run->plan = plan_training(&run->config, run->samples, request->epochs, request->steps);
    if (json_object_set_new(run->identity, "its length", json_integer(run->plan.steps)))
        return FAIL(SSK_NO_MEMORY, "out of memory");
    TRY(cluster_agree(run->options.cluster, json_incref(run->identity)));
    if (!request->restart)
        TRY(checkpoint_read(run->model, run->identity, &run->position, driver->checkpoint));
    /* Fewer ranks than before inherit the others' counts. */
    json_t *counts = json_object_get(run->position.notes, "samples_by_rank");
    for (size_t i = 0; i < json_array_size(counts); i++)
        driver->samples_by_rank[i % (size_t)run->report->ranks] +=
            (uint64_t)json_integer_value(json_array_get(counts, i));
    if (request->resumed && run->position.step)
        request->resumed(run->options.user, run->position.step, run->plan.steps);
    return SSK_OK;
}

static ssk_status train(run_driver *driver) {
    training_run *run = &driver->run;
    TRY(open_run(driver));
    if (run->request->steps == 0)
        return write_finished_model(run->model, NULL, run->request->output);
    TRY(prepare_run(driver));
    driver->saved_at = omp_get_wtime();
    for (driver->stage = 0; driver->stage < STAGE_COUNT; driver->stage++)
        TRY(run_stage(driver));
    if (driver->recipe->finish)
        TRY(driver->recipe->finish(run));
    run->report->step = run->position.step;
    TRY(write_finished_model(run->model, run->position.history, run->request->output));
    if (cluster_leads(run->options.cluster))
        unlink(driver->checkpoint);
    return SSK_OK;
}

static void free_run(run_driver *driver) {
    training_run *run = &driver->run;
    if (run->own)
        driver->recipe->close(run);
    describer_free(run->validator);
    part_free(&run->validation);
    model_free(run->model);
    model_free(run->source);
    store_close(&run->store);
    json_decref(run->identity);
    json_decref(run->position.history);
    json_decref(run->position.notes);
    free(run->own);
    free(driver->checkpoint);
    free(driver->samples_by_rank);
}

ssk_status ssk_train(const ssk_training *training, const ssk_options *options, ssk_epoch *last) {
    NOT_NULL(training);
    NOT_NULL(training->preset, training->output);
    NONE_NULL(training->overrides, training->override_count);
    ssk_epoch report = {.stage = "", .loss = NAN, .accuracy = NAN, .validation_map = NAN};
    run_driver driver = {.run = {.request = training, .report = &report}};
    ssk_options *resolved = &driver.run.options;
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
