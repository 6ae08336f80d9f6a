/* Moving numbers without changing them: joining and picking within each item. */
#include "nn/op.h"

/* For each item, a block of input i goes to the output. Offsets and strides count elements within an item. */
typedef struct {
    size_t from, from_stride, to, to_stride;
    int rows, width;
} block;

typedef struct {
    int count;
    block blocks[NN_MAX_PARTS];
} assemble_state;

static simd_rows within(const nn_worker *worker, const nn_value *value, size_t item, size_t offset,
                        size_t stride) {
    return simd_at((simd_rows){nn_at(worker, value), stride, value->type}, 0,
                   item * nn_item_size(value->shape) + offset);
}

static void clear_unless_filled(const nn_worker *worker, const nn_value *value, size_t item, size_t filled) {
    if (filled < nn_item_size(value->shape))
        memset(nn_row(worker, value, item * nn_item_rows(value->shape)), 0,
               nn_item_size(value->shape) * simd_size(value->type));
}

static void forward(nn_node *node, const nn_worker *worker) {
    const assemble_state *state = NN_STATE(assemble_state, node);
    size_t filled = 0;
    for (int i = 0; i < state->count; i++)
        filled += (size_t)state->blocks[i].rows * state->blocks[i].width;
    NN_EACH_OWN(item, worker, node->out->shape.items) {
        clear_unless_filled(worker, node->out, item, filled);
        for (int i = 0; i < state->count; i++) {
            block b = state->blocks[i];
            simd.affine(within(worker, node->out, item, b.to, b.to_stride),
                        within(worker, node->in[i], item, b.from, b.from_stride), b.rows, b.width, NULL);
        }
    }
}

static void backward(nn_node *node, const nn_worker *worker) {
    const assemble_state *state = NN_STATE(assemble_state, node);
    NN_EACH_OWN(item, worker, node->out->shape.items)
        for (int i = 0; i < state->count; i++) {
            block b = state->blocks[i];
            if (!node->d_in[i])
                continue;
            clear_unless_filled(worker, node->d_in[i], item, (size_t)b.rows * b.width);
            simd.affine(within(worker, node->d_in[i], item, b.from, b.from_stride),
                        within(worker, node->out->gradient, item, b.to, b.to_stride), b.rows, b.width, NULL);
        }
}

static nn_value *assemble(nn_graph *graph, nn_shape shape, nn_value *const *parts, const block *blocks,
                          int count) {
    static const nn_op op = {.name = "assemble", .forward = forward, .backward = backward};
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, NULL, shape, SIMD_F32);
    assemble_state *state = NN_STATE(assemble_state, node);
    state->count = count;
    for (int i = 0; i < count; i++) {
        node->in[i] = parts[i];
        state->blocks[i] = blocks[i];
    }
    return node->out;
}

nn_value *nn_join_channels(nn_graph *graph, nn_value *const *parts, int count) {
    nn_shape shape = parts[0]->shape;
    block blocks[NN_MAX_PARTS];
    shape.channels = 0;
    for (int i = 0; i < count; i++) {
        int width = parts[i]->shape.channels;
        blocks[i] =
            (block){.from_stride = width, .to = shape.channels, .rows = nn_item_rows(shape), .width = width};
        shape.channels += width;
    }
    for (int i = 0; i < count; i++)
        blocks[i].to_stride = shape.channels;
    return assemble(graph, shape, parts, blocks, count);
}

nn_value *nn_join_rows(nn_graph *graph, nn_value *first, nn_value *second) {
    int width = first->shape.channels, above = nn_item_rows(first->shape),
        below = nn_item_rows(second->shape);
    block blocks[] = {{0, width, 0, width, above, width},
                      {0, width, nn_item_size(first->shape), width, below, width}};
    return assemble(graph, (nn_shape){first->shape.items, above + below, 1, width},
                    (nn_value *[]){first, second}, blocks, 2);
}

static nn_value *one_row(nn_graph *graph, nn_value *x, int row) {
    int width = x->shape.channels;
    return assemble(graph, (nn_shape){x->shape.items, 1, 1, width}, &x,
                    &(block){.from = (size_t)row * width, .rows = 1, .width = width}, 1);
}

nn_value *nn_first_row(nn_graph *graph, nn_value *x) { return one_row(graph, x, 0); }
nn_value *nn_last_row(nn_graph *graph, nn_value *x) { return one_row(graph, x, nn_item_rows(x->shape) - 1); }

nn_value *nn_split_heads(nn_graph *graph, nn_value *x, int heads) {
    int width = x->shape.channels, head = width / heads;
    return assemble(graph, (nn_shape){x->shape.items, heads, 1, width}, &x,
                    &(block){.from_stride = head, .to_stride = width + head, .rows = heads, .width = head},
                    1);
}

nn_value *nn_merge_heads(nn_graph *graph, nn_value *x) {
    int width = x->shape.channels, heads = x->shape.height, head = width / heads;
    return assemble(graph, (nn_shape){x->shape.items, 1, 1, width}, &x,
                    &(block){.from_stride = width + head, .to_stride = head, .rows = heads, .width = head},
                    1);
}
