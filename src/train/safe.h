/* Safe training. Each step's diversity is the number of classes that the views are taken for. When it falls
 * within a window of steps, the weights go back to the window's start, and refinement ramps up anew. */
#ifndef TRAIN_SAFE_H
#define TRAIN_SAFE_H

#include "nn/graph.h"
#include "train/preset.h"

/* The snapshot and the lists are tensors among the weights, and the counts are in `notes`, so that a
 * checkpoint holds them all. */
typedef struct {
    const recipe_config *recipe;
    nn_weights *weights;
    const nn_graph *graph; /* its tensors are what a snapshot holds */
    json_t *notes;
} safe_training;

/* From 0 to 1: the share of alpha and beta that step `step` uses. */
double safe_strength(const safe_training *safe, int64_t step);

ssk_status safe_before_step(const safe_training *safe, int64_t step);
/* After the step's update. */
ssk_status safe_after_step(const safe_training *safe, int64_t step, int diversity);

int safe_restores(const safe_training *safe);

#endif
