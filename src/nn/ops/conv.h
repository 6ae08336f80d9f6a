/* What the two ways of computing a convolution share. Both see the weights as [input][tap][output]. */
#ifndef NN_OPS_CONV_H
#define NN_OPS_CONV_H

#include "nn/bands.h"
#include "nn/epilogue.h"

extern const nn_op nn_patch_conv_op, nn_winograd_conv_op;

/* The first member of both operations' state. */
typedef struct {
    simd_window window;
    size_t transposed; /* shared: the weights while loading, their gradient in the backward pass */
} conv_state;

void conv_plan(nn_node *node, nn_plan *plan);

/* As a team, ending in a barrier. Grey-as-RGB weights come summed over their three channels. */
const float *conv_transposed_weights(const nn_node *node, const nn_worker *worker);

/* After a barrier, adds the shared transposed gradient to the weights' own. */
void conv_add_gradient(const nn_node *node, const nn_worker *worker);

/* Rows for a product whose row count depends on the input: it runs in multiples of CONV_TAIL. */
enum { CONV_TAIL = 12 };
/* Up to here oneDNN packs weights alike for a tile and for its tail, so large ones are packed once. */
enum { CONV_DEEP_TILE = 48 };
int conv_tile(const nn_plan *plan, size_t dense_rows, int preferred);

/* Whether the Winograd operation can take this layer, and is the faster for it. */
bool winograd_suits(const nn_node *node);

#endif
