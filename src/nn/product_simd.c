/* Products on Shapeseek's own kernels, for builds without oneDNN. They take any number of rows, need no
 * scratch and cannot fail, so there is no library to make. */
#include "nn/product.h"

bool nn_has_bf16(void) { return false; }
int nn_int8_weight_limit(void) { return 127; }

ssk_status nn_library_create(int slots, nn_library **library) {
    (void)slots;
    *library = NULL;
    return SSK_OK;
}

void nn_library_finish(nn_plan *plan) { (void)plan; }
void nn_library_free(nn_library *library) { (void)library; }

ssk_status nn_library_status(const nn_library *library) {
    (void)library;
    return SSK_OK;
}

void nn_product_plan(nn_product *product, nn_plan *plan) {
    product->plane_bytes = simd_packed_bytes(product->type, product->depth, product->columns);
    nn_plan_keep(plan, &product->packed, product->plane_bytes * (size_t)product->planes);
}

void nn_product_pack(const nn_product *product, const nn_worker *worker, int plane, const void *weights) {
    (void)worker;
    simd_packed packed = nn_product_plane(product, plane);
    simd.pack(&packed, weights);
}

void nn_product_run(const nn_product *product, const nn_worker *worker, int plane, const void *in, void *out,
                    int rows) {
    (void)worker;
    simd_packed packed = nn_product_plane(product, plane);
    simd.multiply(out, in, rows, &packed);
}

nn_outer nn_outer_plan(nn_plan *plan, simd_type type, int rows, int left, int right) {
    (void)plan;
    (void)type;
    return (nn_outer){.rows = rows, .left = left, .right = right};
}

void nn_outer_run(const nn_outer *outer, const nn_worker *worker, const void *a, const void *b, float *out) {
    (void)worker;
    simd.outer(out, a, b, outer->rows, outer->left, outer->right);
}
