/* One head of attention, in inference. Keys and values are laid out once; then a tile of queries at a time
 * goes through both products, so its scores never leave the first cache. A word is a float, or with `pairs`
 * two bf16 numbers that are neighbours along a product's depth. */
#include "tile.h"

#ifdef HAS_PAIRS
static const bool has_pairs = true;
#else
static const bool has_pairs = false;
#define v_pair_neighbours(first, second) (first)
#define v_pair_lanes(low, high) (low)
#endif

typedef struct {
    int words, key_words;      /* along the width, and along the keys */
    size_t key_row, value_row; /* strides, of whole vectors */
    float *keys, *values;      /* [words][key_row] and [key_words][value_row] */
    float *scores, *rows;      /* [TILE_ROWS][key_row], and [TILE_ROWS][value_row] for queries and results */
} head_layout;

INLINE head_layout lay_out(const simd_head *h, float *scratch, bool pairs) {
    head_layout l = {.words = pairs ? h->width / 2 : h->width,
                     .key_words = pairs ? (h->keys + 1) / 2 : h->keys,
                     .key_row = (size_t)(h->keys + LANES - 1) / LANES * LANES,
                     .value_row = (size_t)(h->width + LANES - 1) / LANES * LANES,
                     .keys = scratch};
    l.values = l.keys + l.words * l.key_row;
    l.scores = l.values + l.key_words * l.value_row;
    l.rows = l.scores + TILE_ROWS * l.key_row;
    return l;
}

INLINE vf load_words(simd_rows x, int row, int word, int left, bool pairs) {
    return pairs ? v_load_as(simd_address(x, row, 0), word, SIMD_F32, left) : v_get(x, row, word, left);
}

INLINE void arrange_keys(const simd_head *h, const head_layout *l, bool pairs) {
    EACH_VECTOR(key, keys_left, h->keys)
        EACH_VECTOR(word, left, l->words) {
            vf block[LANES];
            UNROLL
            for (int i = 0; i < LANES; i++)
                block[i] = i < keys_left ? load_words(h->key, key + i, word, left, pairs) : v_zero();
            v_transpose(block);
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (i < left)
                    v_store(l->keys + (word + i) * l->key_row + key, block[i], LANES);
        }
}

INLINE void arrange_values(const simd_head *h, const head_layout *l, bool pairs) {
    for (int word = 0; word < l->key_words; word++)
        EACH_VECTOR(c, left, h->width) {
            int key = pairs ? 2 * word : word;
            vf value = v_get(h->value, key, c, left);
            if (pairs)
                value = v_pair_lanes(value, key + 1 < h->keys ? v_get(h->value, key + 1, c, left) : v_zero());
            v_store(l->values + word * l->value_row + c, value, LANES);
        }
}

/* y[TILE_ROWS][vectors * LANES] = a b, for dense rows of a. */
INLINE void multiply_tile(float *y, size_t y_row, const float *a, size_t a_row, const float *b, int depth,
                          int vectors, bool pairs) {
    const float *rows[TILE_ROWS];
    vf sums[TILE_ROWS][TILE_VECTORS];
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        rows[r] = a + r * a_row;
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[r][v] = v_zero();
    }
    tile_multiply(sums, rows, 1, b, y_row, depth, TILE_COLUMNS, vectors, pairs);
    UNROLL
    for (int r = 0; r < TILE_ROWS; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            v_store(y + r * y_row + (size_t)v * LANES, sums[r][v], LANES);
    }
}

/* y[TILE_ROWS][columns] = a b[depth][columns], for whole vectors. A lone one would wait for its own sums, so
 * five are done as three and two. */
INLINE void multiply_rows(float *y, size_t columns, const float *a, size_t a_row, const float *b, int depth,
                          bool pairs) {
    for (size_t done = 0, vectors; done < columns; done += vectors * LANES) {
        size_t left = (columns - done) / LANES;
        vectors = left == 5 && TILE_VECTORS == 4 ? 3 : left < TILE_VECTORS ? left : TILE_VECTORS;
        if (vectors == TILE_VECTORS)
            multiply_tile(y + done, columns, a, a_row, b + done, depth, TILE_VECTORS, pairs);
        else if (vectors == 1)
            multiply_tile(y + done, columns, a, a_row, b + done, depth, 1, pairs);
        else if (vectors == 2)
            multiply_tile(y + done, columns, a, a_row, b + done, depth, 2, pairs);
        else
            multiply_tile(y + done, columns, a, a_row, b + done, depth, TILE_VECTORS - 1, pairs);
    }
}

/* Apart from its caller, whose constants would take registers from the tile. */
__attribute__((noinline)) static void multiply(float *y, size_t columns, const float *a, size_t a_row,
                                               const float *b, int depth, bool pairs) {
    if (has_pairs && pairs)
        multiply_rows(y, columns, a, a_row, b, depth, true);
    else
        multiply_rows(y, columns, a, a_row, b, depth, false);
}

/* 2^x within 1e-4, for x <= 0. */
INLINE vf rough_exp2(vf x) {
    x = v_max(v_set(-125), x);
    vf power = v_floor(x), r = v_sub(x, power);
    vf p = v_fma(v_fma(v_set(0.07802487F), r, v_set(0.22606768F)), r, v_set(0.69583279F));
    return v_scale_by_power(v_fma(p, r, v_set(0.99992536F)), power);
}

INLINE vf weight_of(const float *scores, vf scale, vf shift, int left, bool pairs) {
    vf exponent = v_fma(v_load(scores, left), scale, shift);
    return v_pad(pairs ? rough_exp2(exponent) : v_exp(exponent), 0, left);
}

/* Replaces two vectors of scores, from `key` on, with the words of their weights. Returns their sum. */
INLINE vf weigh_two(float *scores, int key, vf scale, vf shift, int left, bool pairs) {
    vf first = weight_of(scores + key, scale, shift, left, pairs);
    vf second = left > LANES ? weight_of(scores + key + LANES, scale, shift, left - LANES, pairs) : v_zero();
    if (pairs) {
        v_store(scores + key / 2, v_pair_neighbours(first, second), LANES);
    } else {
        v_store(scores + key, first, left);
        v_store(scores + key + LANES, second, left - LANES);
    }
    return v_add(first, second);
}

/* A softmax for each row, whose division is left to `shares`. */
INLINE void weigh(const simd_head *h, const head_layout *l, float shares[TILE_ROWS], bool pairs) {
    float scale = pairs ? h->scale * 1.44269504F : h->scale, tops[TILE_ROWS];
    for (int r = 0; r < TILE_ROWS; r++) {
        const float *scores = l->scores + r * l->key_row;
        vf top = v_set(-INFINITY);
        WHOLE_THEN_TAIL(k, left, h->keys, top = v_max(top, v_pad(v_load(scores + k, left), -INFINITY, left)));
        tops[r] = v_largest(top);
    }
    for (int r = 0; r < TILE_ROWS; r++) {
        float *scores = l->scores + r * l->key_row;
        vf total = v_zero(), shift = v_set(-tops[r] * scale);
        int key = 0;
        for (; key + 2 * LANES <= h->keys; key += 2 * LANES)
            total = v_add(total, weigh_two(scores, key, v_set(scale), shift, 2 * LANES, pairs));
        if (key < h->keys)
            total = v_add(total, weigh_two(scores, key, v_set(scale), shift, h->keys - key, pairs));
        shares[r] = 1 / v_sum(total);
    }
}

/* The next head's part of a row follows this one's, too far from the last for the CPU to foresee. */
INLINE void prefetch_next_head(const simd_head *h, int row) {
    size_t bytes = h->width * simd_size(h->query.type);
    for (size_t ahead = bytes; ahead < 2 * bytes && row < h->keys; ahead += 64) {
        v_prefetch(simd_address(h->key, row, 0), ahead);
        v_prefetch(simd_address(h->value, row, 0), ahead);
    }
}

INLINE void attend_in(simd_head h, simd_type type, float *scratch, bool pairs) {
    h.query.type = h.key.type = h.value.type = h.output.type = type;
    head_layout l = lay_out(&h, scratch, pairs);
    arrange_keys(&h, &l, pairs);
    arrange_values(&h, &l, pairs);
    for (int first = 0; first < h.queries; first += TILE_ROWS) {
        float shares[TILE_ROWS];
        for (int r = 0; r < TILE_ROWS; r++) {
            int row = min_int(first + r, h.queries - 1);
            WHOLE_THEN_TAIL(word, left, l.words, {
                v_store(l.rows + r * l.value_row + word, load_words(h.query, row, word, left, pairs), LANES);
                v_prefetch(simd_address(h.query, row, 0),
                           TILE_ROWS * h.query.stride * simd_size(type) + word * sizeof(float));
            });
            prefetch_next_head(&h, row);
        }
        multiply(l.scores, l.key_row, l.rows, l.value_row, l.keys, l.words, pairs);
        weigh(&h, &l, shares, pairs);
        multiply(l.rows, l.value_row, l.scores, l.key_row, l.values, l.key_words, pairs);
        for (int r = 0; r < min_int(TILE_ROWS, h.queries - first); r++)
            WHOLE_THEN_TAIL(c, left, h.width,
                            v_put(h.output, first + r, c,
                                  v_mul(v_load(l.rows + r * l.value_row + c, LANES), v_set(shares[r])),
                                  left));
    }
}

static void attend(const simd_head *h, float *scratch) {
    simd_type type = h->query.type;
    REQUIRE(is_real(type) && h->key.type == type && h->value.type == type && h->output.type == type);
    REQUIRE(h->queries > 0 && h->keys > 0 && h->width > 0 && h->width % 2 == 0 && h->scale > 0);
    if (type == SIMD_F32)
        attend_in(*h, SIMD_F32, scratch, false);
    else
        attend_in(*h, SIMD_BF16, scratch, has_pairs);
}

REGISTER(head) { kernels->attend = attend; }
