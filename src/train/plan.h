/* How many steps each stage takes. */
#ifndef TRAIN_PLAN_H
#define TRAIN_PLAN_H

#include "net/config.h"

typedef struct {
    struct {
        int batch;
        int64_t epoch_steps; /* an epoch leaves out the samples that do not fill a batch */
        int64_t first, steps;
        int first_epoch;
    } stages[STAGE_COUNT];
    int64_t steps;
    int epochs;
} training_plan;

/* `epochs` or `steps`, unless negative, stretches or shortens every stage in proportion. */
training_plan plan_training(const model_config *config, size_t samples, int64_t epochs, int64_t steps);

#endif
