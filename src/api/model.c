/* The public model handle. */
#include "encode/encode.h"
#include "model/starters.h"

#include <string.h>

ssk_status ssk_model_open(const char *path, const ssk_options *options, ssk_model **model) {
    NOT_NULL(model);
    return encoder_open(path, options, model);
}

void ssk_model_close(ssk_model *model) { encoder_free(model); }

ssk_status ssk_describe(ssk_model *model, const char *path, float *descriptor) {
    NOT_NULL(model, path, descriptor);
    return encode_query(model, (encode_input){.path = path}, descriptor);
}

static void inspect(const neural_model *model, ssk_model_info *info) {
    *info = (ssk_model_info){.format = MODEL_FORMAT,
                             .descriptor = model_width(model),
                             .views = model->config.sample.views,
                             .points = model->config.sample.points,
                             .quantized = model_is_quantized(model),
                             .parameters = 0,
                             .class_count = (size_t)model->class_count,
                             .classes = model->classes,
                             .checksum = model_checksum(model),
                             .settings = model_metadata(model, "preset"),
                             .network = net_kind(&model->config)->name,
                             .photos = model_describes_photos(model),
                             .superseded = is_earlier_starter(model_checksum(model))};
    for (size_t i = 0; i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i];
        if (!nn_is_range(tensor) && !strstr(tensor->name.text, ".running_"))
            info->parameters += tensor->count;
    }
}

ssk_status ssk_model_inspect(const ssk_model *model, ssk_model_info *info) {
    NOT_NULL(model, info);
    inspect(model->model, info);
    return SSK_OK;
}
