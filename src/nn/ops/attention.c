/* Multi-head attention over F32 tokens. */
#include "nn/op.h"

enum { ROUNDED_QUERIES = 64 }; /* with fewer, bf16 would save little */

typedef struct {
    int heads;
    float scale;
    bool rounded;
    size_t scratch;
} attention_state;

static void plan(nn_node *node, nn_plan *plan) {
    attention_state *state = NN_STATE(attention_state, node);
    size_t floats = simd_attention_scratch(nn_item_rows(node->out->shape), nn_item_rows(node->in[1]->shape),
                                           node->out->shape.channels / state->heads);
    state->scratch = nn_plan_scratch(plan, floats * sizeof(float));
}

/* A unit is one head of one item: [rows][channels / heads], with rows `channels` apart. */
static float *head_of(const nn_worker *worker, const nn_value *value, size_t unit, int heads) {
    return value ? (float *)nn_at(worker, value) + unit / heads * nn_item_size(value->shape) +
                       unit % heads * (value->shape.channels / heads)
                 : NULL;
}

static void each_head(const nn_node *node, const nn_worker *worker,
                      void (*kernel)(const simd_attention *, float *)) {
    const attention_state *state = NN_STATE(const attention_state, node);
    nn_shape out = node->out->shape;
    int heads = state->heads;
    NN_EACH_OWN(unit, worker, (size_t)out.items * heads) {
        simd_attention head = {.query = head_of(worker, node->in[0], unit, heads),
                               .key = head_of(worker, node->in[1], unit, heads),
                               .value = head_of(worker, node->in[2], unit, heads),
                               .output = head_of(worker, node->out, unit, heads),
                               .d_output = head_of(worker, node->out->gradient, unit, heads),
                               .d_query = head_of(worker, node->d_in[0], unit, heads),
                               .d_key = head_of(worker, node->d_in[1], unit, heads),
                               .d_value = head_of(worker, node->d_in[2], unit, heads),
                               .stride = (size_t)out.channels,
                               .queries = nn_item_rows(out),
                               .keys = nn_item_rows(node->in[1]->shape),
                               .width = out.channels / heads,
                               .scale = state->scale,
                               .rounded = state->rounded};
        kernel(&head, nn_scratch(worker, state->scratch));
    }
}

static void forward(nn_node *node, const nn_worker *worker) { each_head(node, worker, simd.attention); }
static void backward(nn_node *node, const nn_worker *worker) {
    each_head(node, worker, simd.attention_backward);
}

/* In training, weights lie upstream of all three inputs. */
nn_value *nn_attention(nn_graph *graph, nn_value *query, nn_value *key, nn_value *value, int heads,
                       float scale) {
    static const nn_op op = {
        .name = "attention", .keeps_inputs = true, .plan = plan, .forward = forward, .backward = backward};
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, query, query->shape, SIMD_F32);
    node->in[1] = key;
    node->in[2] = value;
    *NN_STATE(attention_state, node) = (attention_state){
        .heads = heads,
        .scale = scale,
        .rounded = graph->image_type == SIMD_BF16 && nn_item_rows(query->shape) >= ROUNDED_QUERIES};
    node->work = 2.0 * (double)nn_rows(query->shape) * nn_item_rows(key->shape) * query->shape.channels;
    return node->out;
}
