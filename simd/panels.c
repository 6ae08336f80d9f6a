/* Packed products, for the tiers on which they beat oneDNN's. The weights lie in panels of TILE_COLUMNS
 * columns, in which a lane holds one, two or four steps of the depth. */

/* The sanitized tests are built with -O1, which leaves a tile's sums in memory. Every step would then check
 * them, and take ten times as long. */
#ifdef __SANITIZE_ADDRESS__
#pragma GCC optimize("O2")
#endif

#include "tile.h"

#ifdef QUAD_LIMIT
#ifdef HAS_PAIRS
static const simd_type FLOATS = SIMD_BF16;
#else
static const simd_type FLOATS = SIMD_F32;
#endif

static bool suits_panels(simd_type type, int depth, int columns, int limit) {
    return (type == FLOATS || (type == SIMD_U8 && limit <= QUAD_LIMIT)) &&
           depth * simd_size(type) % sizeof(float) == 0 && columns % TILE_COLUMNS == 0;
}

static size_t panel_steps(const simd_packed *packed) {
    return packed->depth * simd_size(packed->type) / sizeof(float);
}

/* Each step asks for a vector of `ahead`. */
INLINE void panel_tile(float *out, const float *in, int rows, const float *panel, const float *ahead,
                       size_t steps, size_t columns, simd_type type, bool adds) {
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
            if (r < rows && adds)
                v_add_to(out + r * columns + (size_t)v * LANES, sums[r][v], LANES);
            else if (r < rows)
                v_store(out + r * columns + (size_t)v * LANES, sums[r][v], LANES);
    }
}

/* A network's weights come from memory for every shape. So a panel's first tiles fetch the next panel, which
 * may be the next matrix's. */
INLINE void multiply_as(float *out, const float *in, int rows, const simd_packed *weights, simd_type type,
                        bool adds) {
    REQUIRE(weights->type == type && suits_panels(type, weights->depth, weights->columns, 0));
    REQUIRE(rows >= 0 && out != in);
    size_t steps = panel_steps(weights), columns = (size_t)weights->columns;
    const float *panel = weights->data;
    for (size_t column = 0; column < columns; column += TILE_COLUMNS, panel += steps * TILE_COLUMNS)
        for (int first = 0, tile = 0; first < rows; first += TILE_ROWS, tile++)
            panel_tile(out + first * columns + column, in + first * steps, rows - first, panel,
                       tile < TILE_VECTORS ? panel + steps * (TILE_COLUMNS + (size_t)tile * LANES) : panel,
                       steps, columns, type, adds);
}

static void multiply_panels(void *out, const void *in, int rows, const simd_packed *weights) {
    if (weights->type == SIMD_U8)
        multiply_as(out, in, rows, weights, SIMD_U8, false);
    else
        multiply_as(out, in, rows, weights, FLOATS, false);
}

static void add_panels(float *sum, const float *in, int rows, const simd_packed *weights) {
    multiply_as(sum, in, rows, weights, SIMD_F32, true);
}

/* One step of a panel. */
static void pack_floats(float *to, const float *weights, size_t columns) {
    (void)columns;
    for (size_t c = 0; c < TILE_COLUMNS; c += LANES) {
        vf lanes = v_load(weights + c, LANES);
#ifdef HAS_PAIRS
        lanes = v_pair_lanes(lanes, v_load(weights + columns + c, LANES));
#endif
        v_store(to + c, lanes, LANES);
    }
}

static void pack_quads(int8_t *to, const int8_t *weights, size_t columns) {
    for (size_t c = 0; c < TILE_COLUMNS; c++)
        for (size_t k = 0; k < 4; k++)
            *to++ = weights[k * columns + c];
}

static void pack_panels(const simd_packed *to, const void *weights) {
    REQUIRE(suits_panels(to->type, to->depth, to->columns, 0));
    size_t steps = panel_steps(to), columns = (size_t)to->columns;
    size_t step = sizeof(float) / simd_size(to->type) * columns;
    float *next = to->data;
    for (size_t column = 0; column < columns; column += TILE_COLUMNS)
        for (size_t k = 0; k < steps; k++, next += TILE_COLUMNS)
            if (to->type == SIMD_U8)
                pack_quads((int8_t *)next, (const int8_t *)weights + k * step + column, columns);
            else
                pack_floats(next, (const float *)weights + k * step + column, columns);
}

REGISTER(panels) {
    kernels->suits_panels = suits_panels;
    kernels->pack_panels = pack_panels;
    kernels->multiply_panels = multiply_panels;
    kernels->add_panels = add_panels;
}
#else
static bool suits_no_panels(simd_type type, int depth, int columns, int limit) {
    (void)type, (void)depth, (void)columns, (void)limit;
    return false;
}

REGISTER(panels) { kernels->suits_panels = suits_no_panels; }
#endif
