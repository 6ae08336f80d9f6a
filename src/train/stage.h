/* One stage of SCA-PVNet's training: its graphs and its gradient over a batch. */
#ifndef TRAIN_STAGE_H
#define TRAIN_STAGE_H

#include "train/groups.h"
#include "train/history.h"
#include "train/part.h"
#include "train/samples.h"
#include "train/vary.h"

#define POINT_HEAD_PREFIX "point_head"

enum { STAGE_MAX_LOSSES = 3 * MOST_MEMBERS };

/* How much of each shape's views and points a step sees. */
typedef enum { SEES_ALL, SEES_FEW_OF_BOTH, SEES_FEW_VIEWS, STEP_KINDS } step_kind;

/* The graph for one size of group. */
typedef struct {
    nn_program *program;
    int items;
    net_inputs inputs;
    nn_value *features[FEATURE_COUNT]; /* the inputs instead, while the branches are frozen */
    nn_value *labels, *chances, *keys;
    int loss_count; /* for each member: the stage's own, then the branches' */
    nn_value *losses[STAGE_MAX_LOSSES], *controls[STAGE_MAX_LOSSES];
} stage_program;

typedef struct {
    sample_source source;
    shape_source shapes; /* if it has a `load`, samples are made anew from its shapes */
    data_part part;      /* indices into either */
    int classes;
    const float *chances; /* [index][classes], to be learned in place of the labels; NULL if none */
    dataset *files;       /* that either reads; NULL if none */
} training_set;

typedef struct {
    const training_context *context;
    stage_kind kind;
    training_set set;
    int batch;
    stage_program programs[STEP_KINDS][2]; /* the second is for a batch's short last group */
    group_set groups;
    sample_space *spaces;

    describer *extractor; /* of frozen features */
    float *features;      /* of the whole set where that fits in memory; else of one group */
    bool features_kept;
} training_stage;

/* Free it even after a failure. `batch` is at most the set's size. */
ssk_status stage_create(training_stage *stage, const training_context *context, stage_kind kind,
                        training_set set, int batch);
void stage_free(training_stage *stage);

typedef struct {
    double loss, correct; /* sums over the batch */
    double own_samples;   /* that this rank ran */
} stage_totals;

/* Adds the gradient of the mean loss over `samples`, which are `batch` places in the set. `progress` through
 * the stage, from 0 to 1, ramps the margin. */
ssk_status stage_gradient(training_stage *stage, const int *samples, random_stream random, double progress,
                          stage_totals *totals);
/* That, and the update, as step `step` of the stage's `steps`. */
ssk_status stage_step(training_stage *stage, const int *samples, random_stream random, int64_t step,
                      int64_t steps, step_result *result);

#endif
