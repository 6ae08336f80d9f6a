/* Calibration for int8. */
#include "base/file.h"
#include "base/memory.h"
#include "net/describe.h"
#include "shape/collection.h"

/* On up to `limit` files, spread evenly over the list. */
static ssk_status calibrate(ssk_model *copy, path_list *files, size_t limit, size_t *used) {
    size_t count = MIN(limit, files->count), before = *used;
    const char **paths = NEW(const char *, count);
    describe_batch batch = {paths, count, NEW(float, count *model_width(copy)), NEW(bool, count), 0,
                            count, NULL};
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

/* A folder's images are calibration photos only if it holds no shapes: else they are textures or previews. */
static ssk_status calibrate_on_folders(ssk_model *copy, const char *folder, const char *photos, size_t limit,
                                       size_t *used) {
    path_list lists[2] = {0};
    ssk_status status = collection_list(&folder, 1, &copy->options, &lists[0]);
    if (status == SSK_OK && (photos || (!lists[0].count && model_describes_photos(copy))))
        status = collection_list_photos(photos ? &photos : &folder, 1, false, &copy->options, &lists[1]);
    if (status == SSK_OK && (photos ? !lists[1].count : !lists[0].count && !lists[1].count))
        status = photos ? FAIL(SSK_DAMAGED, "%s: holds no photos", photos)
                        : FAIL(SSK_DAMAGED, "%s: no shape could be read", folder);
    for (int i = 0; i < 2; i++) {
        if (status == SSK_OK)
            status = calibrate(copy, &lists[i], limit, used);
        copy->options.views = 0;
        path_list_free(&lists[i]);
    }
    return status;
}

ssk_status ssk_quantize(ssk_model *model, const char *folder, const char *photos, size_t limit,
                        const char *output, size_t *used) {
    *used = 0;
    if (photos && !model_describes_photos(model))
        return FAIL(SSK_INVALID, "the model describes no photos");
    TRY(file_check_writable(output));
    /* The copy shares the weights, and grows ranges of its own. */
    ssk_model copy = {.config = model->config,
                      .weights.growing = true,
                      .class_count = model->class_count,
                      .options = model->options};
    copy.options.keep_views = copy.options.keep_points = 0;
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i];
        if (!nn_is_range(tensor))
            status = nn_weights_add(&copy.weights, tensor->name.text, tensor->dims, tensor->data, NULL);
    }
    if (status == SSK_OK)
        status = calibrate_on_folders(&copy, folder, photos, limit, used);
    if (status == SSK_OK)
        status = model_write(model, &copy.weights, NULL, output);
    nn_weights_free(&copy.weights);
    return status;
}
