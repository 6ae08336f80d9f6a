/* Describing a network. Builders never fail on the spot: the first problem stays in the graph, they go on
 * returning values, and nn_compile reports it. A `name` is the PyTorch module that holds the weights. */
#ifndef NN_GRAPH_H
#define NN_GRAPH_H

#include "nn/weights.h"
#include "simd.h"

typedef struct nn_graph nn_graph;
typedef struct nn_value nn_value;

/* A value is a matrix of items x height x width rows, channels last. Points and tokens use the height.
 * Comments write its shape as [items, h, w, c], or [..., c] where only the channels matter. */
typedef struct {
    int items, height, width, channels;
} nn_shape;

static inline int nn_item_rows(nn_shape size) { return size.height * size.width; }
static inline size_t nn_rows(nn_shape size) { return (size_t)size.items * (size_t)nn_item_rows(size); }
static inline size_t nn_item_size(nn_shape size) {
    return (size_t)nn_item_rows(size) * (size_t)size.channels;
}

/* Calibrating is inference that widens the "input_range" tensors, which NN_INT8 then needs. */
typedef enum { NN_INFERENCE, NN_TRAINING, NN_CALIBRATING } nn_mode;
typedef enum { NN_F32, NN_BF16, NN_INT8 } nn_precision;

/* How a training run works with other processes. One thread makes the calls, and either may be NULL. */
typedef struct {
    void (*sum)(void *user, double *values, size_t count); /* over all that share batch-norm statistics */
    double spread;                                         /* their items, over this graph's */
    void (*finished)(void *user, const float *gradients);  /* the run is done with all from this address on */
    void *user;
} nn_partners;

bool nn_has_bf16(void);

nn_graph *nn_graph_create(nn_weights *weights, nn_mode mode, nn_precision precision);
void nn_graph_free(nn_graph *graph);
/* Puts this before the names of int8's ranges, so that inputs of another kind get their own. */
void nn_graph_name_ranges(nn_graph *graph, nn_name prefix);
ssk_status nn_graph_status(const nn_graph *graph);
/* Records a failure whose message is already set. */
void nn_graph_fail(nn_graph *graph, ssk_status status);

/* Every tensor that the graph reads, once each, with whether it gets a gradient. NULL past the last. */
nn_tensor *nn_graph_tensor(const nn_graph *graph, int place, bool *trained);

nn_shape nn_shape_of(const nn_value *value);

/* Values that the caller fills before a run, and reads after one. Indices and labels are S32. */
nn_value *nn_input(nn_graph *graph, nn_shape size, simd_type type);
nn_value *nn_output(nn_value *value);

/* ---- Images ---- */

/* Grey or RGB U8 images as (byte / 255 - mean) / deviation. Grey stays one channel if all three would be the
 * same. In inference, the convolutions after this skip whatever sees nothing but a grey `background`. */
nn_value *nn_pixels(nn_graph *graph, nn_value *images, uint8_t background, const float mean[3],
                    const float deviation[3]);
uint8_t *nn_grey_to_rgb(uint8_t *rgb, const uint8_t *grey, size_t pixels); /* returns `rgb` */

typedef struct {
    int outputs, size, stride, pad;
    bool bias;
    bool grey_as_rgb; /* the weights have three channels, even where the input has one */
} nn_conv_spec;

/* [items, h, w, c] -> [items, h', w', outputs], with h' = (h + 2 pad - size) / stride + 1. The weights are
 * [outputs, c, size, size]. */
nn_value *nn_conv(nn_graph *graph, nn_name name, nn_value *x, nn_conv_spec spec);
/* [items, h, w, c] -> [items, h', w', c] */
nn_value *nn_max_pool(nn_graph *graph, nn_value *x, int size, int stride, int pad);

/* Over each run of `views` items: [items * views, h, w, c] -> [items, h, w, c]. */
nn_value *nn_mean_over_views(nn_graph *graph, nn_value *x, int views);
nn_value *nn_max_over_views(nn_graph *graph, nn_value *x, int views);
/* Over each image: [items * views, h, w, c] -> [items, views, 1, c]. */
nn_value *nn_mean_over_cells(nn_graph *graph, nn_value *x, int views);

/* ---- Rows ---- */

typedef enum {
    NN_PLAIN,      /* x W' */
    NN_TRANSPOSED, /* x W */
    NN_UNIT_ROWS,  /* x W', each row of W scaled to unit length */
    NN_EDGE_HALVES /* W is [outputs, 2 c, 1, 1] over [x_i, x_j - x_i]; gives a_i and b_j side by side */
} nn_linear_form;

typedef struct {
    int outputs;
    bool bias;
    nn_linear_form form;
    bool flatten;            /* an item is one row */
    bool narrow;             /* the output has the type of feature maps, not F32 */
    const nn_initial *start; /* of the weights and of the bias; NULL for PyTorch's */
} nn_linear_spec;

/* [..., c] -> [..., outputs]; flattened, [items, h, w, c] -> [items, 1, 1, outputs]. */
nn_value *nn_linear(nn_graph *graph, nn_name name, nn_value *x, nn_linear_spec spec);

/* These keep the shape. A batch norm takes its statistics down each column, and a layer norm along each row.
 */
#define NN_NORM_MOMENTUM 0.1
nn_value *nn_batch_norm(nn_graph *graph, nn_name name, nn_value *x);
nn_value *nn_layer_norm(nn_graph *graph, nn_name name, nn_value *x, float epsilon);
/* The same for an output that only linear layers read: it has the type of feature maps. */
nn_value *nn_narrow_layer_norm(nn_graph *graph, nn_name name, nn_value *x, float epsilon);
nn_value *nn_relu(nn_graph *graph, nn_value *x);
nn_value *nn_gelu(nn_graph *graph, nn_value *x);
nn_value *nn_add(nn_graph *graph, nn_value *a, nn_value *b);
nn_value *nn_unit_rows(nn_graph *graph, nn_value *x);

/* `keys` holds a uint64_t for each sample, whose items are consecutive. Does nothing outside training. */
nn_value *nn_dropout(nn_graph *graph, nn_name name, nn_value *x, nn_value *keys, float rate);

/* Rows of a learned [1, rows, channels] table, for each of `items`: all of them, or those that `indices`
 * ([items, n, 1, 1], may be NULL) names. */
nn_value *nn_table(nn_graph *graph, nn_name name, int rows, int channels, int items, nn_value *indices);

/* The same from an embedding, [rows, channels], with one index an item. */
nn_value *nn_embedding(nn_graph *graph, nn_name name, int rows, int channels, nn_value *indices);
/* The original transformer's fixed positions: sines in even channels, cosines in odd ones. */
nn_value *nn_sinusoids(nn_graph *graph, nn_shape size);

/* Declares a tensor that the definition has but that cannot affect the result. */
void nn_idle_parameter(nn_graph *graph, nn_name name, nn_dims dims, nn_initial initial);

/* softmax(scale q k') v for each head, which has c / heads of the channels. Queries [items, n, 1, c], with
 * keys and values [items, m, 1, c], give [items, n, 1, c]. */
nn_value *nn_attention(nn_graph *graph, nn_value *query, nn_value *key, nn_value *value, int heads,
                       float scale);

/* ---- Compact layers, for inference alone: compact.h says how they are stored ---- */

typedef struct {
    int outputs;
    bool narrow; /* the output has the type of feature maps, not F32 */
    bool gelu;   /* in its tanh form */
} nn_compact_spec;

/* A linear layer with a bias. It needs no calibration for int8, and in f32 no memory of its own. */
nn_value *nn_compact_linear(nn_graph *graph, nn_name name, nn_value *x, nn_compact_spec spec);
/* Rows of a [rows, channels] matrix: indices [1, n, 1, 1] give [1, n, 1, channels]. */
nn_value *nn_compact_embedding(nn_graph *graph, nn_name name, int rows, int channels, nn_value *indices);
/* Self-attention for one item whose rows hold query, key and value side by side: [1, n, 1, 3 c] gives
 * [1, queries, 1, c] of the same type, for the last `queries` rows. */
nn_value *nn_joint_attention(nn_graph *graph, nn_value *joint, int heads, int queries);

/* ---- Assembling ---- */

enum { NN_MAX_PARTS = 8 };
/* [..., c1], [..., c2], ... -> [..., c1 + c2 + ...] */
nn_value *nn_join_channels(nn_graph *graph, nn_value *const *parts, int count);
/* [items, n, 1, c], [items, m, 1, c] -> [items, n + m, 1, c] */
nn_value *nn_join_rows(nn_graph *graph, nn_value *first, nn_value *second);
/* [items, n, 1, c] -> [items, 1, 1, c] */
nn_value *nn_first_row(nn_graph *graph, nn_value *x);
nn_value *nn_last_row(nn_graph *graph, nn_value *x);
/* [items, 1, 1, c] -> [items, heads, 1, c], each row with its own head's channels and zeros elsewhere; and
 * the way back. */
nn_value *nn_split_heads(nn_graph *graph, nn_value *x, int heads);
nn_value *nn_merge_heads(nn_graph *graph, nn_value *x);

/* ---- Items: each gives F32. A control is an input of one float. ---- */

/* [items, ...] -> [count, ...] */
nn_value *nn_take_items(nn_graph *graph, nn_value *x, int first, int count);
/* [a, ...], [b, ...] -> [a + b, ...] */
nn_value *nn_join_items(nn_graph *graph, nn_value *first, nn_value *second);
nn_value *nn_scale(nn_graph *graph, nn_value *x, float factor);
/* x, whose gradient is multiplied by -strength. */
nn_value *nn_reverse_gradient(nn_graph *graph, nn_value *x, nn_value *strength);
/* Appends a copy of each of the last `copies` items, moved by the share `alpha` toward its partner: the first
 * of them toward the last, and so on. */
nn_value *nn_perturb(nn_graph *graph, nn_value *x, int copies, nn_value *alpha);

/* ---- Points ---- */

/* [items, n, 1, c] -> the indices [items, n, 1, k]. */
nn_value *nn_knn(nn_graph *graph, nn_value *x, int k);
/* Each edge's a_i + b_j, from NN_EDGE_HALVES: [items, n, k, c]. */
nn_value *nn_edge_sum(nn_graph *graph, nn_value *halves, nn_value *neighbours);
/* The same, then batch norm, ReLU and the maximum over neighbours, with no edge tensor: [items, n, 1, c]. */
nn_value *nn_edge_max(nn_graph *graph, nn_name norm, nn_value *halves, nn_value *neighbours);
/* A 1x1 convolution, batch norm, ReLU and the maximum over the width, or over the height where the width
 * is 1, without the product's output in memory. */
nn_value *nn_product_max(nn_graph *graph, nn_name conv, nn_name norm, nn_value *x, int outputs);
/* points (I + A), for points [items, n, 1, 3] and A as [items, 1, 1, 9]. The points get no gradient. */
nn_value *nn_turn_points(nn_graph *graph, nn_value *points, nn_value *matrices);

/* ---- Losses ---- */

/* The content of a loss's `controls` input. */
typedef struct {
    float weight; /* of each item's loss in the gradient */
    float margin; /* ArcFace's, for which the scores must be cosines */
    float scale, smoothing;
} nn_loss_controls;

/* Cross-entropy of scale * scores. [items, 1, 1, classes] -> the output [items, 1, 1, 2]: each item's loss,
 * and whether its best score is right. */
nn_value *nn_cross_entropy(nn_graph *graph, nn_value *scores, nn_value *labels, nn_value *controls);
/* The same against `chances`, which have the scores' shape and sum to 1. The loss is less their own entropy,
 * and there is no margin or smoothing. */
nn_value *nn_soft_cross_entropy(nn_graph *graph, nn_value *scores, nn_value *chances, nn_value *controls);
/* The first with a sigmoid and a binary cross-entropy for each class, summed. A label past the last class
 * makes every target 0. */
nn_value *nn_binary_cross_entropy(nn_graph *graph, nn_value *scores, nn_value *labels, nn_value *controls);

typedef struct {
    float weight; /* of each confident item's divergence in the gradient */
    float threshold, clean_leads;
} nn_refinement_controls;

typedef struct {
    float divergence, confident, prediction; /* the last is the clean item's best class */
} nn_refinement_result;

/* `scores` holds clean items, then their perturbed copies. Gives a result for each pair, as an output. */
nn_value *nn_refinement(nn_graph *graph, nn_value *scores, nn_value *controls);

#endif
