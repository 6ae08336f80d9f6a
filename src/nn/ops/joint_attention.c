/* Self-attention in inference, on the output of one product that made queries, keys and values. */
#include "nn/op.h"

typedef struct {
    int heads;
    size_t scratch;
} joint_state;

static void plan(nn_node *node, nn_plan *plan) {
    joint_state *state = NN_STATE(joint_state, node);
    size_t floats =
        simd_head_scratch(nn_item_rows(node->in[0]->shape), node->out->shape.channels / state->heads);
    state->scratch = nn_plan_scratch(plan, floats * sizeof(float));
}

static void forward(nn_node *node, const nn_worker *worker) {
    const joint_state *state = NN_STATE(const joint_state, node);
    size_t channels = (size_t)node->out->shape.channels, width = channels / state->heads;
    int keys = nn_item_rows(node->in[0]->shape), queries = nn_item_rows(node->out->shape);
    NN_EACH_OWN(head, worker, state->heads) {
        simd_rows joint = simd_at(nn_matrix_of(worker, node->in[0]), 0, head * width);
        simd.attend(&(simd_head){.query = simd_at(joint, keys - queries, 0),
                                 .key = simd_at(joint, 0, channels),
                                 .value = simd_at(joint, 0, 2 * channels),
                                 .output = simd_at(nn_matrix_of(worker, node->out), 0, head * width),
                                 .queries = queries,
                                 .keys = keys,
                                 .width = (int)width,
                                 .scale = 1 / sqrtf((float)width)},
                    nn_scratch(worker, state->scratch));
    }
}

nn_value *nn_joint_attention(nn_graph *graph, nn_value *joint, int heads, int queries) {
    static const nn_op op = {.name = "joint_attention", .plan = plan, .forward = forward};
    int channels = joint->shape.channels / 3;
    nn_node *node =
        nn_node_create(graph, &op, NN_ROOT, joint, (nn_shape){1, queries, 1, channels}, joint->type);
    NN_STATE(joint_state, node)->heads = heads;
    node->work = 2.0 * queries * nn_item_rows(joint->shape) * channels;
    return node->out;
}
