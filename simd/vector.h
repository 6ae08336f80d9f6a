/* The thin vector layer: `vf` is LANES floats. The build compiles each kernel once a tier, with SIMD_TIER set
 * and without contraction, so that a fused multiply-add happens only where v_fma asks for one.
 *
 * A load or store takes the number of elements that remain; from LANES up it moves a whole vector. Lanes
 * past the end load as 0. */
#ifndef SIMD_VECTOR_H
#define SIMD_VECTOR_H

#include "simd.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

/* A kernel's contract, checked only with configure's --enable-assertions. It traps, so that the library needs
 * no means to print or to exit. */
#ifdef SIMD_ASSERTIONS
#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define REQUIRE(condition) ((void)sizeof(condition))
#endif

enum { EXACT_FLOATS = 1 << 24 }; /* an index that is kept in a float stays below this */

INLINE bool is_real(simd_type type) { return type == SIMD_F32 || type == SIMD_BF16; }
INLINE bool is_storable(simd_type type) { return type != SIMD_S32; }

#define JOIN_(a, b) a##_##b
#define JOIN(a, b) JOIN_(a, b)
/* Opens the function that enters a file's kernels into a tier's table. */
#define REGISTER(family)                                                                                     \
    void JOIN(simd_##family, SIMD_TIER)(simd_kernels * kernels);                                             \
    void JOIN(simd_##family, SIMD_TIER)(simd_kernels * kernels)

#if defined(SIMD_PORTABLE)
#include "vector/portable.h"
#elif defined(__AVX512F__) && !defined(SIMD_AVX2)
#include "vector/avx512.h"
#elif defined(__AVX2__)
#include "vector/avx2.h"
#else
#include "vector/neon.h"
#endif

/* Runs over `count` elements; `left` is what remains from `i` on. */
#define EACH_VECTOR(i, left, count)                                                                          \
    for (int(i) = 0, (left) = (count); (left) > 0; (i) += LANES, (left) -= LANES)

/* The same for one statement, whose whole vectors then pay nothing for the tail. */
#define WHOLE_THEN_TAIL(i, left, count, ...)                                                                 \
    do {                                                                                                     \
        int(i) = 0;                                                                                          \
        for (const int(left) = LANES; (i) + LANES <= (count); (i) += LANES)                                  \
            __VA_ARGS__;                                                                                     \
        const int(left) = (count) - (i);                                                                     \
        if ((left) > 0)                                                                                      \
            __VA_ARGS__;                                                                                     \
    } while (0)

#ifndef HAS_MASKED_MOVES
INLINE vf v_load_as(const void *base, size_t index, simd_type type, int left) {
    const char *from = (const char *)base + index * simd_size(type);
    if (__builtin_expect(left >= LANES, 1))
        return v_load_whole(from, type);
#ifdef HAS_LANE_MOVES
    if (type == SIMD_F32)
        return v_load_lanes((const float *)base + index, left);
#endif
    float tail[LANES] = {0};
    memcpy(tail, from, (size_t)(left > 0 ? left : 0) * simd_size(type));
    return v_load_whole(tail, type);
}

INLINE void v_store_as(void *base, size_t index, simd_type type, vf x, int left) {
    char *to = (char *)base + index * simd_size(type);
    if (__builtin_expect(left >= LANES, 1)) {
        v_store_whole(to, type, x);
#ifdef HAS_LANE_MOVES
    } else if (type == SIMD_F32) {
        v_store_lanes((float *)base + index, x, left);
#endif
    } else if (left > 0) {
        float tail[LANES];
        v_store_whole(tail, type, x);
        memcpy(to, tail, (size_t)left * simd_size(type));
    }
}
#endif

INLINE vf v_load(const float *from, int left) { return v_load_as(from, 0, SIMD_F32, left); }
INLINE void v_store(float *to, vf x, int left) { v_store_as(to, 0, SIMD_F32, x, left); }
INLINE vf v_zero(void) { return v_set(0); }
INLINE void v_add_to(float *to, vf x, int left) { v_store(to, v_add(v_load(to, left), x), left); }

INLINE vf v_get(simd_rows matrix, size_t row, size_t column, int left) {
    return v_load_as(matrix.data, row * matrix.stride + column, matrix.type, left);
}

INLINE void v_put(simd_rows matrix, size_t row, size_t column, vf x, int left) {
    v_store_as(matrix.data, row * matrix.stride + column, matrix.type, x, left);
}

INLINE vf v_load_or(const float *optional, int index, float otherwise, int left) {
    return optional ? v_load(optional + index, left) : v_set(otherwise);
}

/* A hint, so the address may lie past the buffer. */
INLINE void v_prefetch(const void *base, size_t bytes_ahead) {
    __builtin_prefetch((const void *)((uintptr_t)base + bytes_ahead)); /* NOLINT(performance-no-int-to-ptr) */
}

/* The same for what is needed too late to wait in the first cache. */
INLINE void v_prefetch_far(const void *base, size_t bytes_ahead) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)base + bytes_ahead), 0, 2);
}

/* Whether a loop that streams through memory asks ahead with every vector. Short vectors would ask for each
 * line too often. */
enum { ASKS_AHEAD = LANES >= 8 };

INLINE vf v_iota(void) {
    static const float numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_load(numbers, LANES);
}

/* Replaces the lanes past the end. */
INLINE vf v_pad(vf x, float filler, int left) {
    return left >= LANES ? x : v_select(v_less(v_iota(), v_set((float)left)), x, v_set(filler));
}

/* Lets a NaN through, so that a diverging run is noticed. */
INLINE vf v_relu(vf x) { return v_max(v_zero(), x); }
INLINE vf v_abs(vf x) { return v_max(v_sub(v_zero(), x), x); }
INLINE vf v_gate(vf x, vf positive) { return v_select(v_less(v_zero(), positive), x, v_zero()); }

/* For x <= 0. A Taylor polynomial on [-ln 2 / 2, ln 2 / 2], good to 2e-7. */
INLINE vf v_exp(vf x) {
    x = v_max(v_set(-87), x);
    vf power = v_floor(v_fma(x, v_set(1.44269504F), v_set(0.5F)));
    vf r = v_fma(power, v_set(2.12194440e-4F), v_fma(power, v_set(-0.693359375F), x));
    vf p = v_set(1.0F / 720);
    static const float terms[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    UNROLL
    for (int i = 0; i < 6; i++)
        p = v_fma(p, r, v_set(terms[i]));
    return v_scale_by_power(p, power);
}

/* The normal distribution function, from Abramowitz and Stegun's 7.1.26. `bell` gets exp(-x^2 / 2). */
INLINE vf v_normal_cdf(vf x, vf *bell) {
    static const float terms[] = {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F, 0};
    vf t = v_div(v_set(1), v_fma(v_abs(x), v_set(0.3275911F * 0.70710678F), v_set(1)));
    vf p = v_set(0.5F * 1.061405429F);
    UNROLL
    for (int i = 0; i < 5; i++)
        p = v_fma(p, t, v_set(0.5F * terms[i]));
    *bell = v_exp(v_mul(v_mul(x, x), v_set(-0.5F)));
    vf tail = v_mul(p, *bell);
    return v_select(v_less(x, v_zero()), tail, v_sub(v_set(1), tail));
}

/* (1 + tanh u) / 2 is the sigmoid of 2 u. */
INLINE vf v_tanh_gelu(vf x) {
    vf twice = v_mul(x, v_fma(v_mul(x, x), v_set(1.59576912F * 0.044715F), v_set(1.59576912F)));
    vf small = v_exp(v_sub(v_zero(), v_abs(twice)));
    return v_div(v_select(v_less(x, v_zero()), v_mul(x, small), x), v_add(small, v_set(1)));
}

INLINE vf v_activate(vf x, simd_activation activation) {
    vf bell;
    return activation == SIMD_RELU        ? v_relu(x)
           : activation == SIMD_GELU      ? v_mul(x, v_normal_cdf(x, &bell))
           : activation == SIMD_TANH_GELU ? v_tanh_gelu(x)
                                          : x;
}

INLINE bool is_gelu(simd_activation activation) {
    return activation == SIMD_GELU || activation == SIMD_TANH_GELU;
}

/* Either GELU within 2e-4, for a result that is rounded to bf16: a minimax fit of the distribution function,
 * which reaches 0 and 1 at four deviations. */
INLINE vf v_rough_gelu(vf x, simd_activation form) {
    static const float fits[2][8] = {{-1.2693311e-09F, 1.0231366e-07F, -3.61243614e-06F, 7.43086908e-05F,
                                      -0.0010028492F, 0.0094925385F, -0.0658665274F, 0.398661554F},
                                     {-1.15464471e-09F, 9.67389369e-08F, -3.52004963e-06F, 7.38493836e-05F,
                                      -0.00100534724F, 0.0095175188F, -0.0658679307F, 0.398487955F}};
    const float *terms = fits[form == SIMD_TANH_GELU];
    vf near = v_min(v_set(4), v_max(v_set(-4), x)), square = v_mul(near, near), p = v_set(terms[0]);
    UNROLL
    for (int i = 1; i < 8; i++)
        p = v_fma(p, square, v_set(terms[i]));
    return v_mul(x, v_relu(v_fma(p, near, v_set(0.5F))));
}

/* Adds each lane to a double. */
INLINE void v_add_to_doubles(double *totals, vf x, int left) {
    float lanes[LANES];
    v_store(lanes, x, LANES);
    for (int i = 0; i < (left < LANES ? left : LANES); i++)
        totals[i] += lanes[i];
}

/* Adds the sum and the sum of squares of `count` values, given as those of their distances from `origin`.
 * Taking distances keeps a float's digits for the spread when the mean is large. */
INLINE void v_add_moments(double *restrict sums, double *restrict squares, vf origin, vf sum, vf square,
                          double count, int left) {
    float o[LANES], s[LANES], q[LANES];
    v_store(o, origin, LANES);
    v_store(s, sum, LANES);
    v_store(q, square, LANES);
    for (int i = 0; i < (left < LANES ? left : LANES); i++) {
        sums[i] += s[i] + count * o[i];
        squares[i] += q[i] + (2.0 * s[i] + count * o[i]) * o[i];
    }
}

static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }

#endif
