/* z = x W', batch norm, ReLU and the maximum over each segment of rows, with z never in memory. The norm is
 * monotonic, so it is applied to each segment's extreme alone.
 *
 * The gradient of z is sparse + offset + slope * z, column by column. With S = diag(slope) W:
 *     dx = sparse W + offset W + x (W' S)
 *     dW = sparse' x + offset' sum(x) + S (x' x)
 * so the dense products have the input's width on both sides, not the output's. */
#include "nn/accumulator.h"
#include "nn/epilogue.h"

enum { TILE = 128 };

typedef struct {
    int segment, inputs, outputs;
    size_t rows, chunk; /* a chunk is whole segments: as many as fit a tile, or one */
    nn_matrix forward, square;
    nn_accumulator gram;
    size_t sloped, square_weights, common, dx, sparse, input_totals;
} product_max_state;

/* A saved row holds a segment's extremes. The rows where they lie follow all of those. */
static float *extremes(const nn_node *node, const nn_worker *worker) {
    return nn_at(worker, node->saved ? node->saved : node->out);
}
static float *places(const nn_node *node, const nn_worker *worker) {
    return node->saved ? extremes(node, worker) + nn_rows(node->out->shape) * node->out->shape.channels
                       : NULL;
}

static void plan(nn_node *node, nn_plan *plan) {
    product_max_state *state = NN_STATE(product_max_state, node);
    size_t segment = (size_t)state->segment, inputs = (size_t)state->inputs;
    nn_epilogue_plan(node, plan);
    state->chunk = MIN(MAX(TILE / segment, 1) * segment, state->rows);
    int tile = (int)MIN(state->chunk, TILE),
        tail = (int)((segment > TILE ? segment : state->rows) % (size_t)tile);
    nn_matrix_plan(&state->forward, plan,
                   (nn_matrix_spec){.sets = 1,
                                    .depth = state->inputs,
                                    .columns = state->outputs,
                                    .tile = tile,
                                    .tail = tail,
                                    .quantize_as = &node->name});
    if (!plan->training)
        return;
    nn_matrix_plan(
        &state->square, plan,
        (nn_matrix_spec){
            .sets = 1, .depth = state->inputs, .columns = state->inputs, .tile = tile, .tail = tail});
    nn_accumulator_plan(&state->gram, plan, (int)round_up(tile, 2), state->inputs, state->inputs);
    state->sloped = nn_plan_shared(plan, node->weight->count * sizeof(float));
    state->square_weights = nn_plan_shared(plan, inputs * inputs * sizeof(float));
    state->common = nn_plan_shared(plan, inputs * sizeof(float));
    state->dx = nn_plan_scratch(plan, MAX(state->chunk, (size_t)state->outputs) * inputs * sizeof(float));
    state->sparse = nn_plan_scratch(plan, node->weight->count * sizeof(float));
    state->input_totals = nn_plan_scratch(plan, 2 * inputs * sizeof(double));
}

static void load(nn_node *node, const nn_worker *worker) {
    const product_max_state *state = NN_STATE(product_max_state, node);
    nn_matrix_load(&state->forward, worker, node->weight->data, true);
    nn_epilogue_load(node, worker, &state->forward);
}

/* x[rows][inputs] -> z[rows][outputs], a tile at a time -> best[rows / segment][outputs] */
static void forward(nn_node *node, const nn_worker *worker) {
    const product_max_state *state = NN_STATE(product_max_state, node);
    const nn_matrix *matrix = &state->forward;
    size_t panels = (size_t)matrix->panels, segment = (size_t)state->segment,
           outputs = (size_t)state->outputs;
    double *totals = node->saved ? nn_totals_begin(worker, node->totals, state->outputs) : NULL;
    float *best = extremes(node, worker), *where = places(node, worker);
    NN_EACH_OWN(unit, worker, divide_up(state->rows, state->chunk) * panels) {
        int panel = (int)(unit % panels), start = nn_panel_start(matrix, panel),
            width = nn_panel_width(matrix, panel);
        size_t first = unit / panels * state->chunk, last = MIN(first + state->chunk, state->rows);
        for (size_t row = first; row < last; row += (size_t)matrix->product.tile) {
            int count = (int)MIN((size_t)matrix->product.tile, last - row),
                piece = MIN(count, state->segment);
            const void *operand =
                nn_matrix_operand(matrix, worker, simd_at(nn_matrix_of(worker, node->in[0]), row, 0), count);
            simd_rows z = nn_matrix_multiply(matrix, worker, operand, count, panel);
            if (totals)
                simd.moments(z, count, width, totals + start, outputs);
            for (size_t done = 0; done < (size_t)count; done += (size_t)piece) {
                size_t at = (row + done) / segment * outputs + start;
                simd.column_extreme(simd_at(z, done, 0), piece, width,
                                    nn_channel_vector(node, NN_SIGN) + start, (int)((row + done) % segment),
                                    best + at, where ? where + at : NULL);
            }
        }
    }
    totals ? nn_norm_from_moments(node, worker, (double)state->rows) : nn_barrier(worker);
    nn_range own = nn_share(worker, nn_rows(node->out->shape));
    simd_epilogue epilogue = nn_epilogue_at(node, worker, 0);
    simd.affine(simd_at(nn_matrix_of(worker, node->out), own.begin, 0),
                simd_floats(best + own.begin * outputs, outputs), nn_length(own), state->outputs, &epilogue);
}

/* Makes S, offset W and the packed W' S. */
static void load_dense_part(const nn_node *node, const nn_worker *worker, simd_norm_slopes slopes) {
    const product_max_state *state = NN_STATE(const product_max_state, node);
    size_t inputs = (size_t)state->inputs;
    const float *weights = node->weight->data;
    float *sloped = nn_shared(worker, state->sloped), *square = nn_shared(worker, state->square_weights);
    NN_EACH_OWN(c, worker, state->outputs)
        simd.weighted_sum(simd_floats(sloped + c * inputs, 0), simd_floats(weights + c * inputs, 0), 1,
                          inputs, NULL, slopes.slope[c]);
    if (worker->thread == worker->threads - 1)
        simd.weighted_sum(simd_floats(nn_shared(worker, state->common), 0), simd_floats(weights, inputs),
                          state->outputs, inputs, slopes.offset, 0);
    nn_barrier(worker);
    nn_range own = nn_share_by(worker, inputs, 6);
    simd.product(&(simd_product){.a = weights + own.begin,
                                 .b = sloped,
                                 .c = square + own.begin * inputs,
                                 .a_row = 1,
                                 .a_step = inputs,
                                 .b_row = inputs,
                                 .c_row = inputs,
                                 .rows = nn_length(own),
                                 .depth = state->outputs,
                                 .columns = state->inputs,
                                 .alpha = 1});
    nn_barrier(worker);
    nn_matrix_load(&state->square, worker, square, false);
}

static void chunk_backward(const nn_node *node, const nn_worker *worker, size_t first, float *gram,
                           float *sparse, double *totals) {
    const product_max_state *state = NN_STATE(const product_max_state, node);
    const nn_matrix *square = &state->square;
    size_t count = MIN(state->chunk, state->rows - first), segment = (size_t)state->segment;
    simd_rows x = simd_at(nn_matrix_of(worker, node->in[0]), first, 0),
              out = simd_at(nn_matrix_of(worker, node->d_in[0]), first, 0);
    simd_rows dx =
        out.data && out.type == SIMD_F32 ? out : simd_floats(nn_scratch(worker, state->dx), state->inputs);
    for (size_t row = 0; row < count; row += (size_t)square->product.tile) {
        int rows = (int)MIN((size_t)square->product.tile, count - row);
        simd_rows operand = {(void *)nn_matrix_operand(square, worker, simd_at(x, row, 0), rows),
                             state->inputs, square->product.type};
        for (int panel = 0; panel < square->panels; panel++)
            nn_matrix_apply_panel(square, worker, simd_at(dx, row, 0), operand.data, rows, panel,
                                  (simd_epilogue){.shift = nn_shared(worker, state->common)});
        nn_accumulator_add(&state->gram, worker, gram, operand, operand, rows);
        simd.moments(operand, rows, state->inputs, totals, state->inputs);
    }
    for (size_t row = 0; row < count; row += segment) {
        size_t at = (first + row) / segment * state->outputs;
        simd.sparse_backward(simd_at(dx, row, 0).data, sparse, simd_at(x, row, 0), node->weight->data,
                             (float *)nn_at(worker, node->out->gradient) + at, places(node, worker) + at,
                             state->outputs, state->inputs);
    }
    if (out.data && out.data != dx.data)
        simd.affine(out, dx, (int)count, state->inputs, NULL);
}

static void backward(nn_node *node, const nn_worker *worker) {
    const product_max_state *state = NN_STATE(product_max_state, node);
    size_t inputs = (size_t)state->inputs, chunks = divide_up(state->rows, state->chunk);
    simd_norm_gradient own;
    simd_norm_slopes slopes = nn_norm_slopes(
        node, worker, simd_floats(extremes(node, worker), state->outputs), (double)state->rows, &own);
    simd.norm_backward(&own, &(simd_norm_slopes){.gain = slopes.gain}, own.dy, (simd_rows){0});
    load_dense_part(node, worker, slopes);

    float *gram = nn_accumulator_begin(&state->gram, worker, chunks, NULL),
          *sparse = nn_scratch(worker, state->sparse);
    double *totals = nn_totals_begin(worker, state->input_totals, state->inputs);
    if (worker->thread < nn_busy_threads(worker, chunks))
        memset(sparse, 0, node->weight->count * sizeof(float));
    NN_EACH_OWN(chunk, worker, chunks)
        chunk_backward(node, worker, chunk * state->chunk, gram, sparse, totals);
    gram = nn_accumulator_finish(&state->gram, worker, chunks, NULL);

    float *input_sums = nn_shared(worker, state->common), *dense = nn_scratch(worker, state->dx);
    NN_EACH_OWN(k, worker, inputs)
        input_sums[k] = (float)nn_team_total(worker, state->input_totals, k);
    nn_barrier(worker);
    nn_range mine = nn_share_by(worker, state->outputs, 6);
    size_t start = mine.begin * inputs;
    simd_rows gradient = simd_floats(node->weight->gradient + start, inputs);
    simd.product(&(simd_product){.a = (float *)nn_shared(worker, state->sloped) + start,
                                 .b = gram,
                                 .c = dense,
                                 .a_row = inputs,
                                 .a_step = 1,
                                 .b_row = inputs,
                                 .c_row = inputs,
                                 .rows = nn_length(mine),
                                 .depth = state->inputs,
                                 .columns = state->inputs,
                                 .alpha = 1});
    for (size_t c = mine.begin; c < mine.end; c++)
        for (size_t k = 0; k < inputs; k++)
            dense[c * inputs - start + k] += slopes.offset[c] * input_sums[k];
    nn_add_rows(gradient, simd_floats(dense, inputs), nn_length(mine), state->inputs);
    for (int thread = 0; thread < nn_busy_threads(worker, chunks); thread++)
        nn_add_rows(gradient,
                    simd_floats((float *)nn_scratch_of(worker, thread, state->sparse) + start, inputs),
                    nn_length(mine), state->inputs);
}

nn_value *nn_product_max(nn_graph *graph, nn_name conv, nn_name norm, nn_value *x, int outputs) {
    static const nn_op op = {.name = "product_max",
                             .keeps_inputs = true,
                             .regates = true,
                             .plan = plan,
                             .load = load,
                             .forward = forward,
                             .backward = backward};
    nn_shape in = x->shape, out = {in.items, in.width > 1 ? in.height : 1, 1, outputs};
    nn_node *node = nn_node_create(graph, &op, conv, x, out, SIMD_F32);
    *NN_STATE(product_max_state, node) = (product_max_state){.segment = in.width > 1 ? in.width : in.height,
                                                             .inputs = in.channels,
                                                             .outputs = outputs,
                                                             .rows = nn_rows(in)};
    node->weight = nn_parameter(graph, nn_child(conv, "weight"), (nn_dims){{outputs, in.channels, 1, 1}},
                                nn_default_initial(in.channels));
    nn_attach_norm(graph, node, norm);
    node->activation = SIMD_RELU;
    node->work = (double)nn_rows(in) * in.channels * outputs;
    out.items *= 2;
    if (graph->mode == NN_TRAINING)
        node->saved = nn_value_create(graph, out, SIMD_F32);
    return node->out;
}
