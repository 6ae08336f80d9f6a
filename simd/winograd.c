/* Winograd's transforms for F(2, 3) on four points, and F(4, 3) and F(2, 5) on six. Images are F32 or BF16,
 * and have a multiple of 16 channels. Planes are written in the image's type or U8, and read as F32 or S32.
 * An epilogue's residual has the image's type and layout, and its activation is not GELU. */
#include "vector.h"

/* Bytes to prefetch ahead in each plane: there are more planes than the CPU can follow. */
enum { AHEAD = 192 };

#define NEAR SIMD_WINOGRAD_NEAR
#define FAR SIMD_WINOGRAD_FAR

/* v = B'd. The order of the points is 0, +near, -near, +far, -far, infinity. */
INLINE void spread_input(vf v[6], const vf d[6], int points) {
    if (points == 4) {
        v[0] = v_sub(d[2], d[0]);
        v[1] = v_add(d[2], d[1]);
        v[2] = v_sub(d[2], d[1]);
        v[3] = v_sub(d[3], d[1]);
        return;
    }
    vf near2 = v_set(-NEAR * NEAR), far2 = v_set(-FAR * FAR);
    vf even_near = v_fma(far2, d[2], d[4]), odd_near = v_fma(far2, d[1], d[3]);
    vf even_far = v_fma(near2, d[2], d[4]), odd_far = v_fma(near2, d[1], d[3]);
    v[0] = v_fma(near2, v_fma(far2, d[0], d[2]), even_near);
    v[1] = v_fma(v_set(NEAR), odd_near, even_near);
    v[2] = v_fma(v_set(-NEAR), odd_near, even_near);
    v[3] = v_fma(v_set(FAR), odd_far, even_far);
    v[4] = v_fma(v_set(-FAR), odd_far, even_far);
    v[5] = v_fma(near2, odd_near, v_fma(far2, d[3], d[5]));
}

/* v = A d: the polynomial with the `step` coefficients d, at each point. */
INLINE void spread_gradient(vf v[6], const vf d[6], int points, int step) {
    v[0] = d[0];
    v[points - 1] = d[step - 1];
    UNROLL
    for (int i = 1; i < points - 1; i += 2) {
        float point = points == 4 ? 1 : i == 1 ? NEAR : FAR;
        vf even = step == 4 ? v_fma(v_set(point * point), d[2], d[0]) : d[0];
        vf odd = step == 4 ? v_fma(v_set(point * point), d[3], d[1]) : d[1];
        v[i] = v_fma(v_set(point), odd, even);
        v[i + 1] = v_fma(v_set(-point), odd, even);
    }
}

/* y = A'm. */
INLINE void collect(vf y[4], const vf m[6], int points, int step) {
    vf near_sum = v_add(m[1], m[2]), near_gap = v_sub(m[1], m[2]);
    if (points == 4) {
        y[0] = v_add(m[0], near_sum);
        y[1] = v_add(near_gap, m[3]);
        return;
    }
    vf far_sum = v_add(m[3], m[4]), far_gap = v_sub(m[3], m[4]);
    y[0] = v_add(v_add(m[0], near_sum), far_sum);
    if (step == 2) {
        y[1] = v_fma(v_set(NEAR), near_gap, v_fma(v_set(FAR), far_gap, m[5]));
        return;
    }
    y[1] = v_fma(v_set(NEAR), near_gap, v_mul(v_set(FAR), far_gap));
    y[2] = v_fma(v_set(NEAR * NEAR), near_sum, v_mul(v_set(FAR * FAR), far_sum));
    y[3] = v_fma(v_set(NEAR * NEAR * NEAR), near_gap, v_fma(v_set(FAR * FAR * FAR), far_gap, m[5]));
}

/* The compile-time facts of one transform. `window` is `points` for inputs and the step for gradients. */
typedef struct {
    int points, window;
    simd_type image_type, plane_type;
} transform_form;

INLINE void spread(vf v[6], const vf d[6], transform_form form) {
    if (form.window == form.points)
        spread_input(v, d, form.points);
    else
        spread_gradient(v, d, form.points, form.window);
}

/* Moves a pointer on, and hides that from the compiler, which would otherwise work out all of a tile's
 * hundred addresses beforehand and keep them on the stack. */
#define ADVANCE(pointer, step)                                                                               \
    do {                                                                                                     \
        (pointer) += (step);                                                                                 \
        __asm__("" : "+r"(pointer));                                                                         \
    } while (0)

/* Channels [c, c + LANES) of one tile. `lines` point at column 0 of its rows, or are NULL outside. */
INLINE void spread_tile(const simd_tiles *t, transform_form form, const char *const lines[6], int x,
                        bool inside, char *out, int c) {
    vf half[6][6];
    size_t at = (size_t)x * t->channels + c;
    UNROLL
    for (int j = 0; j < form.window; j++) {
        vf column[6], spread_column[6];
        bool present = inside || (unsigned)(x + j) < (unsigned)t->width;
        UNROLL
        for (int i = 0; i < form.window; i++)
            column[i] =
                inside || (present && lines[i]) ? v_load_as(lines[i], at, form.image_type, LANES) : v_zero();
        ADVANCE(at, t->channels);
        spread(spread_column, column, form);
        UNROLL
        for (int i = 0; i < form.points; i++)
            half[i][j] = spread_column[i];
    }
    at = c;
    out += c * simd_size(form.plane_type);
    UNROLL
    for (int i = 0; i < form.points; i++) {
        vf row[6];
        spread(row, half[i], form);
        UNROLL
        for (int j = 0; j < form.points; j++) {
            if (form.plane_type == SIMD_U8) {
                row[j] = v_fma(row[j], v_load(t->scale + at, LANES), v_load(t->shift + at, LANES));
                ADVANCE(at, t->channels);
            }
            v_store_as(out, 0, form.plane_type, row[j], LANES);

            ADVANCE(out, t->plane_stride * simd_size(form.plane_type));
        }
    }
}

INLINE void spread_run(simd_tiles t, transform_form form) {
    const char *lines[6];
    for (int i = 0; i < form.window; i++)
        lines[i] = (unsigned)(t.y + i) < (unsigned)t.height
                       ? simd_at(t.image, (size_t)(t.y + i) * t.width, 0).data
                       : NULL;
    bool rows_inside = t.y >= 0 && t.y + form.window <= t.height;
    for (int n = 0, x = t.x; n < t.count; n++, x += t.step) {
        char *out = simd_at(t.planes, n, 0).data;
        if (rows_inside && x >= 0 && x + form.window <= t.width)
            for (int c = 0; c < t.channels; c += LANES)
                spread_tile(&t, form, lines, x, true, out, c);
        else
            for (int c = 0; c < t.channels; c += LANES)
                spread_tile(&t, form, lines, x, false, out, c);
    }
}

INLINE void spread_by_type(const simd_tiles *t, int points, int window) {
    bool low = t->image.type == SIMD_BF16, quantized = window == points && t->planes.type == SIMD_U8;
    if (quantized && low)
        spread_run(*t, (transform_form){points, window, SIMD_BF16, SIMD_U8});
    else if (quantized)
        spread_run(*t, (transform_form){points, window, SIMD_F32, SIMD_U8});
    else if (low)
        spread_run(*t, (transform_form){points, window, SIMD_BF16, SIMD_BF16});
    else
        spread_run(*t, (transform_form){points, window, SIMD_F32, SIMD_F32});
}

static void winograd_input(const simd_tiles *t) {
    t->points == 4 ? spread_by_type(t, 4, 4) : spread_by_type(t, 6, 6);
}

static void winograd_gradient(const simd_tiles *t) {
    t->points == 4 ? spread_by_type(t, 4, 2)
    : t->step == 2 ? spread_by_type(t, 6, 2)
                   : spread_by_type(t, 6, 4);
}

INLINE void collect_tile(const simd_tiles *t, transform_form form, const simd_epilogue *e, const char *in,
                         size_t origin, int rows, int columns, int c) {
    vf half[4][6];
    size_t at = c;
    in += c * sizeof(float);
    UNROLL
    for (int i = 0; i < form.points; i++) {
        vf row[6], collected[4];
        UNROLL
        for (int j = 0; j < form.points; j++) {
            row[j] = v_load_as(in, 0, form.plane_type, LANES);
            v_prefetch(in, AHEAD);
            ADVANCE(in, t->plane_stride * sizeof(float));
            if (form.plane_type == SIMD_S32) {
                row[j] = v_fma(row[j], v_load(t->scale + at, LANES), v_load(t->shift + at, LANES));
                ADVANCE(at, t->channels);
            }
        }
        collect(collected, row, form.points, form.window);
        UNROLL
        for (int j = 0; j < form.window; j++)
            half[j][i] = collected[j];
    }
    vf scale = v_load_or(e->scale, c, 1, LANES), shift = v_load_or(e->shift, c, 0, LANES);
    vf floor = v_set(e->activation == SIMD_RELU ? 0 : -INFINITY);
    size_t top = origin + c, line = (size_t)t->width * t->channels;
    UNROLL
    for (int j = 0; j < form.window; j++) {
        vf column[4];
        size_t pixel = top;
        ADVANCE(top, t->channels);
        collect(column, half[j], form.points, form.window);
        UNROLL
        for (int i = 0; i < form.window; i++) {
            if (i >= rows || j >= columns)
                continue;
            vf value = v_fma(column[i], scale, shift);
            if (e->residual.data)
                value = v_add(value, v_load_as(e->residual.data, pixel, form.image_type, LANES));
            v_store_as(t->image.data, pixel, form.image_type, v_max(floor, value), LANES);
            ADVANCE(pixel, line);
        }
    }
}

INLINE void collect_run(simd_tiles t, transform_form form, simd_epilogue e) {
    for (int n = 0, x = t.x; n < t.count; n++, x += t.step) {
        const char *in = simd_at(t.planes, n, 0).data;
        size_t origin = ((size_t)t.y * t.width + x) * t.channels;
        for (int c = 0; c < t.channels; c += LANES)
            collect_tile(&t, form, &e, in, origin, t.height - t.y, t.width - x, c);
    }
}

INLINE void collect_by_type(const simd_tiles *t, int points, int step, const simd_epilogue *e) {
    bool low = t->image.type == SIMD_BF16, quantized = t->planes.type == SIMD_S32;
    if (quantized && low)
        collect_run(*t, (transform_form){points, step, SIMD_BF16, SIMD_S32}, *e);
    else if (quantized)
        collect_run(*t, (transform_form){points, step, SIMD_F32, SIMD_S32}, *e);
    else if (low)
        collect_run(*t, (transform_form){points, step, SIMD_BF16, SIMD_F32}, *e);
    else
        collect_run(*t, (transform_form){points, step, SIMD_F32, SIMD_F32}, *e);
}

static void winograd_output(const simd_tiles *t, const simd_epilogue *e) {
    t->points == 4 ? collect_by_type(t, 4, 2, e)
    : t->step == 2 ? collect_by_type(t, 6, 2, e)
                   : collect_by_type(t, 6, 4, e);
}

REGISTER(winograd) {
    kernels->winograd_input = winograd_input;
    kernels->winograd_output = winograd_output;
    kernels->winograd_gradient = winograd_gradient;
}
