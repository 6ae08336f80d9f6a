/* Rows that are read from a table: a learned one, or sinusoids. */
#include "nn/op.h"

static size_t table_offset(const nn_node *node, const nn_worker *worker, size_t row) {
    const int32_t *indices = nn_at(worker, node->in[0]);
    return (indices ? (size_t)indices[row] : row % node->out->shape.height) * node->out->shape.channels;
}

static void table_forward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape))
        memcpy(nn_row(worker, node->out, row), node->weight->data + table_offset(node, worker, row),
               sizeof(float) * node->out->shape.channels);
}

/* Rows repeat, so the threads share the columns. */
static void table_backward(nn_node *node, const nn_worker *worker) {
    nn_range own = nn_share_by(worker, node->out->shape.channels, 16);
    for (size_t row = 0; own.begin < own.end && row < nn_rows(node->out->shape); row++)
        nn_add_rows(simd_floats(node->weight->gradient + table_offset(node, worker, row) + own.begin, 0),
                    simd_at(nn_matrix_of(worker, node->out->gradient), row, own.begin), 1, nn_length(own));
}

static nn_node *table(nn_graph *graph, nn_name name, nn_value *indices, nn_shape shape) {
    static const nn_op op = {
        .name = "table", .keeps_inputs = true, .forward = table_forward, .backward = table_backward};
    return nn_node_create(graph, &op, name, indices, shape, SIMD_F32);
}

nn_value *nn_table(nn_graph *graph, nn_name name, int rows, int channels, int items, nn_value *indices) {
    nn_node *node =
        table(graph, name, indices, (nn_shape){items, indices ? indices->shape.height : rows, 1, channels});
    node->weight = nn_parameter(graph, name, (nn_dims){{1, rows, channels}}, (nn_initial){NN_NORMAL, 0.02F});
    return node->out;
}

nn_value *nn_embedding(nn_graph *graph, nn_name name, int rows, int channels, nn_value *indices) {
    nn_node *node = table(graph, name, indices, (nn_shape){indices->shape.items, 1, 1, channels});
    node->weight = nn_parameter(graph, nn_child(name, "weight"), (nn_dims){{rows, channels}},
                                (nn_initial){NN_NORMAL, 1});
    return node->out;
}

static void sinusoids_plan(nn_node *node, nn_plan *plan) {
    nn_plan_keep(plan, NN_STATE(float *, node), nn_item_size(node->out->shape) * sizeof(float));
}

static void sinusoids_load(nn_node *node, const nn_worker *worker) {
    (void)worker;
    float *cell = *NN_STATE(float *, node);
    int channels = node->out->shape.channels;
    for (int row = 0; row < nn_item_rows(node->out->shape); row++)
        for (int c = 0; c < channels; c++)
            *cell++ = (float)(c % 2 ? cos : sin)(row * pow(10000, -(double)(c - c % 2) / channels));
}

static void sinusoids_forward(nn_node *node, const nn_worker *worker) {
    nn_shape shape = node->out->shape;
    NN_EACH_OWN(item, worker, shape.items)
        memcpy(nn_row(worker, node->out, item * nn_item_rows(shape)), *NN_STATE(float *, node),
               nn_item_size(shape) * sizeof(float));
}

nn_value *nn_sinusoids(nn_graph *graph, nn_shape size) {
    static const nn_op op = {
        .name = "sinusoids", .plan = sinusoids_plan, .load = sinusoids_load, .forward = sinusoids_forward};
    return nn_node_create(graph, &op, NN_ROOT, NULL, size, SIMD_F32)->out;
}
