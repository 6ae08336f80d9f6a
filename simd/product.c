/* Products of f32 matrices that are too small, or change too often, to be worth packing. */
#include "tile.h"

INLINE void product_tile(const simd_product *p, int first, int column, int left) {
    const float *a[TILE_ROWS];
    vf sums[TILE_ROWS][TILE_VECTORS];
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        a[r] = p->a + min_int(first + r, p->rows - 1) * p->a_row;
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            sums[r][v] = v_zero();
    }
    tile_multiply(sums, a, p->a_step, p->b + column, p->b_row, p->depth, left);
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            if (first + r < p->rows)
                v_store(p->c + (first + r) * p->c_row + column + (size_t)v * LANES,
                        v_mul(sums[r][v], v_set(p->alpha)), left - v * LANES);
    }
}

static void product(const simd_product *given) {
    simd_product p = *given;
    for (int column = 0; column < p.columns; column += TILE_COLUMNS)
        for (int first = 0; first < p.rows; first += TILE_ROWS)
            if (p.columns - column >= TILE_COLUMNS)
                product_tile(&p, first, column, TILE_COLUMNS);
            else
                product_tile(&p, first, column, p.columns - column);
}

REGISTER(product) { kernels->product = product; }
