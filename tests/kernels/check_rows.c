/* Scenarios for the kernels that work on matrices. */
#include "checker.h"

#include <string.h>

/* Longer than the blocks and strips in which the kernels sum, but seldom both at once. */
static void draw_extent(probe *p, int *rows, int *width) {
    int form = draw_choice(p, 4);
    *rows = draw_size(p, form == 1 ? 600 : form == 2 ? 5 : 32);
    *width = draw_size(p, form == 1 ? 20 : form == 2 ? 1100 : 128);
}

static void affine(probe *p) {
    int rows = draw_size(p, 8), width = draw_size(p, 128);
    for (int pair = p->timing ? 0 : 11; pair >= 0; pair--) {
        simd_epilogue epilogue = {.activation = (simd_activation)draw_choice(p, 4)};
        epilogue.scale = draw_floats_or_null(p, width);
        epilogue.shift = draw_floats_or_null(p, width);
        if (draw_choice(p, 2))
            epilogue.residual = draw_rows(p, rows, width, draw_type(p, SIMD_BF16), EXACT);
        bool copies = draw_choice(p, 4) == 3;
        simd_rows x = draw_rows(p, rows, width, (simd_type)(pair / 3), EXACT);
        simd_rows y = draw_rows(p, rows, width, (simd_type)(pair % 3), copies ? EXACT : ROUNDING);
        CALL(p, affine, y, x, rows, width, copies ? NULL : &epilogue);
    }
}

static void activation_backward(probe *p) {
    int rows = draw_size(p, 8), width = draw_size(p, 128);
    simd_activation activation = (simd_activation)(SIMD_GELU - draw_choice(p, 3));
    simd_rows dy = draw_rows(p, rows, width, draw_type(p, SIMD_BF16), EXACT);
    simd_rows kept = draw_rows(p, rows, width, draw_type(p, SIMD_BF16), EXACT);
    simd_rows dx = draw_rows(p, rows, width, dy.type, activation == SIMD_GELU ? ROUNDING : EXACT);
    CALL(p, activation_backward, dx, dy, kept, rows, width, activation);
}

static void weighted_sum(probe *p) {
    int rows = draw_size(p, 12), width = draw_size(p, 256);
    simd_rows x = draw_rows(p, rows, width, draw_type(p, SIMD_S32), EXACT);
    simd_rows y = draw_rows(p, 1, width, draw_type(p, SIMD_U8), ROUNDING);
    float *weights = draw_floats_or_null(p, rows);
    CALL(p, weighted_sum, y, x, rows, width, weights, 0.3F);
}

static void transpose(probe *p) {
    int rows = draw_size(p, 64), width = draw_size(p, 64);
    simd_rows x = draw_rows(p, rows, width, SIMD_F32, EXACT), y = draw_rows(p, width, rows, SIMD_F32, EXACT);
    CALL(p, transpose, y.data, y.stride, x.data, x.stride, rows, width);
}

static void extremes(probe *p) {
    int rows = draw_size(p, 32), width = draw_size(p, 128), first = 7 * draw_choice(p, 2);
    simd_rows x = draw_rows(p, rows, width, draw_type(p, SIMD_S32), EXACT);
    float *low = draw_floats(p, width, EXACT), *high = draw_floats(p, width, EXACT);
    CALL(p, column_range, x, rows, width, low, high);
    float *sign = draw_choice(p, 4) == 3 ? NULL : draw_signs(p, width);
    float *best = draw_floats(p, width, EXACT), *where = draw_floats_or_null(p, width);
    CALL(p, column_extreme, x, rows, width, sign, first, best, where);
}

static void updates(probe *p) {
    int count = draw_size(p, 1024);
    simd_update update = {0.01F, 0.05F, 0.9F, 0.999F, 0.19F, 0.002F, draw_choice(p, 2)};
    float *weight = draw_floats(p, count, ROUNDING), *first = draw_floats(p, count, ROUNDING);
    float *second = draw_floats(p, count, ROUNDING), *gradient = draw_floats(p, count, EXACT);
    for (int i = 0; i < count; i++)
        second[i] *= second[i];
    uint64_t mode = simd_flush_subnormals(); /* repeated steps decay toward zero */
    CALL(p, sgd, weight, gradient, first, count, &update);
    gradient = draw_floats(p, count, EXACT);
    CALL(p, adamw, weight, gradient, first, second, count, &update);
    simd_restore_subnormals(mode);
}

static void moments(probe *p) {
    int rows, width;
    draw_extent(p, &rows, &width);
    simd_rows x = draw_rows(p, rows, width, draw_type(p, SIMD_BF16), EXACT);
    double *totals = draw_totals(p, 2 * width + 3);
    CALL(p, moments, x, rows, width, totals, width + 3);
}

static void norm_backward(probe *p) {
    simd_norm_gradient in = {.relu = draw_choice(p, 3) < 2};
    draw_extent(p, &in.rows, &in.width);
    simd_type type = draw_type(p, SIMD_BF16);
    in.dy = draw_rows(p, in.rows, in.width, type, EXACT);
    in.z = draw_rows(p, in.rows, in.width, type, EXACT);
    if (draw_choice(p, 2))
        in.y = draw_rows(p, in.rows, in.width, type, EXACT);
    in.scale = draw_signs(p, in.width); /* exact products, so that every tier gates alike */
    in.shift = draw_floats(p, in.width, EXACT);
    double *totals = draw_totals(p, 2 * in.width);
    CALL(p, norm_gradient_sums, &in, in.shift, totals);
    simd_norm_slopes slopes = {.gain = draw_floats(p, in.width, EXACT), .offset = in.shift};
    slopes.slope = draw_floats_or_null(p, in.width);
    simd_rows dz = draw_rows(p, in.rows, in.width, type, ROUNDING);
    simd_rows gated = draw_choice(p, 2) ? draw_rows(p, in.rows, in.width, type, EXACT) : (simd_rows){0};
    CALL(p, norm_backward, &in, &slopes, dz, gated);
}

static void layer_norm(probe *p) {
    int rows = draw_size(p, 8), width = 2 + draw_size(p, 126);
    float *x = draw_floats(p, rows * width, EXACT), *weight = draw_floats(p, 2 * width, EXACT);
    float *y = draw_floats(p, rows * width, ROUNDING), *dx = draw_floats(p, rows * width, ROUNDING);
    float *dy = draw_floats(p, rows * width, EXACT), *sums = draw_floats(p, 2 * width, ROUNDING);
    CALL(p, layer_norm, simd_floats(y, width), x, rows, width, weight, weight + width, 1e-5F);
    CALL(p, layer_norm_backward, dx, simd_floats(dy, width), x, rows, width, weight, 1e-5F, sums);
}

static void product(probe *p) {
    int rows = draw_size(p, 24), depth = draw_size(p, 48), columns = draw_size(p, 128);
    bool turned = draw_choice(p, 2);
    simd_rows a = draw_rows(p, turned ? depth : rows, turned ? rows : depth, SIMD_F32, EXACT);
    simd_rows b = draw_rows(p, depth, columns, SIMD_F32, EXACT);
    bool rounded = draw_choice(p, 2);
    simd_rows c = draw_rows(p, rows, columns, SIMD_F32, rounded ? TWO_DIGITS : ROUNDING);
    simd_product job = {a.data,
                        b.data,
                        c.data,
                        turned ? 1 : a.stride,
                        turned ? a.stride : 1,
                        b.stride,
                        c.stride,
                        rows,
                        depth,
                        columns,
                        0.7F,
                        rounded ? draw_scratch(p, sizeof(float) * simd_product_scratch(rows, depth, columns))
                                : NULL};
    CALL(p, product, &job);
}

static void outer(probe *p) {
    int rows = draw_size(p, 48), left = draw_size(p, 24), right = draw_size(p, 128);
    float *a = draw_floats(p, rows * left, EXACT), *b = draw_floats(p, rows * right, EXACT);
    float *sum = draw_floats(p, left * right, ROUNDING);
    CALL(p, outer, sum, a, b, rows, left, right);
}

/* The first row and column have the extremes whose sums would overflow 16 bits soonest. */
static void draw_extreme_bytes(probe *p, uint8_t *in, int8_t *weights, int depth, int columns) {
    uint8_t input = draw_choice(p, 2) ? 255 : 0;
    int8_t weight = draw_choice(p, 2) ? 127 : -127;
    memset(in, input, (size_t)depth);
    for (int i = 0; i < depth * columns; i++)
        if (i % columns == 0 || weights[i] == INT8_MIN)
            weights[i] = weight;
}

static void packed_product(probe *p) {
    int rows = draw_size(p, 14), depth = draw_size(p, 72), columns = draw_size(p, 64);
    bool bytes = draw_choice(p, 2);
    simd_packed packed = {NULL, bytes ? SIMD_U8 : SIMD_F32, depth, columns};
    packed.data = draw_scratch(p, simd_packed_bytes(packed.type, depth, columns));
    void *in = draw_packed(p, rows, depth, packed.type, EXACT).data;
    void *weights = draw_packed(p, depth, columns, packed.type, EXACT).data;
    void *out = draw_packed(p, rows, columns, bytes ? SIMD_S32 : SIMD_F32, bytes ? EXACT : ROUNDING).data;
    if (bytes)
        draw_extreme_bytes(p, in, weights, depth, columns);
    CALL(p, pack, &packed, weights);
    CALL(p, multiply, out, in, rows, &packed);
}

/* Small whole numbers are exact in every type. */
static void panels(probe *p) {
    static const simd_type types[] = {SIMD_F32, SIMD_BF16, SIMD_U8};
    int rows = draw_size(p, 30), depth = 4 * draw_size(p, 20), columns = 64 * draw_size(p, 3);
    simd_type type = types[draw_choice(p, 3)];
    simd_packed packed = {draw_scratch(p, simd_size(type) * depth * columns), type, depth, columns};
    const uint8_t *codes = draw_packed(p, rows, depth, SIMD_U8, EXACT).data;
    const int8_t *drawn = draw_packed(p, depth, columns, SIMD_U8, EXACT).data;
    int8_t *weights = draw_scratch(p, (size_t)depth * columns);
    void *in = draw_scratch(p, simd_size(type) * rows * depth);
    float *floats = draw_scratch(p, sizeof *floats * depth * columns);
    void *out = draw_scratch(p, sizeof(float) * rows * columns);
    CALL(p, suits_panels, type, depth, columns, 0);
    int limit = p->kernels.suits_panels(type, depth, columns, 127) ? 127 : 64;
    int times = type == SIMD_F32 ? 2 : 1;
    if (!p->kernels.suits_panels(type, depth, columns, limit))
        return;
    p->kernels.affine((simd_rows){in, 0, type}, (simd_rows){(void *)codes, 0, SIMD_U8}, 1, rows * depth,
                      &(simd_epilogue){0});
    for (int i = 0; i < depth * columns; i++) {
        weights[i] = (int8_t)(drawn[i] > limit ? limit : drawn[i] < -limit ? -limit : drawn[i]);
        floats[i] = weights[i];
    }
    CALL(p, pack_panels, &packed, type == SIMD_U8 ? (const void *)weights : floats);
    CALL(p, multiply_panels, out, in, rows, &packed);
    if (times == 2)
        CALL(p, add_panels, out, in, rows, &packed);
    for (int i = 0; i < rows * columns && !p->timing; i++) {
        int32_t sum = 0;
        for (int k = 0; k < depth; k++)
            sum += times * codes[i / columns * depth + k] * weights[k * columns + i % columns];
        if (type == SIMD_U8 ? ((int32_t *)out)[i] != sum : ((float *)out)[i] != (float)sum)
            probe_fail(p, "a sum is wrong");
    }
}

static void attention(probe *p) {
    simd_attention head = {.queries = draw_size(p, 24), .scale = 0.4F};
    head.keys = draw_size(p, 40);
    head.width = draw_size(p, 64);
    int stride = head.width + draw_choice(p, 3), queries = head.queries * stride, keys = head.keys * stride;
    head.stride = stride;
    head.query = draw_floats(p, queries, EXACT);
    head.key = draw_floats(p, keys, EXACT);
    head.value = draw_floats(p, keys, EXACT);
    head.d_output = draw_floats(p, queries, EXACT);
    head.output = draw_floats(p, queries, ROUNDING);
    head.d_query = draw_floats(p, queries, ROUNDING);
    head.d_key = draw_floats(p, keys, ROUNDING);
    head.d_value = draw_floats(p, keys, ROUNDING);
    float *scratch =
        draw_scratch(p, sizeof(float) * simd_attention_scratch(head.queries, head.keys, head.width));
    CALL(p, attention, &head, scratch);
    CALL(p, attention_backward, &head, scratch);
}

static void attend(probe *p) {
    simd_head head = {.queries = draw_size(p, 24), .scale = 0.4F};
    head.keys = draw_size(p, 100);
    head.width = 2 * draw_size(p, 40);
    simd_type type = draw_type(p, SIMD_BF16);
    head.query = draw_rows(p, head.queries, head.width, type, EXACT);
    head.key = draw_rows(p, head.keys, head.width, type, EXACT);
    head.value = draw_rows(p, head.keys, head.width, type, EXACT);
    head.output = draw_rows(p, head.queries, head.width, type, type == SIMD_BF16 ? TWO_DIGITS : ROUNDING);
    float *scratch = draw_scratch(p, sizeof(float) * simd_head_scratch(head.keys, head.width));
    CALL(p, attend, &head, scratch);
}

static void coding(probe *p) {
    int rows = draw_size(p, 8), width = SIMD_MIXED_PIECES * draw_size(p, 48), top = 255 >> draw_choice(p, 2);
    simd_rows x = draw_rows(p, rows, width, draw_type(p, SIMD_BF16), EXACT);
    simd_rows mixed = draw_rows(p, rows, width, draw_type(p, SIMD_BF16), EXACT);
    CALL(p, mix, mixed, x, rows, width);
    simd_rows codes = draw_rows(p, rows, width, SIMD_U8, ROUNDING);
    simd_coding *codings = (simd_coding *)draw_floats(p, 2 * rows, EXACT);
    float *scratch = draw_scratch(p, sizeof(float) * width);
    CALL(p, mix_and_code, codes, codings, x, rows, width, top, scratch);
}

static void decode_sums(probe *p) {
    int rows = draw_size(p, 8), width = draw_size(p, 128), form = draw_choice(p, 3);
    simd_coded_sums in = {draw_rows(p, rows, width, SIMD_S32, EXACT), .rows = rows, .width = width};
    in.codings = (simd_coding *)draw_floats(p, 2 * rows, EXACT);
    in.totals = draw_floats(p, width, EXACT);
    simd_epilogue epilogue = {.scale = draw_floats(p, width, EXACT),
                              .activation = form == 1 ? SIMD_TANH_GELU : SIMD_IDENTITY};
    epilogue.shift = draw_floats(p, width, EXACT);
    if (form == 2)
        epilogue.residual = draw_rows(p, rows, width, SIMD_F32, EXACT);
    simd_rows y = draw_rows(p, rows, width, draw_type(p, SIMD_BF16), ROUNDING);
    CALL(p, decode_sums, y, &in, &epilogue);
}

static void scan(probe *p) {
    int rows = draw_size(p, 32), width = draw_size(p, 640), limit = simd_query_limit(width);
    int8_t *codes = draw_packed(p, rows, width, SIMD_U8, EXACT).data;
    int16_t *query = draw_scratch(p, sizeof *query * width);
    for (int c = 0; c < width; c++) { /* the first row has the largest sum that the contract allows */
        query[c] = (int16_t)(draw_choice(p, 2) ? limit : -limit) / (p->seed % 2 ? draw_size(p, 99) : 1);
        codes[c] = query[c] < 0 ? -127 : 127;
    }
    float *scales = draw_floats(p, rows, EXACT), *scores = draw_floats(p, rows, EXACT);
    CALL(p, scan, codes, scales, rows, width, query, scores);
    if (!(scores[0] / scales[0] > 0))
        probe_fail(p, "the largest sum overflowed");
}

static void sift(probe *p) {
    int rows = draw_size(p, 300), size = sizeof(simd_sketch), expected = 0;
    const uint8_t *bytes = draw_packed(p, rows, size, SIMD_U8, EXACT).data;
    simd_sketch *sketches = memcpy(draw_scratch(p, (size_t)rows * size), bytes, (size_t)rows * size);
    int32_t *passed = draw_scratch(p, rows * sizeof *passed);
    CALL(p, sift, sketches, rows, sketches, 124, passed);
    int count = p->kernels.sift(sketches, rows, sketches, 124, passed);
    for (int r = 0; r < rows; r++) {
        int differing = 0;
        for (int bit = 0; bit < 8 * size; bit++)
            differing += (bytes[r * size + bit / 8] ^ bytes[bit / 8]) >> bit % 8 & 1;
        if (differing <= 124 && (expected == count || passed[expected++] != r))
            probe_fail(p, "a near row is not listed");
    }
    if (expected != count)
        probe_fail(p, "a far row is listed");
}

static void dot(probe *p) {
    int width = draw_size(p, 512);
    float *a = draw_floats(p, width, EXACT), *b = draw_floats(p, width, EXACT);
    CALL(p, dot, a, b, width);
    *draw_floats(p, 1, 10 * ROUNDING) = p->kernels.dot(a, b, width);
}

const scenario row_scenarios[] = {affine,       activation_backward,
                                  weighted_sum, transpose,
                                  extremes,     updates,
                                  moments,      norm_backward,
                                  layer_norm,   product,
                                  outer,        packed_product,
                                  panels,       attention,
                                  attend,       coding,
                                  decode_sums,  scan,
                                  sift,         dot,
                                  NULL};
