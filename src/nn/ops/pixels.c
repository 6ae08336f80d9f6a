/* Grey images enter the network, and the spans of what is not background with them. */
#include "nn/bands.h"

static nn_span row_span(const uint8_t *row, int width, uint8_t background) {
    uint64_t eight;
    memset(&eight, background, sizeof eight);
    int begin = 0, end = width;
    while (begin + 8 <= end && memcmp(row + begin, &eight, 8) == 0)
        begin += 8;
    while (begin < end && row[begin] == background)
        begin++;
    while (begin + 8 <= end && memcmp(row + end - 8, &eight, 8) == 0)
        end -= 8;
    while (begin < end && row[end - 1] == background)
        end--;
    return (nn_span){(int16_t)begin, (int16_t)end};
}

static void plan(nn_node *node, nn_plan *plan) {
    node->totals = nn_plan_scratch(plan, node->out->shape.width);
}

static void forward(nn_node *node, const nn_worker *worker) {
    nn_shape shape = node->out->shape;
    uint8_t background = *NN_STATE(uint8_t, node);
    uint8_t *blank_row = memset(nn_scratch(worker, node->totals), background, shape.width);
    nn_span *spans = nn_at(worker, node->out->spans), whole = {0, (int16_t)shape.width}, none = {0, 0};
    NN_EACH_OWN(row, worker, (size_t)shape.items * shape.height) {
        uint8_t *pixels =
            worker->blank ? blank_row : (uint8_t *)nn_at(worker, node->in[0]) + row * shape.width;
        simd.weighted_sum(simd_at(nn_matrix_of(worker, node->out), row * shape.width, 0),
                          (simd_rows){pixels, 0, SIMD_U8}, 1, shape.width, NULL, 1.0F / 255);
        /* The blank pass computes all of the first image, and nothing of the others. */
        if (spans)
            spans[row] = !worker->blank               ? row_span(pixels, shape.width, background)
                         : row < (size_t)shape.height ? whole
                                                      : none;
    }
}

nn_value *nn_pixels(nn_graph *graph, nn_value *images, uint8_t background) {
    static const nn_op op = {.name = "pixels", .plan = plan, .forward = forward};
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, images, images->shape, graph->image_type);
    *NN_STATE(uint8_t, node) = background;
    if (graph->mode != NN_TRAINING)
        node->out->spans =
            nn_input(graph, (nn_shape){images->shape.items, images->shape.height, 1, 1}, SIMD_S32);
    return node->out;
}
