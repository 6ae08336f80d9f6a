/* Any convolution, as a product over patches that are gathered a tile at a time. */
#include "nn/accumulator.h"
#include "nn/ops/conv.h"

typedef struct {
    conv_state conv;
    int depth; /* of a patch: [tap][input], padded */
    nn_tiling tiling;
    nn_matrix forward, backward;
    nn_accumulator gradient;
    size_t ordered, patches, result;
} patch_state;

static void plan(nn_node *node, nn_plan *plan) {
    patch_state *state = NN_STATE(patch_state, node);
    simd_window w = state->conv.window;
    int outputs = node->out->shape.channels;
    size_t rows = nn_rows(node->out->shape);
    conv_plan(node, plan);
    nn_tiling_plan(&state->tiling, plan, node->out, 1);
    int depth = state->depth = (int)round_up((size_t)w.size * w.size * w.channels, 4);
    int tile = conv_tile(plan, rows, depth > 256 ? CONV_DEEP_TILE : 96), longest = tile;
    state->ordered = nn_plan_shared(plan, sizeof(float) * depth * outputs);
    /* Pixels have too few channels to gain from int8. */
    nn_matrix_plan(&state->forward, plan,
                   (nn_matrix_spec){.sets = 1,
                                    .depth = depth,
                                    .columns = outputs,
                                    .tile = tile,
                                    .tail = CONV_TAIL,
                                    .quantize_as = w.channels > 3 ? &node->name : NULL});
    if (plan->training) {
        nn_accumulator_plan(&state->gradient, plan, nn_accumulator_tile(plan, rows), depth, outputs);
        longest = MAX(tile, state->gradient.tile);
    }
    if (node->d_in[0])
        nn_matrix_plan(
            &state->backward, plan,
            (nn_matrix_spec){.sets = 1, .depth = outputs, .columns = depth, .tile = tile, .tail = CONV_TAIL});
    state->patches = nn_plan_scratch(plan, sizeof(float) * longest * depth);
    state->result = nn_plan_scratch(plan, sizeof(float) * tile * outputs);
}

/* Copies rows between the orders [input][tap] and [tap][input]. */
static void swap_order(float *to, const float *from, int outer, int inner, int width,
                       const nn_worker *worker) {
    NN_EACH_OWN(row, worker, (size_t)outer * inner)
        memcpy(to + (row % inner * outer + row / inner) * width, from + row * width, sizeof(float) * width);
}

static void load(nn_node *node, const nn_worker *worker) {
    const patch_state *state = NN_STATE(patch_state, node);
    simd_window w = state->conv.window;
    int outputs = node->out->shape.channels, taps = w.size * w.size, used = taps * w.channels;
    float *ordered = nn_shared(worker, state->ordered);
    swap_order(ordered, conv_transposed_weights(node, worker), w.channels, taps, outputs, worker);
    if (worker->thread == 0)
        memset(ordered + (size_t)used * outputs, 0, sizeof(float) * (state->depth - used) * outputs);
    nn_barrier(worker);
    nn_matrix_load(&state->forward, worker, ordered, false);
    if (node->d_in[0])
        nn_matrix_load(&state->backward, worker, ordered, true);
    nn_epilogue_load(node, worker, &state->forward);
}

static simd_rows gather(const nn_node *node, const nn_worker *worker, size_t begin, size_t end) {
    const patch_state *state = NN_STATE(const patch_state, node);
    simd_rows patches = {nn_scratch(worker, state->patches), state->depth, node->in[0]->type};
    nn_band piece;
    for (nn_walk walk = nn_walk_tiles(&state->tiling, worker, begin, end); nn_next_piece(&walk, &piece);)
        simd.gather_patches(simd_at(patches, piece.first, 0), nn_item_of(worker, node->in[0], piece.item),
                            &state->conv.window, piece.y, piece.x, piece.count);
    return patches;
}

/* y[pixels][outputs] = patches[pixels][depth] W[depth][outputs] */
static void forward(nn_node *node, const nn_worker *worker) {
    const patch_state *state = NN_STATE(patch_state, node);
    const nn_matrix *matrix = &state->forward;
    nn_range own =
        nn_share_by(worker, nn_tiling_begin(&state->tiling, node, worker, &state->conv.window), CONV_TAIL);
    for (size_t begin = own.begin, end; begin < own.end; begin = end) {
        end = MIN(begin + matrix->product.tile, own.end);
        const void *operand =
            nn_matrix_operand(matrix, worker, gather(node, worker, begin, end), (int)(end - begin));
        for (int panel = 0; panel < matrix->panels; panel++) {
            simd_rows result = nn_matrix_multiply(matrix, worker, operand, (int)(end - begin), panel);
            int start = nn_panel_start(matrix, panel);
            nn_band piece;
            for (nn_walk walk = nn_walk_tiles(&state->tiling, worker, begin, end);
                 nn_next_piece(&walk, &piece);) {
                size_t pixel = nn_piece_pixel(&piece, node->out->shape);
                simd_epilogue epilogue = simd_epilogue_from(nn_epilogue_at(node, worker, pixel), start);
                simd.affine(simd_at(nn_matrix_of(worker, node->out), pixel, start),
                            simd_at(result, piece.first, 0), piece.count, nn_panel_width(matrix, panel),
                            &epilogue);
            }
        }
    }
    nn_tiling_end(&state->tiling, node, worker);
}

/* Patches overlap, so a thread takes whole images. */
static void input_gradient(const nn_node *node, const nn_worker *worker) {
    const patch_state *state = NN_STATE(const patch_state, node);
    const nn_matrix *matrix = &state->backward;
    const nn_value *dx = node->d_in[0], *dy = node->out->gradient;
    nn_range items = nn_share(worker, dx->shape.items);
    size_t last = items.end * nn_item_rows(dy->shape);
    simd_rows patches = simd_floats(nn_scratch(worker, state->patches), state->depth);
    simd_rows copy = {nn_scratch(worker, state->result), dy->shape.channels, dy->type};
    int cleared = (int)items.begin;
    for (size_t begin = items.begin * nn_item_rows(dy->shape), end; begin < last; begin = end) {
        end = MIN(begin + matrix->product.tile, last);
        int rows = (int)(end - begin);
        simd_rows source = simd_at(nn_matrix_of(worker, dy), begin, 0);
        if (rows % CONV_TAIL) { /* the product would read past these rows */
            simd.affine(copy, source, rows, dy->shape.channels, NULL);
            source = copy;
        }
        const void *operand = nn_matrix_operand(matrix, worker, source, rows);
        for (int panel = 0; panel < matrix->panels; panel++)
            nn_matrix_apply_panel(matrix, worker, patches, operand, rows, panel, (simd_epilogue){0});
        nn_band piece;
        for (nn_walk walk = nn_walk_tiles(&state->tiling, worker, begin, end);
             nn_next_piece(&walk, &piece);) {
            simd_rows image = nn_item_of(worker, dx, piece.item);
            if (piece.item == cleared) {
                memset(nn_row(worker, dx, (size_t)piece.item * nn_item_rows(dx->shape)), 0,
                       nn_item_size(dx->shape) * simd_size(dx->type));
                cleared++;
            }
            simd.scatter_patches(image, simd_at(patches, piece.first, 0), &state->conv.window, piece.y,
                                 piece.x, piece.count);
        }
    }
}

/* dW[depth][outputs] += patches' dy, and dx is dy W' scattered back over the image. */
static void backward(nn_node *node, const nn_worker *worker) {
    const patch_state *state = NN_STATE(patch_state, node);
    simd_window w = state->conv.window;
    nn_epilogue_backward(node, worker);
    size_t rows = nn_tiling_list(&state->tiling, worker), tile = (size_t)state->gradient.tile,
           tiles = divide_up(rows, tile);
    float *sum = nn_accumulator_begin(&state->gradient, worker, tiles, NULL);
    NN_EACH_OWN(unit, worker, tiles) {
        size_t begin = unit * tile, end = MIN(begin + tile, rows);
        nn_accumulator_add(&state->gradient, worker, sum, gather(node, worker, begin, end),
                           simd_at(nn_matrix_of(worker, node->out->gradient), begin, 0), (int)(end - begin));
    }
    if (node->d_in[0])
        input_gradient(node, worker);
    swap_order(nn_shared(worker, state->conv.transposed),
               nn_accumulator_finish(&state->gradient, worker, tiles, NULL), w.size * w.size, w.channels,
               node->out->shape.channels, worker);
    conv_add_gradient(node, worker);
}

const nn_op nn_patch_conv_op = {
    .name = "conv",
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
