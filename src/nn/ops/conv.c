#include "nn/ops/conv.h"

#include "nn/accumulator.h"

nn_value *nn_conv(nn_graph *graph, nn_name name, nn_value *x, nn_conv_spec spec) {
    nn_shape in = x->shape;
    int inputs = spec.grey_as_rgb ? 3 : in.channels, terms = inputs * spec.size * spec.size;
    nn_shape out = {in.items, (in.height + 2 * spec.pad - spec.size + spec.stride) / spec.stride,
                    (in.width + 2 * spec.pad - spec.size + spec.stride) / spec.stride, spec.outputs};
    nn_node *node = nn_node_create(graph, &nn_patch_conv_op, name, x, out, x->type);
    NN_STATE(conv_state, node)->window = (simd_window){.height = in.height,
                                                       .width = in.width,
                                                       .channels = in.channels,
                                                       .size = spec.size,
                                                       .stride = spec.stride,
                                                       .pad = spec.pad,
                                                       .out_width = out.width};
    node->weight =
        nn_parameter(graph, nn_child(name, "weight"), (nn_dims){{spec.outputs, inputs, spec.size, spec.size}},
                     nn_default_initial(terms));
    if (spec.bias)
        node->bias =
            nn_parameter(graph, nn_child(name, "bias"), (nn_dims){{spec.outputs}}, nn_default_initial(terms));
    node->work = (double)nn_rows(node->out->shape) * spec.outputs * terms;
    if (winograd_suits(node))
        node->op = &nn_winograd_conv_op;
    return node->out;
}

void conv_plan(nn_node *node, nn_plan *plan) {
    nn_epilogue_plan(node, plan);
    NN_STATE(conv_state, node)->transposed = nn_plan_shared(plan, node->weight->count * sizeof(float));
}

int conv_tile(const nn_plan *plan, size_t dense_rows, int preferred) {
    size_t share = divide_up(dense_rows, (size_t)plan->threads);
    return (int)round_up(MIN(share, (size_t)preferred), CONV_TAIL);
}

/* The weights of one output, and how many of them differ once grey channels are summed. */
static int stored_terms(const nn_node *node) {
    return (int)(node->weight->count / node->out->shape.channels);
}
static int distinct_terms(const conv_state *conv) {
    return conv->window.channels * conv->window.size * conv->window.size;
}

const float *conv_transposed_weights(const nn_node *node, const nn_worker *worker) {
    const conv_state *conv = NN_STATE(const conv_state, node);
    int outputs = node->out->shape.channels, stored = stored_terms(node), distinct = distinct_terms(conv);
    float *transposed = nn_shared(worker, conv->transposed);
    nn_range own = nn_share_by(worker, distinct, 16);
    float *rows = transposed + own.begin * outputs;
    simd.transpose(rows, outputs, node->weight->data + own.begin, stored, outputs, nn_length(own));
    for (int copy = distinct; copy < stored; copy += distinct)
        nn_add_transposed(rows, outputs, node->weight->data + copy + own.begin, stored, outputs,
                          nn_length(own));
    nn_barrier(worker);
    return transposed;
}

void conv_add_gradient(const nn_node *node, const nn_worker *worker) {
    const conv_state *conv = NN_STATE(const conv_state, node);
    int outputs = node->out->shape.channels, stored = stored_terms(node), distinct = distinct_terms(conv);
    const float *transposed = nn_shared(worker, conv->transposed);
    nn_range own = nn_share_by(worker, distinct, 16);
    nn_barrier(worker);
    for (int copy = 0; copy < stored; copy += distinct)
        nn_add_transposed(node->weight->gradient + copy + own.begin, stored, transposed + own.begin * outputs,
                          outputs, nn_length(own), outputs);
}
