/* AVX2 with FMA. portable.h gives each function's meaning. */
#include <immintrin.h>

enum { LANES = 8, TILE_VECTORS = 2 };
typedef __m256 vf;
typedef __m256 vmask;
typedef __m256i vsum;

INLINE vf v_set(float x) { return _mm256_set1_ps(x); }
INLINE vf v_add(vf a, vf b) { return _mm256_add_ps(a, b); }
INLINE vf v_sub(vf a, vf b) { return _mm256_sub_ps(a, b); }
INLINE vf v_mul(vf a, vf b) { return _mm256_mul_ps(a, b); }
INLINE vf v_div(vf a, vf b) { return _mm256_div_ps(a, b); }
INLINE vf v_fma(vf a, vf b, vf c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vf v_max(vf a, vf b) { return _mm256_max_ps(a, b); }
INLINE vf v_min(vf a, vf b) { return _mm256_min_ps(a, b); }
INLINE vf v_sqrt(vf x) { return _mm256_sqrt_ps(x); }
INLINE vf v_floor(vf x) { return _mm256_floor_ps(x); }

INLINE vf v_scale_by_power(vf x, vf power) {
    __m256i exponent = _mm256_add_epi32(_mm256_cvtps_epi32(power), _mm256_set1_epi32(127));
    return v_mul(x, _mm256_castsi256_ps(_mm256_slli_epi32(exponent, 23)));
}

INLINE vmask v_less(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
INLINE vmask v_at_most(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
INLINE vmask v_equal(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
INLINE vf v_select(vmask mask, vf yes, vf no) { return _mm256_blendv_ps(no, yes, mask); }
INLINE vf v_count(vf x, vmask mask) { return v_add(x, _mm256_and_ps(mask, v_set(1))); }
INLINE unsigned v_bits(vmask mask) { return (unsigned)_mm256_movemask_ps(mask); }

INLINE float v_sum(vf x) {
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    half = _mm_add_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}

INLINE float v_largest(vf x) {
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}

INLINE vf v_load_whole(const void *from, simd_type type) {
    if (type == SIMD_F32)
        return _mm256_loadu_ps(from);
    if (type == SIMD_S32)
        return _mm256_cvtepi32_ps(_mm256_loadu_si256(from));
    if (type == SIMD_BF16)
        return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128(from)), 16));
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
}

INLINE void v_store_whole(void *to, simd_type type, vf x) {
    if (type == SIMD_U8) {
        __m256i whole = _mm256_cvtps_epi32(v_min(x, v_set(255)));
        __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
        _mm_storeu_si64(to, _mm_packus_epi16(words, words));
    } else if (type == SIMD_BF16) {
        __m256i bits = _mm256_castps_si256(x);
        __m256i odd = _mm256_and_si256(_mm256_srli_epi32(bits, 16), _mm256_set1_epi32(1));
        bits =
            _mm256_srli_epi32(_mm256_add_epi32(_mm256_add_epi32(bits, odd), _mm256_set1_epi32(0x7fff)), 16);
        _mm_storeu_si128(to,
                         _mm_packus_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1)));
    } else {
        _mm256_storeu_ps(to, x);
    }
}

INLINE void v_transpose(vf rows[LANES]) {
    vf pairs[8], quads[8];
    UNROLL
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        int from = i / 2 * 4 + i % 2, to = 2 * i;
        quads[to] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0x44);
        quads[to + 1] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0xee);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}

/* As in avx512.h, but two products must fit in 16 bits. A tile leaves no register for the ones. */
#define QUAD_LIMIT 64
INLINE vf v_quad_fma(vf a, vf b, vf sum) {
    static const __v16hi ones = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    vf spare;
    __asm__("vpmaddubsw %3, %2, %1; vpmaddwd %4, %1, %1; vpaddd %1, %0, %0"
            : "+x"(sum), "=x"(spare)
            : "x"(a), "x"(b), "m"(ones));
    return sum;
}

enum { CODE_LANES = 16 };
INLINE vsum v_codes_zero(void) { return _mm256_setzero_si256(); }

INLINE vsum v_codes_dot(vsum sum, const int8_t *codes, const int16_t *query) {
    __m256i wide = _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)codes));
    return _mm256_add_epi32(sum, _mm256_madd_epi16(wide, _mm256_loadu_si256((const void *)query)));
}

INLINE int32_t v_codes_total(vsum sum) {
    __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sum), _mm256_extracti128_si256(sum, 1));
    half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0x4e));
    return _mm_cvtsi128_si32(_mm_add_epi32(half, _mm_shuffle_epi32(half, 0xb1)));
}
