#include "train/checkpoint.h"

#include "base/memory.h"
#include "net/t3drn.h"
#include "train/stage.h"

#include <string.h>
#include <unistd.h>

#define BEST_PREFIX "best"
#define POSITION_FORMAT "{s:I, s:I, s:I, s:f, s:f, s:f, s:O"
#define POSITION_FIELDS(position, of)                                                                        \
    "step", of(position)->step, "samples", of(position)->samples, "epoch_samples",                           \
        of(position)->epoch_samples, "epoch_loss", of(position)->epoch_loss, "epoch_correct",                \
        of(position)->epoch_correct, "best_map", of(position)->best_map

static bool is_optimizer_state(const nn_tensor *tensor) { return nn_is_under(tensor, OPTIMIZER_PREFIX); }
static bool is_head(const nn_tensor *tensor) {
    return nn_is_under(tensor, POINT_HEAD_PREFIX) || nn_is_under(tensor, VIEW_HEAD_PREFIX);
}
static bool is_model_tensor(const nn_tensor *tensor) {
    return !is_optimizer_state(tensor) && !is_head(tensor) && !nn_is_under(tensor, BEST_PREFIX) &&
           !nn_is_under(tensor, TRAINING_PREFIX) && !nn_is_under(tensor, DISCRIMINATOR_PREFIX);
}
static nn_name best_name(const nn_tensor *tensor) {
    return nn_child((nn_name){BEST_PREFIX}, "%s", tensor->name.text);
}

/* A loss can still be finite in the step whose update is not. */
static ssk_status write_if_finite(const training_context *context, const nn_weights *tensors,
                                  const char *training, const char *path) {
    for (size_t i = 0; i < tensors->count; i++) {
        const nn_tensor *tensor = tensors->tensors[i];
        bool finite = true;
        for (size_t j = 0; j < tensor->count; j++)
            finite &= isfinite(tensor->data[j]) != 0;
        if (!finite && !nn_is_under(tensor, FILE_LIST_PREFIX))
            return FAIL(SSK_DIVERGED, "tensor %s is not finite", tensor->name.text);
    }
    return cluster_leads(context->options.cluster) ? model_write(context->model, tensors, training, path)
                                                   : SSK_OK;
}

ssk_status checkpoint_write(const training_context *context, json_t *identity, const run_position *position,
                            const char *path) {
    json_t *state = json_pack(POSITION_FORMAT ", s:O, s:O}", POSITION_FIELDS(position, ), "identity",
                              identity, "history", position->history, "notes", position->notes);
    char *text = json_dumps(state, JSON_COMPACT);
    ssk_status status = text ? write_if_finite(context, &context->model->weights, text, path)
                             : FAIL(SSK_NO_MEMORY, "out of memory");
    free(text);
    json_decref(state);
    return status;
}

/* The first release named these after the command's options. */
static void rename_old_keys(json_t *identity) {
    static const char *const names[][2] = {
        {"--seed", IDENTITY_SEED}, {"--from", IDENTITY_SOURCE}, {"--up", IDENTITY_UP}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (json_object_set(identity, names[i][1], json_object_get(identity, names[i][0])) == 0)
            json_object_del(identity, names[i][0]);
}

static json_t *read_state(const neural_model *saved) {
    json_t *state = json_loads(model_metadata(saved, "training"), 0, NULL);
    rename_old_keys(json_object_get(state, "identity"));
    return state;
}

static ssk_status refuse_difference(json_t *own, json_t *saved) {
    const char *key = settings_first_difference(own, saved);
    return key ? FAIL(SSK_UNSUPPORTED, "belongs to a run that differs in %s", key) : SSK_OK;
}

ssk_status checkpoint_check_settings(const training_preset *preset, json_t *identity,
                                     const neural_model *saved) {
    training_preset saved_preset;
    if (preset_of_model(saved, &saved_preset) != SSK_OK)
        return FAIL(SSK_UNSUPPORTED, "needs a newer release of Shapeseek: %s", error_message());
    json_t *state = read_state(saved), *own = preset_to_json(preset, PRESET_MODEL | PRESET_RECIPE),
           *theirs = preset_to_json(&saved_preset, PRESET_MODEL | PRESET_RECIPE);
    json_t *source = json_object_get(json_object_get(state, "identity"), IDENTITY_SOURCE);
    ssk_status status = !source ? FAIL(SSK_DAMAGED, "not a checkpoint")
                        : json_object_set(own, IDENTITY_SOURCE, json_object_get(identity, IDENTITY_SOURCE)) ||
                                json_object_set(theirs, IDENTITY_SOURCE, source)
                            ? FAIL(SSK_NO_MEMORY, "out of memory")
                            : refuse_difference(own, theirs);
    json_decref(state);
    json_decref(own);
    json_decref(theirs);
    return status;
}

ssk_status checkpoint_restore_position(json_t *identity, run_position *position, const neural_model *saved) {
    json_t *state = read_state(saved), *saved_identity = NULL;
    ssk_status status =
        json_unpack(state, POSITION_FORMAT "}", POSITION_FIELDS(position, &), "identity", &saved_identity) ||
                position->step < 0
            ? FAIL(SSK_DAMAGED, "not a checkpoint")
            : refuse_difference(identity, saved_identity);
    json_object_update(position->history, json_object_get(state, "history"));
    json_object_update(position->notes, json_object_get(state, "notes"));
    json_decref(state);
    json_decref(saved_identity);
    return status;
}

ssk_status checkpoint_restore_weights(neural_model *model, const neural_model *saved) {
    for (size_t i = 0; i < saved->weights.count; i++)
        TRY(nn_weights_copy(&model->weights, saved->weights.tensors[i]->name.text,
                            saved->weights.tensors[i]));
    return SSK_OK;
}

ssk_status checkpoint_open(const ssk_cluster *cluster, const char *path, neural_model **saved) {
    *saved = NULL;
    if (cluster_leads(cluster) && access(path, F_OK) == 0)
        TRY(model_load(path, saved));
    ssk_buffer file = *saved ? (*saved)->file : (ssk_buffer){0};
    TRY(cluster_broadcast(cluster, &file));
    return *saved || !file.size ? SSK_OK : model_parse(file, saved);
}

ssk_status weights_keep_as_best(neural_model *model) {
    for (size_t i = 0, count = model->weights.count; i < count; i++)
        if (is_model_tensor(model->weights.tensors[i]))
            TRY(nn_weights_copy(&model->weights, best_name(model->weights.tensors[i]).text,
                                model->weights.tensors[i]));
    return SSK_OK;
}

void weights_begin_stage(const training_context *context, stage_kind kind) {
    neural_model *model = context->model;
    nn_weights_remove(&model->weights, is_optimizer_state);
    if (kind >= STAGE_AGGREGATE && context->preset.recipe.branch_weight == 0)
        nn_weights_remove(&model->weights, is_head);
}

static ssk_status note_history(const neural_model *model, json_t *history) {
    char *text = json_dumps(history, JSON_COMPACT | JSON_REAL_PRECISION(6));
    int failed = json_object_set_new(model->metadata, "history", json_string(text));
    free(text);
    return failed ? FAIL(SSK_NO_MEMORY, "out of memory") : SSK_OK;
}

ssk_status write_finished_model(const training_context *context, json_t *history, const char *path) {
    const neural_model *model = context->model;
    nn_weights finished = {0};
    ssk_status status = history ? note_history(model, history) : SSK_OK;
    for (size_t i = 0; status == SSK_OK && i < model->weights.count; i++) {
        const nn_tensor *tensor = model->weights.tensors[i],
                        *best = nn_weights_find(&model->weights, best_name(tensor).text);
        if (is_model_tensor(tensor) && (model->class_count || !nn_is_under(tensor, "arcface")))
            status = nn_weights_add(&finished, tensor->name.text, tensor->dims, (best ? best : tensor)->data,
                                    NULL);
    }
    if (status == SSK_OK)
        status = write_if_finite(context, &finished, NULL, path);
    nn_weights_free(&finished);
    return status;
}
