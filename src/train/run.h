/* A training run, and what each kind of network adds to it. */
#ifndef TRAIN_RUN_H
#define TRAIN_RUN_H

#include "shapeseek/training.h"
#include "train/cache.h"
#include "train/checkpoint.h"
#include "train/history.h"
#include "train/part.h"
#include "train/plan.h"

/* The random streams under the seed. */
enum { KEY_ORDER = 1, KEY_STEP, KEY_VIEW_ORDER, KEY_BLOCKS, KEY_CLUSTERS };

typedef struct {
    const ssk_training *request;
    training_context context;
    neural_model *source;                /* that the run starts from, until the model has its weights */
    char source_name[SETTING_TEXT_SIZE]; /* where the request gives none */
    neural_model *saved;                 /* the checkpoint, until the run has resumed from it */
    dataset *files[2];                   /* those that run_prepare_files has been given */
    json_t *identity;
    blob_store store;
    size_t samples; /* in one pass over the training data */
    training_plan plan;
    run_position position;
    ssk_epoch *report;

    /* Labelled samples that are held out. Without any, there is no validation. */
    sample_cache *validated;
    data_part validation;
    describer *validator;

    void *own; /* the recipe's state, which starts as zeros */
} training_run;

typedef struct {
    size_t state_size;
    /* Lists the data, and calls run_create_model. */
    ssk_status (*open)(training_run *run);
    /* Reads the data, and sets `samples`. */
    ssk_status (*prepare)(training_run *run);
    /* Also after a resume, at `step` of the stage. */
    ssk_status (*begin_stage)(training_run *run, stage_kind kind, int64_t step);
    /* Step `step` of the stage's `steps`, with its update. */
    ssk_status (*step)(training_run *run, int64_t step, int64_t steps, step_result *result);
    ssk_status (*finish)(training_run *run); /* may be NULL */
    void (*close)(training_run *run);
} training_recipe;

extern const training_recipe scapvnet_recipe, distil_recipe, t3drn_recipe, sides_recipe, studio_recipe;

static inline random_stream run_random(const training_run *run, uint64_t stream, uint64_t key) {
    return random_branch(random_branch(random_seeded(run->request->seed), stream), key);
}

static inline const char *run_source_name(const training_run *run) {
    return run->request->from ? run->request->from : run->source_name;
}

/* With every tensor that describing needs, from the source where it has them. */
ssk_status run_create_model(training_run *run, dataset *labelled);

/* sample_cache_prepare(), for the files that the run began with. */
ssk_status run_prepare_files(training_run *run, sample_cache *cache);

/* A checkpoint resumes only on the same data. */
ssk_status run_note_data(training_run *run, const char *key, content_hash fingerprint);

#endif
