/* Rows as 8-bit codes with a range of their own, and the products of such codes.
 *
 * A transformer's rows have a few huge channels, which would leave the others hardly any codes. Mixing
 * spreads each over 16, and the weights are mixed alike, so that the product stays the same. */
#include "vector.h"

enum { PIECES = SIMD_MIXED_PIECES };

/* The vector at column `c` of each piece. */
INLINE void load_mixed(vf pieces[PIECES], simd_rows x, int row, int piece, int c, int left) {
    UNROLL
    for (int i = 0; i < PIECES; i++)
        pieces[i] = v_get(x, row, (size_t)i * piece + c, left);
    UNROLL
    for (int stage = 0; stage < 4; stage++) {
        UNROLL
        for (int i = 0; i < PIECES; i++) {
            int other = i ^ 1 << stage;
            vf a = pieces[i], b = pieces[other];
            if (i < other) {
                pieces[i] = v_add(a, b);
                pieces[other] = v_sub(a, b);
            }
        }
    }
}

/* Also widens [low, high] to hold the results. */
INLINE void mix_vectors(simd_rows y, simd_rows x, int piece, int c, int left, vf *low, vf *high) {
    vf pieces[PIECES], least[2] = {*low, *low}, most[2] = {*high, *high};
    load_mixed(pieces, x, 0, piece, c, left);
    UNROLL
    for (int i = 0; i < PIECES; i++) {
        v_put(y, 0, (size_t)i * piece + c, pieces[i], left);
        least[i % 2] = v_min(least[i % 2], pieces[i]);
        most[i % 2] = v_max(most[i % 2], pieces[i]);
    }
    *low = v_min(least[0], least[1]);
    *high = v_max(most[0], most[1]);
}

static void mix(simd_rows y, simd_rows x, int rows, int width) {
    REQUIRE(is_real(y.type) && is_real(x.type) && rows >= 0 && width % PIECES == 0);
    vf low = v_zero(), high = v_zero();
    for (int r = 0; r < rows; r++)
        EACH_VECTOR(c, left, width / PIECES)
            mix_vectors(simd_at(y, r, 0), simd_at(x, r, 0), width / PIECES, c, left, &low, &high);
}

/* The range includes 0, which is what the lanes past the end hold. */
INLINE simd_coding code_row(uint8_t *codes, simd_rows x, int width, int top, float *mixed) {
    vf low = v_zero(), high = v_zero();
    WHOLE_THEN_TAIL(c, left, width / PIECES,
                    mix_vectors(simd_floats(mixed, 0), x, width / PIECES, c, left, &low, &high));
    float least = -v_largest(v_sub(v_zero(), low)), span = v_largest(high) - least + 1e-30F;
    vf scale = v_set((float)top / span), shift = v_set(-least * ((float)top / span));
    WHOLE_THEN_TAIL(c, left, width,
                    v_store_as(codes, c, SIMD_U8, v_fma(v_load(mixed + c, left), scale, shift), left));
    return (simd_coding){least, span / (float)top};
}

static void mix_and_code(simd_rows codes, simd_coding *codings, simd_rows x, int rows, int width, int top,
                         float *scratch) {
    REQUIRE(codes.type == SIMD_U8 && is_real(x.type) && width % PIECES == 0 && top > 0 && top <= UINT8_MAX);
    for (int r = 0; r < rows; r++) {
        uint8_t *to = simd_address(codes, r, 0);
        void *from = simd_address(x, r, 0);
        codings[r] = x.type == SIMD_F32 ? code_row(to, (simd_rows){from, 0, SIMD_F32}, width, top, scratch)
                                        : code_row(to, (simd_rows){from, 0, SIMD_BF16}, width, top, scratch);
    }
}

typedef enum { PLAIN, WITH_GELU, WITH_RESIDUAL } ending;

INLINE vf decoded(const simd_coded_sums *in, const simd_epilogue *e, vf low, vf step, int r, int c, int left,
                  ending form) {
    vf sum = v_load_as(in->sums.data, r * in->sums.stride + c, SIMD_S32, left);
    vf value = v_fma(sum, step, v_mul(v_load(in->totals + c, left), low));
    value = v_fma(value, v_load(e->scale + c, left), v_load(e->shift + c, left));
    if (form == WITH_RESIDUAL)
        return v_add(value, v_load_as(e->residual.data, r * e->residual.stride + c, SIMD_F32, left));
    return form == WITH_GELU ? v_rough_gelu(value, SIMD_TANH_GELU) : value;
}

INLINE void decode_rows(simd_rows y, simd_type type, simd_coded_sums in, simd_epilogue e, ending form) {
    y.type = type;
    for (int r = 0; r < in.rows; r++) {
        vf low = v_set(in.codings[r].low), step = v_set(in.codings[r].step);
        WHOLE_THEN_TAIL(c, left, in.width,
                        v_put(y, r, c, decoded(&in, &e, low, step, r, c, left, form), left));
    }
}

INLINE void decode_typed(simd_rows y, simd_type type, const simd_coded_sums *in, const simd_epilogue *e) {
    if (e->residual.data)
        decode_rows(y, type, *in, *e, WITH_RESIDUAL);
    else if (e->activation == SIMD_TANH_GELU)
        decode_rows(y, type, *in, *e, WITH_GELU);
    else
        decode_rows(y, type, *in, *e, PLAIN);
}

static void decode_sums(simd_rows y, const simd_coded_sums *in, const simd_epilogue *e) {
    REQUIRE(is_real(y.type) && in->sums.type == SIMD_S32 && e->scale && e->shift);
    REQUIRE(e->residual.data ? e->residual.type == SIMD_F32 && e->activation == SIMD_IDENTITY
                             : e->activation == SIMD_IDENTITY || e->activation == SIMD_TANH_GELU);
    if (y.type == SIMD_F32)
        decode_typed(y, SIMD_F32, in, e);
    else
        decode_typed(y, SIMD_BF16, in, e);
}

REGISTER(coding) {
    kernels->mix = mix;
    kernels->mix_and_code = mix_and_code;
    kernels->decode_sums = decode_sums;
}
