/* AVX-512 F, BW, DQ and VL, with or without BF16. portable.h gives each function's meaning. */
#include <immintrin.h>

enum { LANES = 16, TILE_VECTORS = 4 };
typedef __m512 vf;
typedef __mmask16 vmask;
typedef __m512i vsum;

INLINE vf v_set(float x) { return _mm512_set1_ps(x); }
INLINE vf v_add(vf a, vf b) { return _mm512_add_ps(a, b); }
INLINE vf v_sub(vf a, vf b) { return _mm512_sub_ps(a, b); }
INLINE vf v_mul(vf a, vf b) { return _mm512_mul_ps(a, b); }
INLINE vf v_div(vf a, vf b) { return _mm512_div_ps(a, b); }
INLINE vf v_fma(vf a, vf b, vf c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vf v_max(vf a, vf b) { return _mm512_max_ps(a, b); }
INLINE vf v_min(vf a, vf b) { return _mm512_min_ps(a, b); }
INLINE vf v_sqrt(vf x) { return _mm512_sqrt_ps(x); }
INLINE vf v_floor(vf x) { return _mm512_floor_ps(x); }
INLINE vf v_scale_by_power(vf x, vf power) { return _mm512_scalef_ps(x, power); }

INLINE vmask v_less(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE vmask v_at_most(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
INLINE vmask v_equal(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
INLINE vf v_select(vmask mask, vf yes, vf no) { return _mm512_mask_blend_ps(mask, no, yes); }
INLINE vf v_count(vf x, vmask mask) { return _mm512_mask_add_ps(x, mask, x, v_set(1)); }
INLINE unsigned v_bits(vmask mask) { return mask; }
INLINE float v_sum(vf x) { return _mm512_reduce_add_ps(x); }
INLINE float v_largest(vf x) { return _mm512_reduce_max_ps(x); }

#define HAS_MASKED_MOVES

INLINE vmask first_lanes(int left) {
    return left >= LANES ? 0xffff : left <= 0 ? 0 : (vmask)((1U << left) - 1);
}

INLINE vf v_load_as(const void *base, size_t index, simd_type type, int left) {
    vmask mask = first_lanes(left);
    if (type == SIMD_F32)
        return _mm512_maskz_loadu_ps(mask, (const float *)base + index);
    if (type == SIMD_BF16) {
        __m256i halves = _mm256_maskz_loadu_epi16(mask, (const uint16_t *)base + index);
        return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(halves), 16));
    }
    if (type == SIMD_S32)
        return _mm512_cvtepi32_ps(_mm512_maskz_loadu_epi32(mask, (const int32_t *)base + index));
    return _mm512_cvtepi32_ps(
        _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8(mask, (const uint8_t *)base + index)));
}

INLINE __m256i to_bf16(vf x) {
#ifdef __AVX512BF16__
    return (__m256i)_mm512_cvtneps_pbh(x);
#else
    __m512i bits = _mm512_castps_si512(x);
    __m512i odd = _mm512_and_si512(_mm512_srli_epi32(bits, 16), _mm512_set1_epi32(1));
    bits = _mm512_add_epi32(_mm512_add_epi32(bits, odd), _mm512_set1_epi32(0x7fff));
    return _mm512_cvtepi32_epi16(_mm512_srli_epi32(bits, 16));
#endif
}

#ifdef __AVX512BF16__
/* A lane of pairs holds two bf16 numbers. */
#define HAS_PAIRS

/* With the intrinsic's casts, GCC 12 spills a tile's registers. */
INLINE vf v_pair_fma(vf a, vf b, vf sum) {
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}

/* Each lane is four bytes, unsigned in `a` and within this limit in `b`, and the sum a whole number. */
#define QUAD_LIMIT 127
INLINE vf v_quad_fma(vf a, vf b, vf sum) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}

INLINE vf v_pair_neighbours(vf first, vf second) { return (vf)_mm512_cvtne2ps_pbh(second, first); }

INLINE vf v_pair_lanes(vf low, vf high) {
    __m512i lane = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i order =
        _mm512_or_si512(lane, _mm512_slli_epi32(_mm512_add_epi32(lane, _mm512_set1_epi32(LANES)), 16));
    return (vf)_mm512_permutexvar_epi16(order, (__m512i)v_pair_neighbours(low, high));
}
#endif

INLINE void v_store_as(void *base, size_t index, simd_type type, vf x, int left) {
    vmask mask = first_lanes(left);
    if (type == SIMD_BF16)
        _mm256_mask_storeu_epi16((uint16_t *)base + index, mask, to_bf16(x));
    else if (type == SIMD_U8)
        _mm_mask_storeu_epi8((uint8_t *)base + index, mask,
                             _mm512_cvtusepi32_epi8(_mm512_cvtps_epu32(v_max(x, v_set(0)))));
    else
        _mm512_mask_storeu_ps((float *)base + index, mask, x);
}

INLINE void v_transpose(vf rows[LANES]) {
    /* Four perfect shuffles of the sixteen rows. */
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    UNROLL
    for (int round = 0; round < 4; round++) {
        vf mixed[LANES];
        UNROLL
        for (size_t i = 0; i < 8; i++) {
            mixed[2 * i] = _mm512_permutex2var_ps(rows[i], low, rows[i + 8]);
            mixed[2 * i + 1] = _mm512_permutex2var_ps(rows[i], high, rows[i + 8]);
        }
        UNROLL
        for (int i = 0; i < LANES; i++)
            rows[i] = mixed[i];
    }
}

enum { CODE_LANES = 32 };
INLINE vsum v_codes_zero(void) { return _mm512_setzero_si512(); }

INLINE vsum v_codes_dot(vsum sum, const int8_t *codes, const int16_t *query) {
    __m512i wide = _mm512_cvtepi8_epi16(_mm256_loadu_si256((const void *)codes));
    return _mm512_add_epi32(sum, _mm512_madd_epi16(wide, _mm512_loadu_si512(query)));
}

INLINE int32_t v_codes_total(vsum sum) { return _mm512_reduce_add_epi32(sum); }
