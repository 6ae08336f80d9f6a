/* Products of f32 matrices that are too small, or change too often, to be worth packing. Also the plain form
 * of packed products, which leaves the weights in their order. */
#include "tile.h"

typedef enum { PLAIN, PAIRS, ADDING } tile_form;

INLINE void product_tile(const simd_product *p, int first, int column, int left, int vectors,
                         tile_form form) {
    const float *a[TILE_ROWS];
    vf sums[TILE_ROWS][TILE_VECTORS];
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        a[r] = p->a + min_int(first + r, p->rows - 1) * p->a_row;
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[r][v] = v_zero();
    }
    tile_multiply(sums, a, p->a_step, p->b + column, p->b_row, p->depth, left, vectors, form == PAIRS);
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            if (first + r < p->rows) {
                float *to = p->c + (first + r) * p->c_row + column + (size_t)v * LANES;
                if (form == ADDING)
                    v_add_to(to, sums[r][v], left - v * LANES);
                else
                    v_store(to, v_mul(sums[r][v], v_set(p->alpha)), left - v * LANES);
            }
    }
}

INLINE void product_tiles(simd_product p, tile_form form) {
    for (int column = 0; column < p.columns; column += TILE_COLUMNS)
        for (int first = 0, left = p.columns - column; first < p.rows; first += TILE_ROWS)
            if (left >= TILE_COLUMNS)
                product_tile(&p, first, column, TILE_COLUMNS, TILE_VECTORS, form);
            else if (left > LANES)
                product_tile(&p, first, column, left, TILE_VECTORS, form);
            else
                product_tile(&p, first, column, left, 1, form);
}

#ifdef HAS_PAIRS
/* Each two rows become one of pairs, `width` rounded up to whole vectors apart. */
static size_t pair_rows(float *pairs, const float *x, size_t stride, int rows, int width) {
    size_t padded = (size_t)(width + LANES - 1) / LANES * LANES;
    for (int r = 0; r < rows; r += 2, x += 2 * stride, pairs += padded)
        EACH_VECTOR(c, left, width)
            v_store(pairs + c,
                    v_pair_lanes(v_load(x + c, left), r + 1 < rows ? v_load(x + stride + c, left) : v_zero()),
                    LANES);
    return padded;
}

/* Each two columns become one of pairs. */
static size_t pair_columns(float *pairs, const float *x, size_t stride, int rows, int width) {
    size_t padded = (size_t)(width + 2 * LANES - 1) / (2 * (size_t)LANES) * LANES;
    for (int r = 0; r < rows; r++, x += stride, pairs += padded)
        for (int c = 0; c < width; c += 2 * LANES)
            v_store(pairs + c / 2,
                    v_pair_neighbours(v_load(x + c, width - c), v_load(x + c + LANES, width - c - LANES)),
                    LANES);
    return padded;
}

static void rounded_product(simd_product p) {
    float *b = p.rounded;
    p.b_row = pair_rows(b, p.b, p.b_row, p.depth, p.columns);
    float *a = b + (size_t)(p.depth + 1) / 2 * p.b_row;
    if (p.a_step == 1)
        p.a_row = pair_columns(a, p.a, p.a_row, p.rows, p.depth);
    else
        p.a_step = pair_rows(a, p.a, p.a_step, p.depth, p.rows);
    p.a = a;
    p.b = b;
    p.depth = (p.depth + 1) / 2;
    product_tiles(p, PAIRS);
}
#endif

static void product(const simd_product *given) {
    REQUIRE(given->rows >= 0 && given->depth >= 0 && given->columns >= 0);
    REQUIRE(!given->rounded || given->a_row == 1 || given->a_step == 1);
#ifdef HAS_PAIRS
    if (given->rounded) {
        rounded_product(*given);
        return;
    }
#endif
    product_tiles(*given, PLAIN);
}

static void outer(float *sum, const float *a, const float *b, int rows, int left, int right) {
    REQUIRE(rows >= 0 && left > 0 && right > 0);
    product_tiles((simd_product){.a = a,
                                 .b = b,
                                 .c = sum,
                                 .a_row = 1,
                                 .a_step = left,
                                 .b_row = right,
                                 .c_row = right,
                                 .rows = left,
                                 .depth = rows,
                                 .columns = right,
                                 .alpha = 1},
                  ADDING);
}

static void pack(const simd_packed *to, const void *weights) {
    REQUIRE((to->type == SIMD_F32 || to->type == SIMD_U8) && to->depth > 0 && to->columns > 0);
    memcpy(to->data, weights, simd_size(to->type) * to->depth * to->columns);
}

static void multiply_row(int32_t *restrict out, const uint8_t *in, const int8_t *weights, int depth,
                         int columns) {
    memset(out, 0, sizeof *out * columns);
    for (int k = 0; k < depth; k++, weights += columns)
        for (int c = 0; c < columns; c++)
            out[c] += in[k] * weights[c];
}

static void multiply(void *out, const void *in, int rows, const simd_packed *weights) {
    REQUIRE((weights->type == SIMD_F32 || weights->type == SIMD_U8) && rows >= 0 && out != in);
    int depth = weights->depth, columns = weights->columns;
    if (weights->type == SIMD_F32)
        product(&(simd_product){.a = in,
                                .b = weights->data,
                                .c = out,
                                .a_row = depth,
                                .a_step = 1,
                                .b_row = columns,
                                .c_row = columns,
                                .rows = rows,
                                .depth = depth,
                                .columns = columns,
                                .alpha = 1});
    else
        for (size_t r = 0; r < (size_t)rows; r++)
            multiply_row((int32_t *)out + r * columns, (const uint8_t *)in + r * depth, weights->data, depth,
                         columns);
}

REGISTER(product) {
    kernels->product = product;
    kernels->outer = outer;
    kernels->pack = pack;
    kernels->multiply = multiply;
}
