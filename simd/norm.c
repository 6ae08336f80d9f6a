/* Batch norm's sums and backward pass, and layer norm. Long sums are floats within a block of rows and
 * doubles across blocks. A block is crossed in strips of WIDE vectors, whose sums stay in registers. */
#include "vector.h"

enum { BLOCK = 128, WIDE = 4, STRIP = WIDE * LANES };

/* Runs a statement for each strip of each block, with `left` a constant for the whole strips. */
#define EACH_STRIP(rows, width, ...)                                                                         \
    for (int first = 0; first < (rows); first += BLOCK) {                                                    \
        int end = min_int(first + BLOCK, rows), c = 0;                                                       \
        for (const int left = STRIP; c + STRIP <= (width); c += STRIP)                                       \
            __VA_ARGS__;                                                                                     \
        const int left = (width)-c;                                                                          \
        if (left > 0)                                                                                        \
            __VA_ARGS__;                                                                                     \
    }

/* A strip's rows lie too far apart for the CPU to see them coming. */
INLINE void prefetch_strip(simd_rows x, int row, int c) {
    enum { AHEAD = 16 };
    UNROLL
    for (size_t byte = 0; byte < STRIP * simd_size(x.type); byte += 64)
        v_prefetch(simd_address(x, row, c), AHEAD * x.stride * simd_size(x.type) + byte);
}

INLINE void moments_strip(simd_rows x, int first, int end, int c, int left, double *sums, double *squares) {
    vf origin[WIDE], sum[WIDE], square[WIDE];
    UNROLL
    for (int v = 0, at = 0; v < WIDE; v++, at += LANES) {
        origin[v] = v_get(x, first, c + at, left - at);
        sum[v] = square[v] = v_zero();
    }
    for (int r = first + 1; r < end; r++) {
        prefetch_strip(x, r, c);
        UNROLL
        for (int v = 0, at = 0; v < WIDE; v++, at += LANES) {
            vf distance = v_sub(v_get(x, r, c + at, left - at), origin[v]);
            sum[v] = v_add(sum[v], distance);
            square[v] = v_fma(distance, distance, square[v]);
        }
    }
    UNROLL
    for (int v = 0, at = 0; v < WIDE; v++, at += LANES)
        v_add_moments(sums + c + at, squares + c + at, origin[v], sum[v], square[v], end - first, left - at);
}

INLINE void moments_typed(simd_rows x, simd_type type, int rows, int width, double *sums, double *squares) {
    x.type = type;
    EACH_STRIP(rows, width, moments_strip(x, first, end, c, left, sums, squares))
}

static void moments(simd_rows x, int rows, int width, double *totals, size_t second) {
    REQUIRE(is_real(x.type) && rows >= 0 && second >= (size_t)width);
    x.type == SIMD_F32 ? moments_typed(x, SIMD_F32, rows, width, totals, totals + second)
                       : moments_typed(x, SIMD_BF16, rows, width, totals, totals + second);
}

/* Runs a statement with the type and the gate of `in` known at compile time. */
typedef enum { NO_GATE, GATE_FROM_Y, GATE_FROM_Z } gate_source;
#define FOR_FORM(form_type, form_gate, in, ...)                                                              \
    if ((in).z.type == (form_type) && (!(in).relu    ? NO_GATE                                               \
                                       : (in).y.data ? GATE_FROM_Y                                           \
                                                     : GATE_FROM_Z) == (form_gate)) {                        \
        const gate_source gate = form_gate;                                                                  \
        (in).dy.type = (in).z.type = (in).y.type = form_type;                                                \
        __VA_ARGS__;                                                                                         \
        return;                                                                                              \
    }
#define FOR_EACH_FORM(...)                                                                                   \
    FOR_FORM(SIMD_F32, NO_GATE, __VA_ARGS__)                                                                 \
    FOR_FORM(SIMD_F32, GATE_FROM_Y, __VA_ARGS__)                                                             \
    FOR_FORM(SIMD_F32, GATE_FROM_Z, __VA_ARGS__)                                                             \
    FOR_FORM(SIMD_BF16, NO_GATE, __VA_ARGS__)                                                                \
    FOR_FORM(SIMD_BF16, GATE_FROM_Y, __VA_ARGS__)                                                            \
    FOR_FORM(SIMD_BF16, GATE_FROM_Z, __VA_ARGS__)

INLINE vf gated_gradient(const simd_norm_gradient *in, gate_source gate, vf z, int r, int c, int left) {
    vf dy = v_get(in->dy, r, c, left);
    if (gate == NO_GATE)
        return dy;
    return v_gate(dy, gate == GATE_FROM_Y
                          ? v_get(in->y, r, c, left)
                          : v_fma(z, v_load(in->scale + c, left), v_load(in->shift + c, left)));
}

INLINE void gradient_strip(const simd_norm_gradient *in, gate_source gate, int first, int end, int c,
                           int left, const float *mean, double *totals) {
    vf sum[WIDE] = {v_zero(), v_zero(), v_zero(), v_zero()},
       weighted[WIDE] = {v_zero(), v_zero(), v_zero(), v_zero()};
    for (int r = first; r < end; r++) {
        prefetch_strip(in->z, r, c);
        prefetch_strip(in->dy, r, c);
        if (gate == GATE_FROM_Y)
            prefetch_strip(in->y, r, c);
        UNROLL
        for (int v = 0, at = 0; v < WIDE; v++, at += LANES) {
            vf z = v_get(in->z, r, c + at, left - at), dy = gated_gradient(in, gate, z, r, c + at, left - at);
            sum[v] = v_add(sum[v], dy);
            weighted[v] = v_fma(dy, v_sub(z, v_load(mean + c + at, left - at)), weighted[v]);
        }
    }
    UNROLL
    for (int v = 0, at = 0; v < WIDE; v++, at += LANES) {
        v_add_to_doubles(totals + c + at, sum[v], left - at);
        v_add_to_doubles(totals + in->width + c + at, weighted[v], left - at);
    }
}

INLINE bool has_one_type(const simd_norm_gradient *in) {
    return is_real(in->z.type) && in->dy.type == in->z.type && (!in->y.data || in->y.type == in->z.type);
}

static void norm_gradient_sums(const simd_norm_gradient *given, const float *mean, double *totals) {
    REQUIRE(has_one_type(given) && mean);
    simd_norm_gradient in = *given;
    FOR_EACH_FORM(in,
                  EACH_STRIP(in.rows, in.width, gradient_strip(&in, gate, first, end, c, left, mean, totals)))
}

INLINE void backward_vector(const simd_norm_gradient *in, gate_source gate, simd_norm_slopes slopes,
                            simd_rows dz, simd_rows gated, int r, int c, int left) {
    dz.type = gated.type = in->z.type;
    vf z = v_get(in->z, r, c, left), dy = gated_gradient(in, gate, z, r, c, left);
    if (gated.data)
        v_put(gated, r, c, dy, left);
    vf common =
        slopes.slope ? v_fma(v_load(slopes.slope + c, left), z, v_load(slopes.offset + c, left)) : v_zero();
    v_put(dz, r, c, v_fma(v_load(slopes.gain + c, left), dy, common), left);
}

static void norm_backward(const simd_norm_gradient *given, const simd_norm_slopes *given_slopes, simd_rows dz,
                          simd_rows gated) {
    REQUIRE(has_one_type(given) && dz.type == given->z.type && (!gated.data || gated.type == dz.type));
    REQUIRE(given_slopes->gain && (!given_slopes->slope || given_slopes->offset));
    simd_norm_gradient in = *given;
    simd_norm_slopes slopes = *given_slopes;
    FOR_EACH_FORM(in, for (int r = 0; r < in.rows; r++) WHOLE_THEN_TAIL(
                          c, left, in.width, backward_vector(&in, gate, slopes, dz, gated, r, c, left)))
}

typedef struct {
    vf mean, inverse_deviation;
} row_statistics;

INLINE row_statistics measure_row(const float *x, int width, float epsilon) {
    vf sum = v_zero(), square = v_zero();
    EACH_VECTOR(c, left, width)
        sum = v_add(sum, v_load(x + c, left));
    vf mean = v_set(v_sum(sum) / (float)width);
    EACH_VECTOR(c, left, width) {
        vf distance = v_pad(v_sub(v_load(x + c, left), mean), 0, left);
        square = v_fma(distance, distance, square);
    }
    return (row_statistics){mean, v_set(1 / sqrtf(v_sum(square) / (float)width + epsilon))};
}

INLINE vf standardised(const float *x, row_statistics row, int left) {
    return v_mul(v_sub(v_load(x, left), row.mean), row.inverse_deviation);
}

static void layer_norm(simd_rows y, const float *x, int rows, int width, const float *weight,
                       const float *bias, float epsilon) {
    REQUIRE(is_storable(y.type) && width > 0 && weight && bias);
    for (int r = 0; r < rows; r++, x += width) {
        row_statistics row = measure_row(x, width, epsilon);
        EACH_VECTOR(c, left, width)
            v_put(y, r, c,
                  v_fma(standardised(x + c, row, left), v_load(weight + c, left), v_load(bias + c, left)),
                  left);
    }
}

static void layer_norm_backward(float *dx, simd_rows dy, const float *x, int rows, int width,
                                const float *weight, float epsilon, float *sums) {
    REQUIRE(is_real(dy.type) && width > 0 && weight && sums);
    for (int r = 0; r < rows; r++, x += width) {
        row_statistics row = measure_row(x, width, epsilon);
        vf plain = v_zero(), along = v_zero();
        EACH_VECTOR(c, left, width) {
            vf unit = standardised(x + c, row, left), gradient = v_get(dy, r, c, left);
            vf inner = v_mul(gradient, v_load(weight + c, left));
            plain = v_add(plain, inner);
            along = v_fma(inner, unit, along);
            v_add_to(sums + c, v_mul(gradient, unit), left);
            v_add_to(sums + width + c, gradient, left);
        }
        if (!dx)
            continue;
        plain = v_set(-v_sum(plain) / (float)width);
        along = v_set(-v_sum(along) / (float)width);
        EACH_VECTOR(c, left, width) {
            vf inner = v_fma(v_get(dy, r, c, left), v_load(weight + c, left), plain);
            v_store(dx + (size_t)r * width + c,
                    v_mul(v_fma(standardised(x + c, row, left), along, inner), row.inverse_deviation), left);
        }
    }
}

REGISTER(norm) {
    kernels->moments = moments;
    kernels->norm_gradient_sums = norm_gradient_sums;
    kernels->norm_backward = norm_backward;
    kernels->layer_norm = layer_norm;
    kernels->layer_norm_backward = layer_norm_backward;
}
