/* Calibration for int8. */
#include "base/memory.h"
#include "base/output.h"
#include "data/dataset.h"
#include "encode/encode.h"
#include "source/collection.h"

/* On up to `limit` files, spread evenly over the list. */
static ssk_status calibrate(ssk_model *encoder, const path_list *files, const ssk_options *reading,
                            size_t limit, size_t *used) {
    size_t count = MIN(limit, files->count), before = *used;
    const char **paths = NEW(const char *, count);
    if (!paths)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        paths[i] = files->paths[i * files->count / count];
    encoding result;
    ssk_status status =
        encode_files(encoder, paths, (encode_request){.count = count, .reading = reading}, &result);
    for (size_t i = 0; i < result.count; i++)
        *used += result.outcomes[i].status == SSK_OK;
    encoding_free(&result);
    free(paths);
    return status == SSK_OK && count && *used == before
               ? FAIL(SSK_DAMAGED, "%s and the rest could not be read", files->paths[0])
               : status;
}

static ssk_status calibrate_on_photos(ssk_model *encoder, const char *folder, size_t limit, size_t *used) {
    path_list files = {0};
    ssk_status status = collection_list_photos(&folder, 1, false, &encoder->options, &files);
    if (status == SSK_OK)
        status = files.count ? calibrate(encoder, &files, &(ssk_options){0}, limit, used)
                             : FAIL(SSK_DAMAGED, "%s: holds no photos", folder);
    path_list_free(&files);
    return status;
}

static ssk_status calibrate_on_shapes(ssk_model *encoder, const char *folder, size_t limit, size_t *used) {
    dataset data;
    TRY(dataset_open(folder, DATASET_ANY, &encoder->options, &data));
    ssk_status status = data.files.count ? calibrate(encoder, &data.files, &data.options, limit, used)
                                         : FAIL(SSK_DAMAGED, "%s: no shape could be read", folder);
    dataset_free(&data);
    return status;
}

static ssk_status quantize(const ssk_model *source, const char *folder, const char *photos, size_t limit,
                           const char *output, size_t *used) {
    const neural_model *model = source->model;
    /* The copy shares the weights, and grows ranges of its own. */
    neural_model copy = {
        .config = model->config, .weights.growing = true, .class_count = model->class_count, .references = 1};
    ssk_options options = source->options;
    options.keep_views = options.keep_points = 0;
    options.cluster = NULL;
    ssk_model *encoder;
    TRY(encoder_create(&copy, &options, &encoder));
    encoder->calibrating = true;
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i];
        if (!nn_is_range(tensor))
            status = nn_weights_add(&copy.weights, tensor->name.text, tensor->dims, tensor->data, NULL);
    }
    if (status == SSK_OK)
        status = calibrate_on_shapes(encoder, folder, limit, used);
    if (status == SSK_OK && photos)
        status = calibrate_on_photos(encoder, photos, limit, used);
    encoder_free(encoder);
    if (status == SSK_OK)
        status = model_write(model, &copy.weights, NULL, output);
    nn_weights_free(&copy.weights);
    return status;
}

ssk_status ssk_quantize(ssk_model *model, const char *folder, const char *photos, size_t limit,
                        const char *output, size_t *used) {
    NOT_NULL(model, folder, output, used);
    *used = 0;
    if (limit == 0)
        return FAIL(SSK_INVALID, "calibration needs at least one shape");
    if (photos && !model_describes_photos(model->model))
        return FAIL(SSK_INVALID, "the model describes no photos");
    TRY(output_claim(output, &output_model));
    return quantize(model, folder, photos, limit, output, used);
}
