#include "looks/constants.h"

#include "base/file.h"
#include "base/installed.h"
#include "base/memory.h"
#include "nn/safetensors.h"

enum { MOST_BYTES = 16 << 20 };

static ssk_status parse(constants *loaded) {
    json_t *metadata = NULL;
    ssk_status status = safetensors_parse(loaded->file.bytes, loaded->file.size, &loaded->weights, &metadata);
    if (status == SSK_OK)
        status = safetensors_verify(&loaded->weights, metadata);
    json_decref(metadata);
    return status;
}

ssk_status constants_load(const char *name, constants *loaded) {
    *loaded = (constants){.name = name};
    char *path = installed_file(name);
    ssk_status status = path ? file_read(path, MOST_BYTES, &loaded->file) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = error_about(path, parse(loaded));
    free(path);
    return status;
}

void constants_free(constants *unused) {
    nn_weights_free(&unused->weights);
    free(unused->file.bytes);
}

ssk_status constants_find(const constants *source, const char *name, int rows, int columns,
                          const float **values) {
    const nn_tensor *found = nn_weights_find(&source->weights, name);
    if (!found || found->dims.sizes[0] != rows || found->dims.sizes[1] != columns)
        return FAIL(SSK_DAMAGED, "the installed %s belongs to another release of Shapeseek", source->name);
    *values = found->data;
    return SSK_OK;
}
