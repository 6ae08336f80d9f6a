/* Products with packed weights on AArch64, in place of product.c's plain ones.
 *
 * A word is one float or four bytes along the depth. Weights lie in strips of 16 columns, with four vectors
 * for each word. A tile of four rows loads four words of each row at once, and multiplies by lane. The signed
 * instructions see an input byte as 128 less, so an int8 strip ends with 128 times its columns' sums. */
#include "vector.h"

enum { ROWS = 4, VECTORS = SIMD_STRIP / LANES, WORD = 4, STEP = SIMD_STRIP * WORD };

/* The sums hold floats or integers. Weights and inputs hold floats or bytes. */
typedef int32x4_t sums_row[VECTORS];

/* A lane's number must be a literal. */
#define BY_LANE(lane, call, ...)                                                                             \
    ((lane) == 0   ? call(__VA_ARGS__, 0)                                                                    \
     : (lane) == 1 ? call(__VA_ARGS__, 1)                                                                    \
     : (lane) == 2 ? call(__VA_ARGS__, 2)                                                                    \
                   : call(__VA_ARGS__, 3))

/* With the intrinsics, GCC 12 loads each lane on its own, and copies and spills the sums. */
#define FMLA(sum, weights, in, lane)                                                                         \
    ({ __asm__ volatile("fmla %0.4s, %1.4s, %2.s[" #lane "]" : "+w"(sum) : "w"(weights), "w"(in)); })
#define SDOT(sum, weights, in, lane)                                                                         \
    ({ __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[" #lane "]" : "+w"(sum) : "w"(weights), "w"(in)); })

#ifdef __ARM_FEATURE_DOTPROD
/* [column][4] */
INLINE void interleave(int8_t *to, int8x16x4_t rows) { vst4q_s8(to, rows); }

INLINE void add_bytes(sums_row sums, const int8x16_t weights[VECTORS], int8x16_t in, int lane) {
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        BY_LANE(lane, SDOT, sums[v], weights[v], in);
}
#else
/* [2][column][2] */
INLINE void interleave(int8_t *to, int8x16x4_t rows) {
    vst2q_s8(to, ((int8x16x2_t){{rows.val[0], rows.val[1]}}));
    vst2q_s8(to + STEP / 2, ((int8x16x2_t){{rows.val[2], rows.val[3]}}));
}

#define PAIR(in, half, lane) (int8x16_t) vdupq_laneq_s16((int16x8_t)(in), 2 * (lane) + (half))

/* Two products fit 16 bits, as no weight is -128. */
INLINE void add_bytes(sums_row sums, const int8x16_t weights[VECTORS], int8x16_t in, int lane) {
    int8x16_t first = BY_LANE(lane, PAIR, in, 0), second = BY_LANE(lane, PAIR, in, 1);
    UNROLL
    for (size_t v = 0; v < VECTORS / 2; v++) {
        int16x8_t low = vmull_s8(vget_low_s8(weights[v]), vget_low_s8(first));
        int16x8_t high = vmull_high_s8(weights[v], first);
        low = vmlal_s8(low, vget_low_s8(weights[v + 2]), vget_low_s8(second));
        high = vmlal_high_s8(high, weights[v + 2], second);
        sums[2 * v] = vpadalq_s16(sums[2 * v], low);
        sums[2 * v + 1] = vpadalq_s16(sums[2 * v + 1], high);
    }
}
#endif

INLINE void add_floats(sums_row sums, const int8x16_t weights[VECTORS], int8x16_t in, int lane) {
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        BY_LANE(lane, FMLA, sums[v], weights[v], in);
}

INLINE void load_step(int8x16_t weights[VECTORS], const int8_t *from) {
    UNROLL
    for (size_t v = 0; v < VECTORS; v++)
        weights[v] = vld1q_s8(from + v * sizeof *weights);
}

/* Up to 16 bytes, then zeros. */
INLINE int8x16_t load_some(const int8_t *from, int count) {
    if (count >= 16)
        return vld1q_s8(from);
    int8_t some[16] = {0};
    memcpy(some, from, (size_t)count);
    return vld1q_s8(some);
}

static void pack_floats(float *to, const float *from, int depth, int columns, int left) {
    for (int k = 0; k < depth; k++, from += columns, to += SIMD_STRIP)
        if (left >= SIMD_STRIP)
            memcpy(to, from, STEP);
        else
            memcpy(memset(to, 0, STEP), from, sizeof(float) * left);
}

static void pack_bytes(int8_t *to, const int8_t *from, int depth, int columns, int left) {
    sums_row sums = {0};
    for (int k = 0; k < depth; k += WORD, to += STEP) {
        int8x16x4_t rows;
        int8x16_t weights[VECTORS];
        UNROLL
        for (int i = 0; i < WORD; i++)
            rows.val[i] = k + i < depth ? load_some(from + (size_t)(k + i) * columns, left) : vdupq_n_s8(0);
        interleave(to, rows);
        load_step(weights, to);
        add_bytes(sums, weights, vdupq_n_s8(1), 0);
    }
    for (size_t v = 0; v < VECTORS; v++)
        vst1q_s8(to + v * sizeof *sums, (int8x16_t)vshlq_n_s32(sums[v], 7));
}

static void pack(const simd_packed *to, const void *weights) {
    REQUIRE((to->type == SIMD_F32 || to->type == SIMD_U8) && to->depth > 0 && to->columns > 0);
    char *strip = to->data;
    for (int c = 0; c < to->columns; c += SIMD_STRIP, strip += simd_strip_bytes(to->type, to->depth))
        if (to->type == SIMD_U8)
            pack_bytes((int8_t *)strip, (const int8_t *)weights + c, to->depth, to->columns, to->columns - c);
        else
            pack_floats((float *)strip, (const float *)weights + c, to->depth, to->columns, to->columns - c);
}

/* `words` words of each row of `in`. */
INLINE void add_words(sums_row sums[ROWS], const int8_t *strip, int8x16_t in[ROWS], int rows, int words,
                      bool bytes) {
    UNROLL
    for (int r = 0; r < rows; r++)
        in[r] = bytes ? veorq_s8(in[r], vdupq_n_s8(INT8_MIN)) : in[r];
    UNROLL
    for (int lane = 0; lane < words; lane++) {
        int8x16_t weights[VECTORS];
        load_step(weights, strip + (size_t)lane * STEP);
        UNROLL
        for (int r = 0; r < rows; r++)
            if (bytes)
                add_bytes(sums[r], weights, in[r], lane);
            else
                add_floats(sums[r], weights, in[r], lane);
    }
}

/* The word at `from`, where `count` bytes remain. Those past the end meet weights of 0, so any will do. */
INLINE int8x16_t load_word(const int8_t *from, size_t count, bool bytes) {
    uint32_t word = 0;
    if (!bytes || count >= WORD)
        memcpy(&word, from, WORD);
    else
        word = (uint8_t)from[0] | (uint8_t)from[count / 2] << 8 | (uint8_t)from[count - 1] << 16;
    return (int8x16_t)(uint32x4_t){word};
}

/* A row of `in` has `length` bytes. The results go to `stride` words a row. */
INLINE void multiply_tile(const int8_t *strip, const int8_t *in, size_t length, int8_t *out, size_t stride,
                          int rows, bool bytes) {
    sums_row sums[ROWS];
    int8x16_t words[ROWS], start[VECTORS] = {0};
    if (bytes)
        load_step(start, strip + (length + WORD - 1) / WORD * STEP);
    UNROLL
    for (int i = 0; i < rows * VECTORS; i++)
        sums[i / VECTORS][i % VECTORS] = (int32x4_t)start[i % VECTORS];
    size_t at = 0;
    for (; at + sizeof *words <= length; at += sizeof *words, strip += LANES * STEP) {
        UNROLL
        for (int r = 0; r < rows; r++)
            words[r] = vld1q_s8(in + r * length + at);
        add_words(sums, strip, words, rows, LANES, bytes);
    }
    for (; at < length; at += WORD, strip += STEP) {
        UNROLL
        for (int r = 0; r < rows; r++)
            words[r] = load_word(in + r * length + at, length - at, bytes);
        add_words(sums, strip, words, rows, 1, bytes);
    }
    UNROLL
    for (int i = 0; i < rows * VECTORS; i++)
        vst1q_s8(out + (i / VECTORS * stride + i % VECTORS * LANES) * WORD,
                 (int8x16_t)sums[i / VECTORS][i % VECTORS]);
}

INLINE void multiply_strip(const int8_t *strip, const int8_t *in, size_t length, int8_t *out, size_t stride,
                           int rows, bool bytes) {
    for (; rows >= ROWS; rows -= ROWS, in += ROWS * length, out += ROWS * stride * WORD)
        multiply_tile(strip, in, length, out, stride, ROWS, bytes);
    for (; rows > 0; rows--, in += length, out += stride * WORD)
        multiply_tile(strip, in, length, out, stride, 1, bytes);
}

/* Apart from their caller, whose calls would take registers from the tile. */
__attribute__((noinline)) static void multiply_floats(const int8_t *strip, const int8_t *in, size_t length,
                                                      int8_t *out, size_t stride, int rows) {
    multiply_strip(strip, in, length, out, stride, rows, false);
}

__attribute__((noinline)) static void multiply_bytes(const int8_t *strip, const int8_t *in, size_t length,
                                                     int8_t *out, size_t stride, int rows) {
    multiply_strip(strip, in, length, out, stride, rows, true);
}

static void multiply(void *out, const void *in, int rows, const simd_packed *weights) {
    REQUIRE((weights->type == SIMD_F32 || weights->type == SIMD_U8) && rows >= 0 && out != in);
    __typeof__(&multiply_bytes) run = weights->type == SIMD_U8 ? multiply_bytes : multiply_floats;
    size_t length = weights->depth * simd_size(weights->type), columns = (size_t)weights->columns, c = 0;
    const int8_t *strip = weights->data;
    for (; c + SIMD_STRIP <= columns;
         c += SIMD_STRIP, strip += simd_strip_bytes(weights->type, weights->depth))
        run(strip, in, length, (int8_t *)out + c * WORD, columns, rows);
    for (int first = 0; c < columns && first < rows; first += ROWS) {
        int8_t whole[ROWS][STEP];
        int count = min_int(ROWS, rows - first);
        run(strip, (const int8_t *)in + first * length, length, *whole, SIMD_STRIP, count);
        for (int r = 0; r < count; r++)
            memcpy((int8_t *)out + ((first + r) * columns + c) * WORD, whole[r], (columns - c) * WORD);
    }
}

REGISTER(packed) {
    kernels->pack = pack;
    kernels->multiply = multiply;
}
