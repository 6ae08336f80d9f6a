/* Batch norm, layer norm and scaling rows to unit length. */
#include "nn/epilogue.h"

static void batch_plan(nn_node *node, nn_plan *plan) {
    nn_epilogue_plan(node, plan);
    *NN_STATE(bool, node) = plan->training;
}

static void batch_load(nn_node *node, const nn_worker *worker) { nn_epilogue_load(node, worker, NULL); }

static void batch_forward(nn_node *node, const nn_worker *worker) {
    nn_shape shape = node->out->shape;
    nn_range own = nn_share(worker, nn_rows(shape));
    simd_rows x = simd_at(nn_matrix_of(worker, node->in[0]), own.begin, 0);
    if (*NN_STATE(bool, node)) {
        simd.moments(x, nn_length(own), shape.channels, nn_totals_begin(worker, node->totals, shape.channels),
                     shape.channels);
        nn_norm_from_moments(node, worker, (double)nn_rows(shape));
    }
    simd_epilogue epilogue = nn_epilogue_at(node, worker, own.begin);
    simd.affine(simd_at(nn_matrix_of(worker, node->out), own.begin, 0), x, nn_length(own), shape.channels,
                &epilogue);
}

static void batch_backward(nn_node *node, const nn_worker *worker) {
    size_t rows = nn_rows(node->out->shape), first = nn_share(worker, rows).begin;
    simd_norm_gradient own;
    simd_norm_slopes slopes =
        nn_norm_slopes(node, worker, nn_matrix_of(worker, node->in[0]), (double)rows, &own);
    simd.norm_backward(&own, &slopes,
                       node->d_in[0] ? simd_at(nn_matrix_of(worker, node->d_in[0]), first, 0) : own.dy,
                       simd_at(nn_matrix_of(worker, node->d_in[NN_RESIDUAL]), first, 0));
}

const nn_op nn_batch_norm_op = {
    .name = "batch_norm",
    .fuses_in_inference = NN_FUSES_ADD | NN_FUSES_RELU,
    .fuses_in_training = NN_FUSES_ADD | NN_FUSES_RELU,
    .keeps_inputs = true,
    .regates = true,
    .plan = batch_plan,
    .load = batch_load,
    .forward = batch_forward,
    .backward = batch_backward,
};

nn_value *nn_batch_norm(nn_graph *graph, nn_name name, nn_value *x) {
    nn_node *node = nn_node_create(graph, &nn_batch_norm_op, name, x, x->shape, x->type);
    nn_attach_norm(graph, node, name);
    return node->out;
}

static void layer_plan(nn_node *node, nn_plan *plan) {
    node->totals = nn_plan_scratch(plan, 2 * sizeof(float) * node->out->shape.channels);
}

static void layer_forward(nn_node *node, const nn_worker *worker) {
    nn_range own = nn_share(worker, nn_rows(node->out->shape));
    simd.layer_norm(simd_at(nn_matrix_of(worker, node->out), own.begin, 0),
                    nn_row(worker, node->in[0], own.begin), nn_length(own), node->out->shape.channels,
                    node->weight->data, node->bias->data, *NN_STATE(float, node));
}

static void layer_backward(nn_node *node, const nn_worker *worker) {
    int width = node->out->shape.channels;
    nn_range own = nn_share(worker, nn_rows(node->out->shape));
    simd_rows dy = simd_at(nn_matrix_of(worker, node->out->gradient), own.begin, 0);
    simd.layer_norm_backward(node->d_in[0] ? nn_row(worker, node->d_in[0], own.begin) : NULL, dy,
                             nn_row(worker, node->in[0], own.begin), nn_length(own), width,
                             node->weight->data, *NN_STATE(float, node),
                             memset(nn_scratch(worker, node->totals), 0, 2 * sizeof(float) * width));
    nn_barrier(worker);
    own = nn_share_by(worker, width, 16);
    for (int thread = 0; thread < worker->threads; thread++) {
        const float *sums = (const float *)nn_scratch_of(worker, thread, node->totals) + own.begin;
        nn_add_rows(simd_floats(node->weight->gradient + own.begin, 0), simd_floats(sums, 0), 1,
                    nn_length(own));
        nn_add_rows(simd_floats(node->bias->gradient + own.begin, 0), simd_floats(sums + width, 0), 1,
                    nn_length(own));
    }
}

static nn_value *layer_norm(nn_graph *graph, nn_name name, nn_value *x, float epsilon, simd_type type) {
    static const nn_op op = {.name = "layer_norm",
                             .keeps_inputs = true,
                             .reruns = true,
                             .plan = layer_plan,
                             .forward = layer_forward,
                             .backward = layer_backward};
    nn_node *node = nn_node_create(graph, &op, name, x, x->shape, type);
    nn_dims dims = {{x->shape.channels}};
    node->weight = nn_parameter(graph, nn_child(name, "weight"), dims, (nn_initial){NN_CONSTANT, 1});
    node->bias = nn_parameter(graph, nn_child(name, "bias"), dims, (nn_initial){NN_CONSTANT, 0});
    *NN_STATE(float, node) = epsilon;
    return node->out;
}

nn_value *nn_layer_norm(nn_graph *graph, nn_name name, nn_value *x, float epsilon) {
    return layer_norm(graph, name, x, epsilon, SIMD_F32);
}

nn_value *nn_narrow_layer_norm(nn_graph *graph, nn_name name, nn_value *x, float epsilon) {
    return layer_norm(graph, name, x, epsilon, graph->image_type);
}

static void unit_forward(nn_node *node, const nn_worker *worker) {
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape))
        nn_unit_row(nn_row(worker, node->out, row), nn_row(worker, node->in[0], row),
                    node->out->shape.channels);
}

static void unit_backward(nn_node *node, const nn_worker *worker) {
    int width = node->out->shape.channels;
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape))
        nn_unit_row_backward(memset(nn_row(worker, node->d_in[0], row), 0, sizeof(float) * width),
                             nn_row(worker, node->out->gradient, row), nn_row(worker, node->in[0], row),
                             width);
}

nn_value *nn_unit_rows(nn_graph *graph, nn_value *x) {
    static const nn_op op = {
        .name = "unit_rows", .keeps_inputs = true, .forward = unit_forward, .backward = unit_backward};
    return nn_node_create(graph, &op, NN_ROOT, x, x->shape, SIMD_F32)->out;
}

static float inverse_length(const float *row, int width) {
    return 1 / fmaxf(sqrtf(simd.dot(row, row, width)), 1e-12F);
}

void nn_unit_row(float *y, const float *x, int width) {
    simd.weighted_sum(simd_floats(y, 0), simd_floats(x, 0), 1, width, NULL, inverse_length(x, width));
}

void nn_unit_row_backward(float *dx, const float *dy, const float *x, int width) {
    float inverse = inverse_length(x, width), along = simd.dot(dy, x, width) * inverse * inverse;
    for (int c = 0; c < width; c++)
        dx[c] += inverse * (dy[c] - along * x[c]);
}
