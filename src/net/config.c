#include "net/config.h"

#include "base/file.h"
#include "base/memory.h"
#include "simd.h"

#include <string.h>
#include <unistd.h>

const char *const stage_names[STAGE_COUNT] = {"points", "views", "aggregate", "joint"};

#define AT(field) offsetof(model_config, field)
#define STAGE_AT(field) offsetof(stage_config, field)

/* A key that a stored model lacks takes the default here, so a default may never change what a model
 * computes. */
static const setting keys[] = {
    {"points.count", SETTING_INTEGER, AT(sample.points), "1024", 8, SAMPLE_MAX_POINTS, NULL},
    {"points.candidates", SETTING_INTEGER, AT(sample.candidates), "4", 1, 16, NULL},
    {"points.neighbours", SETTING_INTEGER, AT(neighbours), "20", 2, SIMD_KNN_MAX_K, NULL},
    {"points.transform", SETTING_FLAG, AT(transform), "yes", 0, 0, NULL},
    {"points.widths", SETTING_LIST, AT(point_widths), "64 64 64 128", 1, 1024, NULL},
    {"points.outputs", SETTING_INTEGER, AT(point_outputs), "1024", 4, 4096, NULL},
    {"views.count", SETTING_INTEGER, AT(sample.views), "12", 1, SAMPLE_MAX_VIEWS, NULL},
    {"views.size", SETTING_INTEGER, AT(sample.side), "224", 8, SAMPLE_MAX_SIDE, NULL},
    {"views.supersample", SETTING_INTEGER, AT(sample.supersample), "1", 1, 4, NULL},
    {"views.shading", SETTING_CHOICE, AT(sample.shading), "phong", 0, 0, "phong depth"},
    {"views.framing", SETTING_CHOICE, AT(sample.framing), "sphere", 0, 0, "sphere tight"},
    {"views.elevation", SETTING_REAL, AT(sample.elevation), "30", -89, 89, NULL},
    {"views.backbone", SETTING_CHOICE, AT(backbone), "alexnet", 0, 0, "alexnet resnet18 resnet34 small"},
    {"views.widths", SETTING_LIST, AT(view_widths), "32 64 128 256", 1, 2048, NULL},
    {"aggregate.width", SETTING_INTEGER, AT(width), "512", 2, 4096, NULL},
    {"aggregate.hidden", SETTING_INTEGER, AT(hidden), "128", 1, 16384, NULL},
    {"aggregate.heads", SETTING_INTEGER, AT(heads), "4", 1, 64, NULL},
    {"descriptor.width", SETTING_INTEGER, AT(descriptor), "512", 2, 4096, NULL},
    {"descriptor.norm", SETTING_FLAG, AT(descriptor_norm), "no", 0, 0, NULL},
    {"loss.margin", SETTING_REAL, AT(margin), "0.5", 0, 1.5, NULL},
    {"loss.scale", SETTING_REAL, AT(scale), "64", 0.01, 1000, NULL},
    {"loss.margin_ramp", SETTING_REAL, AT(margin_ramp), "0", 0, 1, NULL},
    {"loss.smoothing", SETTING_REAL, AT(smoothing), "0", 0, 0.9, NULL},
    {"loss.branch_weight", SETTING_REAL, AT(branch_weight), "0", 0, 100, NULL},
    {"loss.dropout", SETTING_REAL, AT(dropout), "0.5", 0, 0.95, NULL},
    {"augment.turn", SETTING_CHOICE, AT(augment.turn), "none", 0, 0, "none points both"},
    {"augment.mirror", SETTING_CHOICE, AT(augment.mirror), "none", 0, 0, "none x y"},
    {"augment.jitter", SETTING_REAL, AT(augment.jitter), "0", 0, 1, NULL},
    {"augment.scale", SETTING_REAL, AT(augment.scale), "1", 1, 4, NULL},
    {"augment.tilt", SETTING_REAL, AT(augment.tilt), "0", 0, 1, NULL},
    {"augment.shift", SETTING_REAL, AT(augment.shift), "0", 0, 1, NULL},
    {"augment.view_shift", SETTING_REAL, AT(augment.view_shift), "0", 0, 0.5, NULL},
    {"augment.drop", SETTING_REAL, AT(augment.drop), "0", 0, 1, NULL},
    {"train.stages", SETTING_SUBSET, AT(stages), "points views aggregate joint", 0, 0,
     "points views aggregate joint"},
    {"train.group", SETTING_INTEGER, AT(group), "28", 2, 4096, NULL},
    {"train.validation", SETTING_REAL, AT(validation), "0.05", 0, 0.5, NULL},
    {"train.keep", SETTING_CHOICE, AT(keep), "last", 0, 0, "last best"},
    {"train.checkpoint_seconds", SETTING_REAL, AT(checkpoint_seconds), "300", 0, 1e6, NULL},
};

/* These stand in [train], and in [stage.NAME] where a stage differs. */
static const setting stage_keys[] = {
    {"epochs", SETTING_INTEGER, STAGE_AT(epochs), "50", 0, 1e6, NULL},
    {"batch", SETTING_INTEGER, STAGE_AT(batch), "28", 2, 1e6, NULL},
    {"optimizer", SETTING_CHOICE, STAGE_AT(optimizer), "sgd", 0, 0, "sgd adamw"},
    {"learning_rate", SETTING_REAL, STAGE_AT(learning_rate), "0.01", 0, 1e38, NULL},
    {"weight_decay", SETTING_REAL, STAGE_AT(weight_decay), "0", 0, 10, NULL},
    {"momentum", SETTING_REAL, STAGE_AT(momentum), "0.9", 0, 0.9999, NULL},
    {"schedule", SETTING_CHOICE, STAGE_AT(schedule), "constant", 0, 0, "constant cosine step"},
    {"warmup", SETTING_REAL, STAGE_AT(warmup), "0", 0, 1, NULL},
};

enum { KEY_SIZE = 64 };

/* Stage -1 is [train]. */
static const char *stage_key(char text[KEY_SIZE], int stage, size_t place) {
    snprintf(text, KEY_SIZE, "%s%s.%s", stage < 0 ? "train" : "stage.", stage < 0 ? "" : stage_names[stage],
             stage_keys[place].key);
    return text;
}

static ssk_status assign_stage_key(model_config *config, int stage, size_t place, const char *value,
                                   bool wins) {
    if (stage >= 0) {
        config->overridden[stage] |= 1U << place;
        return setting_parse(&stage_keys[place], value, &config->stage[stage]);
    }
    TRY(setting_parse(&stage_keys[place], value, &config->train));
    for (int s = 0; s < STAGE_COUNT; s++) {
        if (wins)
            config->overridden[s] &= ~(1U << place);
        if (!(config->overridden[s] & 1U << place))
            TRY(setting_parse(&stage_keys[place], value, &config->stage[s]));
    }
    return SSK_OK;
}

/* With `wins`, a key of [train] also replaces the stages' own values. */
static ssk_status assign(model_config *config, const char *key, const char *value, bool wins) {
    char text[KEY_SIZE];
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcasecmp(key, keys[i].key) == 0)
            return error_about(key, setting_parse(&keys[i], value, config));
    for (int stage = -1; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < COUNT_OF(stage_keys); i++)
            if (strcasecmp(key, stage_key(text, stage, i)) == 0)
                return error_about(key, assign_stage_key(config, stage, i, value, wins));
    return FAIL(SSK_INVALID, "%s: no such setting (see shapeseek-preset(5))", key);
}

static ssk_status assign_from_file(void *config, const char *key, const char *value) {
    return assign(config, key, value, false);
}

static ssk_status set_defaults(model_config *config) {
    *config = (model_config){0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        TRY(setting_parse(&keys[i], keys[i].initial, config));
    for (size_t i = 0; i < COUNT_OF(stage_keys); i++)
        TRY(assign_stage_key(config, -1, i, stage_keys[i].initial, true));
    return SSK_OK;
}

static ssk_status check_together(const model_config *config) {
    if (config->neighbours > config->sample.points)
        return FAIL(SSK_INVALID, "points.neighbours (%d) is more than points.count (%d)", config->neighbours,
                    config->sample.points);
    if (config->width % config->heads)
        return FAIL(SSK_INVALID, "aggregate.heads (%d) does not divide aggregate.width (%d)", config->heads,
                    config->width);
    if (config->backbone == BACKBONE_ALEXNET && config->sample.side < 63)
        return FAIL(SSK_INVALID, "views.size must be at least 63 for AlexNet");
    if (config->augment.mirror == MIRROR_X && config->sample.views % 2)
        return FAIL(SSK_INVALID, "augment.mirror = x needs an even views.count; y suits any");
    return SSK_OK;
}

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && strchr(" \t", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

ssk_status config_override(model_config *config, const char *const *overrides, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *key = text_copy(overrides[i]), *value = key ? strchr(key, '=') : NULL;
        if (value)
            *value++ = '\0';
        ssk_status status = !key    ? SSK_NO_MEMORY
                            : value ? assign(config, trimmed(key), trimmed(value), true)
                                    : FAIL(SSK_INVALID, "'%s' is not of the form section.key=value", key);
        free(key);
        TRY(status);
    }
    return check_together(config);
}

ssk_status config_from_preset(const char *preset, const char *const *overrides, size_t count,
                              model_config *config) {
    TRY(set_defaults(config));
    bool named = !strpbrk(preset, "/.");
    char *file = named ? text_format("%s.ini", preset) : NULL,
         *installed = file ? installed_file(file) : NULL;
    const char *path = installed && access(installed, F_OK) == 0 ? installed : preset;
    ssk_status status =
        named && access(path, F_OK) != 0
            ? FAIL(SSK_INVALID, "%s: no such preset (try compact, paper-alexnet or paper-resnet34)", preset)
            : settings_read_file(path, assign_from_file, config);
    free(file);
    free(installed);
    TRY(status);
    return config_override(config, overrides, count);
}

json_t *config_to_json(const model_config *config) {
    json_t *settings = json_object();
    char key[KEY_SIZE], value[SETTING_TEXT_SIZE];
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        setting_print(&keys[i], config, value);
        failed |= json_object_set_new(settings, keys[i].key, json_string(value));
    }
    for (int stage = -1; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < COUNT_OF(stage_keys); i++)
            if (stage < 0 || config->overridden[stage] & 1U << i) {
                setting_print(&stage_keys[i], stage < 0 ? &config->train : &config->stage[stage], value);
                failed |= json_object_set_new(settings, stage_key(key, stage, i), json_string(value));
            }
    if (failed)
        json_decref(settings);
    return failed ? NULL : settings;
}

char *config_to_ini(const model_config *config) {
    json_t *settings = config_to_json(config), *value;
    char *text = NULL;
    size_t size;
    FILE *stream = settings ? open_memstream(&text, &size) : NULL;
    const char *key, *previous = "";
    if (stream) {
        json_object_foreach(settings, key, value) {
            int length = (int)(strrchr(key, '.') - key);
            if (strncmp(key, previous, (size_t)length + 1) != 0)
                fprintf(stream, "%s[%.*s]\n", *previous ? "\n" : "", length, key);
            fprintf(stream, "%s = %s\n", key + length + 1, json_string_value(value));
            previous = key;
        }
        fclose(stream);
    }
    json_decref(settings);
    return text;
}

ssk_status config_from_json(json_t *settings, model_config *config) {
    TRY(set_defaults(config));
    const char *key;
    json_t *value;
    json_object_foreach(settings, key, value)
        TRY(assign(config, key, json_is_string(value) ? json_string_value(value) : "", false));
    return check_together(config);
}
