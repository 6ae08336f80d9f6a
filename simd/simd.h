/* The kernels. Each is written once over vector.h and compiled for every tier. A kernel handles its own
 * tails, stays inside its buffers, allocates nothing and starts no thread. REQUIRE at its top states what it
 * needs of its arguments. */
#ifndef SIMD_SIMD_H
#define SIMD_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stores to U8 round and saturate. S32 is only ever loaded. */
typedef enum { SIMD_F32, SIMD_BF16, SIMD_U8, SIMD_S32 } simd_type;

static inline size_t simd_size(simd_type type) { return type == SIMD_U8 ? 1 : type == SIMD_BF16 ? 2 : 4; }

/* A row-major matrix. The stride counts elements; 0 repeats one row. */
typedef struct {
    void *data;
    size_t stride;
    simd_type type;
} simd_rows;

static inline simd_rows simd_floats(const float *data, size_t stride) {
    return (simd_rows){(void *)data, stride, SIMD_F32};
}

static inline void *simd_address(simd_rows matrix, size_t row, size_t column) {
    return (char *)matrix.data + (row * matrix.stride + column) * simd_size(matrix.type);
}

/* The matrix from (row, column) on. An absent matrix stays absent. */
static inline simd_rows simd_at(simd_rows matrix, size_t row, size_t column) {
    if (matrix.data)
        matrix.data = simd_address(matrix, row, column);
    return matrix;
}

typedef enum { SIMD_IDENTITY, SIMD_RELU, SIMD_GELU, SIMD_TANH_GELU } simd_activation;

/* y = activation(x * scale + shift + residual), with a scale and a shift a column. Any may be absent. */
typedef struct {
    const float *scale, *shift;
    simd_rows residual;
    simd_activation activation;
} simd_epilogue;

/* The same epilogue for the columns from `column` on. */
static inline simd_epilogue simd_epilogue_from(simd_epilogue e, size_t column) {
    return (simd_epilogue){e.scale ? e.scale + column : NULL, e.shift ? e.shift + column : NULL,
                           simd_at(e.residual, 0, column), e.activation};
}

/* The gradient of a batch norm's input z, for each column: gain * dy + offset + slope * z. Without a slope,
 * it is gain * dy alone. */
typedef struct {
    const float *gain, *offset, *slope;
} simd_norm_slopes;

/* A batch norm's backward inputs. With `relu`, dy counts only where the output was positive: that is read
 * from `y`, or recomputed as z * scale + shift where `y` is absent. */
typedef struct {
    simd_rows dy, z, y;
    const float *scale, *shift;
    bool relu;
    int rows, width;
} simd_norm_gradient;

/* c[rows][columns] = alpha * a b, with a[r][k] at a + r * a_row + k * a_step. For small f32 matrices. */
typedef struct {
    const float *a, *b;
    float *c;
    size_t a_row, a_step, b_row, c_row;
    int rows, depth, columns;
    float alpha;
    /* Scratch of simd_product_scratch() floats, with which a tier may round a and b to bf16; or NULL. It
     * needs a_row or a_step to be 1. */
    float *rounded;
} simd_product;

static inline size_t simd_product_scratch(int rows, int depth, int columns) {
    return (size_t)(rows + columns + 32) * (size_t)(depth / 2 + 16);
}

/* [depth][columns] weights in the order that one tier's `multiply` reads them. With inputs of `type` F32 they
 * are floats, and with U8 they are int8_t from -127 to 127. `data` has simd_packed_bytes(). */
typedef struct {
    void *data;
    simd_type type;
    int depth, columns;
} simd_packed;

enum { SIMD_STRIP = 16 }; /* columns */

static inline size_t simd_strip_bytes(simd_type type, int depth) {
    return (size_t)(type == SIMD_U8 ? (depth + 3) / 4 + 1 : depth) * 4 * SIMD_STRIP;
}

static inline size_t simd_packed_bytes(simd_type type, int depth, int columns) {
    return (size_t)(columns + SIMD_STRIP - 1) / SIMD_STRIP * simd_strip_bytes(type, depth);
}

/* One head of one item. Every matrix has `stride` floats a row. Scratch: simd_attention_scratch(). */
typedef struct {
    const float *query, *key, *value;
    float *output;
    const float *d_output;
    float *d_query, *d_key, *d_value;
    size_t stride;
    int queries, keys, width;
    float scale;
    bool rounded; /* the products may be in bf16 */
} simd_attention;

static inline size_t simd_attention_scratch(int queries, int keys, int width) {
    int longest = queries > keys ? queries : keys;
    return (size_t)(2 * queries + width) * (size_t)keys +
           simd_product_scratch(longest, longest > width ? longest : width, longest + width);
}

/* The same without a backward pass, on F32 or BF16. Inputs in BF16 let a tier multiply in bf16. */
typedef struct {
    simd_rows query, key, value, output;
    int queries, keys, width; /* the width is even */
    float scale;
} simd_head;

static inline size_t simd_head_scratch(int keys, int width) {
    return (size_t)(keys + 32) * (size_t)(2 * width + 24) + 8 * (size_t)width;
}

/* Mixing cuts a row into this many equal pieces, and replaces them with their Hadamard transform. Done twice,
 * it multiplies by that number. */
enum { SIMD_MIXED_PIECES = 16 };

/* The values of one row are low + step * code. */
typedef struct {
    float low, step;
} simd_coding;

/* Products of rows of codes with columns of whole weights. `totals` are the sums of those columns. */
typedef struct {
    simd_rows sums; /* S32 */
    const simd_coding *codings;
    const float *totals;
    int rows, width;
} simd_coded_sums;

/* Queries [first, first + count) of one cloud. `columns` is `points` transposed, `width` rows of
 * `column_stride`, with a row of -|x|^2 / 2 after them (see knn_prepare). */
typedef struct {
    const float *points, *columns;
    size_t column_stride;
    int total, width, k, first, count;
} simd_knn;

enum { SIMD_KNN_MAX_K = 64, SIMD_KNN_ROWS = 12 };
static inline size_t simd_knn_stride(int total) { return ((size_t)total + 63) / 64 * 64 + 16; }
static inline size_t simd_knn_scratch(int total) { return (SIMD_KNN_ROWS + 2) * simd_knn_stride(total) + 16; }

/* Points [first, first + count) of one cloud whose edge (i, j) has the value a[i] + b[j]. A row of `halves`
 * is a, then b: 2 * width floats. */
typedef struct {
    const float *halves;
    const int32_t *neighbours; /* [points][k] */
    int width, k, first, count;
} simd_edges;

/* One channels-last image under a square window. */
typedef struct {
    int height, width, channels;
    int size, stride, pad;
    int out_width;
} simd_window;

/* A run of `count` Winograd tiles, `step` pixels apart, from pixel (y, x) of a channels-last image. Pixels
 * outside the image read as 0 and are not written. A tile is `points` x `points` (4, 6 or 8) planes; tile t
 * of plane p is row t of simd_at(planes, 0, p * plane_stride). */
typedef struct {
    simd_rows image, planes;
    size_t plane_stride;
    int height, width, channels;
    int y, x, count, step, points;
    const float *scale, *shift; /* [plane][channel], to U8 or from S32 planes */
} simd_tiles;

enum { SIMD_WINOGRAD_MAX_POINTS = 8 };

/* A transform's finite points are 0 and these with both signs. They were chosen to amplify rounding least:
 * 4.8 times on six points and 19 times on eight. */
static inline float simd_winograd_point(int points, int pair) {
    return points == 4 ? 1 : points == 6 ? (pair ? 1.5F : 0.6875F) : 0.5F * (float)(1 << pair);
}

typedef struct {
    float rate, decay, momentum, beta2, first_bias, second_bias;
    bool nesterov;
} simd_update;

/* Triangles in columns: corner[c][axis][t], and unit normals normal[axis][t]. */
typedef struct {
    const float *corner[3][3], *normal[3];
    int count;
} simd_triangles;

/* An orthographic camera. Pixel x, pixel y and nearness (0 to 1) are each row . (x, y, z, 1). A triangle's
 * shade is ambient + diffuse c + specular (2 c^2 - 1)^16, where c = |normal . toward|. */
typedef struct {
    float rows[3][4], toward[3];
    float ambient, diffuse, specular;
    int side;
} simd_camera;

enum { SIMD_DEPTH_LEVELS = 65535 };

struct simd_facets;
struct simd_scene;
struct simd_film;

typedef struct {
    uint64_t words[4];
} simd_sketch;

typedef struct {
    const char *name;

    /* rows.c */
    void (*affine)(simd_rows y, simd_rows x, int rows, int width, const simd_epilogue *epilogue);
    /* dx = dy * activation'. `kept` is the output of a ReLU, or the input of a GELU. */
    void (*activation_backward)(simd_rows dx, simd_rows dy, simd_rows kept, int rows, int width,
                                simd_activation activation);
    /* y = sum of weights[t] * row t of x, over `width` columns; a NULL `weights` means all `uniform`. */
    void (*weighted_sum)(simd_rows y, simd_rows x, int rows, size_t width, const float *weights,
                         float uniform);
    void (*transpose)(float *y, size_t y_stride, const float *x, size_t x_stride, int rows, int width);
    /* Widens [low, high] of each column to hold x. */
    void (*column_range)(simd_rows x, int rows, int width, float *low, float *high);

    /* update.c: both clear the gradient. */
    void (*sgd)(float *weight, float *gradient, float *velocity, size_t count, const simd_update *update);
    void (*adamw)(float *weight, float *gradient, float *first, float *second, size_t count,
                  const simd_update *update);

    /* norm.c */
    /* Adds each column's sum to totals[0 .. width), and its sum of squares `second` doubles further on. */
    void (*moments)(simd_rows x, int rows, int width, double *totals, size_t second);
    /* Adds the sums of dy to totals[0 .. width) and of dy * (z - mean) to totals[width .. 2 width). */
    void (*norm_gradient_sums)(const simd_norm_gradient *in, const float *mean, double *totals);
    /* Writes dz, and the gated dy too unless `gated` is absent. */
    void (*norm_backward)(const simd_norm_gradient *in, const simd_norm_slopes *slopes, simd_rows dz,
                          simd_rows gated);
    void (*layer_norm)(simd_rows y, const float *x, int rows, int width, const float *weight,
                       const float *bias, float epsilon);
    /* Adds the weight's and the bias's gradients to sums[0 .. width) and sums[width .. 2 width). `dx` may be
     * NULL. */
    void (*layer_norm_backward)(float *dx, simd_rows dy, const float *x, int rows, int width,
                                const float *weight, float epsilon, float *sums);

    /* pool.c */
    /* `count` output pixels from (y, x) on. `chosen`, which may be NULL, gets each maximum's place in its
     * window. */
    void (*max_pool)(simd_rows out, uint8_t *chosen, simd_rows image, const simd_window *window, int y, int x,
                     int count);
    /* Input row `y` of one image, from the whole of `dy` and `chosen`. */
    void (*max_pool_backward)(simd_rows dx, simd_rows dy, const uint8_t *chosen, const simd_window *window,
                              int out_height, int y);
    /* For each column, keeps in `best` the value whose product with `sign` is largest, and in `where` (may be
     * NULL) its row number, counted from `first`. Starts afresh when `first` is 0. */
    void (*column_extreme)(simd_rows x, int rows, int width, const float *sign, int first, float *best,
                           float *where);
    /* Rows of `patches` get the windows of `count` output pixels from (y, x) on; the rest of a row is 0. */
    void (*gather_patches)(simd_rows patches, simd_rows image, const simd_window *window, int y, int x,
                           int count);
    /* The adjoint: adds the patches to the image. */
    void (*scatter_patches)(simd_rows image, simd_rows patches, const simd_window *window, int y, int x,
                            int count);

    /* winograd.c */
    void (*winograd_input)(const simd_tiles *tiles);
    void (*winograd_output)(const simd_tiles *tiles, const simd_epilogue *epilogue);
    void (*winograd_gradient)(const simd_tiles *tiles); /* the adjoint of the output transform */

    /* product.c, or on AArch64 packed_neon.c */
    void (*pack)(const simd_packed *to, const void *weights);
    /* out[rows][columns] = in[rows][depth] * weights: floats from floats, and exact int32_t from U8. */
    void (*multiply)(void *out, const void *in, int rows, const simd_packed *weights);

    /* panels.c: the same for the types and sizes that suit the tier, if no U8 weight exceeds `limit`. `data`
     * has depth x columns values of `type`, and BF16's weights come as floats. */
    bool (*suits_panels)(simd_type type, int depth, int columns, int limit);
    void (*pack_panels)(const simd_packed *to, const void *weights);
    void (*multiply_panels)(void *out, const void *in, int rows, const simd_packed *weights);
    void (*add_panels)(float *sum, const float *in, int rows, const simd_packed *weights); /* F32 alone */

    /* product.c, attention.c */
    /* sum[left][right] += a[rows][left]' b[rows][right] */
    void (*outer)(float *sum, const float *a, const float *b, int rows, int left, int right);
    void (*product)(const simd_product *product);
    void (*attention)(const simd_attention *head, float *scratch);
    void (*attention_backward)(const simd_attention *head, float *scratch);

    /* head.c */
    void (*attend)(const simd_head *head, float *scratch);

    /* coding.c */
    void (*mix)(simd_rows y, simd_rows x, int rows, int width);
    /* Mixes each row, and gives it U8 codes from 0 to `top`. Scratch: `width` floats. */
    void (*mix_and_code)(simd_rows codes, simd_coding *codings, simd_rows x, int rows, int width, int top,
                         float *scratch);
    /* y = the epilogue of the products' values. It has a scale and a shift, and either an F32 residual or a
     * tanh GELU, which is a rough one, or neither. */
    void (*decode_sums)(simd_rows y, const simd_coded_sums *in, const simd_epilogue *epilogue);

    /* knn.c */
    void (*knn_prepare)(const simd_knn *cloud, float *columns);
    /* Writes the k nearest of each query, itself included, in order of index. Ties go to the lower index. */
    void (*knn)(const simd_knn *cloud, int32_t *neighbours, float *scratch);
    /* For each point p (three rows of `stride`), the number of the first disc with the least
     * a . p + b + (c . p + d)^2. A disc is the eight values of a, b, c and d. */
    void (*nearest_discs)(const float *points, size_t stride, int count, const float *discs, int total,
                          float *nearest);

    /* edge.c: outputs are indexed from the cloud's first point. */
    /* extreme[i] = a[i] + the b[j] whose product with `sign` is largest. With `chosen`, also writes that j's
     * place among the neighbours, and adds the moments of all edge values to `totals`. */
    void (*edge_extreme)(const simd_edges *edges, const float *sign, float *extreme, uint8_t *chosen,
                         double *totals);
    /* Adds to d_halves, given `dy`, which is the gain times the gated gradient of the extremes' norm. */
    void (*edge_extreme_backward)(const simd_edges *edges, const float *dy, const uint8_t *chosen,
                                  const simd_norm_slopes *slopes, float *d_halves);
    /* Row i * k + n of y is the epilogue of the edge from i to its neighbour n. */
    void (*edge_sum)(const simd_edges *edges, simd_rows y, const simd_epilogue *epilogue);
    void (*edge_sum_backward)(const simd_edges *edges, simd_rows dy, float *d_halves);
    /* For each column c with gradient[c] != 0, and r = where[c]: dx[r] += gradient[c] * weight[c], and
     * d_weight[c] += gradient[c] * x[r]. The matrices have `depth` columns. */
    void (*sparse_backward)(float *dx, float *d_weight, simd_rows x, const float *weight,
                            const float *gradient, const float *where, int columns, int depth);

    /* sample.c and raster.c give the same bits in every tier. */
    /* Picks `count` of `total` points (three rows of `stride`), each the farthest from those before it,
     * starting from point `chosen[0]`. Scratch: `total` floats. */
    void (*farthest_points)(const float *columns, size_t stride, int total, int count, int32_t *chosen,
                            float *scratch);
    /* Keeps in each pixel of `keys` the largest 256 * depth level + shade. Empty pixels hold -1. */
    void (*rasterise)(const simd_triangles *triangles, const simd_camera *camera, float *keys);
    /* A key's shade, or its depth level / 256 with `depth`; `background` for an empty pixel. */
    void (*resolve)(float *values, const float *keys, int count, bool depth, float background);

    /* studio.c, whose types are in studio.h */
    void (*photograph)(const struct simd_facets *facets, const struct simd_scene *scene,
                       struct simd_film *film);
    /* The film's colours as [y][x][3] bytes, with dark, pale and vivid regions brought to one contrast. */
    void (*even_contrast)(struct simd_film *film, uint8_t *rgb);

    /* scan.c */
    /* scores[r] = scales[r] * (codes[r] . query). Exact while |query| <= simd_query_limit(width). */
    void (*scan)(const int8_t *codes, const float *scales, int rows, int width, const int16_t *query,
                 float *scores);
    /* Lists the rows whose sketches differ from the query's in at most `limit` bits, and returns their count.
     */
    int (*sift)(const simd_sketch *sketches, int rows, const simd_sketch *query, int limit, int32_t *passed);
    float (*dot)(const float *a, const float *b, int width);

} simd_kernels;

static inline int simd_query_limit(int width) { return width <= 512 ? 32767 : 32767 * 512 / width; }

/* The best tier that the CPU has, or the one that SHAPESEEK_SIMD caps it at. Set before main() runs. */
extern simd_kernels simd;

/* Fills `kernels` with the tier at `place`, from 0 (portable) up. False past the last that the CPU has. */
bool simd_tier(int place, simd_kernels *kernels);

/* Whether SHAPESEEK_SIMD is unset or names a tier. */
bool simd_cap_is_known(void);

/* Makes this thread flush subnormal numbers, which are slow on many CPUs. Returns the mode to restore. */
uint64_t simd_flush_subnormals(void);
void simd_restore_subnormals(uint64_t mode);

#endif
