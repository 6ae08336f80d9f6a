/* Fusion: a norm, an addition or an activation becomes the epilogue of the operation that feeds it. */
#include "nn/op.h"

/* The NN_FUSES_ flags of a node's epilogue. They rise in the order in which the parts apply. */
static unsigned epilogue_parts(const nn_node *node) {
    return (node->norm.weight ? NN_FUSES_NORM : 0) | (node->in[NN_RESIDUAL] ? NN_FUSES_ADD : 0) |
           (node->activation == SIMD_RELU   ? NN_FUSES_RELU
            : node->activation == SIMD_GELU ? NN_FUSES_GELU
                                            : 0);
}

nn_node *nn_producer(nn_graph *graph, const nn_value *value, int before) {
    for (int i = before - 1; i >= 0; i--)
        if (graph->nodes[i].op && graph->nodes[i].out == value)
            return &graph->nodes[i];
    return NULL;
}

static bool absorb(nn_graph *graph, int place) {
    nn_node *follower = &graph->nodes[place];
    nn_value *between = follower->in[0];
    nn_node *producer = nn_producer(graph, between, place);
    if (!producer || between->readers > 1 || between->pinned || between->type != follower->out->type)
        return false;
    unsigned wanted = epilogue_parts(follower);
    unsigned allowed =
        graph->mode == NN_TRAINING ? producer->op->fuses_in_training : producer->op->fuses_in_inference;
    const nn_value *residual = follower->in[NN_RESIDUAL];
    if (graph->mode == NN_TRAINING && producer->op->passes_gradient && residual &&
        residual->type != between->type)
        return false;
    if ((wanted & ~allowed) || epilogue_parts(producer) >= wanted || producer->activation != SIMD_IDENTITY)
        return false;
    /* The fused node takes the follower's place, where the residual is sure to be ready. */
    producer->out = follower->out;
    producer->activation = follower->activation;
    if (follower->norm.weight)
        producer->norm = follower->norm;
    if (follower->in[NN_RESIDUAL])
        producer->in[NN_RESIDUAL] = follower->in[NN_RESIDUAL];
    *follower = *producer;
    producer->op = NULL;
    return true;
}

static void swap_addends(nn_node *node) {
    nn_value *first = node->in[0];
    node->in[0] = node->in[NN_RESIDUAL];
    node->in[NN_RESIDUAL] = first;
}

void nn_fuse(nn_graph *graph) {
    for (int i = 0; i < graph->node_count; i++)
        for (int input = 0; input < NN_INPUTS; input++)
            if (graph->nodes[i].in[input])
                graph->nodes[i].in[input]->readers++;
    for (int i = 0; i < graph->node_count; i++) {
        nn_node *node = &graph->nodes[i];
        bool fusable = node->op == &nn_batch_norm_op || node->op == &nn_pointwise_op;
        if (fusable && !absorb(graph, i) && node->in[NN_RESIDUAL]) {
            swap_addends(node);
            absorb(graph, i);
        }
    }
}
