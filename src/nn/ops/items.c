/* Operations on whole items: picking, joining, scaling, and the perturbed copies of self-refinement. */
#include "nn/op.h"

/* to = factor * from, over `count` rows that the team shares. */
static void copy_rows(const nn_worker *worker, const nn_value *to, size_t to_row, const nn_value *from,
                      size_t from_row, size_t count, float factor) {
    nn_range own = nn_share(worker, count);
    simd.weighted_sum(simd_at(nn_matrix_of(worker, to), to_row + own.begin, 0),
                      simd_at(nn_matrix_of(worker, from), from_row + own.begin, 0), 1,
                      (own.end - own.begin) * (size_t)to->shape.channels, NULL, factor);
}

static void clear_rows(const nn_worker *worker, const nn_value *value, size_t begin, size_t end) {
    nn_range own = nn_share(worker, end - begin);
    memset(nn_row(worker, value, begin + own.begin), 0,
           (own.end - own.begin) * (size_t)value->shape.channels * simd_size(value->type));
}

typedef struct {
    size_t first_row;
    float factor;
} take_state;

static void take_forward(nn_node *node, const nn_worker *worker) {
    const take_state *state = NN_STATE(take_state, node);
    copy_rows(worker, node->out, 0, node->in[0], state->first_row, nn_rows(node->out->shape), state->factor);
}

static void take_backward(nn_node *node, const nn_worker *worker) {
    const take_state *state = NN_STATE(take_state, node);
    size_t rows = nn_rows(node->out->shape);
    const float *reversal = nn_at(worker, node->in[1]);
    clear_rows(worker, node->d_in[0], 0, state->first_row);
    copy_rows(worker, node->d_in[0], state->first_row, node->out->gradient, 0, rows,
              reversal ? -*reversal : state->factor);
    clear_rows(worker, node->d_in[0], state->first_row + rows, nn_rows(node->in[0]->shape));
}

static nn_node *take(nn_graph *graph, nn_value *x, int first, int count, float factor) {
    static const nn_op op = {.name = "items", .forward = take_forward, .backward = take_backward};
    nn_shape shape = x->shape;
    shape.items = count;
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, x, shape, SIMD_F32);
    *NN_STATE(take_state, node) = (take_state){(size_t)first * (size_t)nn_item_rows(shape), factor};
    return node;
}

nn_value *nn_take_items(nn_graph *graph, nn_value *x, int first, int count) {
    return count == x->shape.items && x->type == SIMD_F32 ? x : take(graph, x, first, count, 1)->out;
}

nn_value *nn_scale(nn_graph *graph, nn_value *x, float factor) {
    return take(graph, x, 0, x->shape.items, factor)->out;
}

nn_value *nn_reverse_gradient(nn_graph *graph, nn_value *x, nn_value *strength) {
    nn_node *node = take(graph, x, 0, x->shape.items, 1);
    node->in[1] = strength;
    return node->out;
}

static void join_forward(nn_node *node, const nn_worker *worker) {
    for (size_t i = 0, row = 0; i < 2; row += nn_rows(node->in[i++]->shape))
        copy_rows(worker, node->out, row, node->in[i], 0, nn_rows(node->in[i]->shape), 1);
}

static void join_backward(nn_node *node, const nn_worker *worker) {
    for (size_t i = 0, row = 0; i < 2; row += nn_rows(node->in[i++]->shape))
        if (node->d_in[i])
            copy_rows(worker, node->d_in[i], 0, node->out->gradient, row, nn_rows(node->in[i]->shape), 1);
}

nn_value *nn_join_items(nn_graph *graph, nn_value *first, nn_value *second) {
    static const nn_op op = {.name = "items", .forward = join_forward, .backward = join_backward};
    nn_shape shape = first->shape;
    shape.items += second->shape.items;
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, first, shape, SIMD_F32);
    node->in[1] = second;
    return node->out;
}

static void perturb_forward(nn_node *node, const nn_worker *worker) {
    const nn_value *x = node->in[0];
    size_t rows = (size_t)nn_item_rows(x->shape), given = nn_rows(x->shape);
    size_t copies = (size_t)(node->out->shape.items - x->shape.items), first = given - copies * rows;
    float alpha = *(const float *)nn_at(worker, node->in[1]);
    copy_rows(worker, node->out, 0, x, 0, given, 1);
    NN_EACH_OWN(row, worker, copies * rows) {
        size_t partner = (copies - 1 - row / rows) * rows + row % rows, low = MIN(row, partner);
        float toward = partner == row ? 0 : alpha; /* the middle of an odd count is copied exactly */
        float shares[] = {1 - toward, toward, 1 - toward};
        simd_rows both =
            simd_floats(nn_row(worker, x, first + low), (MAX(row, partner) - low) * x->shape.channels);
        simd.weighted_sum(simd_floats(nn_row(worker, node->out, given + row), 0), both, 2, x->shape.channels,
                          shares + (low != row), 0);
    }
}

/* The whole difference is held constant, so a copy's gradient goes to its original alone. */
static void perturb_backward(nn_node *node, const nn_worker *worker) {
    size_t given = nn_rows(node->in[0]->shape), added = nn_rows(node->out->shape) - given;
    simd_rows dy = nn_matrix_of(worker, node->out->gradient);
    nn_range own = nn_share(worker, added);
    copy_rows(worker, node->d_in[0], 0, node->out->gradient, 0, given - added, 1);
    simd.affine(simd_at(nn_matrix_of(worker, node->d_in[0]), given - added + own.begin, 0),
                simd_at(dy, given - added + own.begin, 0), nn_length(own), node->out->shape.channels,
                &(simd_epilogue){.residual = simd_at(dy, given + own.begin, 0)});
}

nn_value *nn_perturb(nn_graph *graph, nn_value *x, int copies, nn_value *alpha) {
    static const nn_op op = {.name = "perturb", .forward = perturb_forward, .backward = perturb_backward};
    nn_shape shape = x->shape;
    shape.items += copies;
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, x, shape, SIMD_F32);
    node->in[1] = alpha;
    return node->out;
}
