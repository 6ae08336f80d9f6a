/* A layer's weights as products in the graph's precision: cut into column panels, and quantised for int8. */
#ifndef NN_MATRIX_H
#define NN_MATRIX_H

#include "nn/product.h"

typedef struct {
    int sets; /* matrices of one size, such as Winograd's planes; they are never cut into panels */
    int depth, columns;
    int tile, tail;
    const nn_name *quantize_as; /* the layer whose "input_range" int8 uses; NULL keeps it in floats */
} nn_matrix_spec;

typedef struct {
    nn_product product; /* its `columns` are one panel's */
    int columns, panels;
    nn_tensor *range; /* [low, high][set][depth] of the inputs */
    bool calibrating;
    /* For int8: code = x * in_scale + in_shift, and y = sum * out_scale + out_shift. Else NULL. */
    float *in_scale, *in_shift, *out_scale, *out_shift;
    size_t staging, operand, result;
} nn_matrix;

/* The type that a product of this depth takes its input in. */
simd_type nn_float_operand(const nn_graph *graph, int depth);

void nn_matrix_plan(nn_matrix *matrix, nn_plan *plan, nn_matrix_spec spec);

/* Loads one set: the caller fills [depth][columns] floats of its own staging area, and packs. */
static inline float *nn_matrix_staging(const nn_matrix *matrix, const nn_worker *worker) {
    return nn_scratch(worker, matrix->staging);
}
void nn_matrix_pack(const nn_matrix *matrix, const nn_worker *worker, int plane);

/* As a team, loads a matrix of one set from [depth][columns] floats, or their transpose. Ends in a barrier.
 */
void nn_matrix_load(const nn_matrix *matrix, const nn_worker *worker, const float *weights, bool transposed);

/* Lets calibration see inputs that do not go through nn_matrix_operand. */
void nn_matrix_observe(const nn_matrix *matrix, int set, simd_rows x, int rows);

/* Up to a tile of rows in the product's type: `x` itself where it can be, else a copy in scratch. */
const void *nn_matrix_operand(const nn_matrix *matrix, const nn_worker *worker, simd_rows x, int rows);

/* The raw result for one panel, in scratch. */
simd_rows nn_matrix_multiply(const nn_matrix *matrix, const nn_worker *worker, const void *operand, int rows,
                             int panel);

static inline int nn_panel_start(const nn_matrix *matrix, int panel) {
    return panel * matrix->product.columns;
}
static inline int nn_panel_width(const nn_matrix *matrix, int panel) {
    return MIN(matrix->product.columns, matrix->columns - nn_panel_start(matrix, panel));
}

/* One panel of y = epilogue(operand * matrix). `y` and the residual start at column 0 of the tile's rows. */
void nn_matrix_apply_panel(const nn_matrix *matrix, const nn_worker *worker, simd_rows y, const void *operand,
                           int rows, int panel, simd_epilogue epilogue);

/* y = epilogue(x * matrix), shared among the team. */
void nn_matrix_apply(const nn_matrix *matrix, const nn_worker *worker, simd_rows y, simd_rows x, size_t rows,
                     simd_epilogue epilogue);

/* The sizes for a matrix that always meets `rows` rows, read in place. */
nn_matrix_spec nn_matrix_for_rows(size_t rows, int depth, int columns);

#endif
