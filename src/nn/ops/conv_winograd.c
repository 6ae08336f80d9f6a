/* 3x3 and 5x5 convolutions of stride 1 by Winograd's method: tiles are spread over points x points planes,
 * each plane is one product, and the results are collected. It takes a quarter of the multiplications for 3x3
 * on six points, and 4/25 for 5x5 on eight. The input's gradient is the same convolution with the weights
 * turned round. */
#include "nn/ops/conv.h"

enum { MAX_POINTS = SIMD_WINOGRAD_MAX_POINTS, MAX_SIZE = 5 };

/* One direction: forward, or toward the input's gradient. */
typedef struct {
    nn_tiling tiling;
    nn_matrix matrix;
    int pad;
    int block; /* tiles that are spread at a time */
} winograd_pass;

typedef struct {
    conv_state conv;
    int points, step;
    winograd_pass forward, backward;
    size_t planes; /* scratch for a pass's spread inputs and products */
    nn_outer outer;
    int chunk; /* tiles that the weight gradient takes at a time */
    size_t spread_inputs, spread_gradients, plane_gradients;
} winograd_state;

bool winograd_suits(const nn_node *node) {
    simd_window w = NN_STATE(const conv_state, node)->window;
    return w.stride == 1 && (w.size == 3 || w.size == 5) && w.pad < w.size && w.channels % 16 == 0 &&
           node->out->shape.channels % 16 == 0 && node->out->shape.width >= 2;
}

/* A quantised model stores a range for each plane, so this choice is part of the model format. */
static int choose_points(const nn_node *node) {
    simd_window w = NN_STATE(const conv_state, node)->window;
    nn_shape out = node->out->shape;
    if (w.size == 5)
        return 8;

    size_t four = 16 * divide_up(out.height, 2) * divide_up(out.width, 2);
    size_t six = 36 * divide_up(out.height, 4) * divide_up(out.width, 4);
    return 4 * six < 3 * four ? 6 : 4; /* six points also mean more weights to pack and to read */
}

/* Planes lie an odd number of cache lines apart, so that one tile's planes do not share a cache set. */
static size_t plane_stride(int rows, int channels, simd_type type) {
    return (divide_up(simd_size(type) * rows * channels, CACHE_LINE) | 1) * CACHE_LINE / simd_size(type);
}

static size_t planes_bytes(const winograd_state *state, int rows, int channels, simd_type type) {
    return plane_stride(rows, channels, type) * simd_size(type) * state->points * state->points;
}

static size_t plan_pass(const winograd_state *state, winograd_pass *pass, nn_plan *plan, const nn_value *out,
                        int inputs, int pad, const nn_name *quantize_as) {
    int outputs = out->shape.channels, planes = state->points * state->points;
    pass->pad = pad;
    nn_tiling_plan(&pass->tiling, plan, out, state->step);
    /* Few rows keep a block's planes in the cache; many rows pay for reading large weights. */
    int preferred = inputs * outputs <= 64 * 128 ? 48 : inputs * outputs < 256 * 256 ? 96 : 192;
    int block = pass->block = conv_tile(plan, nn_dense_tiles(&pass->tiling), preferred);
    int tile = MIN(block, CONV_DEEP_TILE);
    nn_matrix_plan(&pass->matrix, plan,
                   (nn_matrix_spec){.sets = planes,
                                    .depth = inputs,
                                    .columns = outputs,
                                    .tile = tile,
                                    .tail = CONV_TAIL,
                                    .quantize_as = quantize_as});
    return planes_bytes(state, block, inputs, pass->matrix.product.type) +
           planes_bytes(state, block, outputs, SIMD_F32);
}

static void plan(nn_node *node, nn_plan *plan) {
    winograd_state *state = NN_STATE(winograd_state, node);
    simd_window w = state->conv.window;
    int inputs = w.channels, outputs = node->out->shape.channels;
    conv_plan(node, plan);
    state->points = choose_points(node);
    state->step = state->points - w.size + 1;
    /* Eight points amplify rounding more than eight bits can bear. */
    size_t bytes = plan_pass(state, &state->forward, plan, node->out, inputs, w.pad,
                             state->points <= 6 ? &node->name : NULL);
    if (node->d_in[0]) {
        size_t backward_bytes =
            plan_pass(state, &state->backward, plan, node->d_in[0], outputs, w.size - 1 - w.pad, NULL);
        bytes = MAX(bytes, backward_bytes);
    }
    state->planes = nn_plan_scratch(plan, bytes);
    if (!plan->training)
        return;
    size_t tiles = nn_dense_tiles(&state->forward.tiling);
    size_t longest = MAX(inputs * outputs <= 128 * 128 ? 192 : 384, 16 * (size_t)plan->threads);
    state->chunk = (int)round_up(divide_up(tiles, divide_up(tiles, longest)), 2);
    simd_type type = node->out->type;
    state->outer = nn_outer_plan(plan, type, state->chunk, inputs, outputs);
    state->spread_inputs = nn_plan_shared(plan, planes_bytes(state, state->chunk, inputs, type));
    state->spread_gradients = nn_plan_shared(plan, planes_bytes(state, state->chunk, outputs, type));
    state->plane_gradients = nn_plan_shared(plan, planes_bytes(state, inputs, outputs, SIMD_F32));
}

static double finite_point(int points, int place) {
    return place == 0 ? 0 : simd_winograd_point(points, (place - 1) / 2) * (place % 2 ? 1.0 : -1.0);
}

/* G[point][tap]: the tap's power of the point, over the point's distances to the other finite points. */
static double tap_factor(int points, int size, int point, int tap) {
    if (point == points - 1)
        return tap == size - 1;
    double power = 1, distances = 1;
    for (int i = 0; i < tap; i++)
        power *= finite_point(points, point);
    for (int other = 0; other < points - 1; other++)
        distances *= other == point ? 1 : finite_point(points, point) - finite_point(points, other);
    return power / distances;
}

/* How much of a tap's weight goes into a plane's. */
static float plane_factor(const winograd_state *state, int plane, int tap) {
    int points = state->points, size = state->conv.window.size;
    return (float)(tap_factor(points, size, plane / points, tap / size) *
                   tap_factor(points, size, plane % points, tap % size));
}

/* Writes a plane's [input][output] weights. */
static void plane_weights(const nn_node *node, float *to, const float *weights, int plane, bool turned) {
    const winograd_state *state = NN_STATE(const winograd_state, node);
    int taps = state->conv.window.size * state->conv.window.size;
    size_t outputs = (size_t)node->out->shape.channels;
    float factors[MAX_SIZE * MAX_SIZE];
    for (int tap = 0; tap < taps; tap++)
        factors[turned ? taps - 1 - tap : tap] = plane_factor(state, plane, tap);
    for (size_t c = 0; c < (size_t)state->conv.window.channels; c++)
        simd.weighted_sum(simd_floats(to + c * outputs, 0),
                          simd_floats(weights + c * taps * outputs, outputs), taps, outputs, factors, 0);
}

static void load(nn_node *node, const nn_worker *worker) {
    const winograd_state *state = NN_STATE(winograd_state, node);
    int inputs = state->conv.window.channels, outputs = node->out->shape.channels;
    const float *weights = conv_transposed_weights(node, worker);
    float *staged = nn_matrix_staging(&state->forward.matrix, worker);
    NN_EACH_OWN(plane, worker, (size_t)state->points * state->points) {
        plane_weights(node, staged, weights, (int)plane, false);
        nn_matrix_pack(&state->forward.matrix, worker, (int)plane);
        if (node->d_in[0]) {
            plane_weights(node, staged, weights, (int)plane, true);
            simd.transpose(nn_matrix_staging(&state->backward.matrix, worker), inputs, staged, outputs,
                           inputs, outputs);
            nn_matrix_pack(&state->backward.matrix, worker, (int)plane);
        }
    }
    nn_epilogue_load(node, worker, NULL);
}

/* The tiles of one piece in `image`, `pad` pixels up and to the left, and their rows of `planes`. */
static simd_tiles tiles_of(const winograd_state *state, const nn_worker *worker, const nn_value *image,
                           const nn_band *piece, int pad, simd_rows planes, int plane_rows) {
    nn_shape shape = image->shape;
    return (simd_tiles){.image = nn_item_of(worker, image, piece->item),
                        .planes = simd_at(planes, piece->first, 0),
                        .plane_stride = plane_stride(plane_rows, shape.channels, planes.type),
                        .height = shape.height,
                        .width = shape.width,
                        .channels = shape.channels,
                        .y = piece->y - pad,
                        .x = piece->x - pad,
                        .count = piece->count,
                        .step = state->step,
                        .points = state->points};
}

/* For each plane: products[tiles][outputs] = spread[tiles][inputs] W[inputs][outputs]. */
static void run_pass(const winograd_state *state, const winograd_pass *pass, const nn_worker *worker,
                     const nn_value *in, const nn_value *out, size_t tiles, simd_epilogue epilogue) {
    const nn_matrix *matrix = &pass->matrix;
    const nn_product *product = &matrix->product;
    char *scratch = nn_scratch(worker, state->planes);
    simd_rows spread = {scratch, product->depth, product->type};
    simd_rows products = {scratch + planes_bytes(state, pass->block, product->depth, product->type),
                          product->columns, matrix->in_scale ? SIMD_S32 : SIMD_F32};
    size_t spread_stride = plane_stride(pass->block, product->depth, spread.type);
    size_t products_stride = plane_stride(pass->block, product->columns, products.type);
    nn_range own = nn_share_by(worker, tiles, CONV_TAIL);
    nn_band piece;
    for (size_t begin = own.begin, end; begin < own.end; begin = end) {
        end = MIN(begin + pass->block, own.end);
        for (nn_walk walk = nn_walk_tiles(&pass->tiling, worker, begin, end); nn_next_piece(&walk, &piece);) {
            simd_tiles run = tiles_of(state, worker, in, &piece, pass->pad, spread, pass->block);
            run.scale = matrix->in_scale;
            run.shift = matrix->in_shift;
            simd.winograd_input(&run);
        }
        for (int plane = 0; plane < product->planes; plane++) {
            simd_rows operand = simd_at(spread, 0, plane * spread_stride);
            nn_matrix_observe(matrix, plane, operand, (int)(end - begin));
            nn_product_run(product, worker, plane, operand.data,
                           simd_at(products, 0, plane * products_stride).data, (int)(end - begin));
        }
        for (nn_walk walk = nn_walk_tiles(&pass->tiling, worker, begin, end); nn_next_piece(&walk, &piece);) {
            simd_tiles run = tiles_of(state, worker, out, &piece, 0, products, pass->block);
            simd_epilogue here = epilogue;
            here.residual = simd_at(here.residual, (size_t)piece.item * nn_item_rows(out->shape), 0);
            run.scale = matrix->out_scale;
            run.shift = matrix->out_shift;
            simd.winograd_output(&run, &here);
        }
    }
}

static void forward(nn_node *node, const nn_worker *worker) {
    const winograd_state *state = NN_STATE(winograd_state, node);
    size_t tiles = nn_tiling_begin(&state->forward.tiling, node, worker, &state->conv.window);
    run_pass(state, &state->forward, worker, node->in[0], node->out, tiles, nn_epilogue_at(node, worker, 0));
    nn_tiling_end(&state->forward.tiling, node, worker);
}

/* The team spreads a chunk of tiles, then each thread multiplies its own planes. So no thread needs a private
 * copy of the planes' gradients, which are four times the size of the weights. */
static void plane_gradients(const nn_node *node, const nn_worker *worker, simd_rows sums) {
    const winograd_state *state = NN_STATE(const winograd_state, node);
    const nn_value *x = node->in[0], *dy = node->out->gradient;
    simd_rows inputs = {nn_shared(worker, state->spread_inputs), x->shape.channels, x->type};
    simd_rows gradients = {nn_shared(worker, state->spread_gradients), dy->shape.channels, dy->type};
    size_t tiles = nn_tiling_list(&state->forward.tiling, worker), chunk = (size_t)state->chunk;
    for (size_t begin = 0; begin < tiles; begin += chunk) {
        size_t count = MIN(chunk, tiles - begin);
        nn_range own = nn_share(worker, count);
        nn_band piece;
        for (nn_walk walk = nn_walk_tiles(&state->forward.tiling, worker, begin + own.begin, begin + own.end);
             nn_next_piece(&walk, &piece);) {
            piece.first += own.begin;
            simd_tiles run = tiles_of(state, worker, x, &piece, state->forward.pad, inputs, state->chunk);
            simd.winograd_input(&run);
            run = tiles_of(state, worker, dy, &piece, 0, gradients, state->chunk);
            simd.winograd_gradient(&run);
        }
        nn_barrier(worker);
        NN_EACH_OWN(plane, worker, (size_t)state->points * state->points) {
            simd_rows a = simd_at(inputs, 0, plane * plane_stride(state->chunk, x->shape.channels, x->type));
            simd_rows b =
                simd_at(gradients, 0, plane * plane_stride(state->chunk, dy->shape.channels, dy->type));
            float *sum = simd_address(sums, plane, 0);
            memset(simd_address(a, count, 0), 0, (chunk - count) * a.stride * simd_size(a.type));
            memset(simd_address(b, count, 0), 0, (chunk - count) * b.stride * simd_size(b.type));
            if (begin == 0)
                memset(sum, 0, sizeof(float) * a.stride * b.stride);
            nn_outer_run(&state->outer, worker, a.data, b.data, sum);
        }
        nn_barrier(worker);
    }
}

static void backward(nn_node *node, const nn_worker *worker) {
    const winograd_state *state = NN_STATE(winograd_state, node);
    int inputs = state->conv.window.channels, outputs = node->out->shape.channels;
    int planes = state->points * state->points, taps = state->conv.window.size * state->conv.window.size;
    nn_epilogue_backward(node, worker);
    simd_rows sums =
        simd_floats(nn_shared(worker, state->plane_gradients), plane_stride(inputs, outputs, SIMD_F32));
    plane_gradients(node, worker, sums);

    float factors[MAX_SIZE * MAX_SIZE][MAX_POINTS * MAX_POINTS],
        *transposed = nn_shared(worker, state->conv.transposed);
    for (int i = 0; i < taps * planes; i++)
        factors[i / planes][i % planes] = plane_factor(state, i % planes, i / planes);
    NN_EACH_OWN(row, worker, (size_t)inputs * taps)
        simd.weighted_sum(simd_floats(transposed + row * outputs, 0), simd_at(sums, 0, row / taps * outputs),
                          planes, outputs, factors[row % taps], 0);
    conv_add_gradient(node, worker);
    if (node->d_in[0])
        run_pass(state, &state->backward, worker, node->out->gradient, node->d_in[0],
                 nn_tiling_list(&state->backward.tiling, worker), (simd_epilogue){0});
}

const nn_op nn_winograd_conv_op = {
    .name = "winograd",
    .fuses_in_inference = NN_FUSES_NORM | NN_FUSES_ADD | NN_FUSES_RELU,
    .fuses_in_training = NN_FUSES_RELU,
    .keeps_inputs = true,
    .follows_spans = true,
    .loads_as_team = true,
    .plan = plan,
    .load = load,
    .forward = forward,
    .backward = backward,
};
