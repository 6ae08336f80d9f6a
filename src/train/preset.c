#include "train/preset.h"

#include "base/c_locale.h"
#include "base/installed.h"
#include "base/memory.h"
#include "model/keys.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *const stage_names[STAGE_COUNT] = {"points", "views", "aggregate", "joint", "adapt"};

#define KEYS_OF recipe_config
static const config_key recipe_keys[] = {
    CHOICE(KEY_SCA, "data.labels", labels, "folders", "folders none teachers"),
    NUMBER(KEY_SCA | KEY_SMALL, "data.families", INTEGER, families, "0", 0, 100000),
    NUMBER(KEY_SCA, "data.cluster_size", INTEGER, cluster_size, "25", 2, 100000),
    NUMBER(KEY_SCA, "data.examples", INTEGER, examples, "0", 0, 100000),
    NUMBER(KEY_SCA, "data.machine_parts", INTEGER, machine_parts, "0", 0, 50000),
    NUMBER(KEY_SCA, "teachers.words", REAL, teachers.words, "0.7", 0, 1),
    NUMBER(KEY_SCA, "teachers.sharpness", REAL, teachers.sharpness, "12", 1, 100),
    NUMBER(KEY_T3DRN, "vit.trained", INTEGER, trained_layers, "32", 1, VIT_MAX_DEPTH),
    NUMBER(KEY_SCA, "loss.margin", REAL, margin, "0.5", 0, 1.5),
    NUMBER(KEY_SCA, "loss.margin_ramp", REAL, margin_ramp, "0", 0, 1),
    NUMBER(KEY_CLASSIFIER, "loss.smoothing", REAL, smoothing, "0", 0, 0.9),
    NUMBER(KEY_SCA, "loss.branch_weight", REAL, branch_weight, "0", 0, 100),
    NUMBER(KEY_SMALL, "loss.contrast", REAL, contrast, "16", 1, 40),
    NUMBER(KEY_CLASSIFIER, "loss.dropout", REAL, dropout, "0.5", 0, 0.95),
    CHOICE(KEY_T3DRN, "loss.classes", class_loss, "softmax", "softmax binary"),
    NUMBER(KEY_T3DRN, "refine.alpha", REAL, adapt.alpha, "0.2", 0, 1),
    NUMBER(KEY_T3DRN, "refine.threshold", REAL, adapt.threshold, "0.5", 0, 1),
    NUMBER(KEY_T3DRN, "domain.reversal", REAL, adapt.reversal, "0.1", 0, 10),
    NUMBER(KEY_T3DRN, "domain.ramp", INTEGER, adapt.reversal_steps, "2000", 1, 1e9),
    NUMBER(KEY_T3DRN, "safe.window", INTEGER, safe.window, "1000", 0, 100000),
    NUMBER(KEY_T3DRN, "safe.levels", INTEGER, safe.levels, "4", 0, SAFE_MAX_LEVELS),
    NUMBER(KEY_T3DRN, "safe.drop", REAL, safe.drop, "1", 0, 1e6),
    CHOICE(KEY_SCA, "augment.turn", augment.turn, "none", "none points both"),
    CHOICE(KEY_SCA, "augment.mirror", augment.mirror, "none", "none x y"),
    NUMBER(KEY_SCA, "augment.jitter", REAL, augment.jitter, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.scale", REAL, augment.scale, "1", 1, 4),
    NUMBER(KEY_SCA, "augment.aspect", REAL, augment.aspect, "1", 1, 4),
    NUMBER(KEY_SCA, "augment.tilt", REAL, augment.tilt, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.shift", REAL, augment.shift, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.view_shift", REAL, augment.view_shift, "0", 0, 0.5),
    NUMBER(KEY_SCA, "augment.view_zoom", REAL, augment.view_zoom, "1", 1, 2),
    NUMBER(KEY_SCA, "augment.erase", REAL, augment.erase, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.drop", REAL, augment.drop, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.drop_views", REAL, augment.drop_views, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.until", REAL, augment.until, "1", 0, 1),
    NUMBER(KEY_SCA, "augment.lean", REAL, augment.lean, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.stretch", REAL, augment.stretch, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.proportions", REAL, augment.proportions, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.clouds", REAL, augment.clouds, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.scans", REAL, augment.scans, "0", 0, 1),
    NUMBER(KEY_SCA, "augment.noise", REAL, augment.noise, "0", 0, 0.2),
    NUMBER(KEY_T3DRN, "augment.photo_area", REAL, augment.photo_area, "0.08", 0.01, 1),
    NUMBER(KEY_T3DRN, "augment.view_area", REAL, augment.view_area, "0.08", 0.01, 1),
    NUMBER(KEY_T3DRN, "augment.variants", INTEGER, augment.variants, "0", 0, 1000),
    KEY(KEY_SCA, "train.stages", SUBSET, stages, "points views aggregate joint",
        .words = "points views aggregate joint adapt"),
    NUMBER(KEY_CLASSIFIER | KEY_SIDES, "train.group", INTEGER, group, "28", 2, 4096),
    NUMBER(KEY_CLASSIFIER, "train.validation", REAL, validation, "0.05", 0, 0.5),
    CHOICE(KEY_SCA, "train.keep", keep, "last", "last best"),
};
#undef KEYS_OF

/* These stand in [train], and in [stage.NAME] where a stage differs. */
#define KEYS_OF stage_config
static const config_key stage_keys[] = {
    NUMBER(KEY_TRAINED, "epochs", INTEGER, epochs, "50", 0, 1e6),
    NUMBER(KEY_TRAINED, "epoch_steps", INTEGER, epoch_steps, "0", 0, 1e6),
    NUMBER(KEY_TRAINED, "batch", INTEGER, batch, "28", 2, 1e6),
    CHOICE(KEY_TRAINED, "optimizer", optimizer, "sgd", "sgd adamw nesterov"),
    NUMBER(KEY_TRAINED, "learning_rate", REAL, learning_rate, "0.01", 0, 1e38),
    NUMBER(KEY_TRAINED, "backbone_rate", REAL, backbone_rate, "1", 0, 100),
    NUMBER(KEY_TRAINED, "weight_decay", REAL, weight_decay, "0", 0, 10),
    NUMBER(KEY_TRAINED, "momentum", REAL, momentum, "0.9", 0, 0.9999),
    CHOICE(KEY_TRAINED, "schedule", schedule, "constant", "constant cosine step inverse"),
    NUMBER(KEY_TRAINED, "warmup", REAL, warmup, "0", 0, 1),
};
#undef KEYS_OF

#define KEYS_OF run_config
static const config_key run_keys[] = {
    CHOICE(KEY_TRAINED, "train.wire", wire, "f32", "f32 bf16"),
    CHOICE(KEY_TRAINED, "train.courier", sending_thread, "auto", "auto yes no"),
    NUMBER(KEY_TRAINED, "train.checkpoint_seconds", REAL, checkpoint_seconds, "300", 0, 1e6),
};

static const key_table recipe_table = {recipe_keys, COUNT_OF(recipe_keys)},
                       run_table = {run_keys, COUNT_OF(run_keys)};
_Static_assert(COUNT_OF(recipe_keys) <= KEYS_IN_A_TABLE, "recipe_config.given is too short");

enum { KEY_SIZE = 64 };

/* Stage -1 is [train]. */
static const char *stage_key(char text[KEY_SIZE], int stage, size_t place) {
    snprintf(text, KEY_SIZE, "%s%s.%s", stage < 0 ? "train" : "stage.", stage < 0 ? "" : stage_names[stage],
             stage_keys[place].entry.key);
    return text;
}

static ssk_status assign_stage_key(recipe_config *recipe, int stage, size_t place, const char *value,
                                   bool wins) {
    if (stage >= 0) {
        recipe->overridden[stage] |= 1U << place;
        return setting_parse(&stage_keys[place].entry, value, &recipe->stage[stage]);
    }
    TRY(setting_parse(&stage_keys[place].entry, value, &recipe->train));
    for (int s = 0; s < STAGE_COUNT; s++) {
        if (wins)
            recipe->overridden[s] &= ~(1U << place);
        if (!(recipe->overridden[s] & 1U << place))
            TRY(setting_parse(&stage_keys[place].entry, value, &recipe->stage[s]));
    }
    return SSK_OK;
}

/* With `wins`, a key of [train] also replaces the stages' own values. */
static ssk_status assign(training_preset *preset, const char *key, const char *value, bool wins) {
    char text[KEY_SIZE];
    const config_key *found;
    if (c_strcasecmp(key, "train.from") == 0)
        return snprintf(preset->run.from, SETTING_TEXT_SIZE, "%s", value) < SETTING_TEXT_SIZE
                   ? SSK_OK
                   : FAIL(SSK_INVALID, "%s: longer than %d bytes", key, SETTING_TEXT_SIZE - 1);
    if ((found = keys_find(&recipe_table, key)))
        return keys_assign(&recipe_table, found, value, &preset->recipe, &preset->recipe.given);
    if ((found = keys_find(&run_table, key)))
        return keys_assign(&run_table, found, value, &preset->run, &preset->run.given);
    for (int stage = -1; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < COUNT_OF(stage_keys); i++)
            if (c_strcasecmp(key, stage_key(text, stage, i)) == 0)
                return error_about(key, assign_stage_key(&preset->recipe, stage, i, value, wins));
    return config_assign(&preset->model, key, value);
}

static ssk_status assign_from_file(void *preset, const char *key, const char *value) {
    return assign(preset, key, value, false);
}

static ssk_status assign_override(void *preset, const char *key, const char *value) {
    return assign(preset, key, value, true);
}

static ssk_status set_defaults(training_preset *preset) {
    *preset = (training_preset){.run.from = FROM_NOTHING};
    TRY(config_set_defaults(&preset->model));
    TRY(keys_set_defaults(&recipe_table, &preset->recipe));
    for (size_t i = 0; i < COUNT_OF(stage_keys); i++)
        TRY(assign_stage_key(&preset->recipe, -1, i, stage_keys[i].entry.initial, true));
    return keys_set_defaults(&run_table, &preset->run);
}

/* Whether each camera's mirror image is a camera too. */
static bool cube_mirrors(const sample_settings *sample, const augment_config *augment) {
    return augment->mirror == MIRROR_X && sample->azimuth == 0 && sample->views % 2 == 0 &&
           (sample->views <= CUBE_FACES || sample->views == CUBE_VIEWS);
}

static ssk_status check_augmentation(const sample_settings *sample, const augment_config *augment) {
    if (sample->rig == RIG_CUBE && augment->turn == TURN_BOTH)
        return FAIL(SSK_INVALID, "augment.turn = both needs views.rig = ring");
    if (augment->mirror != MIRROR_NONE && sample->rig == RIG_CUBE && !cube_mirrors(sample, augment))
        return FAIL(SSK_INVALID, "with views.rig = cube, augment.mirror must be x, views.azimuth 0, "
                                 "and views.count 2, 4, 6 or 14; set views.rig = ring for others");
    if (augment->mirror == MIRROR_X && sample->views % 2)
        return FAIL(SSK_INVALID, "augment.mirror = x needs an even views.count; y suits any");
    return SSK_OK;
}

/* Fills in what follows from the keys, and checks them against each other. */
static ssk_status check(training_preset *preset) {
    const model_config *config = &preset->model;
    recipe_config *recipe = &preset->recipe;
    TRY(keys_check_given(&recipe_table, recipe->given, config));
    TRY(keys_check_given(&run_table, preset->run.given, config));
    TRY(config_check(&preset->model));
    if (net_kind(config)->training != TRAINS_IN_STAGES)
        recipe->stages = 1 << STAGE_JOINT;
    recipe->stages &= ~((config_reads_points(config) ? 0 : 1 << STAGE_POINTS) |
                        (config_reads_views(config) ? 0 : 1 << STAGE_VIEWS));
    if (!recipe->stages)
        return FAIL(SSK_INVALID, "train.stages names only a branch that aggregate.form leaves out");
    return check_augmentation(&config->sample, &recipe->augment);
}

ssk_status preset_override(training_preset *preset, const char *const *overrides, size_t count) {
    TRY(overrides_visit(overrides, count, assign_override, preset));
    return check(preset);
}

ssk_status preset_read(const char *name, const model_config *source, const char *const *overrides,
                       size_t count, training_preset *preset) {
    TRY(set_defaults(preset));
    TRY(preset_visit(name, assign_from_file, preset));
    if (source)
        TRY(config_adopt_image_network(&preset->model, source));
    return preset_override(preset, overrides, count);
}

char *preset_earlier(const char *name, int version) {
    char *file = strpbrk(name, "/.") ? NULL : text_format("%s-v%d.ini", name, version),
         *path = file ? installed_file(file) : NULL;
    free(file);
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

ssk_status preset_of_model(const neural_model *model, training_preset *preset) {
    TRY(set_defaults(preset));
    TRY(settings_read_json(model_metadata(model, "settings"), assign_from_file, preset));
    if (*model_metadata(model, "recipe"))
        TRY(settings_read_json(model_metadata(model, "recipe"), assign_from_file, preset));
    return check(preset);
}

static bool stages_to_json(const recipe_config *recipe, json_t *settings) {
    char key[KEY_SIZE], value[SETTING_TEXT_SIZE];
    int failed = 0;
    for (int stage = -1; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < COUNT_OF(stage_keys); i++)
            if (stage < 0 || recipe->overridden[stage] & 1U << i) {
                setting_print(&stage_keys[i].entry, stage < 0 ? &recipe->train : &recipe->stage[stage],
                              value);
                failed |= json_object_set_new(settings, stage_key(key, stage, i), json_string(value));
            }
    return !failed;
}

json_t *preset_to_json(const training_preset *preset, unsigned parts) {
    const model_config *config = &preset->model;
    json_t *settings = parts & PRESET_MODEL ? config_to_json(config) : json_object();
    bool whole = settings != NULL;
    if (whole && parts & PRESET_RECIPE)
        whole = keys_to_json(&recipe_table, &preset->recipe, config, settings) &&
                stages_to_json(&preset->recipe, settings);
    if (whole && parts & PRESET_RUN)
        whole = keys_to_json(&run_table, &preset->run, config, settings);
    if (!whole)
        json_decref(settings);
    return whole ? settings : NULL;
}
