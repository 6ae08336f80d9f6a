/* Scaled dot-product attention for one head. The backward pass recomputes the weights. */
#include "vector.h"

/* This tier's own table, so that the checker compares whole tiers. */
static simd_kernels tier;

/* The scratch holds the weights, their gradient, a transposed matrix, and the products' own. */
static float *scratch_part(const simd_attention *h, float *scratch, int part) {
    size_t cells = (size_t)h->queries * h->keys;
    return part < 3     ? scratch + part * cells
           : h->rounded ? scratch + 2 * cells + (size_t)h->width * h->keys
                        : NULL;
}

/* y[queries][keys] = alpha * a b', through a transposed copy of b. */
static void against_rows(const simd_attention *h, float *y, const float *a, const float *b, float alpha,
                         float *scratch) {
    float *transposed = scratch_part(h, scratch, 2);
    tier.transpose(transposed, h->keys, b, h->stride, h->keys, h->width);
    tier.product(&(simd_product){.a = a,
                                 .b = transposed,
                                 .c = y,
                                 .a_row = h->stride,
                                 .a_step = 1,
                                 .b_row = h->keys,
                                 .c_row = h->keys,
                                 .rows = h->queries,
                                 .depth = h->width,
                                 .columns = h->keys,
                                 .alpha = alpha,
                                 .rounded = scratch_part(h, scratch, 3)});
}

/* y[queries] = alpha * weights b, or y[keys] = alpha * weights' b. */
static void mix_rows(const simd_attention *h, float *y, const float *weights, bool by_key, const float *b,
                     float alpha, float *scratch) {
    tier.product(&(simd_product){.a = weights,
                                 .b = b,
                                 .c = y,
                                 .a_row = by_key ? 1 : h->keys,
                                 .a_step = by_key ? h->keys : 1,
                                 .b_row = h->stride,
                                 .c_row = h->stride,
                                 .rows = by_key ? h->keys : h->queries,
                                 .depth = by_key ? h->queries : h->keys,
                                 .columns = h->width,
                                 .alpha = alpha,
                                 .rounded = scratch_part(h, scratch, 3)});
}

INLINE vf exponentiate(float *scores, vf top, int left) {
    vf weight = v_pad(v_exp(v_min(v_zero(), v_sub(v_load(scores, left), top))), 0, left);
    v_store(scores, weight, left);
    return weight;
}

static void attention_weights(const simd_attention *h, float *weights) {
    REQUIRE(h->queries > 0 && h->keys > 0 && h->width > 0 && h->stride >= (size_t)h->width);
    against_rows(h, weights, h->query, h->key, h->scale, weights);
    for (int q = 0; q < h->queries; q++, weights += h->keys) {
        vf top = v_set(-INFINITY), total = v_zero();
        WHOLE_THEN_TAIL(k, left, h->keys,
                        top = v_max(top, v_pad(v_load(weights + k, left), -INFINITY, left)));
        top = v_set(v_largest(top));
        WHOLE_THEN_TAIL(k, left, h->keys, total = v_add(total, exponentiate(weights + k, top, left)));
        vf share = v_set(1 / v_sum(total));
        WHOLE_THEN_TAIL(k, left, h->keys,
                        v_store(weights + k, v_mul(v_load(weights + k, left), share), left));
    }
}

static void attention(const simd_attention *h, float *scratch) {
    REQUIRE(h->query && h->key && h->value && h->output);
    attention_weights(h, scratch);
    mix_rows(h, h->output, scratch, false, h->value, 1, scratch);
}

static void attention_backward(const simd_attention *h, float *scratch) {
    REQUIRE(h->d_output && h->d_query && h->d_key && h->d_value);
    size_t cells = (size_t)h->queries * h->keys;
    float *weights = scratch, *d_scores = scratch_part(h, scratch, 1);
    attention_weights(h, weights);
    mix_rows(h, h->d_value, weights, true, h->d_output, 1, scratch);
    against_rows(h, d_scores, h->d_output, h->value, 1, scratch);
    for (size_t row = 0; row < cells; row += h->keys) {
        vf mean = v_set(tier.dot(weights + row, d_scores + row, h->keys));
        EACH_VECTOR(k, left, h->keys) {
            float *cell = d_scores + row + k;
            v_store(cell, v_mul(v_load(weights + row + k, left), v_sub(v_load(cell, left), mean)), left);
        }
    }
    mix_rows(h, h->d_query, d_scores, false, h->key, h->scale, scratch);
    mix_rows(h, h->d_key, d_scores, true, h->query, h->scale, scratch);
}

/* Runs after the families that it builds on. */
REGISTER(attention) {
    kernels->attention = attention;
    kernels->attention_backward = attention_backward;
    tier = *kernels;
}
