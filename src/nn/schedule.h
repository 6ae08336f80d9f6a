/* The order of a graph's work, with the backward pass derived from the forward one. */
#ifndef NN_SCHEDULE_H
#define NN_SCHEDULE_H

#include "nn/op.h"

typedef struct {
    enum { NN_STEP_FORWARD, NN_STEP_RERUN, NN_STEP_BACKWARD, NN_STEP_ACCUMULATE } kind;
    nn_node *node;
    int input;            /* ACCUMULATE adds d_in[input] to the gradient of in[input] */
    const float *pending; /* the end of the highest weight gradient that a later step adds to */
} nn_step;

enum { NN_STEPS_A_NODE = 3 + NN_INPUTS };

/* Fills `steps`, makes the gradient values and sets every value's lifetime. Returns the step count. */
int nn_schedule(nn_graph *graph, nn_step *steps);

/* Once the tensors have their gradients. */
void nn_find_pending(nn_step *steps, int count);

#endif
