/* AArch64 Advanced SIMD. portable.h gives each function's meaning. */
#include <arm_neon.h>

enum { LANES = 4, TILE_VECTORS = 4 };
typedef float32x4_t vf;
typedef uint32x4_t vmask;
typedef int32x4_t vsum;

INLINE vf v_set(float x) { return vdupq_n_f32(x); }
INLINE vf v_add(vf a, vf b) { return vaddq_f32(a, b); }
INLINE vf v_sub(vf a, vf b) { return vsubq_f32(a, b); }
INLINE vf v_mul(vf a, vf b) { return vmulq_f32(a, b); }
INLINE vf v_div(vf a, vf b) { return vdivq_f32(a, b); }
INLINE vf v_fma(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
INLINE vf v_max(vf a, vf b) { return vmaxq_f32(a, b); }
INLINE vf v_min(vf a, vf b) { return vminq_f32(a, b); }
INLINE vf v_sqrt(vf x) { return vsqrtq_f32(x); }
INLINE vf v_floor(vf x) { return vrndmq_f32(x); }

INLINE vf v_scale_by_power(vf x, vf power) {
    int32x4_t exponent = vaddq_s32(vcvtnq_s32_f32(power), vdupq_n_s32(127));
    return v_mul(x, vreinterpretq_f32_s32(vshlq_n_s32(exponent, 23)));
}

INLINE vmask v_less(vf a, vf b) { return vcltq_f32(a, b); }
INLINE vmask v_at_most(vf a, vf b) { return vcleq_f32(a, b); }
INLINE vmask v_equal(vf a, vf b) { return vceqq_f32(a, b); }
INLINE vf v_select(vmask mask, vf yes, vf no) { return vbslq_f32(mask, yes, no); }
INLINE vf v_count(vf x, vmask mask) { return v_add(x, v_select(mask, v_set(1), v_set(0))); }
INLINE unsigned v_bits(vmask mask) { return vaddvq_u32(vandq_u32(mask, (uint32x4_t){1, 2, 4, 8})); }
INLINE float v_sum(vf x) { return vaddvq_f32(x); }
INLINE float v_largest(vf x) { return vmaxvq_f32(x); }

INLINE vf v_load_whole(const void *from, simd_type type) {
    if (type == SIMD_F32)
        return vld1q_f32(from);
    if (type == SIMD_S32)
        return vcvtq_f32_s32(vld1q_s32(from));
    if (type == SIMD_BF16)
        return vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(from), 16));
    uint32_t bytes;
    memcpy(&bytes, from, 4);
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bytes)))));
}

INLINE void v_store_whole(void *to, simd_type type, vf x) {
    if (type == SIMD_U8) {
        uint16x4_t words = vqmovn_u32(vcvtnq_u32_f32(x));
        uint32_t bytes = vget_lane_u32(vreinterpret_u32_u8(vqmovn_u16(vcombine_u16(words, words))), 0);
        memcpy(to, &bytes, 4);
    } else if (type == SIMD_BF16) {
        uint32x4_t bits = vreinterpretq_u32_f32(x);
        uint32x4_t odd = vandq_u32(vshrq_n_u32(bits, 16), vdupq_n_u32(1));
        vst1_u16(to, vaddhn_u32(vaddq_u32(bits, odd), vdupq_n_u32(0x7fff)));
    } else {
        vst1q_f32(to, x);
    }
}

/* For fewer floats than a vector. A call to memcpy would spill every vector register of the loop around it.
 */
#define HAS_LANE_MOVES

INLINE vf v_load_lanes(const float *from, int left) {
    return (vf){left > 0 ? from[0] : 0, left > 1 ? from[1] : 0, left > 2 ? from[2] : 0, 0};
}

INLINE void v_store_lanes(float *to, vf x, int left) {
    if (left > 0)
        to[0] = x[0];
    if (left > 1)
        to[1] = x[1];
    if (left > 2)
        to[2] = x[2];
}

INLINE void v_transpose(vf rows[LANES]) {
    float32x4x2_t even = vzipq_f32(rows[0], rows[2]), odd = vzipq_f32(rows[1], rows[3]);
    rows[0] = vzip1q_f32(even.val[0], odd.val[0]);
    rows[1] = vzip2q_f32(even.val[0], odd.val[0]);
    rows[2] = vzip1q_f32(even.val[1], odd.val[1]);
    rows[3] = vzip2q_f32(even.val[1], odd.val[1]);
}

enum { CODE_LANES = 16 };
INLINE vsum v_codes_zero(void) { return vdupq_n_s32(0); }

INLINE vsum v_codes_dot(vsum sum, const int8_t *codes, const int16_t *query) {
    int8x16_t narrow = vld1q_s8(codes);
    UNROLL
    for (int half = 0; half < 2; half++, query += CODE_LANES / 2) {
        int16x8_t wide = half ? vmovl_high_s8(narrow) : vmovl_s8(vget_low_s8(narrow)),
                  weights = vld1q_s16(query);
        sum = vmlal_high_s16(vmlal_s16(sum, vget_low_s16(wide), vget_low_s16(weights)), wide, weights);
    }
    return sum;
}

INLINE int32_t v_codes_total(vsum sum) { return vaddvq_s32(sum); }
