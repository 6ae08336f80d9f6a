/* Matrix products on one thread. Every convolution and linear layer comes down to these two. A build has
 * either product_dnnl.c, the only file that knows oneDNN, or product_simd.c. A failure to create a product is
 * recorded in the plan's graph. */
#ifndef NN_PRODUCT_H
#define NN_PRODUCT_H

#include "nn/op.h"

typedef struct nn_primitive nn_primitive;

/* What `slots` threads need to run products at once. */
ssk_status nn_library_create(int slots, nn_library **library);
void nn_library_finish(nn_plan *plan); /* after the last product is planned */
void nn_library_free(nn_library *library);
ssk_status nn_library_status(const nn_library *library);

/* The largest magnitude of an int8 weight whose sums cannot saturate on this CPU. */
int nn_int8_weight_limit(void);

/* out[rows][columns] = in[rows][depth] * one of `planes` packed matrices. `type` is that of `in`: with F32
 * and BF16, `out` is F32 and the weights come as floats; with U8, it is S32 and they come as int8_t. */
typedef struct {
    simd_type type;
    int planes, depth, columns;
    int tile, tail; /* rows are taken `tile` at a time, then `tail` at a time: buffers must allow for that */
    nn_primitive *whole, *rest, *packer, *rest_packer;
    char *packed;
    size_t plane_bytes, rest_offset;
} nn_product;

static inline simd_packed nn_product_plane(const nn_product *product, int plane) {
    return (simd_packed){product->packed + (size_t)plane * product->plane_bytes, product->type,
                         product->depth, product->columns};
}

void nn_product_plan(nn_product *product, nn_plan *plan); /* after the caller has set the sizes */
void nn_product_pack(const nn_product *product, const nn_worker *worker, int plane, const void *weights);
void nn_product_run(const nn_product *product, const nn_worker *worker, int plane, const void *in, void *out,
                    int rows);

/* out[left][right] += a[rows][left]' b[rows][right], in F32, for inputs of `type`. */
typedef struct {
    int rows, left, right;
    nn_primitive *primitive;
    size_t transposed, packed; /* scratch */
} nn_outer;

nn_outer nn_outer_plan(nn_plan *plan, simd_type type, int rows, int left, int right);
void nn_outer_run(const nn_outer *outer, const nn_worker *worker, const void *a, const void *b, float *out);

#endif
