/* A network's named f32 tensors, in PyTorch's layouts. */
#ifndef NN_WEIGHTS_H
#define NN_WEIGHTS_H

#include "base/error.h"
#include "base/random.h"

#include <stdbool.h>

enum { NN_NAME_SIZE = 112, NN_MAX_RANK = 4 };

typedef struct {
    char text[NN_NAME_SIZE];
} nn_name;

/* "PARENT.CHILD", or "CHILD" under an empty parent. */
nn_name nn_child(nn_name parent, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define NN_ROOT ((nn_name){""})

/* The unused trailing sizes are 0. */
typedef struct {
    int sizes[NN_MAX_RANK];
} nn_dims;

size_t nn_dims_count(nn_dims dims);

typedef struct {
    nn_name name;
    nn_dims dims;
    size_t count;
    float *data;
    float *gradient; /* set by an optimiser; backward passes add to it */
    bool owns_data;
} nn_tensor;

typedef struct {
    enum { NN_CONSTANT, NN_UNIFORM, NN_NORMAL } kind;
    float value; /* the constant, the bound or the deviation */
} nn_initial;

typedef struct {
    nn_tensor **tensors;
    size_t count, capacity;
    /* With `growing`, a tensor that is asked for and absent is made, from `random` and its name alone. */
    bool growing;
    random_stream random;
} nn_weights;

void nn_weights_free(nn_weights *weights);
void nn_weights_remove(nn_weights *weights, bool (*unwanted)(const nn_tensor *tensor));

/* The last part of the name of a tensor that calibration for int8 adds. */
#define NN_RANGE_NAME "input_range"
bool nn_is_range(const nn_tensor *tensor);

/* Whether the tensor belongs to the module `prefix`. */
bool nn_is_under(const nn_tensor *tensor, const char *prefix);

nn_tensor *nn_weights_find(const nn_weights *weights, const char *name);

/* `data` stays the caller's. With NULL, the tensor gets zeros of its own. */
ssk_status nn_weights_add(nn_weights *weights, const char *name, nn_dims dims, float *data,
                          nn_tensor **added);

ssk_status nn_weights_require(nn_weights *weights, const char *name, nn_dims dims, nn_initial initial,
                              nn_tensor **tensor);

/* Gives the tensor `name`, which is made if need be, the values of `from`. */
ssk_status nn_weights_copy(nn_weights *weights, const char *name, const nn_tensor *from);

#endif
