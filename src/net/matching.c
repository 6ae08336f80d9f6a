/* The contrastive loss InfoNCE, in both directions. */
#include "net/network.h"
#include "nn/op.h"

typedef struct {
    size_t cosines, slopes, columns;
} matching_state;

static int pair_count(const nn_node *node) { return node->out->shape.items; }

static void plan(nn_node *node, nn_plan *plan) {
    size_t row = (size_t)pair_count(node) * sizeof(float);
    matching_state *state = NN_STATE(matching_state, node);
    state->cosines = nn_plan_shared(plan, row * (size_t)pair_count(node));
    state->slopes = nn_plan_shared(plan, row * (size_t)pair_count(node));
    state->columns = nn_plan_shared(plan, row * (size_t)node->in[0]->shape.channels);
}

/* One row or column of the table. Returns its loss, and adds the derivatives by its logits to `slopes`. */
static float contrast(const float *powers, float *slopes, size_t step, const int32_t *labels, int count,
                      int32_t label) {
    float all = 0, own = 0;
    for (int i = 0; i < count; i++) {
        all += powers[i * step];
        own += labels[i] == label ? powers[i * step] : 0;
    }
    float of_others = 1 / all, of_own = of_others - 1 / own;
    for (int i = 0; i < count; i++)
        slopes[i * step] += powers[i * step] * (labels[i] == label ? of_own : of_others);
    return logf(all / own);
}

/* Leaves the derivatives in the slopes' table. `results` may be NULL. */
static void compare(const nn_node *node, const nn_worker *worker, float *results) {
    const matching_state *state = NN_STATE(const matching_state, node);
    const int32_t *labels = nn_at(worker, node->in[1]);
    const nn_loss_controls *controls = nn_at(worker, node->in[2]);
    int count = pair_count(node), width = node->in[0]->shape.channels;
    size_t pairs = (size_t)count;
    float *table = nn_shared(worker, state->cosines), *slopes = nn_shared(worker, state->slopes),
          *columns = nn_shared(worker, state->columns);
    simd.transpose(columns, pairs, nn_row(worker, node->in[0], pairs), (size_t)width, count, width);
    simd.product(&(simd_product){.a = nn_at(worker, node->in[0]),
                                 .b = columns,
                                 .c = table,
                                 .a_row = (size_t)width,
                                 .a_step = 1,
                                 .b_row = pairs,
                                 .c_row = pairs,
                                 .rows = count,
                                 .depth = width,
                                 .columns = count,
                                 .alpha = controls->scale});
    for (size_t i = 0; i < pairs * pairs; i++) {
        table[i] = expf(table[i]);
        slopes[i] = 0;
    }
    for (size_t i = 0; i < pairs; i++) {
        const float *row = table + i * pairs;
        float loss = contrast(row, slopes + i * pairs, 1, labels, count, labels[i]) +
                     contrast(table + i, slopes + i, pairs, labels, count, labels[i]);
        if (!results)
            continue;
        size_t best = 0;
        for (size_t j = 0; j < pairs; j++)
            best = row[j] > row[best] ? j : best;
        results[2 * i] = loss / 2;
        results[2 * i + 1] = labels[best] == labels[i] ? 1 : 0;
    }
}

static void forward(nn_node *node, const nn_worker *worker) {
    if (worker->thread == 0)
        compare(node, worker, nn_at(worker, node->out));
}

static void backward(nn_node *node, const nn_worker *worker) {
    if (worker->thread != 0)
        return;
    compare(node, worker, NULL);
    const nn_loss_controls *controls = nn_at(worker, node->in[2]);
    size_t pairs = (size_t)pair_count(node), width = (size_t)node->in[0]->shape.channels;
    for (size_t half = 0; half < 2; half++)
        simd.product(&(simd_product){.a = nn_shared(worker, NN_STATE(matching_state, node)->slopes),
                                     .b = nn_row(worker, node->in[0], half ? 0 : pairs),
                                     .c = nn_row(worker, node->d_in[0], half * pairs),
                                     .a_row = half ? 1 : pairs,
                                     .a_step = half ? pairs : 1,
                                     .b_row = width,
                                     .c_row = width,
                                     .rows = (int)pairs,
                                     .depth = (int)pairs,
                                     .columns = (int)width,
                                     .alpha = controls->scale * controls->weight / 2});
}

nn_value *net_matching_loss(nn_graph *graph, nn_value *vectors, nn_value *labels, nn_value *controls) {
    static const nn_op op = {.name = "matching",
                             .keeps_inputs = true,
                             .is_loss = true,
                             .plan = plan,
                             .forward = forward,
                             .backward = backward};
    nn_node *node =
        nn_node_create(graph, &op, NN_ROOT, vectors, (nn_shape){labels->shape.items, 1, 1, 2}, SIMD_F32);
    node->in[1] = labels;
    node->in[2] = controls;
    return nn_output(node->out);
}
