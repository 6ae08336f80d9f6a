/* Max pooling over windows, and means and maxima over views or cells. */
#include "nn/bands.h"

typedef struct {
    simd_window window;
    nn_tiling tiling;
} pool_state;

static void pool_plan(nn_node *node, nn_plan *plan) {
    nn_tiling_plan(&NN_STATE(pool_state, node)->tiling, plan, node->out, 1);
}

static void pool_forward(nn_node *node, const nn_worker *worker) {
    const pool_state *state = NN_STATE(pool_state, node);
    nn_range own = nn_share(worker, nn_tiling_begin(&state->tiling, node, worker, &state->window));
    nn_band piece;
    for (nn_walk walk = nn_walk_tiles(&state->tiling, worker, own.begin, own.end);
         nn_next_piece(&walk, &piece);) {
        size_t pixel = nn_piece_pixel(&piece, node->out->shape);
        simd.max_pool(simd_at(nn_matrix_of(worker, node->out), pixel, 0),
                      simd_at(nn_matrix_of(worker, node->saved), pixel, 0).data,
                      nn_item_of(worker, node->in[0], piece.item), &state->window, piece.y, piece.x,
                      piece.count);
    }
    nn_tiling_end(&state->tiling, node, worker);
}

static void pool_backward(nn_node *node, const nn_worker *worker) {
    nn_shape in = node->in[0]->shape;
    NN_EACH_OWN(row, worker, (size_t)in.items * in.height)
        simd.max_pool_backward(simd_at(nn_matrix_of(worker, node->d_in[0]), row * in.width, 0),
                               nn_item_of(worker, node->out->gradient, row / in.height),
                               nn_item_of(worker, node->saved, row / in.height).data,
                               &NN_STATE(pool_state, node)->window, node->out->shape.height,
                               (int)(row % in.height));
}

nn_value *nn_max_pool(nn_graph *graph, nn_value *x, int size, int stride, int pad) {
    static const nn_op op = {.name = "max_pool",
                             .follows_spans = true,
                             .plan = pool_plan,
                             .forward = pool_forward,
                             .backward = pool_backward};
    nn_shape in = x->shape;
    nn_shape out = {in.items, (in.height + 2 * pad - size + stride) / stride,
                    (in.width + 2 * pad - size + stride) / stride, in.channels};
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, x, out, x->type);
    NN_STATE(pool_state, node)->window = (simd_window){.height = in.height,
                                                       .width = in.width,
                                                       .channels = in.channels,
                                                       .size = size,
                                                       .stride = stride,
                                                       .pad = pad,
                                                       .out_width = out.width};
    if (graph->mode == NN_TRAINING)
        node->saved = nn_value_create(graph, out, SIMD_U8);
    return node->out;
}

/* The input as [outer][count][inner], reduced over the middle axis to F32. */
typedef struct {
    size_t outer, inner;
    int count;
} reduction;

static simd_rows block_of(const nn_worker *worker, const nn_value *value, size_t block, size_t rows,
                          size_t inner) {
    return value ? simd_at((simd_rows){nn_at(worker, value), inner, value->type}, block * rows, 0)
                 : (simd_rows){0};
}

static void mean_forward(nn_node *node, const nn_worker *worker) {
    reduction r = *NN_STATE(reduction, node);
    NN_EACH_OWN(i, worker, r.outer)
        simd.weighted_sum(block_of(worker, node->out, i, 1, r.inner),
                          block_of(worker, node->in[0], i, r.count, r.inner), r.count, r.inner, NULL,
                          1.0F / (float)r.count);
}

static void mean_backward(nn_node *node, const nn_worker *worker) {
    reduction r = *NN_STATE(reduction, node);
    NN_EACH_OWN(i, worker, r.outer * r.count)
        simd.weighted_sum(block_of(worker, node->d_in[0], i, 1, r.inner),
                          block_of(worker, node->out->gradient, i / r.count, 1, r.inner), 1, r.inner, NULL,
                          1.0F / (float)r.count);
}

static void max_forward(nn_node *node, const nn_worker *worker) {
    reduction r = *NN_STATE(reduction, node);
    NN_EACH_OWN(i, worker, r.outer)
        simd.column_extreme(block_of(worker, node->in[0], i, r.count, r.inner), r.count, (int)r.inner, NULL,
                            0, block_of(worker, node->out, i, 1, r.inner).data,
                            block_of(worker, node->saved, i, 1, r.inner).data);
}

static void max_backward(nn_node *node, const nn_worker *worker) {
    reduction r = *NN_STATE(reduction, node);
    NN_EACH_OWN(i, worker, r.outer) {
        size_t row = i * nn_item_rows(node->out->shape);
        float *dx = nn_row(worker, node->d_in[0], row * r.count);
        const float *dy = nn_row(worker, node->out->gradient, row), *where = nn_row(worker, node->saved, row);
        memset(dx, 0, sizeof(float) * r.count * r.inner);
        for (size_t c = 0; c < r.inner; c++)
            dx[(size_t)where[c] * r.inner + c] = dy[c];
    }
}

static const nn_op mean_op = {.name = "mean", .forward = mean_forward, .backward = mean_backward};

static nn_node *reduce_views(nn_graph *graph, const nn_op *op, nn_value *x, int views) {
    nn_shape out = x->shape;
    out.items /= views;
    nn_node *node = nn_node_create(graph, op, NN_ROOT, x, out, SIMD_F32);
    *NN_STATE(reduction, node) = (reduction){(size_t)out.items, nn_item_size(out), views};
    return node;
}

nn_value *nn_mean_over_views(nn_graph *graph, nn_value *x, int views) {
    return reduce_views(graph, &mean_op, x, views)->out;
}

/* Its input is F32. */
nn_value *nn_max_over_views(nn_graph *graph, nn_value *x, int views) {
    static const nn_op op = {.name = "max", .forward = max_forward, .backward = max_backward};
    nn_node *node = reduce_views(graph, &op, x, views);
    node->saved = nn_value_create(graph, node->out->shape, SIMD_F32);
    return node->out;
}

nn_value *nn_mean_over_cells(nn_graph *graph, nn_value *x, int views) {
    nn_shape in = x->shape;
    nn_node *node = nn_node_create(graph, &mean_op, NN_ROOT, x,
                                   (nn_shape){in.items / views, views, 1, in.channels}, SIMD_F32);
    *NN_STATE(reduction, node) = (reduction){(size_t)in.items, (size_t)in.channels, nn_item_rows(in)};
    return node->out;
}
