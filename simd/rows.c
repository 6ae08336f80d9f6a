/* Element-wise work on matrices of any type. Outputs may be the same memory as inputs. */
#include "vector.h"

INLINE void affine_vector(simd_rows y, simd_rows x, int r, int c, int left, const simd_epilogue *e) {
    vf value = v_fma(v_get(x, r, c, left), v_load_or(e->scale, c, 1, left), v_load_or(e->shift, c, 0, left));
    if (e->residual.data)
        value = v_add(value, v_get(e->residual, r, c, left));
    bool rough = is_gelu(e->activation) && y.type == SIMD_BF16;
    v_put(y, r, c, rough ? v_rough_gelu(value, e->activation) : v_activate(value, e->activation), left);
}

/* In bytes. It is whole rows, since the matrix may be a strip of a wider one. */
INLINE size_t prefetch_distance(simd_rows matrix) {
    enum { WANTED = 4096 };
    size_t row = matrix.stride * simd_size(matrix.type);
    return row && row < WANTED ? WANTED / row * row : row;
}

INLINE void ask_ahead(simd_rows matrix, int r, int c, size_t distance) {
    if (ASKS_AHEAD)
        v_prefetch(simd_address(matrix, r, c), distance);
}

INLINE void affine_rows(simd_rows y, simd_rows x, int rows, int width, const simd_epilogue *e) {
    size_t x_ahead = prefetch_distance(x), y_ahead = prefetch_distance(y);
    for (int r = 0; r < rows; r++)
        WHOLE_THEN_TAIL(c, left, width, {
            ask_ahead(x, r, c, x_ahead);
            ask_ahead(y, r, c, y_ahead);
            affine_vector(y, x, r, c, left, e);
        });
}

/* The epilogues that follow products and norms get loops with no tests in them. */
INLINE void affine_typed(simd_rows y, simd_type y_type, simd_rows x, simd_type x_type, int rows, int width,
                         simd_epilogue e) {
    y.type = y_type;
    x.type = x_type;
    bool scaled = e.scale && e.shift && !e.residual.data;
    if (scaled && e.activation == SIMD_RELU)
        affine_rows(y, x, rows, width, &(simd_epilogue){e.scale, e.shift, {0}, SIMD_RELU});
    else if (scaled && e.activation == SIMD_IDENTITY)
        affine_rows(y, x, rows, width, &(simd_epilogue){e.scale, e.shift, {0}, SIMD_IDENTITY});
    else if (scaled && e.activation == SIMD_GELU && y_type == SIMD_BF16)
        affine_rows(y, x, rows, width, &(simd_epilogue){e.scale, e.shift, {0}, SIMD_GELU});
    else if (scaled && e.activation == SIMD_TANH_GELU && x_type == SIMD_F32)
        affine_rows(y, x, rows, width, &(simd_epilogue){e.scale, e.shift, {0}, SIMD_TANH_GELU});
    else if (e.scale && e.shift && e.residual.data && e.residual.type == SIMD_F32 &&
             e.activation == SIMD_IDENTITY && y_type == SIMD_F32)
        affine_rows(y, x, rows, width,
                    &(simd_epilogue){e.scale, e.shift, simd_floats(e.residual.data, e.residual.stride),
                                     SIMD_IDENTITY});
    else if (!e.scale && !e.shift && !e.residual.data && e.activation == SIMD_IDENTITY)
        affine_rows(y, x, rows, width, &(simd_epilogue){0});
    else
        affine_rows(y, x, rows, width, &e);
}

static void affine(simd_rows y, simd_rows x, int rows, int width, const simd_epilogue *epilogue) {
    REQUIRE(is_storable(y.type) && rows >= 0 && width >= 0);
    simd_epilogue e = epilogue ? *epilogue : (simd_epilogue){0};
#define FOR_TYPES(to, from)                                                                                  \
    if (y.type == (to) && x.type == (from)) {                                                                \
        affine_typed(y, to, x, from, rows, width, e);                                                        \
        return;                                                                                              \
    }
    FOR_TYPES(SIMD_F32, SIMD_F32)
    FOR_TYPES(SIMD_BF16, SIMD_F32)
    FOR_TYPES(SIMD_BF16, SIMD_BF16)
    FOR_TYPES(SIMD_F32, SIMD_U8)
    FOR_TYPES(SIMD_F32, SIMD_S32)
    FOR_TYPES(SIMD_BF16, SIMD_S32)
    FOR_TYPES(SIMD_U8, SIMD_F32)
    FOR_TYPES(SIMD_U8, SIMD_BF16)
#undef FOR_TYPES
    affine_rows(y, x, rows, width, &e);
}

INLINE void activation_vector(simd_rows dx, simd_rows dy, simd_rows kept, int r, int c, int left,
                              simd_activation activation) {
    vf gradient = v_get(dy, r, c, left), x = v_get(kept, r, c, left), bell;
    if (activation == SIMD_RELU) {
        gradient = v_gate(gradient, x);
    } else if (activation == SIMD_GELU) {
        vf cdf = v_normal_cdf(x, &bell);
        gradient = v_mul(gradient, v_fma(v_mul(x, bell), v_set(0.39894228F), cdf));
    }
    v_put(dx, r, c, gradient, left);
}

static void activation_backward(simd_rows dx, simd_rows dy, simd_rows kept, int rows, int width,
                                simd_activation activation) {
    REQUIRE(is_real(dx.type) && is_real(dy.type) && rows >= 0 && width >= 0);
    if (activation == SIMD_RELU && dx.type == SIMD_BF16 && dy.type == SIMD_BF16 && kept.type == SIMD_BF16)
        for (int r = 0; r < rows; r++)
            WHOLE_THEN_TAIL(c, left, width, activation_vector(dx, dy, kept, r, c, left, SIMD_RELU));
    else
        for (int r = 0; r < rows; r++)
            WHOLE_THEN_TAIL(c, left, width, activation_vector(dx, dy, kept, r, c, left, activation));
}

enum { WIDE = 4, STRIP = WIDE * LANES };

INLINE void weighted_strip(simd_rows y, simd_rows x, int rows, size_t c, int left, const float *weights,
                           float uniform) {
    vf sums[WIDE] = {v_zero(), v_zero(), v_zero(), v_zero()};
    for (int r = 0; r < rows; r++) {
        float weight = weights ? weights[r] : uniform;
        if (weight == 0)
            continue;
        UNROLL
        for (int v = 0; v < WIDE; v++)
            sums[v] = v_fma(v_get(x, r, c + (size_t)v * LANES, left - v * LANES), v_set(weight), sums[v]);
    }
    UNROLL
    for (int v = 0; v < WIDE; v++)
        v_put(y, 0, c + (size_t)v * LANES, sums[v], left - v * LANES);
}

static void weighted_sum(simd_rows y, simd_rows x, int rows, size_t width, const float *weights,
                         float uniform) {
    REQUIRE(is_storable(y.type) && rows >= 0);
    size_t c = 0;
    if (y.type == SIMD_F32 && x.type == SIMD_F32)
        for (; c + STRIP <= width; c += STRIP)
            weighted_strip(simd_floats(y.data, 0), simd_floats(x.data, x.stride), rows, c, STRIP, weights,
                           uniform);
    for (; c + STRIP <= width; c += STRIP)
        weighted_strip(y, x, rows, c, STRIP, weights, uniform);
    if (c < width)
        weighted_strip(y, x, rows, c, (int)(width - c), weights, uniform);
}

static void transpose(float *y, size_t y_stride, const float *x, size_t x_stride, int rows, int width) {
    REQUIRE(y != x && y_stride >= (size_t)rows && x_stride >= (size_t)width);
    EACH_VECTOR(r, rows_left, rows)
        EACH_VECTOR(c, columns_left, width) {
            vf block[LANES];
            UNROLL
            for (int i = 0; i < LANES; i++)
                block[i] = i < rows_left ? v_load(x + (r + i) * x_stride + c, columns_left) : v_zero();
            v_transpose(block);
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (i < columns_left)
                    v_store(y + (c + i) * y_stride + r, block[i], rows_left);
        }
}

static void column_range(simd_rows x, int rows, int width, float *low, float *high) {
    REQUIRE(rows >= 0 && low && high);
    for (int r = 0; r < rows; r++)
        EACH_VECTOR(c, left, width) {
            vf value = v_get(x, r, c, left);
            v_store(low + c, v_min(v_load(low + c, left), value), left);
            v_store(high + c, v_max(v_load(high + c, left), value), left);
        }
}

REGISTER(rows) {
    kernels->affine = affine;
    kernels->activation_backward = activation_backward;
    kernels->weighted_sum = weighted_sum;
    kernels->transpose = transpose;
    kernels->column_range = column_range;
}
