/* The public model handle. */
#include "net/describe.h"

#include <string.h>

ssk_status ssk_model_open(const char *path, const ssk_options *options, ssk_model **model) {
    NOT_NULL(model);
    return model_open(path, options, model);
}

void ssk_model_close(ssk_model *model) { model_free(model); }

ssk_status ssk_describe(ssk_model *model, const char *path, float *descriptor) {
    NOT_NULL(model, path, descriptor);
    return describe_file(model, path, descriptor);
}

ssk_status ssk_model_inspect(const ssk_model *model, ssk_model_info *info) {
    NOT_NULL(model, info);
    *info = (ssk_model_info){MODEL_FORMAT,
                             model_width(model),
                             model->config.sample.views,
                             model->config.sample.points,
                             model_is_quantized(model),
                             0,
                             (size_t)model->class_count,
                             model->classes,
                             model_checksum(model),
                             model_metadata(model, "preset"),
                             network_names[model->config.network],
                             model_describes_photos(model)};
    for (size_t i = 0; i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i];
        if (!nn_is_range(tensor) && !strstr(tensor->name.text, ".running_"))
            info->parameters += tensor->count;
    }
    return SSK_OK;
}
