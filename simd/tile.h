/* The register tile of a product, shared by the small products, the panels and kNN's distances. */
#ifndef SIMD_TILE_H
#define SIMD_TILE_H

#include "vector.h"

enum { TILE_ROWS = 6, TILE_COLUMNS = TILE_VECTORS * LANES };

/* Each lane holds one, two or four numbers of `type`, and all their products are added. */
INLINE vf tile_fma(vf a, vf b, vf sum, simd_type type) {
#ifdef HAS_PAIRS
    if (type == SIMD_BF16)
        return v_pair_fma(a, b, sum);
#endif
#ifdef QUAD_LIMIT
    if (type == SIMD_U8)
        return v_quad_fma(a, b, sum);
#endif
    (void)type;
    return v_fma(a, b, sum);
}

/* sums[r][v] += a[r][place] * b[v * LANES ...], for the first `left` columns of `vectors` vectors. */
INLINE void tile_step(vf sums[TILE_ROWS][TILE_VECTORS], const float *const a[TILE_ROWS], size_t place,
                      const float *b, int left, int vectors, simd_type type) {
    vf row[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        row[v] = v_load(b + (size_t)v * LANES, left - v * LANES);
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        vf factor = v_set(a[r][place]);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[r][v] = tile_fma(factor, row[v], sums[r][v], type);
    }
}

/* Step k takes a[r][k * a_step] and b + k * b_row. With `pairs`, the numbers are bf16. */
INLINE void tile_multiply(vf sums[TILE_ROWS][TILE_VECTORS], const float *const a[TILE_ROWS], size_t a_step,
                          const float *b, size_t b_row, int depth, int left, int vectors, bool pairs) {
    for (int k = 0; k < depth; k++, b += b_row)
        tile_step(sums, a, k * a_step, b, left, vectors, pairs ? SIMD_BF16 : SIMD_F32);
}

#endif
