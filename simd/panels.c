/* Packed products in bf16 and int8, for the tier that has instructions for both. The weights lie in panels of
 * TILE_COLUMNS columns, in which a lane holds two or four steps of the depth. */
#include "tile.h"

#ifdef HAS_PAIRS
_Static_assert((int)TILE_COLUMNS == (int)SIMD_PANEL, "callers know a panel's width");

static size_t panel_steps(const simd_packed *packed) {
    return packed->depth * simd_size(packed->type) / sizeof(float);
}

/* Each step asks for a vector of `ahead`. */
INLINE void panel_tile(float *out, const float *in, int rows, const float *panel, const float *ahead,
                       size_t steps, size_t columns, simd_type type) {
    const float *a[TILE_ROWS];
    vf sums[TILE_ROWS][TILE_VECTORS];
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        a[r] = in + min_int(r, rows - 1) * steps;
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            sums[r][v] = v_zero();
    }
    for (size_t k = 0; k < steps; k++, panel += TILE_COLUMNS) {
        __builtin_prefetch(ahead + k * LANES, 0, 2);
        tile_step(sums, a, k, panel, TILE_COLUMNS, TILE_VECTORS, type);
    }
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++)
            if (r < rows)
                v_store(out + r * columns + (size_t)v * LANES, sums[r][v], LANES);
    }
}

/* A network's weights come from memory for every shape. So a panel's first tiles fetch the next panel, which
 * may be the next matrix's. */
INLINE void multiply_as(float *out, const float *in, int rows, const simd_packed *weights, simd_type type) {
    size_t steps = panel_steps(weights), columns = (size_t)weights->columns;
    const float *panel = weights->data;
    for (size_t column = 0; column < columns; column += TILE_COLUMNS, panel += steps * TILE_COLUMNS)
        for (int first = 0, tile = 0; first < rows; first += TILE_ROWS, tile++)
            panel_tile(out + first * columns + column, in + first * steps, rows - first, panel,
                       tile < TILE_VECTORS ? panel + steps * (TILE_COLUMNS + (size_t)tile * LANES) : panel,
                       steps, columns, type);
}

static void multiply_panels(void *out, const void *in, int rows, const simd_packed *weights) {
    REQUIRE(simd_suits_panels(weights->type, weights->depth, weights->columns) && rows >= 0 && out != in);
    if (weights->type == SIMD_BF16)
        multiply_as(out, in, rows, weights, SIMD_BF16);
    else
        multiply_as(out, in, rows, weights, SIMD_U8);
}

static void pack_pairs(float *to, const float *weights, size_t columns) {
    for (size_t c = 0; c < TILE_COLUMNS; c += LANES)
        v_store(to + c, v_pair_lanes(v_load(weights + c, LANES), v_load(weights + columns + c, LANES)),
                LANES);
}

static void pack_quads(int8_t *to, const int8_t *weights, size_t columns) {
    for (size_t c = 0; c < TILE_COLUMNS; c++)
        for (size_t k = 0; k < 4; k++)
            *to++ = weights[k * columns + c];
}

static void pack_panels(const simd_packed *to, const void *weights) {
    REQUIRE(simd_suits_panels(to->type, to->depth, to->columns));
    size_t steps = panel_steps(to), columns = (size_t)to->columns;
    float *next = to->data;
    for (size_t column = 0; column < columns; column += TILE_COLUMNS)
        for (size_t k = 0; k < steps; k++, next += TILE_COLUMNS)
            if (to->type == SIMD_BF16)
                pack_pairs(next, (const float *)weights + 2 * k * columns + column, columns);
            else
                pack_quads((int8_t *)next, (const int8_t *)weights + 4 * k * columns + column, columns);
}

REGISTER(panels) {
    kernels->pack_panels = pack_panels;
    kernels->multiply_panels = multiply_panels;
}
#else
REGISTER(panels) {
    kernels->pack_panels = NULL;
    kernels->multiply_panels = NULL;
}
#endif
