/* Calibration for int8. */
#include "base/file.h"
#include "base/memory.h"
#include "data/dataset.h"
#include "encode/describe.h"
#include "source/collection.h"

/* On up to `limit` files, spread evenly over the list. */
static ssk_status calibrate(ssk_model *copy, const path_list *files, const ssk_options *reading, size_t limit,
                            size_t *used) {
    size_t count = MIN(limit, files->count), before = *used;
    const char **paths = NEW(const char *, count);
    describe_batch batch = {paths,   count, NEW(float, count *model_width(copy)), NEW(bool, count), 0, count,
                            reading, NULL};
    ssk_status status = paths && batch.descriptors && batch.described ? SSK_OK : SSK_NO_MEMORY;
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        paths[i] = files->paths[i * files->count / count];
    if (status == SSK_OK)
        status = calibrate_on_files(copy, &batch);
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        *used += batch.described[i];
    free(paths);
    free(batch.descriptors);
    free(batch.described);
    return status == SSK_OK && count && *used == before
               ? FAIL(SSK_DAMAGED, "%s and the rest could not be read", files->paths[0])
               : status;
}

static ssk_status calibrate_on_photos(ssk_model *copy, const char *folder, size_t limit, size_t *used) {
    path_list files = {0};
    ssk_status status = collection_list_photos(&folder, 1, false, &copy->options, &files);
    if (status == SSK_OK)
        status = files.count ? calibrate(copy, &files, &(ssk_options){0}, limit, used)
                             : FAIL(SSK_DAMAGED, "%s: holds no photos", folder);
    path_list_free(&files);
    return status;
}

static ssk_status calibrate_on_shapes(ssk_model *copy, const char *folder, size_t limit, size_t *used) {
    dataset data;
    TRY(dataset_open(folder, DATASET_ANY, &copy->options, &data));
    ssk_status status = data.files.count ? calibrate(copy, &data.files, &data.options, limit, used)
                                         : FAIL(SSK_DAMAGED, "%s: no shape could be read", folder);
    dataset_free(&data);
    return status;
}

ssk_status ssk_quantize(ssk_model *model, const char *folder, const char *photos, size_t limit,
                        const char *output, size_t *used) {
    NOT_NULL(model, folder, output, used);
    *used = 0;
    if (limit == 0)
        return FAIL(SSK_INVALID, "calibration needs at least one shape");
    if (photos && !model_describes_photos(model))
        return FAIL(SSK_INVALID, "the model describes no photos");
    TRY(file_check_writable(output));
    /* The copy shares the weights, and grows ranges of its own. */
    ssk_model copy = {.config = model->config,
                      .weights.growing = true,
                      .class_count = model->class_count,
                      .options = model->options,
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    copy.options.keep_views = copy.options.keep_points = 0;
    copy.options.cluster = NULL;
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i];
        if (!nn_is_range(tensor))
            status = nn_weights_add(&copy.weights, tensor->name.text, tensor->dims, tensor->data, NULL);
    }
    if (status == SSK_OK)
        status = calibrate_on_shapes(&copy, folder, limit, used);
    if (status == SSK_OK && photos)
        status = calibrate_on_photos(&copy, photos, limit, used);
    if (status == SSK_OK)
        status = model_write(model, &copy.weights, NULL, output);
    nn_weights_free(&copy.weights);
    return status;
}
