/* A node's bias, batch norm, residual and activation, as one scale and one shift a channel. In training,
 * a norm's scale and shift come from the sums that the operation gathers over its group of samples. */
#ifndef NN_EPILOGUE_H
#define NN_EPILOGUE_H

#include "nn/matrix.h"

typedef enum {
    NN_SCALE,
    NN_SHIFT,
    NN_SIGN,
    NN_MEAN,
    NN_INVERSE_DEVIATION,
    NN_OFFSET,
    NN_SLOPE,
    NN_VECTORS
} nn_vector;

static inline float *nn_channel_vector(const nn_node *node, nn_vector which) {
    return node->vectors + which * round_up(node->out->shape.channels, 16);
}

void nn_attach_norm(nn_graph *graph, nn_node *node, nn_name name);
void nn_epilogue_plan(nn_node *node, nn_plan *plan);

/* Sets the scale, the shift and the scale's sign from the running statistics. Also undoes the quantisation of
 * `source`, which may be NULL. */
void nn_epilogue_load(const nn_node *node, const nn_worker *worker, const nn_matrix *source);

/* For the output's rows from `row` on. */
simd_epilogue nn_epilogue_at(const nn_node *node, const nn_worker *worker, size_t row);

/* For an epilogue of bias and ReLU: gates the output's gradient in place, then a barrier, then adds to the
 * bias's. */
void nn_epilogue_backward(const nn_node *node, const nn_worker *worker);

/* This thread's 2 x channels sums, cleared; and, after a barrier, one of them over the team. */
double *nn_totals_begin(const nn_worker *worker, size_t totals, int channels);
double nn_team_total(const nn_worker *worker, size_t totals, size_t index);

/* Between two barriers: turns the moments of `count` values into the scale and shift, and updates the running
 * statistics. */
void nn_norm_from_moments(const nn_node *node, const nn_worker *worker, double count);

/* Sums this thread's share of the gradient at the pre-norm values `z`, which have the output's shape. Then,
 * between two barriers, adds to the norm's gradients and finds the slopes, for statistics over `count`
 * values. */
simd_norm_slopes nn_norm_slopes(const nn_node *node, const nn_worker *worker, simd_rows z, double count,
                                simd_norm_gradient *own);

#endif
