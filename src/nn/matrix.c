#include "nn/matrix.h"

/* One image's tokens stay one tile, so that a team divides a large matrix and reads it only once. */
enum { ONE_IMAGE_ROWS = 264, ONE_IMAGE_PANEL = 192, LARGE_MATRIX = 1 << 17 };
enum { PANEL_LIMIT = 256, TILE_LIMIT = 128, LOW_PRECISION_DEPTH = 16, INT8_DEPTH = 64 };

/* A shallow product, such as one over coordinates, costs little and needs its digits. */
simd_type nn_float_operand(const nn_graph *graph, int depth) {
    return depth >= LOW_PRECISION_DEPTH ? graph->image_type : SIMD_F32;
}

static bool quantizes(const nn_graph *graph, int depth) {
    return (graph->precision == NN_INT8 || graph->mode == NN_CALIBRATING) && depth >= INT8_DEPTH;
}

nn_matrix_spec nn_matrix_for_rows(size_t rows, int depth, int columns) {
    size_t limit = rows <= ONE_IMAGE_ROWS && (size_t)depth * (size_t)columns > LARGE_MATRIX ? ONE_IMAGE_ROWS
                                                                                            : TILE_LIMIT;
    int tile = (int)divide_up(rows, divide_up(rows, limit));
    return (nn_matrix_spec){
        .sets = 1, .depth = depth, .columns = columns, .tile = tile, .tail = (int)(rows % (size_t)tile)};
}

void nn_matrix_plan(nn_matrix *matrix, nn_plan *plan, nn_matrix_spec spec) {
    nn_graph *graph = plan->graph;
    int panels = spec.sets > 1
                     ? 1
                     : (int)divide_up(spec.columns, spec.tile > TILE_LIMIT ? ONE_IMAGE_PANEL : PANEL_LIMIT);
    int panel = panels > 1 ? (int)round_up(divide_up(spec.columns, panels), 64) : spec.columns;
    panels = (int)divide_up(spec.columns, panel);
    *matrix = (nn_matrix){.columns = spec.columns, .panels = panels};
    simd_type type = nn_float_operand(graph, spec.depth);
    size_t inputs = (size_t)spec.sets * spec.depth, outputs = (size_t)spec.sets * panels * panel;
    if (spec.quantize_as && quantizes(graph, spec.depth)) {
        matrix->range =
            nn_buffer(graph, nn_child(graph->range_prefix, "%s." NN_RANGE_NAME, spec.quantize_as->text),
                      (nn_dims){{2, spec.sets, spec.depth}}, (nn_initial){0});
        matrix->calibrating = graph->mode == NN_CALIBRATING;
        if (!matrix->calibrating) {
            type = SIMD_U8;
            nn_plan_keep(plan, &matrix->in_scale, inputs * sizeof(float));
            nn_plan_keep(plan, &matrix->in_shift, inputs * sizeof(float));
            nn_plan_keep(plan, &matrix->out_scale, outputs * sizeof(float));
            nn_plan_keep(plan, &matrix->out_shift, outputs * sizeof(float));
        }
    }
    matrix->product = (nn_product){.type = type,
                                   .planes = spec.sets * panels,
                                   .depth = spec.depth,
                                   .columns = panel,
                                   .tile = spec.tile,
                                   .tail = spec.tail};
    nn_product_plan(&matrix->product, plan);
    if (spec.sets == 1) {
        matrix->operand = nn_plan_scratch(plan, (size_t)spec.tile * spec.depth * simd_size(type));
        matrix->result = nn_plan_scratch(plan, (size_t)spec.tile * panel * sizeof(float));
    }
    /* The floats, two rows for the quantiser's use, and the codes. */
    matrix->staging = nn_plan_scratch(plan, ((size_t)spec.depth + 2) * panel * (sizeof(float) + 1));
}

/* Each input channel gets its own step and zero point. The step goes into that channel's weights, and the
 * zero point comes back as a shift of the output. */
static void plan_input_codes(const nn_matrix *matrix, int set) {
    size_t depth = (size_t)matrix->product.depth, first = (size_t)set * depth;
    const float *low = matrix->range->data + first, *high = low + matrix->range->count / 2;
    float widest = 1e-20F;
    for (size_t k = 0; k < depth; k++)
        widest = fmaxf(widest, high[k] - low[k]);
    for (size_t k = 0; k < depth; k++) {
        /* A channel that calibration saw almost silent may speak up on other shapes. */
        float span = high[k] - low[k], spare = fmaxf(widest / 16 - span, 0);
        matrix->in_scale[first + k] = 255 / (span + spare);
        matrix->in_shift[first + k] =
            roundf(-(low[k] - (low[k] < 0 ? spare / 2 : 0)) * matrix->in_scale[first + k]);
    }
}

static const void *quantize(const nn_matrix *matrix, float *weights, int plane) {
    int depth = matrix->product.depth, columns = matrix->product.columns, set = plane / matrix->panels;
    size_t count = (size_t)depth * columns;
    float *low = weights + count, *high = low + columns;
    uint8_t *codes = (uint8_t *)(high + columns);
    const float *in_scale = matrix->in_scale + (size_t)set * depth,
                *in_shift = matrix->in_shift + (size_t)set * depth;
    float *out_scale = matrix->out_scale + (size_t)plane * columns,
          *out_shift = matrix->out_shift + (size_t)plane * columns;
    simd_rows all = simd_floats(weights, columns), coded = {codes, columns, SIMD_U8};
    for (int k = 0; k < depth; k++)
        simd.weighted_sum(simd_at(all, k, 0), simd_at(all, k, 0), 1, columns, NULL, 1 / in_scale[k]);
    memset(low, 0, 2 * sizeof(float) * columns);
    simd.column_range(all, depth, columns, low, high);
    float limit = (float)nn_int8_weight_limit();
    for (int n = 0; n < columns; n++) {
        out_scale[n] = fmaxf(fmaxf(-low[n], high[n]), 1e-30F) / limit;
        low[n] = 1 / out_scale[n];
        high[n] = 128;
    }
    simd.affine(coded, all, depth, columns, &(simd_epilogue){.scale = low, .shift = high});
    for (int n = 0; n < columns; n++)
        high[n] = -128;
    simd.affine(all, coded, depth, columns, &(simd_epilogue){.shift = high});
    simd.weighted_sum(simd_floats(out_shift, 0), all, depth, columns, in_shift, 0);
    for (int n = 0; n < columns; n++)
        out_shift[n] *= -out_scale[n];
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        codes[i] ^= 0x80;
    return codes;
}

static void pack_staged(const nn_matrix *matrix, const nn_worker *worker, int plane) {
    float *staged = nn_matrix_staging(matrix, worker);
    nn_product_pack(&matrix->product, worker, plane,
                    matrix->in_scale ? quantize(matrix, staged, plane) : staged);
}

void nn_matrix_pack(const nn_matrix *matrix, const nn_worker *worker, int plane) {
    if (matrix->in_scale)
        plan_input_codes(matrix, plane);
    pack_staged(matrix, worker, plane);
}

void nn_matrix_load(const nn_matrix *matrix, const nn_worker *worker, const float *weights, bool transposed) {
    int depth = matrix->product.depth, stride = matrix->product.columns;
    float *staged = nn_matrix_staging(matrix, worker);
    if (matrix->in_scale) {
        if (worker->thread == 0)
            plan_input_codes(matrix, 0);
        nn_barrier(worker);
    }
    NN_EACH_OWN(panel, worker, matrix->panels) {
        size_t start = (size_t)nn_panel_start(matrix, (int)panel);
        int width = nn_panel_width(matrix, (int)panel);
        if (width < stride)
            memset(staged, 0, sizeof(float) * depth * stride);
        if (transposed)
            simd.transpose(staged, stride, weights + start * depth, depth, width, depth);
        else
            simd.affine(simd_floats(staged, stride), simd_floats(weights + start, matrix->columns), depth,
                        width, NULL);
        pack_staged(matrix, worker, (int)panel);
    }
    nn_barrier(worker);
}

void nn_matrix_observe(const nn_matrix *matrix, int set, simd_rows x, int rows) {
    if (matrix->calibrating) {
        float *low = matrix->range->data + (size_t)set * matrix->product.depth;
#pragma omp critical(calibration)
        simd.column_range(x, rows, matrix->product.depth, low, low + matrix->range->count / 2);
    }
}

const void *nn_matrix_operand(const nn_matrix *matrix, const nn_worker *worker, simd_rows x, int rows) {
    simd_rows copy = {nn_scratch(worker, matrix->operand), matrix->product.depth, matrix->product.type};
    nn_matrix_observe(matrix, 0, x, rows);
    if (x.type == copy.type && x.stride == copy.stride)
        return x.data;
    simd.affine(copy, x, rows, matrix->product.depth,
                &(simd_epilogue){.scale = matrix->in_scale, .shift = matrix->in_shift});
    return copy.data;
}

simd_rows nn_matrix_multiply(const nn_matrix *matrix, const nn_worker *worker, const void *operand, int rows,
                             int panel) {
    simd_rows result = {nn_scratch(worker, matrix->result), matrix->product.columns,
                        matrix->in_scale ? SIMD_S32 : SIMD_F32};
    nn_product_run(&matrix->product, worker, panel, operand, result.data, rows);
    return result;
}

void nn_matrix_apply_panel(const nn_matrix *matrix, const nn_worker *worker, simd_rows y, const void *operand,
                           int rows, int panel, simd_epilogue epilogue) {
    int start = nn_panel_start(matrix, panel);
    epilogue = simd_epilogue_from(epilogue, start);
    simd.affine(simd_at(y, 0, start), nn_matrix_multiply(matrix, worker, operand, rows, panel), rows,
                nn_panel_width(matrix, panel), &epilogue);
}

void nn_matrix_apply(const nn_matrix *matrix, const nn_worker *worker, simd_rows y, simd_rows x, size_t rows,
                     simd_epilogue epilogue) {
    size_t tile = (size_t)matrix->product.tile, panels = (size_t)matrix->panels;
    const void *operand = NULL;
    NN_EACH_OWN(unit, worker, divide_up(rows, tile) * panels) {
        size_t first = unit / panels * tile;
        int count = (int)MIN(tile, rows - first);
        if (!operand || unit % panels == 0)
            operand = nn_matrix_operand(matrix, worker, simd_at(x, first, 0), count);
        simd_epilogue here = epilogue;
        here.residual = simd_at(here.residual, first, 0);
        nn_matrix_apply_panel(matrix, worker, simd_at(y, first, 0), operand, count, (int)(unit % panels),
                              here);
    }
}
