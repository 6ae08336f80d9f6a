/* Linear layers. A form other than the plain one multiplies by a matrix that is derived from the weights. */
#include "nn/accumulator.h"
#include "nn/epilogue.h"

enum { INT8_ROWS = 64 };

typedef struct {
    nn_linear_form form;
    size_t rows;
    int inputs, outputs;
    nn_matrix forward, backward;
    nn_accumulator gradient;
    nn_block_accumulator blocks; /* instead, for a large plain layer */
    size_t derived;
} linear_state;

static void plan(nn_node *node, nn_plan *plan) {
    linear_state *state = NN_STATE(linear_state, node);
    bool transposed = state->form == NN_TRANSPOSED;
    nn_epilogue_plan(node, plan);
    nn_matrix_spec spec = nn_matrix_for_rows(state->rows, state->inputs, state->outputs);
    /* Edge halves decide the next layer's neighbours, so they stay in floats. So does a layer of few rows: it
     * costs little, and calibration would see too few values to know their range. */
    spec.quantize_as = state->form == NN_PLAIN && state->rows >= INT8_ROWS ? &node->name : NULL;
    nn_matrix_plan(&state->forward, plan, spec);
    if (state->form == NN_UNIT_ROWS || state->form == NN_EDGE_HALVES)
        state->derived = nn_plan_scratch(plan, node->weight->count * sizeof(float));
    if (node->d_in[0])
        nn_matrix_plan(&state->backward, plan,
                       nn_matrix_for_rows(state->rows, state->outputs, state->inputs));
    if (plan->training && state->form == NN_PLAIN && nn_wants_blocks(state->outputs, state->inputs))
        nn_blocks_plan(&state->blocks, plan, state->rows, state->outputs, state->inputs);
    else if (plan->training)
        nn_accumulator_plan(&state->gradient, plan, nn_accumulator_tile(plan, state->rows),
                            transposed ? state->inputs : state->outputs,
                            transposed ? state->outputs : state->inputs);
}

/* W [x_i, x_j - x_i] = (W1 - W2) x_i + W2 x_j. */
static const float *derive(const nn_node *node, const nn_worker *worker) {
    const linear_state *state = NN_STATE(const linear_state, node);
    if (state->form == NN_PLAIN || state->form == NN_TRANSPOSED)
        return node->weight->data;
    size_t width = (size_t)state->inputs, half = (size_t)state->outputs / 2;
    float *derived = nn_scratch(worker, state->derived);
    for (size_t row = 0; row < (size_t)state->outputs; row++) {
        if (state->form == NN_UNIT_ROWS) {
            nn_unit_row(derived + row * width, node->weight->data + row * width, state->inputs);
        } else {
            simd.weighted_sum(simd_floats(derived + row * width, 0),
                              simd_floats(node->weight->data + row % half * 2 * width, width), 2, width,
                              row < half ? (float[]){1, -1} : (float[]){0, 1}, 0);
        }
    }
    return derived;
}

static void derive_backward(const nn_node *node, const nn_worker *worker, const float *d_derived) {
    const linear_state *state = NN_STATE(const linear_state, node);
    size_t width = (size_t)state->inputs, half = (size_t)state->outputs / 2;
    NN_EACH_OWN(row, worker, state->form == NN_UNIT_ROWS ? (size_t)state->outputs : half) {
        const float *d = d_derived + row * width;
        if (state->form == NN_UNIT_ROWS) {
            nn_unit_row_backward(node->weight->gradient + row * width, d, node->weight->data + row * width,
                                 state->inputs);
        } else {
            float *gradient = node->weight->gradient + row * 2 * width;
            for (size_t c = 0; c < width; c++) {
                gradient[c] += d[c];
                gradient[width + c] += d[half * width + c] - d[c];
            }
        }
    }
}

static void load(nn_node *node, const nn_worker *worker) {
    const linear_state *state = NN_STATE(linear_state, node);
    const float *weights = derive(node, worker);
    nn_matrix_load(&state->forward, worker, weights, state->form != NN_TRANSPOSED);
    if (node->d_in[0])
        nn_matrix_load(&state->backward, worker, weights, state->form == NN_TRANSPOSED);
    nn_epilogue_load(node, worker, &state->forward);
}

static simd_rows input_rows(const nn_node *node, const nn_worker *worker, const nn_value *value) {
    return (simd_rows){nn_at(worker, value), NN_STATE(const linear_state, node)->inputs, value->type};
}

/* y[rows][outputs] = x[rows][inputs] W', with W as [outputs][inputs]. */
static void forward(nn_node *node, const nn_worker *worker) {
    const linear_state *state = NN_STATE(linear_state, node);
    nn_matrix_apply(&state->forward, worker, nn_matrix_of(worker, node->out),
                    input_rows(node, worker, node->in[0]), state->rows, nn_epilogue_at(node, worker, 0));
}

/* dx[rows][inputs] = dy W, and dW[outputs][inputs] += dy' x. */
static void backward(nn_node *node, const nn_worker *worker) {
    const linear_state *state = NN_STATE(linear_state, node);
    simd_rows x = input_rows(node, worker, node->in[0]), dy = nn_matrix_of(worker, node->out->gradient);
    bool transposed = state->form == NN_TRANSPOSED;
    nn_epilogue_backward(node, worker);
    if (node->d_in[0])
        nn_matrix_apply(&state->backward, worker, input_rows(node, worker, node->d_in[0]), dy, state->rows,
                        (simd_epilogue){0});
    if (state->blocks.left) {
        nn_blocks_add(&state->blocks, worker, node->weight->gradient, dy, x, state->rows);
        return;
    }
    float *direct = state->form == NN_PLAIN || transposed ? node->weight->gradient : NULL;
    size_t tile = (size_t)state->gradient.tile, tiles = divide_up(state->rows, tile);
    float *sum = nn_accumulator_begin(&state->gradient, worker, tiles, direct);
    NN_EACH_OWN(unit, worker, tiles)
        nn_accumulator_add(&state->gradient, worker, sum, simd_at(transposed ? x : dy, unit * tile, 0),
                           simd_at(transposed ? dy : x, unit * tile, 0),
                           (int)MIN(tile, state->rows - unit * tile));
    sum = nn_accumulator_finish(&state->gradient, worker, tiles, direct);
    if (!direct)
        derive_backward(node, worker, sum);
}

nn_value *nn_linear(nn_graph *graph, nn_name name, nn_value *x, nn_linear_spec spec) {
    static const nn_op op = {
        .name = "linear",
        .fuses_in_inference = NN_FUSES_NORM | NN_FUSES_ADD | NN_FUSES_RELU | NN_FUSES_GELU,
        .fuses_in_training = NN_FUSES_ADD | NN_FUSES_RELU,
        .passes_gradient = true,
        .keeps_inputs = true,
        .plan = plan,
        .load = load,
        .forward = forward,
        .backward = backward,
    };
    bool edge = spec.form == NN_EDGE_HALVES;
    int inputs = spec.flatten ? (int)nn_item_size(x->shape) : x->shape.channels;
    nn_shape out = spec.flatten ? (nn_shape){x->shape.items, 1, 1, 0} : x->shape;
    out.channels = edge ? 2 * spec.outputs : spec.outputs;
    nn_node *node = nn_node_create(graph, &op, name, x, out, spec.narrow ? graph->image_type : SIMD_F32);
    *NN_STATE(linear_state, node) =
        (linear_state){.form = spec.form, .rows = nn_rows(out), .inputs = inputs, .outputs = out.channels};
    nn_dims dims = edge                         ? (nn_dims){{spec.outputs, 2 * inputs, 1, 1}}
                   : spec.form == NN_TRANSPOSED ? (nn_dims){{inputs, spec.outputs}}
                                                : (nn_dims){{spec.outputs, inputs}};
    nn_initial initial = nn_default_initial(dims.sizes[1]);
    if (spec.form == NN_UNIT_ROWS)
        initial.value = sqrtf(6.0F / (float)(inputs + spec.outputs)); /* Xavier's */

    node->weight = nn_parameter(graph, nn_child(name, "weight"), dims, spec.start ? spec.start[0] : initial);
    if (spec.bias)
        node->bias = nn_parameter(graph, nn_child(name, "bias"), (nn_dims){{spec.outputs}},
                                  spec.start ? spec.start[1] : initial);
    node->work = (double)nn_rows(out) * inputs * out.channels;
    return node->out;
}
