#include "nn/weights.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdarg.h>
#include <string.h>

nn_name nn_child(nn_name parent, const char *format, ...) {
    size_t length = strlen(parent.text);
    if (length && length + 1 < NN_NAME_SIZE)
        parent.text[length++] = '.';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parent.text + length, NN_NAME_SIZE - length, format, arguments);
    va_end(arguments);
    return parent;
}

size_t nn_dims_count(nn_dims dims) {
    size_t count = 1;
    for (int i = 0; i < NN_MAX_RANK && dims.sizes[i]; i++)
        count *= (size_t)dims.sizes[i];
    return count;
}

void nn_weights_remove(nn_weights *weights, bool (*unwanted)(const nn_tensor *tensor)) {
    size_t kept = 0;
    for (size_t i = 0; i < weights->count; i++) {
        nn_tensor *tensor = weights->tensors[i];
        if (unwanted && !unwanted(tensor)) {
            weights->tensors[kept++] = tensor;
            continue;
        }
        if (tensor->owns_data)
            free(tensor->data);
        free(tensor);
    }
    weights->count = kept;
}

void nn_weights_free(nn_weights *weights) {
    nn_weights_remove(weights, NULL);
    free(weights->tensors);
    *weights = (nn_weights){0};
}

bool nn_is_range(const nn_tensor *tensor) {
    return strcmp(path_extension(tensor->name.text), NN_RANGE_NAME) == 0;
}

nn_tensor *nn_weights_find(const nn_weights *weights, const char *name) {
    for (size_t i = 0; i < weights->count; i++)
        if (strcmp(weights->tensors[i]->name.text, name) == 0)
            return weights->tensors[i];
    return NULL;
}

ssk_status nn_weights_add(nn_weights *weights, const char *name, nn_dims dims, float *data,
                          nn_tensor **added) {
    TRY(RESERVE(weights->tensors, weights->capacity, weights->count + 1));
    nn_tensor *tensor = NEW(nn_tensor, 1);
    size_t count = nn_dims_count(dims);
    float *own = tensor && !data ? memory_aligned(count * sizeof(float)) : NULL;
    if (!tensor || (!data && !own)) {
        free(tensor);
        return SSK_NO_MEMORY;
    }
    if (own)
        memset(own, 0, count * sizeof(float));
    *tensor = (nn_tensor){.name = nn_child(NN_ROOT, "%s", name),
                          .dims = dims,
                          .count = count,
                          .data = own ? own : data,
                          .owns_data = own != NULL};
    weights->tensors[weights->count++] = tensor;
    if (added)
        *added = tensor;
    return SSK_OK;
}

static nn_name dims_text(nn_dims dims) {
    nn_name text = {"["};
    char *end = text.text + 1;
    for (int i = 0; i < NN_MAX_RANK && dims.sizes[i]; i++)
        end += sprintf(end, "%s%d", i ? ", " : "", dims.sizes[i]);
    *end = ']';
    return text;
}

ssk_status nn_weights_require(nn_weights *weights, const char *name, nn_dims dims, nn_initial initial,
                              nn_tensor **tensor) {
    nn_tensor *found = nn_weights_find(weights, name);
    if (found && memcmp(&found->dims, &dims, sizeof dims) != 0)
        return FAIL(SSK_DAMAGED, "tensor %s has the shape %s where the network needs %s", name,
                    dims_text(found->dims).text, dims_text(dims).text);
    if (!found && !weights->growing)
        return FAIL(SSK_DAMAGED, "tensor %s is missing", name);
    if (!found) {
        TRY(nn_weights_add(weights, name, dims, NULL, &found));
        random_stream random = random_branch(weights->random, hash_bytes(name, strlen(name)).low);
        for (size_t i = 0; i < found->count; i++)
            found->data[i] = initial.value * (initial.kind == NN_UNIFORM  ? random_between(&random, -1, 1)
                                              : initial.kind == NN_NORMAL ? random_normal(&random)
                                                                          : 1);
    }
    *tensor = found;
    return SSK_OK;
}

bool nn_is_under(const nn_tensor *tensor, const char *prefix) {
    return strncmp(tensor->name.text, prefix, strlen(prefix)) == 0 &&
           tensor->name.text[strlen(prefix)] == '.';
}

ssk_status nn_weights_copy(nn_weights *weights, const char *name, const nn_tensor *from) {
    nn_tensor *to;
    TRY(nn_weights_require(weights, name, from->dims, (nn_initial){NN_CONSTANT, 0}, &to));
    memcpy(to->data, from->data, from->count * sizeof(float));
    return SSK_OK;
}
