/* One lane of plain C: the definition that the other tiers are checked against. */
enum { LANES = 1, TILE_VECTORS = 2 };
typedef float vf;
typedef bool vmask;
typedef int32_t vsum;

INLINE vf v_set(float x) { return x; }
INLINE vf v_add(vf a, vf b) { return a + b; }
INLINE vf v_sub(vf a, vf b) { return a - b; }
INLINE vf v_mul(vf a, vf b) { return a * b; }
INLINE vf v_div(vf a, vf b) { return a / b; }
INLINE vf v_fma(vf a, vf b, vf c) { return a * b + c; }
/* Both give b when it is NaN. */
INLINE vf v_max(vf a, vf b) { return a > b ? a : b; }
INLINE vf v_min(vf a, vf b) { return a < b ? a : b; }
INLINE vf v_sqrt(vf x) { return sqrtf(x); }
INLINE vf v_floor(vf x) { return floorf(x); }
/* x * 2^power, for a whole power from -126 to 127. */
INLINE vf v_scale_by_power(vf x, vf power) { return isnan(power) ? power : ldexpf(x, (int)power); }

INLINE vmask v_less(vf a, vf b) { return a < b; }
INLINE vmask v_at_most(vf a, vf b) { return a <= b; }
INLINE vmask v_equal(vf a, vf b) { return a == b; }
INLINE vf v_select(vmask mask, vf yes, vf no) { return mask ? yes : no; }
/* Adds 1 where the mask holds. */
INLINE vf v_count(vf x, vmask mask) { return mask ? x + 1 : x; }
/* Bit i is lane i. */
INLINE unsigned v_bits(vmask mask) { return mask; }
INLINE float v_sum(vf x) { return x; }
INLINE float v_largest(vf x) { return x; }

INLINE vf v_load_whole(const void *from, simd_type type) {
    float x;
    int32_t whole;
    uint16_t half;
    uint32_t bits;
    switch (type) {
    case SIMD_U8:
        return *(const uint8_t *)from;
    case SIMD_S32:
        memcpy(&whole, from, 4);
        return (float)whole;
    case SIMD_BF16:
        memcpy(&half, from, 2);
        bits = (uint32_t)half << 16;
        memcpy(&x, &bits, 4);
        return x;
    default:
        memcpy(&x, from, 4);
        return x;
    }
}

INLINE void v_store_whole(void *to, simd_type type, vf x) {
    uint32_t bits;
    memcpy(&bits, &x, 4);
    uint16_t half = (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    if (type == SIMD_U8)
        *(uint8_t *)to = (uint8_t)lrintf(v_min(v_max(x, 0), 255));
    else if (type == SIMD_BF16)
        memcpy(to, &half, 2);
    else
        memcpy(to, &x, 4);
}

/* rows[i][j] becomes rows[j][i]. */
INLINE void v_transpose(vf rows[LANES]) { (void)rows; }

/* Sums of products of 8-bit codes and 16-bit weights, CODE_LANES at a time. */
enum { CODE_LANES = 1 };
INLINE vsum v_codes_zero(void) { return 0; }
INLINE vsum v_codes_dot(vsum sum, const int8_t *codes, const int16_t *query) { return sum + *codes * *query; }
INLINE int32_t v_codes_total(vsum sum) { return sum; }
