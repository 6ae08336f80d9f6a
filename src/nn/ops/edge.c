/* EdgeConv after its product: the sums a_i + b_j over each point's neighbours. Also the spatial transform. */
#include "nn/epilogue.h"

/* Walks this thread's points, a cloud's worth at most at a time. */
typedef struct {
    nn_range left;
    size_t start; /* the row of the current cloud's first point */
    simd_edges edges;
} edge_walk;

/* A backward pass scatters over a whole cloud, so there a thread takes whole clouds. */
static edge_walk walk_points(const nn_node *node, const nn_worker *worker, bool whole_clouds) {
    nn_shape in = node->in[0]->shape;
    return (edge_walk){.left = nn_share_by(worker, nn_rows(in), whole_clouds ? in.height : 1)};
}

static bool next_cloud(edge_walk *walk, const nn_node *node, const nn_worker *worker) {
    nn_shape in = node->in[0]->shape;
    int k = node->in[1]->shape.channels;
    if (walk->left.begin >= walk->left.end)
        return false;
    walk->start = walk->left.begin / in.height * in.height;
    size_t end = MIN(walk->start + in.height, walk->left.end);
    walk->edges = (simd_edges){.halves = (float *)nn_at(worker, node->in[0]) + walk->start * in.channels,
                               .neighbours = (int32_t *)nn_at(worker, node->in[1]) + walk->start * k,
                               .width = in.channels / 2,
                               .k = k,
                               .first = (int)(walk->left.begin - walk->start),
                               .count = (int)(end - walk->left.begin)};
    walk->left.begin = end;
    return true;
}

static float *cleared_gradient(const edge_walk *walk, const nn_node *node, const nn_worker *worker) {
    nn_shape in = node->in[0]->shape;
    return memset((float *)nn_at(worker, node->d_in[0]) + walk->start * in.channels, 0,
                  nn_item_size(in) * sizeof(float));
}

static void load(nn_node *node, const nn_worker *worker) { nn_epilogue_load(node, worker, NULL); }

static void sum_forward(nn_node *node, const nn_worker *worker) {
    simd_epilogue epilogue = nn_epilogue_at(node, worker, 0);
    for (edge_walk walk = walk_points(node, worker, false); next_cloud(&walk, node, worker);)
        simd.edge_sum(&walk.edges, simd_at(nn_matrix_of(worker, node->out), walk.start * walk.edges.k, 0),
                      &epilogue);
}

static void sum_backward(nn_node *node, const nn_worker *worker) {
    for (edge_walk walk = walk_points(node, worker, true); next_cloud(&walk, node, worker);)
        simd.edge_sum_backward(
            &walk.edges, simd_at(nn_matrix_of(worker, node->out->gradient), walk.start * walk.edges.k, 0),
            cleared_gradient(&walk, node, worker));
}

nn_value *nn_edge_sum(nn_graph *graph, nn_value *halves, nn_value *neighbours) {
    static const nn_op op = {.name = "edge_sum",
                             .fuses_in_inference = NN_FUSES_NORM | NN_FUSES_RELU,
                             .keeps_inputs = true,
                             .plan = nn_epilogue_plan,
                             .load = load,
                             .forward = sum_forward,
                             .backward = sum_backward};
    nn_shape in = halves->shape, out = {in.items, in.height, neighbours->shape.channels, in.channels / 2};
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, halves, out, graph->image_type);
    node->in[1] = neighbours;
    return node->out;
}

/* What is saved: the extremes as floats, then a byte for each that says which neighbour gave it. */
static simd_rows extremes(const nn_node *node, const nn_worker *worker) {
    return simd_floats(nn_at(worker, node->saved ? node->saved : node->out), node->out->shape.channels);
}

static uint8_t *chosen(const nn_node *node, const nn_worker *worker, size_t row) {
    return node->saved ? (uint8_t *)nn_at(worker, node->saved) + nn_value_bytes(node->out) +
                             row * node->out->shape.channels
                       : NULL;
}

static double edge_count(const nn_node *node) {
    return (double)nn_rows(node->out->shape) * node->in[1]->shape.channels;
}

static void max_forward(nn_node *node, const nn_worker *worker) {
    int width = node->out->shape.channels;
    double *totals = node->saved ? nn_totals_begin(worker, node->totals, width) : NULL;
    edge_walk walk = walk_points(node, worker, false);
    nn_range own = walk.left;
    while (next_cloud(&walk, node, worker))
        simd.edge_extreme(&walk.edges, nn_channel_vector(node, NN_SIGN),
                          simd_at(extremes(node, worker), walk.start, 0).data,
                          chosen(node, worker, walk.start), totals);
    if (totals)
        nn_norm_from_moments(node, worker, edge_count(node));
    simd_epilogue epilogue = nn_epilogue_at(node, worker, 0);
    simd.affine(simd_at(nn_matrix_of(worker, node->out), own.begin, 0),
                simd_at(extremes(node, worker), own.begin, 0), nn_length(own), width, &epilogue);
}

static void max_backward(nn_node *node, const nn_worker *worker) {
    simd_norm_gradient own;
    simd_norm_slopes slopes = nn_norm_slopes(node, worker, extremes(node, worker), edge_count(node), &own);
    simd.norm_backward(&own, &(simd_norm_slopes){.gain = slopes.gain}, own.dy, (simd_rows){0});
    nn_barrier(worker);
    for (edge_walk walk = walk_points(node, worker, true); next_cloud(&walk, node, worker);)
        simd.edge_extreme_backward(
            &walk.edges, simd_at(nn_matrix_of(worker, node->out->gradient), walk.start, 0).data,
            chosen(node, worker, walk.start), &slopes, cleared_gradient(&walk, node, worker));
}

nn_value *nn_edge_max(nn_graph *graph, nn_name norm, nn_value *halves, nn_value *neighbours) {
    static const nn_op op = {.name = "edge_max",
                             .keeps_inputs = true,
                             .regates = true,
                             .plan = nn_epilogue_plan,
                             .load = load,
                             .forward = max_forward,
                             .backward = max_backward};
    nn_shape out = halves->shape;
    out.channels /= 2;
    nn_node *node = nn_node_create(graph, &op, norm, halves, out, SIMD_F32);
    node->in[1] = neighbours;
    nn_attach_norm(graph, node, norm);
    node->activation = SIMD_RELU;
    out.channels *= (int)sizeof(float) + 1;
    if (graph->mode == NN_TRAINING)
        node->saved = nn_value_create(graph, out, SIMD_U8);
    return node->out;
}

/* For each item: out[points][3] = in[points][3] (I + A). */
static void turn_forward(nn_node *node, const nn_worker *worker) {
    int points = node->out->shape.height;
    NN_EACH_OWN(item, worker, node->out->shape.items) {
        float matrix[9];
        for (size_t i = 0; i < 9; i++)
            matrix[i] = ((const float *)nn_at(worker, node->in[1]))[9 * item + i] + (i % 4 == 0 ? 1.0F : 0);
        size_t start = item * points * 3;
        simd.product(&(simd_product){.a = (float *)nn_at(worker, node->in[0]) + start,
                                     .b = matrix,
                                     .c = (float *)nn_at(worker, node->out) + start,
                                     .a_row = 3,
                                     .a_step = 1,
                                     .b_row = 3,
                                     .c_row = 3,
                                     .rows = points,
                                     .depth = 3,
                                     .columns = 3,
                                     .alpha = 1});
    }
}

/* dA[3][3] = in' d_out */
static void turn_backward(nn_node *node, const nn_worker *worker) {
    int points = node->out->shape.height;
    NN_EACH_OWN(item, worker, node->out->shape.items) {
        size_t start = item * points * 3;
        simd.product(&(simd_product){.a = (float *)nn_at(worker, node->in[0]) + start,
                                     .b = (float *)nn_at(worker, node->out->gradient) + start,
                                     .c = (float *)nn_at(worker, node->d_in[1]) + 9 * item,
                                     .a_row = 1,
                                     .a_step = 3,
                                     .b_row = 3,
                                     .c_row = 3,
                                     .rows = 3,
                                     .depth = points,
                                     .columns = 3,
                                     .alpha = 1});
    }
}

nn_value *nn_turn_points(nn_graph *graph, nn_value *points, nn_value *matrices) {
    static const nn_op op = {
        .name = "turn_points", .keeps_inputs = true, .forward = turn_forward, .backward = turn_backward};
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, points, points->shape, SIMD_F32);
    node->in[1] = matrices;
    return node->out;
}
