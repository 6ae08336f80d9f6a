/* Images enter the network, and the spans of what is not background with them. */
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

typedef struct {
    uint8_t background;
    float scale[3], shift[3];
    float *row_scale, *row_shift; /* the two, repeated along a row */
    size_t blank, coloured;
} pixel_state;

static int row_size(const nn_value *value) { return value->shape.width * value->shape.channels; }

static void plan(nn_node *node, nn_plan *plan) {
    pixel_state *state = NN_STATE(pixel_state, node);
    state->blank = nn_plan_scratch(plan, row_size(node->in[0]));
    state->coloured = nn_plan_scratch(plan, row_size(node->out));
    nn_plan_keep(plan, &state->row_scale, row_size(node->out) * sizeof(float));
    nn_plan_keep(plan, &state->row_shift, row_size(node->out) * sizeof(float));
}

static void load(nn_node *node, const nn_worker *worker) {
    (void)worker;
    const pixel_state *state = NN_STATE(pixel_state, node);
    for (int i = 0; i < row_size(node->out); i++) {
        state->row_scale[i] = state->scale[i % node->out->shape.channels];
        state->row_shift[i] = state->shift[i % node->out->shape.channels];
    }
}

static void forward(nn_node *node, const nn_worker *worker) {
    const pixel_state *state = NN_STATE(pixel_state, node);
    nn_shape shape = node->out->shape;
    uint8_t *blank_row = memset(nn_scratch(worker, state->blank), state->background, row_size(node->in[0]));
    nn_span *spans = nn_at(worker, node->out->spans), whole = {0, (int16_t)shape.width}, none = {0, 0};
    NN_EACH_OWN(row, worker, (size_t)shape.items * shape.height) {
        uint8_t *pixels = worker->blank ? blank_row : nn_row(worker, node->in[0], row * shape.width);
        /* The blank pass computes all of the first image, and nothing of the others. */
        if (spans)
            spans[row] = !worker->blank               ? row_span(pixels, shape.width, state->background)
                         : row < (size_t)shape.height ? whole
                                                      : none;
        if (shape.channels != node->in[0]->shape.channels)
            pixels = nn_grey_to_rgb(nn_scratch(worker, state->coloured), pixels, (size_t)shape.width);
        simd.affine(simd_at(nn_matrix_of(worker, node->out), row * shape.width, 0),
                    (simd_rows){pixels, 0, SIMD_U8}, 1, row_size(node->out),
                    &(simd_epilogue){.scale = state->row_scale, .shift = state->row_shift});
    }
}

uint8_t *nn_grey_to_rgb(uint8_t *rgb, const uint8_t *grey, size_t pixels) {
    for (size_t i = 0; i < pixels; i++)
        rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = grey[i];
    return rgb;
}

nn_value *nn_pixels(nn_graph *graph, nn_value *images, uint8_t background, const float mean[3],
                    const float deviation[3]) {
    static const nn_op op = {.name = "pixels", .plan = plan, .load = load, .forward = forward};
    pixel_state state = {.background = background};
    nn_shape shape = images->shape;
    for (int c = 0; c < 3; c++) {
        state.scale[c] = 1 / (255 * deviation[c]);
        state.shift[c] = -mean[c] / deviation[c];
        if (mean[c] != mean[0] || deviation[c] != deviation[0])
            shape.channels = 3;
    }
    nn_node *node = nn_node_create(graph, &op, NN_ROOT, images, shape, graph->image_type);
    *NN_STATE(pixel_state, node) = state;
    if (graph->mode != NN_TRAINING && images->shape.channels == 1)
        node->out->spans = nn_input(graph, (nn_shape){shape.items, shape.height, 1, 1}, SIMD_S32);
    return node->out;
}
