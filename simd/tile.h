/* The register tile of an f32 product, shared by the small products and by kNN's distances. */
#ifndef SIMD_TILE_H
#define SIMD_TILE_H

#include "vector.h"

#ifndef HAS_PAIRS
#define v_pair_fma(a, b, sum) (sum)
#endif

enum { TILE_ROWS = 6, TILE_COLUMNS = TILE_VECTORS * LANES };

/* sums[r][v] += a[r][k * a_step] * b[k * b_row + v * LANES ...] over k, for the first `left` columns of
 * `vectors` vectors. With `pairs`, each float is two bf16 numbers, and both products are added. */
INLINE void tile_multiply(vf sums[TILE_ROWS][TILE_VECTORS], const float *const a[TILE_ROWS], size_t a_step,
                          const float *b, size_t b_row, int depth, int left, int vectors, bool pairs) {
    for (int k = 0; k < depth; k++, b += b_row) {
        vf row[TILE_VECTORS];
        UNROLL
        for (int v = 0; v < vectors; v++)
            row[v] = v_load(b + (size_t)v * LANES, left - v * LANES);
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            vf factor = v_set(a[r][k * a_step]);
            UNROLL
            for (int v = 0; v < vectors; v++)
                sums[r][v] =
                    pairs ? v_pair_fma(factor, row[v], sums[r][v]) : v_fma(factor, row[v], sums[r][v]);
        }
    }
}

#endif
