/* What the trials of both networks share. */
#ifndef TESTS_RECORD_H
#define TESTS_RECORD_H

#include "trial.h"

#include "train/context.h"

typedef struct {
    const trial *setup;
    training_context context;
    nn_weights *record;
    size_t model_tensors;
} trial_state;

/* `values` may be NULL for zeros, and `kept` too. */
ssk_status record_tensor(const trial_state *state, nn_name name, nn_dims dims, const float *values,
                         nn_tensor **kept);
/* Stirs the weights first. It must be the first to record. */
ssk_status record_start(trial_state *state);
ssk_status record_gradients(const trial_state *state);
ssk_status record_changes(const trial_state *state);

ssk_status trial_scapvnet(trial_state *state);
ssk_status trial_t3drn(trial_state *state);

#endif
