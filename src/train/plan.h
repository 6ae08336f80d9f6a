/* How many steps each stage takes. */
#ifndef TRAIN_PLAN_H
#define TRAIN_PLAN_H

#include "train/preset.h"

typedef struct {
    int batch;
    int64_t epoch_steps; /* as set, or one pass without the samples that do not fill a batch */
    int64_t first, steps;
    int first_epoch;
} planned_stage;

typedef struct {
    planned_stage stages[STAGE_COUNT];
    int64_t steps;
    int epochs;
} training_plan;

/* `epochs` or `steps`, unless negative, stretches or shortens every stage in proportion. */
training_plan plan_training(const recipe_config *recipe, size_t samples, int64_t epochs, int64_t steps);

#endif
