#include "nn/accumulator.h"

#include "nn/matrix.h"

int nn_accumulator_tile(const nn_plan *plan, size_t rows) {
    size_t longest = MIN(MAX(divide_up(rows, (size_t)plan->threads), 64), 256);
    return (int)round_up(divide_up(rows, divide_up(rows, longest)), 2);
}

void nn_accumulator_plan(nn_accumulator *accumulator, nn_plan *plan, int tile, int left, int right) {
    simd_type type = nn_float_operand(plan->graph, MIN(left, right));
    *accumulator =
        (nn_accumulator){nn_outer_plan(plan, type, tile, left, right), type, tile, left, right, 0, 0, 0};
    accumulator->a = nn_plan_scratch(plan, simd_size(type) * tile * left);
    accumulator->b = nn_plan_scratch(plan, simd_size(type) * tile * right);
    accumulator->partial = nn_plan_scratch(plan, sizeof(float) * left * right);
}

float *nn_accumulator_begin(const nn_accumulator *accumulator, const nn_worker *worker, size_t units,
                            float *direct) {
    if (direct && worker->thread == 0)
        return direct;
    float *sum = nn_scratch(worker, accumulator->partial);
    if (worker->thread < nn_busy_threads(worker, units))
        memset(sum, 0, sizeof(float) * accumulator->left * accumulator->right);
    return sum;
}

/* A whole tile in the product's type, with zeros below a short one. */
static const void *whole_tile(const nn_accumulator *accumulator, void *scratch, simd_rows x, int rows,
                              int width) {
    simd_rows copy = {scratch, width, accumulator->type};
    if (x.type == copy.type && x.stride == copy.stride && rows == accumulator->tile)
        return x.data;
    simd.affine(copy, x, rows, width, NULL);
    memset(simd_address(copy, rows, 0), 0, simd_size(copy.type) * (accumulator->tile - rows) * width);
    return scratch;
}

void nn_accumulator_add(const nn_accumulator *accumulator, const nn_worker *worker, float *sum, simd_rows a,
                        simd_rows b, int rows) {
    const void *left =
        whole_tile(accumulator, nn_scratch(worker, accumulator->a), a, rows, accumulator->left);
    const void *right = a.data == b.data ? left
                                         : whole_tile(accumulator, nn_scratch(worker, accumulator->b), b,
                                                      rows, accumulator->right);
    nn_outer_run(accumulator->outer, worker, left, right, sum);
}

float *nn_accumulator_finish(const nn_accumulator *accumulator, const nn_worker *worker, size_t units,
                             float *direct) {
    float *total = direct ? direct : nn_scratch_of(worker, 0, accumulator->partial);
    size_t right = (size_t)accumulator->right;
    nn_range own = nn_share(worker, accumulator->left);
    nn_barrier(worker);
    for (int thread = 1; thread < nn_busy_threads(worker, units); thread++) {
        const float *partial = nn_scratch_of(worker, thread, accumulator->partial);
        nn_add_rows(simd_floats(total + own.begin * right, right),
                    simd_floats(partial + own.begin * right, right), nn_length(own), accumulator->right);
    }
    nn_barrier(worker);
    return total;
}

void nn_add_transposed(float *y, size_t y_stride, const float *x, size_t x_stride, int rows, int width) {
    enum { SIDE = 64 };
    float block[SIDE * SIDE];
    for (int c = 0; c < width; c += SIDE)
        for (int r = 0; r < rows; r += SIDE) {
            int block_rows = MIN(SIDE, rows - r), block_width = MIN(SIDE, width - c);
            simd.transpose(block, SIDE, x + r * x_stride + c, x_stride, block_rows, block_width);
            nn_add_rows(simd_floats(y + c * y_stride + r, y_stride), simd_floats(block, SIDE), block_width,
                        block_rows);
        }
}
