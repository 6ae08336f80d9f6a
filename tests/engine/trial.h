/* The experiment that parity is judged on: describe a batch, take its gradient, and train on it for ten
 * steps, in f32. bench/parity.py repeats it in PyTorch. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "model/model.h"

enum { TRIAL_STEPS = 10, TRIAL_CLASSES = 5 };

typedef struct {
    const char *preset;
    const char *const *overrides;
    size_t override_count;
    int batch, threads;
    char *const *files; /* `batch` shapes; NULL makes the inputs from a seed */
    int block;          /* that T3DRN perturbs */
} trial;

/* Fills `record` with these tensors, where NAME is each of the model's:
 *   points, views, start.NAME   the inputs and the first weights
 *   descriptors                 of each shape alone, as `embed` runs it
 *   gradient.NAME, losses       the first step's gradients, and every step's loss
 *   change.NAME                 what the steps added, to running statistics too
 *   choices.RUN.KIND.NODE       the neighbours, the points' maxima and the views' open ReLU gates (as bits)
 * T3DRN has `photos` for `points`, a descriptor for each photo and then one for a shape, losses.TERM as well,
 * and no choices.
 */
ssk_status trial_run(const trial *setup, nn_weights *record, json_t **settings);

#endif
