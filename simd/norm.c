/* Batch norm's sums and backward pass, and layer norm. Long sums are floats within a block of rows and
 * doubles across blocks. Rows are read in order, since the tensors are far larger than the caches. */
#include "vector.h"

enum { BLOCK = 256, STRIP = 512 };

static void moments(simd_rows x, int rows, int width, double *totals, size_t second) {
    for (int first = 0; first < rows; first += BLOCK)
        for (int column = 0; column < width; column += STRIP) {
            simd_rows block = simd_at(x, first, column);
            int count = min_int(BLOCK, rows - first), strip = min_int(STRIP, width - column);
            vf origin[STRIP / LANES], sum[STRIP / LANES], square[STRIP / LANES];
            EACH_VECTOR(c, left, strip) {
                origin[c / LANES] = v_get(block, 0, c, left);
                sum[c / LANES] = square[c / LANES] = v_zero();
            }
            for (int r = 1; r < count; r += 4)
                EACH_VECTOR(c, left, strip) {
                    vf s = sum[c / LANES], q = square[c / LANES];
                    UNROLL
                    for (int i = r; i < r + 4; i++) {
                        vf distance = v_sub(v_get(block, i < count ? i : 0, c, left), origin[c / LANES]);
                        s = v_add(s, distance);
                        q = v_fma(distance, distance, q);
                    }
                    sum[c / LANES] = s;
                    square[c / LANES] = q;
                }
            EACH_VECTOR(c, left, strip)
                v_add_moments(totals + column + c, totals + second + column + c, origin[c / LANES],
                              sum[c / LANES], square[c / LANES], count, left);
        }
}

INLINE vf gated_gradient(const simd_norm_gradient *in, vf z, int r, int c, int left) {
    vf dy = v_get(in->dy, r, c, left);
    if (!in->relu)
        return dy;
    return v_gate(dy, in->y.data ? v_get(in->y, r, c, left)
                                 : v_fma(z, v_load(in->scale + c, left), v_load(in->shift + c, left)));
}

INLINE void gradient_sums_typed(simd_norm_gradient in, simd_type type, const float *mean, double *totals) {
    in.dy.type = in.z.type = in.y.type = type;
    for (int first = 0; first < in.rows; first += BLOCK)
        for (int column = 0; column < in.width; column += STRIP) {
            int end = min_int(first + BLOCK, in.rows), strip = min_int(STRIP, in.width - column);
            vf sum[STRIP / LANES], weighted[STRIP / LANES];
            EACH_VECTOR(c, left, strip)
                sum[c / LANES] = weighted[c / LANES] = v_zero();
            for (int r = first; r < end; r++)
                EACH_VECTOR(c, left, strip) {
                    vf z = v_get(in.z, r, column + c, left), dy = gated_gradient(&in, z, r, column + c, left);
                    sum[c / LANES] = v_add(sum[c / LANES], dy);
                    weighted[c / LANES] =
                        v_fma(dy, v_sub(z, v_load(mean + column + c, left)), weighted[c / LANES]);
                }
            EACH_VECTOR(c, left, strip) {
                v_add_to_doubles(totals + column + c, sum[c / LANES], left);
                v_add_to_doubles(totals + in.width + column + c, weighted[c / LANES], left);
            }
        }
}

/* Every matrix has z's type, F32 or BF16, here and in norm_backward. */
static void norm_gradient_sums(const simd_norm_gradient *in, const float *mean, double *totals) {
    if (in->z.type == SIMD_F32)
        gradient_sums_typed(*in, SIMD_F32, mean, totals);
    else
        gradient_sums_typed(*in, SIMD_BF16, mean, totals);
}

INLINE void backward_typed(simd_norm_gradient in, simd_type type, simd_norm_slopes slopes, simd_rows dz,
                           simd_rows gated) {
    in.dy.type = in.z.type = in.y.type = dz.type = gated.type = type;
    for (int r = 0; r < in.rows; r++)
        EACH_VECTOR(c, left, in.width) {
            vf z = v_get(in.z, r, c, left), dy = gated_gradient(&in, z, r, c, left);
            if (gated.data)
                v_put(gated, r, c, dy, left);
            vf common = slopes.slope
                            ? v_fma(v_load(slopes.slope + c, left), z, v_load(slopes.offset + c, left))
                            : v_zero();
            v_put(dz, r, c, v_fma(v_load(slopes.gain + c, left), dy, common), left);
        }
}

static void norm_backward(const simd_norm_gradient *in, const simd_norm_slopes *slopes, simd_rows dz,
                          simd_rows gated) {
    if (in->z.type == SIMD_F32)
        backward_typed(*in, SIMD_F32, *slopes, dz, gated);
    else
        backward_typed(*in, SIMD_BF16, *slopes, dz, gated);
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

static void layer_norm(float *y, const float *x, int rows, int width, const float *weight, const float *bias,
                       float epsilon) {
    for (int r = 0; r < rows; r++, x += width, y += width) {
        row_statistics row = measure_row(x, width, epsilon);
        EACH_VECTOR(c, left, width)
            v_store(y + c,
                    v_fma(standardised(x + c, row, left), v_load(weight + c, left), v_load(bias + c, left)),
                    left);
    }
}

static void layer_norm_backward(float *dx, const float *dy, const float *x, int rows, int width,
                                const float *weight, float epsilon, float *sums) {
    for (int r = 0; r < rows; r++, x += width, dy += width, dx += width) {
        row_statistics row = measure_row(x, width, epsilon);
        vf plain = v_zero(), along = v_zero();
        EACH_VECTOR(c, left, width) {
            vf unit = standardised(x + c, row, left), gradient = v_load(dy + c, left);
            vf inner = v_mul(gradient, v_load(weight + c, left));
            plain = v_add(plain, inner);
            along = v_fma(inner, unit, along);
            v_add_to(sums + c, v_mul(gradient, unit), left);
            v_add_to(sums + width + c, gradient, left);
        }
        plain = v_set(-v_sum(plain) / (float)width);
        along = v_set(-v_sum(along) / (float)width);
        EACH_VECTOR(c, left, width) {
            vf inner = v_fma(v_load(dy + c, left), v_load(weight + c, left), plain);
            v_store(dx + c, v_mul(v_fma(standardised(x + c, row, left), along, inner), row.inverse_deviation),
                    left);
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
