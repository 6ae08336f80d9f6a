/* A weight gradient: the sum of a' b over all rows. Each thread sums its own rows, and the team adds up. */
#ifndef NN_ACCUMULATOR_H
#define NN_ACCUMULATOR_H

#include "nn/product.h"

typedef struct {
    nn_outer outer;
    simd_type type;
    int tile, left, right;
    size_t a, b, partial;
} nn_accumulator;

/* `tile` is the most rows that one nn_accumulator_add takes. */
void nn_accumulator_plan(nn_accumulator *accumulator, nn_plan *plan, int tile, int left, int right);

/* A tile for `rows` that keeps the team busy, and is long enough to pay for passing over the sum. */
int nn_accumulator_tile(const nn_plan *plan, size_t rows);

/* Starts this thread's [left][right] sum, for work that is shared as `units` units. The first thread adds
 * straight to `direct` unless that is NULL. */
float *nn_accumulator_begin(const nn_accumulator *accumulator, const nn_worker *worker, size_t units,
                            float *direct);
void nn_accumulator_add(const nn_accumulator *accumulator, const nn_worker *worker, float *sum, simd_rows a,
                        simd_rows b, int rows);
/* Between two barriers, adds the threads' sums to the first one's, and returns that. */
float *nn_accumulator_finish(const nn_accumulator *accumulator, const nn_worker *worker, size_t units,
                             float *direct);

/* For a sum too large for a core's cache, the threads share blocks of it instead, and each reads all rows. */
typedef struct {
    nn_accumulator block;
    int left, right;
} nn_block_accumulator;

static inline bool nn_wants_blocks(int left, int right) { return (size_t)left * (size_t)right > 1 << 18; }
void nn_blocks_plan(nn_block_accumulator *blocks, nn_plan *plan, size_t rows, int left, int right);
void nn_blocks_add(const nn_block_accumulator *blocks, const nn_worker *worker, float *sum, simd_rows a,
                   simd_rows b, size_t rows);

/* y[c][r] += x[r][c], where x has `rows` rows of `width`. */
void nn_add_transposed(float *y, size_t y_stride, const float *x, size_t x_stride, int rows, int width);

#endif
