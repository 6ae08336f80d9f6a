/* Winograd's transforms for F(2, 3) on four points, F(4, 3) on six and F(4, 5) on eight. Images are F32 or
 * BF16, and have a multiple of 16 channels. Planes are written in the image's type and read as F32; on up to
 * six points also U8 and S32. An epilogue's residual has the image's type and layout, and its activation is
 * not GELU. The order of the points is 0, each pair +p and -p, and infinity. */
#include "vector.h"

/* Bytes to prefetch ahead in each plane: there are more planes than the CPU can follow. */
enum { AHEAD = 128 };

enum { MOST = SIMD_WINOGRAD_MAX_POINTS };

/* d under the polynomial whose roots are every pair but one. */
INLINE vf other_pairs(const vf *d, int points, int pair) {
    if (points == 4)
        return d[0];
    float next = simd_winograd_point(points, (pair + 1) % (points / 2 - 1)), s = next * next;
    if (points == 6)
        return v_fma(v_set(-s), d[0], d[2]);
    float last = simd_winograd_point(points, (pair + 2) % 3), t = last * last;
    return v_fma(v_set(s * t), d[0], v_fma(v_set(-s - t), d[2], d[4]));
}

/* v = B'd. */
INLINE void spread_input(vf v[MOST], const vf d[MOST], int points) {
    UNROLL
    for (int pair = 0; pair < points / 2 - 1; pair++) {
        float p = simd_winograd_point(points, pair);
        vf even = other_pairs(d + 2, points, pair), odd = other_pairs(d + 1, points, pair);
        v[2 * pair + 1] = v_fma(v_set(p), odd, even);
        v[2 * pair + 2] = v_fma(v_set(-p), odd, even);
        if (pair == 0) {
            v[0] = v_fma(v_set(-p * p), other_pairs(d, points, 0), even);
            v[points - 1] = v_fma(v_set(-p * p), odd, other_pairs(d + 3, points, 0));
        }
    }
}

/* v = A d: the polynomial with the `step` coefficients d, at each point. */
INLINE void spread_gradient(vf v[MOST], const vf d[MOST], int points, int step) {
    v[0] = d[0];
    v[points - 1] = d[step - 1];
    UNROLL
    for (int pair = 0; pair < points / 2 - 1; pair++) {
        float p = simd_winograd_point(points, pair);
        vf even = step == 4 ? v_fma(v_set(p * p), d[2], d[0]) : d[0];
        vf odd = step == 4 ? v_fma(v_set(p * p), d[3], d[1]) : d[1];
        v[2 * pair + 1] = v_fma(v_set(p), odd, even);
        v[2 * pair + 2] = v_fma(v_set(-p), odd, even);
    }
}

/* y = A'm. */
INLINE void collect(vf y[4], const vf m[MOST], int points, int step) {
    y[0] = m[0];
    y[step - 1] = m[points - 1];
    UNROLL
    for (int pair = 0; pair < points / 2 - 1; pair++) {
        vf sum = v_add(m[2 * pair + 1], m[2 * pair + 2]), gap = v_sub(m[2 * pair + 1], m[2 * pair + 2]);
        float p = simd_winograd_point(points, pair), power = p;
        y[0] = v_add(y[0], sum);
        UNROLL
        for (int i = 1; i < step; i++) {
            vf term = i % 2 ? gap : sum;
            y[i] = pair == 0 && i < step - 1 ? v_mul(v_set(power), term) : v_fma(v_set(power), term, y[i]);
            power *= p;
        }
    }
}

/* The compile-time facts of one transform. `window` is `points` for inputs and the step for gradients. */
typedef struct {
    int points, window;
    simd_type image_type, plane_type;
} transform_form;

INLINE void spread(vf v[MOST], const vf d[MOST], transform_form form) {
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

/* Asks for the pixels that the tile below adds to the one at `x`, once for each cache line. */
INLINE void prefetch_below(const simd_tiles *t, transform_form form, int x, int c) {
    size_t size = simd_size(form.image_type), pixel = t->channels * size, line = t->width * pixel;
    size_t at = (t->y + form.window) * line + x * pixel + c * size;
    for (int i = 0; i < t->step && c * size % 64 == 0; i++)
        for (int j = 0; j < t->step; j++)
            v_prefetch_far(t->image.data, at + i * line + j * pixel);
}

/* Channels [c, c + LANES) of one tile. `lines` point at column 0 of its rows, or are NULL outside. */
INLINE void spread_tile(const simd_tiles *t, transform_form form, const char *const lines[MOST], int x,
                        bool inside, char *out, int c) {
    vf half[MOST][MOST];
    size_t at = (size_t)x * t->channels + c;
    prefetch_below(t, form, x, c);
    UNROLL
    for (int j = 0; j < form.window; j++) {
        vf column[MOST], spread_column[MOST];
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
        vf row[MOST];
        spread(row, half[i], form);
        UNROLL
        for (int j = 0; j < form.points; j++) {
            if (form.plane_type == SIMD_U8) {
                row[j] = v_fma(row[j], v_load(t->scale + at, LANES), v_load(t->shift + at, LANES));
                ADVANCE(at, t->channels);
            }
            v_store_as(out, 0, form.plane_type, row[j], LANES);
            if (ASKS_AHEAD)
                v_prefetch(out, AHEAD);
            ADVANCE(out, t->plane_stride * simd_size(form.plane_type));
        }
    }
}

INLINE void spread_run(simd_tiles t, transform_form form) {
    const char *lines[MOST];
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
    bool low = t->image.type == SIMD_BF16,
         quantized = window == points && points <= 6 && t->planes.type == SIMD_U8;
    if (quantized && low)
        spread_run(*t, (transform_form){points, window, SIMD_BF16, SIMD_U8});
    else if (quantized)
        spread_run(*t, (transform_form){points, window, SIMD_F32, SIMD_U8});
    else if (low)
        spread_run(*t, (transform_form){points, window, SIMD_BF16, SIMD_BF16});
    else
        spread_run(*t, (transform_form){points, window, SIMD_F32, SIMD_F32});
}

/* Channels come in whole vectors of every tier. Eight points are too inexact for integers. */
INLINE bool is_run_of_tiles(const simd_tiles *t) {
    return (t->points == 4 || t->points == 6 || t->points == 8) && t->count >= 0 && t->channels % 16 == 0 &&
           is_real(t->image.type) && (is_real(t->planes.type) || (t->points <= 6 && t->scale && t->shift));
}

static void winograd_input(const simd_tiles *t) {
    REQUIRE(is_run_of_tiles(t) && (t->planes.type == t->image.type || t->planes.type == SIMD_U8));
    t->points == 4   ? spread_by_type(t, 4, 4)
    : t->points == 6 ? spread_by_type(t, 6, 6)
                     : spread_by_type(t, 8, 8);
}

static void winograd_gradient(const simd_tiles *t) {
    REQUIRE(is_run_of_tiles(t) && t->planes.type == t->image.type);
    t->points == 4   ? spread_by_type(t, 4, 2)
    : t->points == 6 ? spread_by_type(t, 6, 4)
                     : spread_by_type(t, 8, 4);
}

INLINE void collect_tile(const simd_tiles *t, transform_form form, const simd_epilogue *e, const char *in,
                         size_t origin, int rows, int columns, int c) {
    vf half[4][MOST];
    size_t at = c;
    in += c * sizeof(float);
    UNROLL
    for (int i = 0; i < form.points; i++) {
        vf row[MOST], collected[4];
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
            if (ASKS_AHEAD) {
                size_t below = (pixel + form.window * line) * simd_size(form.image_type);
                if (e->residual.data)
                    v_prefetch_far(e->residual.data, below);
                v_prefetch_far(t->image.data, below);
            }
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
    bool low = t->image.type == SIMD_BF16, quantized = points <= 6 && t->planes.type == SIMD_S32;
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
    REQUIRE(is_run_of_tiles(t) && (t->planes.type == SIMD_F32 || t->planes.type == SIMD_S32));
    REQUIRE(e->activation != SIMD_GELU && (!e->residual.data || e->residual.type == t->image.type));
    t->points == 4   ? collect_by_type(t, 4, 2, e)
    : t->points == 6 ? collect_by_type(t, 6, 4, e)
                     : collect_by_type(t, 8, 4, e);
}

REGISTER(winograd) {
    kernels->winograd_input = winograd_input;
    kernels->winograd_output = winograd_output;
    kernels->winograd_gradient = winograd_gradient;
}
