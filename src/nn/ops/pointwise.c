/* Additions and activations that fusion leaves alone, and dropout. */
#include "base/file.h"
#include "nn/epilogue.h"

static void forward(nn_node *node, const nn_worker *worker) {
    nn_range own = nn_share(worker, nn_rows(node->out->shape));
    simd_epilogue epilogue = nn_epilogue_at(node, worker, own.begin);
    simd.affine(simd_at(nn_matrix_of(worker, node->out), own.begin, 0),
                simd_at(nn_matrix_of(worker, node->in[0]), own.begin, 0), nn_length(own),
                node->out->shape.channels, &epilogue);
}

static void backward(nn_node *node, const nn_worker *worker) {
    nn_range own = nn_share(worker, nn_rows(node->out->shape));
    simd_rows dy = simd_at(nn_matrix_of(worker, node->out->gradient), own.begin, 0);
    const nn_value *kept = node->activation == SIMD_GELU   ? node->in[0]
                           : node->activation == SIMD_RELU ? node->out
                                                           : node->out->gradient;
    for (int i = 0; i < NN_INPUTS; i++)
        if (node->d_in[i])
            simd.activation_backward(simd_at(nn_matrix_of(worker, node->d_in[i]), own.begin, 0), dy,
                                     simd_at(nn_matrix_of(worker, kept), own.begin, 0), nn_length(own),
                                     node->out->shape.channels, node->activation);
}

const nn_op nn_pointwise_op = {.name = "pointwise",
                               .fuses_in_inference = NN_FUSES_RELU,
                               .fuses_in_training = NN_FUSES_RELU,
                               .forward = forward,
                               .backward = backward};

static nn_value *pointwise(nn_graph *graph, nn_value *x, nn_value *added, simd_activation activation) {
    nn_node *node = nn_node_create(graph, &nn_pointwise_op, NN_ROOT, x, x->shape, x->type);
    node->in[NN_RESIDUAL] = added;
    node->activation = activation;
    return node->out;
}

nn_value *nn_relu(nn_graph *graph, nn_value *x) { return pointwise(graph, x, NULL, SIMD_RELU); }
nn_value *nn_gelu(nn_graph *graph, nn_value *x) { return pointwise(graph, x, NULL, SIMD_GELU); }
nn_value *nn_add(nn_graph *graph, nn_value *a, nn_value *b) { return pointwise(graph, a, b, SIMD_IDENTITY); }

typedef struct {
    float rate;
    uint64_t layer;
} dropout_state;

/* Both directions multiply by the same mask, which is made again from the sample's key. */
static void drop(const nn_node *node, const nn_worker *worker, const nn_value *to, const nn_value *from) {
    enum { BLOCK = 256 };
    const dropout_state *state = NN_STATE(const dropout_state, node);
    size_t samples = (size_t)node->in[1]->shape.items,
           size = nn_item_size(to->shape) * to->shape.items / samples;
    float mask[BLOCK], gain = 1 / (1 - state->rate);
    NN_EACH_OWN(sample, worker, samples) {
        random_stream random = random_branch(
            (random_stream){((const uint64_t *)nn_at(worker, node->in[1]))[sample]}, state->layer);
        for (size_t done = 0; done < size; done += BLOCK) {
            int count = (int)MIN(BLOCK, size - done);
            for (int i = 0; i < count; i++)
                mask[i] = random_unit(&random) < state->rate ? 0 : gain;
            simd.affine(simd_at(nn_matrix_of(worker, to), 0, sample * size + done),
                        simd_at(nn_matrix_of(worker, from), 0, sample * size + done), 1, count,
                        &(simd_epilogue){.scale = mask});
        }
    }
}

static void dropout_forward(nn_node *node, const nn_worker *worker) {
    drop(node, worker, node->out, node->in[0]);
}
static void dropout_backward(nn_node *node, const nn_worker *worker) {
    drop(node, worker, node->d_in[0], node->out->gradient);
}

nn_value *nn_dropout(nn_graph *graph, nn_name name, nn_value *x, nn_value *keys, float rate) {
    static const nn_op op = {.name = "dropout", .forward = dropout_forward, .backward = dropout_backward};
    if (graph->mode != NN_TRAINING || rate == 0)
        return x;
    nn_node *node = nn_node_create(graph, &op, name, x, x->shape, x->type);
    node->in[1] = keys;
    *NN_STATE(dropout_state, node) = (dropout_state){rate, hash_bytes(name.text, strlen(name.text)).low};
    return node->out;
}
