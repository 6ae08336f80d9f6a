/* A run's loss curves, kept in the model's metadata as {"step": [...], "loss": [...], TERM: [...]}. */
#ifndef TRAIN_HISTORY_H
#define TRAIN_HISTORY_H

#include "base/error.h"

#include <jansson.h>

typedef struct {
    double loss, accuracy; /* means over the batch */
    struct {
        const char *name; /* NULL when unused */
        double value;
    } terms[4];
    double own_samples, sending, waited; /* of this rank: see group_set */
} step_result;

/* Each point of a curve is the mean over an equal stretch of the run's `steps`. */
ssk_status history_add(json_t *history, int64_t step, int64_t steps, const step_result *result);

#endif
