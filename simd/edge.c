/* EdgeConv's gathers, with no edge tensor where a maximum follows, and the sparse gradient of a maximum. */
#include "vector.h"

enum { WIDE = 2 };   /* vectors a pass over the neighbours */
enum { BLOCK = 32 }; /* points whose moments are summed as floats */

INLINE const float *own_half(const simd_edges *e, size_t point) { return e->halves + point * 2 * e->width; }
INLINE const float *far_half(const simd_edges *e, size_t point) { return own_half(e, point) + e->width; }

/* A neighbour's place must fit a byte. */
INLINE bool is_run_of_points(const simd_edges *e) {
    return e->first >= 0 && e->count >= 0 && e->width > 0 && e->k > 0 && e->k <= 256;
}

/* In training a cloud comes from memory, where reading it in order is far quicker than by its edges. */
INLINE void fetch_far_halves(const simd_edges *e) {
    for (size_t i = e->first; i < (size_t)e->first + e->count; i++)
        for (size_t byte = 0; byte < sizeof(float) * e->width; byte += 64)
            v_prefetch_far(far_half(e, i), byte);
}

INLINE void extreme_columns(simd_edges e, int first, int end, int c, const float *sign, float *extreme,
                            uint8_t *chosen, double *totals) {
    vf signs[WIDE], origin[WIDE], sum[WIDE], square[WIDE];
    UNROLL
    for (int v = 0, at = c; v < WIDE; v++, at += LANES) {
        signs[v] = v_load(sign + at, e.width - at);
        origin[v] = v_add(v_load(own_half(&e, first) + at, e.width - at),
                          v_load(far_half(&e, first) + at, e.width - at));
        sum[v] = square[v] = v_zero();
    }
    for (size_t i = first; i < (size_t)end; i++) {
        vf own[WIDE], top[WIDE], place[WIDE];
        UNROLL
        for (int v = 0, at = c; v < WIDE; v++, at += LANES) {
            own[v] = v_load(own_half(&e, i) + at, e.width - at);
            v_prefetch(own_half(&e, i) + at, sizeof(float) * BLOCK * 2 * e.width);
            v_prefetch(extreme + i * e.width + at, sizeof(float) * BLOCK * e.width);
            top[v] = v_set(-INFINITY);
            place[v] = v_zero();
        }
        for (int n = 0; n < e.k; n++) {
            const float *far = far_half(&e, e.neighbours[i * e.k + n]);
            UNROLL
            for (int v = 0, at = c; v < WIDE; v++, at += LANES) {
                vf b = v_load(far + at, e.width - at), signed_b = v_mul(signs[v], b);
                if (chosen) {
                    vf distance = v_add(v_sub(own[v], origin[v]), b);
                    sum[v] = v_add(sum[v], distance);
                    square[v] = v_fma(distance, distance, square[v]);
                    place[v] = v_select(v_less(top[v], signed_b), v_set((float)n), place[v]);
                }
                top[v] = v_max(top[v], signed_b);
            }
        }
        UNROLL
        for (int v = 0, at = c; v < WIDE; v++, at += LANES) {
            v_store(extreme + i * e.width + at, v_fma(signs[v], top[v], own[v]), e.width - at);
            if (chosen)
                v_store_as(chosen, i * e.width + at, SIMD_U8, place[v], e.width - at);
        }
    }
    if (!chosen)
        return;
    UNROLL
    for (int v = 0, at = c; v < WIDE; v++, at += LANES)
        v_add_moments(totals + at, totals + e.width + at, origin[v], sum[v], square[v],
                      (double)(end - first) * e.k, e.width - at);
}

static void edge_extreme(const simd_edges *e, const float *sign, float *extreme, uint8_t *chosen,
                         double *totals) {
    REQUIRE(is_run_of_points(e) && sign && (!chosen || totals));
    if (chosen)
        fetch_far_halves(e);
    for (int first = e->first, end = first + e->count; first < end; first += BLOCK)
        for (int c = 0; c < e->width; c += WIDE * LANES)
            chosen ? extreme_columns(*e, first, min_int(first + BLOCK, end), c, sign, extreme, chosen, totals)
                   : extreme_columns(*e, first, min_int(first + BLOCK, end), c, sign, extreme, NULL, NULL);
}

static void edge_extreme_backward(const simd_edges *edges, const float *dy, const uint8_t *chosen,
                                  const simd_norm_slopes *slopes, float *d_halves) {
    REQUIRE(is_run_of_points(edges) && chosen && slopes->offset && slopes->slope);
    simd_edges e = *edges;
    size_t ahead = 8 * sizeof(float) * e.width, end = (size_t)e.first + e.count;
    fetch_far_halves(&e);
    for (size_t i = e.first; i < end; i++)
        EACH_VECTOR(c, left, e.width) {
            v_prefetch(own_half(&e, i) + c, 2 * ahead);
            v_prefetch(d_halves + 2 * i * e.width + c, 2 * ahead);
            v_prefetch(dy + i * e.width + c, ahead);
            v_prefetch(chosen + i * e.width + c, ahead / 2);
            vf slope = v_load(slopes->slope + c, left), own = v_zero();
            vf common = v_fma(slope, v_load(own_half(&e, i) + c, left), v_load(slopes->offset + c, left));
            vf winning = v_add(v_load(dy + i * e.width + c, left), common);
            vf place = v_load_as(chosen, i * e.width + c, SIMD_U8, left);
            for (int n = 0; n < e.k; n++) {
                size_t far = (size_t)(2 * e.neighbours[i * e.k + n] + 1) * e.width + c;
                if (ASKS_AHEAD) {
                    const int32_t *next = e.neighbours + (i + 1 < end ? i + 1 : i) * e.k;
                    size_t soon = (size_t)(2 * next[n] + 1) * e.width + c;
                    v_prefetch(e.halves + soon, 0);
                    v_prefetch(d_halves + soon, 0);
                }
                vf edge = v_fma(slope, v_load(e.halves + far, left),
                                v_select(v_equal(place, v_set((float)n)), winning, common));
                own = v_add(own, edge);
                v_add_to(d_halves + far, edge, left);
            }
            v_add_to(d_halves + 2 * i * e.width + c, own, left);
        }
}

static void edge_sum(const simd_edges *edges, simd_rows y, const simd_epilogue *epilogue) {
    REQUIRE(is_run_of_points(edges) && is_storable(y.type));
    REQUIRE(!epilogue->residual.data && epilogue->activation != SIMD_GELU);
    simd_edges e = *edges;
    vf floor = v_set(epilogue->activation == SIMD_RELU ? 0 : -INFINITY);
    for (size_t i = e.first; i < (size_t)e.first + e.count; i++)
        EACH_VECTOR(c, left, e.width) {
            vf scale = v_load_or(epilogue->scale, c, 1, left);
            vf own = v_fma(v_load(own_half(&e, i) + c, left), scale, v_load_or(epilogue->shift, c, 0, left));
            for (size_t edge = i * e.k; edge < (i + 1) * e.k; edge++)
                v_put(y, edge, c,
                      v_max(floor, v_fma(v_load(far_half(&e, e.neighbours[edge]) + c, left), scale, own)),
                      left);
        }
}

static void edge_sum_backward(const simd_edges *edges, simd_rows dy, float *d_halves) {
    REQUIRE(is_run_of_points(edges) && is_real(dy.type));
    simd_edges e = *edges;
    for (size_t i = e.first; i < (size_t)e.first + e.count; i++)
        EACH_VECTOR(c, left, e.width) {
            vf own = v_zero();
            for (size_t edge = i * e.k; edge < (i + 1) * e.k; edge++) {
                vf gradient = v_get(dy, edge, c, left);
                v_prefetch(simd_address(dy, edge, c), 8192);
                own = v_add(own, gradient);
                v_add_to(d_halves + (size_t)(2 * e.neighbours[edge] + 1) * e.width + c, gradient, left);
            }
            v_add_to(d_halves + 2 * i * e.width + c, own, left);
        }
}

static void sparse_backward(float *dx, float *d_weight, simd_rows x, const float *weight,
                            const float *gradient, const float *where, int columns, int depth) {
    REQUIRE(dx && d_weight && columns >= 0 && depth > 0);
    EACH_VECTOR(first, columns_left, columns) {
        unsigned zeros = v_bits(v_equal(v_load(gradient + first, columns_left), v_zero()));
        for (unsigned bits = ~zeros & ((1U << LANES) - 1); bits; bits &= bits - 1) {
            size_t column = (size_t)first + __builtin_ctz(bits), row = (size_t)(int)where[column];
            vf g = v_set(gradient[column]);
            EACH_VECTOR(c, left, depth) {
                float *to_input = dx + row * depth + c, *to_weight = d_weight + column * depth + c;
                v_store(to_input, v_fma(g, v_load(weight + column * depth + c, left), v_load(to_input, left)),
                        left);
                v_store(to_weight, v_fma(g, v_get(x, row, c, left), v_load(to_weight, left)), left);
            }
        }
    }
}

REGISTER(edge) {
    kernels->edge_extreme = edge_extreme;
    kernels->edge_extreme_backward = edge_extreme_backward;
    kernels->edge_sum = edge_sum;
    kernels->edge_sum_backward = edge_sum_backward;
    kernels->sparse_backward = sparse_backward;
}
