/* Each point's nearest neighbours in its own cloud. No gradient flows through the choice. */
#include "nn/op.h"

typedef struct {
    size_t columns, rows;
} knn_state;

static void plan(nn_node *node, nn_plan *plan) {
    knn_state *state = NN_STATE(knn_state, node);
    nn_shape in = node->in[0]->shape;
    state->columns = nn_plan_scratch(plan, sizeof(float) * (in.channels + 1) * simd_knn_stride(in.height));
    state->rows = nn_plan_scratch(plan, sizeof(float) * simd_knn_scratch(in.height));
}

/* Threads that share a cloud each transpose it, which costs less than meeting at a barrier. */
static void forward(nn_node *node, const nn_worker *worker) {
    const knn_state *state = NN_STATE(knn_state, node);
    nn_shape in = node->in[0]->shape;
    size_t points = (size_t)in.height;
    int k = node->out->shape.channels;
    float *columns = nn_scratch(worker, state->columns);
    nn_range own = nn_share(worker, nn_rows(in));
    for (size_t row = own.begin, end; row < own.end; row = end) {
        size_t start = row / points * points;
        end = MIN(start + points, own.end);
        simd_knn cloud = {.points = (float *)nn_at(worker, node->in[0]) + start * in.channels,
                          .columns = columns,
                          .column_stride = simd_knn_stride(in.height),
                          .total = in.height,
                          .width = in.channels,
                          .k = k,
                          .first = (int)(row - start),
                          .count = (int)(end - row)};
        simd.knn_prepare(&cloud, columns);
        simd.knn(&cloud, (int32_t *)nn_at(worker, node->out) + start * k, nn_scratch(worker, state->rows));
    }
}

nn_value *nn_knn(nn_graph *graph, nn_value *x, int k) {
    static const nn_op op = {.name = "knn", .plan = plan, .forward = forward};
    nn_shape in = x->shape;
    if (k > in.height || k > SIMD_KNN_MAX_K)
        nn_graph_fail(graph, FAIL(SSK_INVALID, "%d points are too few for %d neighbours", in.height, k));
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, x, (nn_shape){in.items, in.height, 1, k}, SIMD_S32);
    node->work = (double)nn_rows(in) * in.height * in.channels;
    return node->out;
}
