/* What an operation is made of. An operation lives in one file of ops/, with its builder. */
#ifndef NN_OP_H
#define NN_OP_H

#include "base/memory.h"
#include "nn/graph.h"

#include <string.h>

typedef struct nn_node nn_node;
typedef struct nn_plan nn_plan;
typedef struct nn_library nn_library;

struct nn_value {
    nn_shape shape;
    simd_type type;
    bool pinned;         /* an input or an output: its memory is never reused */
    bool needs_gradient; /* a weight lies upstream */
    nn_value *gradient;
    nn_value *spans; /* where an image differs from a blank one: see bands.h */
    int readers;
    int first_step, last_step;
    int gap_begin, gap_end; /* steps in which a value that is made twice needs no memory */
    size_t offset;          /* in a lane's arena */
};

typedef struct {
    _Alignas(CACHE_LINE) _Atomic int arrived;
    _Alignas(CACHE_LINE) _Atomic unsigned round;
} nn_meeting;

/* One thread's view of a run. Every thread of the team enters every step, and a barrier follows each. */
typedef struct {
    int thread, threads;
    int slot; /* differs among all threads that run the program at once */
    char *arena, *shared, *scratch;
    size_t scratch_stride; /* to the next thread's scratch */
    nn_library *library;
    nn_meeting *meeting;         /* NULL with more threads than cores, where OpenMP's own barrier sleeps */
    const nn_partners *partners; /* may be NULL */
    bool blank;                  /* this pass records what the layers make of a blank image */
} nn_worker;

enum { NN_FUSES_NORM = 1, NN_FUSES_ADD = 2, NN_FUSES_RELU = 4, NN_FUSES_GELU = 8 };

typedef struct {
    const char *name;
    unsigned fuses_in_inference, fuses_in_training; /* which followers can become its epilogue */
    bool keeps_inputs;                              /* for the backward pass */
    bool regates;                                   /* recomputes a ReLU's gate, unless there is a residual */
    bool passes_gradient;                           /* the residual's gradient is the output's, in place */
    bool follows_spans;
    bool reruns; /* cheap: its output is made again for the backward pass, not kept */
    bool is_loss;
    bool loads_as_team; /* else one thread loads it, as a team of one, while others load other nodes */
    void (*plan)(nn_node *node, nn_plan *plan);
    /* Derives whatever depends on the weights. Nothing from an earlier load may be relied on, and only a team
     * may use shared memory. */
    void (*load)(nn_node *node, const nn_worker *worker);
    void (*forward)(nn_node *node, const nn_worker *worker);
    /* Overwrites each d_in that is not NULL, adds to the weights' gradients, and may spoil the output's. */
    void (*backward)(nn_node *node, const nn_worker *worker);
} nn_op;

enum { NN_RESIDUAL = NN_MAX_PARTS, NN_INPUTS, NN_STATE_SIZE = 768 };

typedef struct {
    nn_tensor *weight, *bias, *mean, *variance;
} nn_norm;

struct nn_node {
    const nn_op *op; /* NULL once fused into another */
    nn_name name;
    nn_value *in[NN_INPUTS], *d_in[NN_INPUTS], *out;
    nn_value *saved; /* from the forward pass for the backward one */
    nn_tensor *weight;
    double work; /* multiply-adds, as the network's definition counts them */

    /* The epilogue, in this order: bias, norm, in[NN_RESIDUAL], activation. See epilogue.h. */
    nn_tensor *bias;
    nn_norm norm;
    simd_activation activation;
    float *vectors;
    size_t totals;

    _Alignas(max_align_t) char state[NN_STATE_SIZE];
};

#define NN_STATE(type, node)                                                                                 \
    ((type *)(void *)(node)->state + 0 * sizeof(char[sizeof(type) <= NN_STATE_SIZE ? 1 : -1]))

enum { NN_MAX_NODES = 2048, NN_MAX_VALUES = 4 * NN_MAX_NODES, NN_MAX_TENSORS = 2 * NN_MAX_NODES };

struct nn_graph {
    nn_weights *weights;
    nn_mode mode;
    nn_precision precision;
    simd_type image_type; /* of feature maps and edge tensors */
    nn_name range_prefix;
    int member;
    error_slot failure;
    int node_count, value_count, tensor_count;
    struct {
        nn_tensor *tensor;
        bool trained;
    } tensors[NN_MAX_TENSORS];
    nn_value values[NN_MAX_VALUES];
    nn_node nodes[NN_MAX_NODES];
};

/* ---- Building ---- */

nn_value *nn_value_create(nn_graph *graph, nn_shape shape, simd_type type);
nn_node *nn_node_create(nn_graph *graph, const nn_op *op, nn_name name, nn_value *x, nn_shape shape,
                        simd_type type);
/* NULL once the graph has failed. A buffer gets no gradient. */
nn_tensor *nn_parameter(nn_graph *graph, nn_name name, nn_dims dims, nn_initial initial);
nn_tensor *nn_buffer(nn_graph *graph, nn_name name, nn_dims dims, nn_initial initial);

/* PyTorch's default for a layer with `inputs` terms in each output. */
static inline nn_initial nn_default_initial(int inputs) {
    return (nn_initial){NN_UNIFORM, 1 / sqrtf((float)inputs)};
}

static inline size_t nn_value_bytes(const nn_value *value) {
    return nn_rows(value->shape) * (size_t)value->shape.channels * simd_size(value->type);
}

/* Folds norms, additions and activations into the operations before them. */
void nn_fuse(nn_graph *graph);
/* The node, among the first `before`, that makes `value`. NULL for an input. */
nn_node *nn_producer(nn_graph *graph, const nn_value *value, int before);
extern const nn_op nn_batch_norm_op, nn_pointwise_op;

/* ---- Planning ---- */

struct nn_plan {
    nn_graph *graph;
    nn_library *library;
    bool training;
    int threads;                  /* of one team */
    size_t scratch, shared, kept; /* bytes handed out: the first two restart at each node */
    struct {
        void *pointer;
        size_t offset;
    } * patches;
    size_t patch_count, patch_capacity;
};

/* Memory that is valid during one call of the node: for each thread, or for the team. Both give offsets. */
size_t nn_plan_scratch(nn_plan *plan, size_t bytes);
size_t nn_plan_shared(nn_plan *plan, size_t bytes);
/* Memory that lasts from load to load. The pointer at `pointer` is set when the program gets its memory. */
void nn_plan_keep(nn_plan *plan, void *pointer, size_t bytes);

/* Gives each value with a lifetime an offset, so that none overlaps another alive with it. */
ssk_status nn_plan_arena(nn_graph *graph, size_t *bytes);

/* ---- Running ---- */

static inline void *nn_at(const nn_worker *worker, const nn_value *value) {
    return value ? worker->arena + value->offset : NULL;
}

static inline simd_rows nn_matrix_of(const nn_worker *worker, const nn_value *value) {
    return value ? (simd_rows){nn_at(worker, value), (size_t)value->shape.channels, value->type}
                 : (simd_rows){0};
}

static inline void *nn_row(const nn_worker *worker, const nn_value *value, size_t row) {
    return worker->arena + value->offset + row * (size_t)value->shape.channels * simd_size(value->type);
}

static inline void *nn_scratch(const nn_worker *worker, size_t offset) { return worker->scratch + offset; }
static inline void *nn_shared(const nn_worker *worker, size_t offset) { return worker->shared + offset; }

static inline void *nn_scratch_of(const nn_worker *worker, int thread, size_t offset) {
    return worker->scratch + (thread - worker->thread) * (ptrdiff_t)worker->scratch_stride + offset;
}

void nn_barrier(const nn_worker *worker);

typedef struct {
    size_t begin, end;
} nn_range;

/* How many threads get a share of `count` units: always the first ones. */
static inline int nn_busy_threads(const nn_worker *worker, size_t count) {
    return (int)MIN((size_t)worker->threads, count);
}

static inline nn_range nn_share(const nn_worker *worker, size_t count) {
    size_t busy = (size_t)nn_busy_threads(worker, count), thread = (size_t)worker->thread;
    return thread < busy ? (nn_range){count * thread / busy, count * (thread + 1) / busy} : (nn_range){0, 0};
}

/* A share in whole multiples of `grain`. */
static inline nn_range nn_share_by(const nn_worker *worker, size_t count, size_t grain) {
    nn_range range = nn_share(worker, divide_up(count, grain));
    return (nn_range){range.begin * grain, MIN(range.end * grain, count)};
}

static inline int nn_length(nn_range range) { return (int)(range.end - range.begin); }

#define NN_EACH_OWN(index, worker, count)                                                                    \
    for (size_t(index) = nn_share(worker, count).begin, index##_end = nn_share(worker, count).end;           \
         (index) < index##_end; (index)++)

/* y = x / |x|, and the addition of its gradient to dx. */
void nn_unit_row(float *y, const float *x, int width);
void nn_unit_row_backward(float *dx, const float *dy, const float *x, int width);

/* y += x */
static inline void nn_add_rows(simd_rows y, simd_rows x, int rows, int width) {
    simd.affine(y, x, rows, width, &(simd_epilogue){.residual = y});
}

/* sum += weight * row */
static inline void nn_add_scaled(float *sum, const float *row, size_t width, float weight) {
    for (size_t c = 0; c < width; c++)
        sum[c] += weight * row[c];
}

#endif
