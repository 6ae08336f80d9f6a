/* Linear layers with compact weights. All threads mix the input's rows, and then share the columns.
 *
 * In f32, each piece of a panel becomes floats just before it is used, so that loading costs nothing. In bf16
 * and int8 the weights are packed, and in int8 each row of the input gets a range of its own. */
#include "nn/compact.h"
#include "nn/product.h"

enum { EXPANDED_DEPTH = 384, PLANE_BYTES = 200 << 10, PLANE_PANELS = 3 };

typedef struct {
    nn_compact matrix;
    int rows;
    nn_product product; /* a plane is some panels side by side. With F32, only the sizes are used */
    float *scales, *totals;
    size_t operand, codings, staging, result;
} compact_state;

static simd_type operand_type(const compact_state *state, nn_precision precision) {
    if (precision == NN_F32)
        return SIMD_F32;
    return precision == NN_INT8 && state->matrix.scales ? SIMD_U8 : SIMD_BF16;
}

static void plan(nn_node *node, nn_plan *plan) {
    compact_state *state = NN_STATE(compact_state, node);
    simd_type type = operand_type(state, plan->graph->precision);
    size_t rows = (size_t)state->rows, depth = (size_t)state->matrix.depth;
    size_t fitting = PLANE_BYTES / (depth * NN_PANEL * simd_size(type));
    size_t columns = NN_PANEL * (type == SIMD_F32 ? 1 : MAX(1, MIN(fitting, PLANE_PANELS)));
    size_t planes = divide_up(state->matrix.outputs, columns);
    state->product = (nn_product){
        .type = type, .planes = (int)planes, .depth = (int)depth, .columns = (int)columns, .tile = (int)rows};
    if (type != SIMD_F32)
        nn_product_plan(&state->product, plan);
    nn_plan_keep(plan, &state->scales, planes * columns * sizeof(float));
    nn_plan_keep(plan, &state->totals, planes * columns * sizeof(float));
    state->operand = nn_plan_shared(plan, rows * depth * simd_size(type));
    state->codings = nn_plan_shared(plan, rows * sizeof(simd_coding));
    state->staging = nn_plan_scratch(plan, depth * columns * (type == SIMD_U8 ? 1 : sizeof(float)));
    state->result = nn_plan_scratch(plan, 2 * rows * columns * sizeof(float));
}

/* One panel as signed weights in rows of `stride`, with the sum of each column. */
static void stage_codes(const compact_state *state, int panel, int8_t *staged, size_t stride) {
    const uint8_t *codes = simd_address(state->matrix.panels, (size_t)panel * state->matrix.depth, 0);
    int32_t totals[NN_PANEL] = {0};
    for (int k = 0; k < state->matrix.depth; k++, codes += NN_PANEL, staged += stride) {
#pragma omp simd
        for (int c = 0; c < NN_PANEL; c++) {
            staged[c] = (int8_t)(codes[c] - NN_ZERO_CODE);
            totals[c] += codes[c] - NN_ZERO_CODE;
        }
    }
    for (size_t c = 0, column = (size_t)panel * NN_PANEL; c < NN_PANEL; c++, column++) {
        state->totals[column] = (float)totals[c];
        state->scales[column] = state->matrix.scales[column];
    }
}

static void load(nn_node *node, const nn_worker *worker) {
    const compact_state *state = NN_STATE(const compact_state, node);
    const nn_product *product = &state->product;
    size_t columns = (size_t)product->columns;
    void *staged = nn_scratch(worker, state->staging);
    for (size_t c = 0; c < product->planes * columns; c++)
        state->scales[c] = 1;
    for (int plane = 0; product->type != SIMD_F32 && plane < product->planes; plane++) {
        size_t first = plane * columns, count = MIN(columns, state->matrix.outputs - first);
        if (count < columns)
            memset(staged, 0, product->depth * columns * (product->type == SIMD_U8 ? 1 : sizeof(float)));
        for (size_t c = 0; c < count; c += NN_PANEL) {
            int panel = (int)((first + c) / NN_PANEL);
            if (product->type == SIMD_U8)
                stage_codes(state, panel, (int8_t *)staged + c, columns);
            else
                nn_compact_expand(&state->matrix, panel, 0, product->depth,
                                  simd_floats((float *)staged + c, columns));
        }
        nn_product_pack(product, worker, plane, staged);
    }
}

static simd_rows operand_of(const compact_state *state, const nn_worker *worker) {
    return (simd_rows){nn_shared(worker, state->operand), state->product.depth, state->product.type};
}

static void mix_input(const nn_node *node, const nn_worker *worker) {
    const compact_state *state = NN_STATE(const compact_state, node);
    nn_range own = nn_share(worker, state->rows);
    simd_rows x = simd_at(nn_matrix_of(worker, node->in[0]), own.begin, 0);
    simd_rows operand = simd_at(operand_of(state, worker), own.begin, 0);
    if (operand.type != SIMD_U8) {
        simd.mix(operand, x, nn_length(own), state->product.depth);
        return;
    }
    /* Where sums could saturate, the codes give up a bit, so that the weights serve every CPU as they are. */
    int top = nn_int8_weight_limit() == INT8_MAX ? UINT8_MAX : INT8_MAX;
    simd.mix_and_code(operand, (simd_coding *)nn_shared(worker, state->codings) + own.begin, x,
                      nn_length(own), state->product.depth, top, nn_scratch(worker, state->staging));
}

/* `result` has room for a second [rows][NN_PANEL]. */
static void multiply_expanding(const compact_state *state, const nn_worker *worker, int panel,
                               float *result) {
    int depth = state->product.depth;
    float *expanded = nn_scratch(worker, state->staging), *part = result + (size_t)state->rows * NN_PANEL;
    for (int first = 0; first < depth; first += EXPANDED_DEPTH) {
        int count = MIN(EXPANDED_DEPTH, depth - first);
        nn_compact_expand(&state->matrix, panel, first, count, simd_floats(expanded, NN_PANEL));
        simd.product(&(simd_product){.a = simd_address(operand_of(state, worker), 0, first),
                                     .b = expanded,
                                     .c = first ? part : result,
                                     .a_row = depth,
                                     .a_step = 1,
                                     .b_row = NN_PANEL,
                                     .c_row = NN_PANEL,
                                     .rows = state->rows,
                                     .depth = count,
                                     .columns = NN_PANEL,
                                     .alpha = 1});
        if (first)
            nn_add_rows(simd_floats(result, 0), simd_floats(part, 0), 1, state->rows * NN_PANEL);
    }
}

static void forward(nn_node *node, const nn_worker *worker) {
    const compact_state *state = NN_STATE(const compact_state, node);
    const nn_product *product = &state->product;
    simd_epilogue whole = {state->scales, node->bias->data, nn_matrix_of(worker, node->in[NN_RESIDUAL]),
                           node->activation};
    simd_rows result = {nn_scratch(worker, state->result), product->columns,
                        product->type == SIMD_U8 ? SIMD_S32 : SIMD_F32};
    mix_input(node, worker);
    nn_barrier(worker);
    NN_EACH_OWN(plane, worker, product->planes) {
        int first = (int)plane * product->columns,
            width = MIN(product->columns, state->matrix.outputs - first);
        simd_rows y = simd_at(nn_matrix_of(worker, node->out), 0, first);
        simd_epilogue epilogue = simd_epilogue_from(whole, first);
        if (product->type == SIMD_F32)
            multiply_expanding(state, worker, (int)plane, result.data);
        else
            nn_product_run(product, worker, (int)plane, nn_shared(worker, state->operand), result.data,
                           state->rows);
        if (product->type == SIMD_U8)
            simd.decode_sums(y,
                             &(simd_coded_sums){result, nn_shared(worker, state->codings),
                                                state->totals + first, state->rows, width},
                             &epilogue);
        else
            simd.affine(y, result, state->rows, width, &epilogue);
    }
}

nn_value *nn_compact_linear(nn_graph *graph, nn_name name, nn_value *x, nn_compact_spec spec) {
    static const nn_op op = {.name = "compact_linear",
                             .fuses_in_inference = NN_FUSES_ADD,
                             .plan = plan,
                             .load = load,
                             .forward = forward};
    nn_shape shape = x->shape;
    shape.channels = spec.outputs;
    nn_node *node = nn_node_create(graph, &op, name, x, shape, spec.narrow ? graph->image_type : SIMD_F32);
    *NN_STATE(compact_state, node) = (compact_state){
        .matrix = nn_compact_find(graph, name, spec.outputs, x->shape.channels), .rows = (int)nn_rows(shape)};
    node->bias = nn_buffer(graph, nn_child(name, "bias"), (nn_dims){{spec.outputs}}, (nn_initial){0});
    node->activation = spec.gelu ? SIMD_TANH_GELU : SIMD_IDENTITY;
    node->work = (double)nn_rows(shape) * x->shape.channels * spec.outputs;
    return node->out;
}
