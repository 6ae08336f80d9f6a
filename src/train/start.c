#include "train/start.h"

#include "net/t3drn.h"
#include "nn/members.h"

#include <string.h>

static bool is_per_class(const nn_tensor *tensor) {
    return nn_is_under(tensor, "arcface") || nn_is_under(tensor, "classifier.3") ||
           nn_is_under(tensor, SHAPE_CLASSIFIER_PREFIX) || nn_is_under(tensor, VIEW_HEAD_PREFIX ".2");
}

static int grid_side(const model_config *config) { return config->sample.side / config->vit.patch; }

static ssk_status take_tensor(neural_model *model, const neural_model *source, const nn_tensor *tensor,
                              nn_name name) {
    nn_tensor *own = nn_weights_find(&model->weights, name.text);
    int from = grid_side(&source->config), to = grid_side(&model->config);
    if (own && from != to && strcmp(tensor->name.text, "vit.positions") == 0 &&
        own->dims.sizes[2] == tensor->dims.sizes[2] &&
        tensor->dims.sizes[1] == net_vit_length(&source->config)) {
        net_resample_positions(own->data, to, tensor->data, from, own->dims.sizes[2], true);
        return SSK_OK;
    }
    /* Describing does not need AlexNet's last layers, but the stage that trains the views does. */
    bool wanted = own || (nn_is_under(tensor, VIEW_HEAD_PREFIX) &&
                          model->config.sample.side == source->config.sample.side);
    return !wanted || nn_weights_copy(&model->weights, name.text, tensor) == SSK_OK
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED, "its tensor %s has another shape than the preset's network needs",
                      tensor->name.text);
}

ssk_status weights_start_from(neural_model *model, const neural_model *source) {
    const model_config *config = &model->config;
    if (config_reads_views(config) && config->backbone != source->config.backbone)
        return FAIL(SSK_UNSUPPORTED, "its image network is not the one that views.backbone names");
    if (config->backbone == BACKBONE_VIT && config->vit.form != source->config.vit.form)
        return FAIL(SSK_UNSUPPORTED, "its weights fit only the other vit.form");
    /* Members that began alike in everything would stay alike, so only a backbone goes to all of them. */
    int copies = source->config.network == NETWORK_BACKBONE ? config->members : 1;
    bool same_classes = json_equal(model->class_names, source->class_names);
    for (size_t i = 0; i < source->weights.count; i++)
        if (!nn_is_range(source->weights.tensors[i]) &&
            (same_classes || !is_per_class(source->weights.tensors[i])))
            for (int member = 0; member < copies; member++)
                TRY(take_tensor(model, source, source->weights.tensors[i],
                                nn_in_member(source->weights.tensors[i]->name, member)));
    return SSK_OK;
}
