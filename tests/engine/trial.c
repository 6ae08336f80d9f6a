#include "record.h"

#include "base/memory.h"
#include "base/options.h"
#include "nn/optimizer.h"

#include <string.h>

ssk_status record_tensor(const trial_state *state, nn_name name, nn_dims dims, const float *values,
                         nn_tensor **kept) {
    nn_tensor *tensor;
    TRY(nn_weights_add(state->record, name.text, dims, NULL, &tensor));
    if (values)
        memcpy(tensor->data, values, tensor->count * sizeof(float));
    if (kept)
        *kept = tensor;
    return SSK_OK;
}

/* Fresh norms are the identity and the transform's last layer is zero, which would hide most mistakes. */
ssk_status record_start(trial_state *state) {
    random_stream random = random_seeded(7);
    nn_tensor **tensors = state->context.model->weights.tensors;
    state->model_tensors = state->context.model->weights.count;
    for (size_t i = 0; i < state->model_tensors; i++) {
        nn_tensor *tensor = tensors[i];
        const char *name = tensor->name.text;
        if (nn_is_under(tensor, OPTIMIZER_PREFIX)) { /* these follow the model's */
            state->model_tensors = i;
            break;
        }
        bool vector = tensor->dims.sizes[1] == 0, is_gain = vector && strstr(name, ".weight");
        float spread = strstr(name, "transform.head.2") ? 0.02F : vector ? 0.2F : 0;
        /* Layers with no norm after them keep their signal only at He's scale. */
        float gain = tensor->dims.sizes[2] > 1 && strstr(name, "view_net") ? 2.0F : 1;
        /* T3DRN's heads start too small to tell classes apart. */
        if (!vector && (nn_is_under(tensor, "classifier") || nn_is_under(tensor, "discriminator") ||
                        nn_is_under(tensor, "bottleneck")))
            gain = 200 / sqrtf((float)tensor->dims.sizes[1]);
        for (size_t j = 0; j < tensor->count; j++)
            tensor->data[j] = (gain * tensor->data[j] + random_between(&random, -spread, spread)) *
                              (is_gain && j % 7 == 3 ? -1.0F : 1);
        /* Recorded values cannot share gates, and one that tips deep in a small ResNet moves every gradient
         * by several percent. So there, few values lie near a gate's threshold. */
        if (!state->setup->files && state->context.model->config.backbone == BACKBONE_RESNET18 &&
            strstr(name, "view_net") && strstr(name, ".bias"))
            for (size_t j = 0; j < tensor->count; j++)
                tensor->data[j] += j % 4 == 1 ? -3 : 3;
        TRY(record_tensor(state, nn_child(NN_ROOT, "start.%s", name), tensor->dims, tensor->data, NULL));
    }
    return SSK_OK;
}

ssk_status record_gradients(const trial_state *state) {
    nn_tensor **tensors = state->context.model->weights.tensors;
    for (size_t i = 0; i < state->model_tensors; i++)
        if (tensors[i]->gradient)
            TRY(record_tensor(state, nn_child(NN_ROOT, "gradient.%s", tensors[i]->name.text),
                              tensors[i]->dims, tensors[i]->gradient, NULL));
    return SSK_OK;
}

ssk_status record_changes(const trial_state *state) {
    nn_tensor **tensors = state->context.model->weights.tensors;
    for (size_t i = 0; i < state->model_tensors; i++) {
        const nn_tensor *start = state->record->tensors[i];
        nn_tensor *change;
        TRY(record_tensor(state, nn_child(NN_ROOT, "change.%s", tensors[i]->name.text), start->dims,
                          tensors[i]->data, &change));
        for (size_t j = 0; j < change->count; j++)
            change->data[j] -= start->data[j];
    }
    return SSK_OK;
}

static ssk_status create_model(trial_state *state, json_t **settings) {
    static const char *const classes[TRIAL_CLASSES] = {"a", "b", "c", "d", "e"};
    static const char *const scapvnet[] = {"loss.branch_weight=0", "train.schedule=constant",
                                           "train.warmup=0"};
    static const char *const t3drn[] = {"loss.dropout=0"};
    const trial *setup = state->setup;
    training_preset *preset = &state->context.preset;
    TRY(preset_read(setup->preset, NULL, setup->overrides, setup->override_count, preset));
    TRY(preset->model.network == NETWORK_T3DRN ? preset_override(preset, t3drn, COUNT_OF(t3drn))
                                               : preset_override(preset, scapvnet, COUNT_OF(scapvnet)));
    *settings = preset_to_json(preset, PRESET_MODEL | PRESET_RECIPE);
    TRY(options_resolve(&(ssk_options){.threads = setup->threads, .precision = SSK_F32},
                        &state->context.options));
    TRY(model_new(&preset->model, classes, TRIAL_CLASSES, 1, &state->context.model));
    return model_declare(state->context.model);
}

ssk_status trial_run(const trial *setup, nn_weights *record, json_t **settings) {
    trial_state state = {.setup = setup, .record = record};
    ssk_status status = create_model(&state, settings);
    if (status == SSK_OK)
        status =
            (state.context.model->config.network == NETWORK_T3DRN ? trial_t3drn : trial_scapvnet)(&state);
    model_release(state.context.model);
    return status;
}
