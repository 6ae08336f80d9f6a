#include "nn/compact.h"

static void code_panel(uint8_t *codes, float *scales, const float *panel, int depth) {
    float low[NN_PANEL] = {0}, high[NN_PANEL] = {0}, inverse[NN_PANEL], zero[NN_PANEL];
    simd.column_range(simd_floats(panel, NN_PANEL), depth, NN_PANEL, low, high);
    for (int c = 0; c < NN_PANEL; c++) {
        scales[c] = fmaxf(fmaxf(-low[c], high[c]), 1e-30F) / INT8_MAX;
        inverse[c] = 1 / scales[c];
        zero[c] = NN_ZERO_CODE;
    }
    simd.affine((simd_rows){codes, NN_PANEL, SIMD_U8}, simd_floats(panel, NN_PANEL), depth, NN_PANEL,
                &(simd_epilogue){.scale = inverse, .shift = zero});
}

ssk_status nn_compact_store(float *weights, int outputs, int depth, void *panels, float *scales) {
    size_t size = (size_t)depth * NN_PANEL;
    float *staged = scales ? NEW(float, size) : NULL;
    if (scales && !staged)
        return SSK_NO_MEMORY;
    for (size_t first = 0; first < (size_t)outputs; first += NN_PANEL) {
        int count = MIN(outputs - (int)first, NN_PANEL);
        simd_rows rows = simd_floats(weights + first * depth, depth);
        simd.mix(rows, rows, count, depth);
        simd.weighted_sum(rows, rows, 1, (size_t)count * depth, NULL, 1.0F / SIMD_MIXED_PIECES);
        float *panel = scales ? staged : (float *)panels + first * depth;
        if (count < NN_PANEL)
            memset(panel, 0, size * sizeof *panel);
        simd.transpose(panel, NN_PANEL, rows.data, depth, count, depth);
        if (scales)
            code_panel((uint8_t *)panels + first * depth, scales + first, panel, depth);
    }
    free(staged);
    return SSK_OK;
}

nn_compact nn_compact_find(nn_graph *graph, nn_name name, int outputs, int depth) {
    nn_dims dims = nn_compact_dims(outputs, depth);
    bool coded = !nn_weights_find(graph->weights, nn_child(name, "panels").text);
    if (depth % SIMD_MIXED_PIECES)
        nn_graph_fail(graph, FAIL(SSK_UNSUPPORTED, "the inputs of %s are not a multiple of %d", name.text,
                                  SIMD_MIXED_PIECES));
    const nn_tensor *panels =
        nn_buffer(graph, nn_child(name, coded ? NN_CODES_NAME : "panels"), dims, (nn_initial){0});
    const nn_tensor *scales = coded ? nn_buffer(graph, nn_child(name, "scales"),
                                                (nn_dims){{dims.sizes[0] * NN_PANEL}}, (nn_initial){0})
                                    : NULL;
    if (!panels || (coded && !scales))
        return (nn_compact){0};
    return (nn_compact){
        {panels->data, NN_PANEL, coded ? SIMD_U8 : SIMD_F32}, coded ? scales->data : NULL, outputs, depth};
}

void nn_compact_expand(const nn_compact *matrix, int panel, int first, int count, simd_rows to) {
    const float *scales = matrix->scales ? matrix->scales + (size_t)panel * NN_PANEL : NULL;
    float shifts[NN_PANEL];
    for (int c = 0; scales && c < NN_PANEL; c++)
        shifts[c] = -NN_ZERO_CODE * scales[c];
    simd.affine(to, simd_at(matrix->panels, (size_t)panel * matrix->depth + first, 0), count, NN_PANEL,
                scales ? &(simd_epilogue){.scale = scales, .shift = shifts} : NULL);
}

/* ---- An embedding ---- */

static void look_up(nn_node *node, const nn_worker *worker) {
    const nn_compact *matrix = NN_STATE(const nn_compact, node);
    const int32_t *indices = nn_at(worker, node->in[0]);
    NN_EACH_OWN(row, worker, nn_rows(node->out->shape)) {
        size_t index = (size_t)indices[row];
        const void *column = simd_address(matrix->panels, index / NN_PANEL * matrix->depth, index % NN_PANEL);
        float *values = nn_row(worker, node->out, row);
        for (size_t k = 0; k < (size_t)matrix->depth; k++)
            values[k] = matrix->scales ? (float)(((const uint8_t *)column)[k * NN_PANEL] - NN_ZERO_CODE) *
                                             matrix->scales[index]
                                       : ((const float *)column)[k * NN_PANEL];
        simd.mix(simd_floats(values, 0), simd_floats(values, 0), 1, matrix->depth); /* undoes the first */
    }
}

nn_value *nn_compact_embedding(nn_graph *graph, nn_name name, int rows, int channels, nn_value *indices) {
    static const nn_op op = {.name = "compact_embedding", .forward = look_up};
    nn_node *node = nn_node_create(graph, &op, name, indices,
                                   (nn_shape){1, indices->shape.height, 1, channels}, SIMD_F32);
    *NN_STATE(nn_compact, node) = nn_compact_find(graph, name, rows, channels);
    return node->out;
}
