#include "nn/accumulator.h"

#include "nn/matrix.h"

int nn_accumulator_tile(const nn_plan *plan, size_t rows) {
    size_t longest = MIN(MAX(divide_up(rows, (size_t)plan->threads), 64), 256);
    return (int)round_up(divide_up(rows, divide_up(rows, longest)), 2);
}

void nn_accumulator_plan(nn_accumulator *accumulator, nn_plan *plan, int tile, int left, int right) {
    simd_type type = nn_float_operand(plan->graph, MIN(left, right));
    *accumulator = (nn_accumulator){.outer = nn_outer_plan(plan, type, tile, left, right),
                                    .type = type,
                                    .tile = tile,
                                    .left = left,
                                    .right = right};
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

/* A whole tile in the product's type, with zeros below a short one. Columns past `used` hold anything. */
static const void *whole_tile(const nn_accumulator *accumulator, void *scratch, simd_rows x, int rows,
                              int width, int used) {
    simd_rows copy = {scratch, width, accumulator->type};
    if (x.type == copy.type && x.stride == copy.stride && rows == accumulator->tile)
        return x.data;
    simd.affine(copy, x, rows, used, NULL);
    memset(simd_address(copy, rows, 0), 0, simd_size(copy.type) * (accumulator->tile - rows) * width);
    return scratch;
}

void nn_accumulator_add(const nn_accumulator *accumulator, const nn_worker *worker, float *sum, simd_rows a,
                        simd_rows b, int rows) {
    const void *left = whole_tile(accumulator, nn_scratch(worker, accumulator->a), a, rows, accumulator->left,
                                  accumulator->left);
    const void *right = a.data == b.data ? left
                                         : whole_tile(accumulator, nn_scratch(worker, accumulator->b), b,
                                                      rows, accumulator->right, accumulator->right);
    nn_outer_run(&accumulator->outer, worker, left, right, sum);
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

static size_t block_count(const nn_block_accumulator *blocks, int left, int right) {
    return divide_up(blocks->left, left) * divide_up(blocks->right, right);
}

static int even_part(size_t whole, size_t most) {
    return (int)round_up(divide_up(whole, divide_up(whole, most)), 16);
}

void nn_blocks_plan(nn_block_accumulator *blocks, nn_plan *plan, size_t rows, int left, int right) {
    enum { MOST_LEFT = 384, MOST_RIGHT = 768, LEAST_SIDE = 96, MOST_ROWS = 512 };
    *blocks = (nn_block_accumulator){.left = left, .right = right};
    int sides[] = {even_part(left, MOST_LEFT), even_part(right, MOST_RIGHT)}, *longer;
    while (block_count(blocks, sides[0], sides[1]) < (size_t)plan->threads &&
           *(longer = &sides[sides[1] > sides[0]]) > LEAST_SIDE)
        *longer = even_part(*longer, (size_t)*longer / 2);
    nn_accumulator_plan(&blocks->block, plan, even_part(rows, MOST_ROWS), sides[0], sides[1]);
}

void nn_blocks_add(const nn_block_accumulator *blocks, const nn_worker *worker, float *sum, simd_rows a,
                   simd_rows b, size_t rows) {
    const nn_accumulator *block = &blocks->block;
    size_t across = divide_up(blocks->right, block->right);
    float *partial = nn_scratch(worker, block->partial);
    NN_EACH_OWN(unit, worker, block_count(blocks, block->left, block->right)) {
        int top = (int)(unit / across) * block->left, start = (int)(unit % across) * block->right;
        int height = MIN(block->left, blocks->left - top), width = MIN(block->right, blocks->right - start);
        memset(partial, 0, sizeof(float) * block->left * block->right);
        for (size_t row = 0; row < rows; row += block->tile) {
            int count = (int)MIN((size_t)block->tile, rows - row);
            nn_outer_run(&block->outer, worker,
                         whole_tile(block, nn_scratch(worker, block->a), simd_at(a, row, top), count,
                                    block->left, height),
                         whole_tile(block, nn_scratch(worker, block->b), simd_at(b, row, start), count,
                                    block->right, width),
                         partial);
        }
        nn_add_rows(simd_at(simd_floats(sum, blocks->right), top, start), simd_floats(partial, block->right),
                    height, width);
    }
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
