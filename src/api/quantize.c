/* Calibration for int8. */
#include "base/file.h"
#include "base/memory.h"
#include "net/describe.h"
#include "net/describer.h"
#include "shape/collection.h"

static ssk_status calibrate(ssk_model *copy, path_list *files, size_t limit, size_t *used) {
    size_t count = MIN(limit, files->count);
    const char **paths = NEW(const char *, count);
    describe_batch batch = {paths, count, NEW(float, count *model_width(copy)), NEW(bool, count), 0, count};
    describer *lanes = NULL;
    ssk_status status = paths && batch.descriptors && batch.described
                            ? describer_create(copy, DESCRIBE_RANGES, NN_LANE_A_THREAD, &lanes)
                            : SSK_NO_MEMORY;
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        paths[i] = files->paths[i * files->count / count];
    if (status == SSK_OK)
        status = describe_files_with(lanes, &batch);
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        *used += batch.described[i];
    describer_free(lanes);
    free(paths);
    free(batch.descriptors);
    free(batch.described);
    return status;
}

ssk_status ssk_quantize(ssk_model *model, const char *folder, size_t limit, const char *output,
                        size_t *used) {
    *used = 0;
    TRY(file_check_writable(output));
    path_list files = {0};
    /* The copy shares the weights, and grows ranges of its own. */
    ssk_model copy = {.config = model->config, .weights.growing = true, .options = model->options};
    copy.options.keep_views = copy.options.keep_points = 0;
    ssk_status status = collection_list(&folder, 1, &model->options, &files);
    for (size_t i = 0; status == SSK_OK && i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i];
        if (!nn_is_range(tensor))
            status = nn_weights_add(&copy.weights, tensor->name.text, tensor->dims, tensor->data, NULL);
    }
    if (status == SSK_OK)
        status = calibrate(&copy, &files, limit, used);
    if (status == SSK_OK)
        status = *used ? model_write(model, &copy.weights, NULL, output)
                       : FAIL(SSK_DAMAGED, "%s: no shape could be read", folder);
    nn_weights_free(&copy.weights);
    path_list_free(&files);
    return status;
}
