#include "model/config.h"

#include "base/c_locale.h"
#include "base/file.h"
#include "base/installed.h"
#include "base/memory.h"
#include "model/keys.h"

#include <string.h>
#include <unistd.h>

const char *const stage_names[STAGE_COUNT] = {"points", "views", "aggregate", "joint", "adapt"};
const char *const network_names[NETWORK_COUNT] = {"sca-pvnet", "t3drn", "backbone"};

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
    for (size_t i = 0; i < config_key_count; i++)
        if (c_strcasecmp(key, config_keys[i].entry.key) == 0) {
            config->given[i] = true;
            return error_about(key, setting_parse(&config_keys[i].entry, value, config));
        }
    for (int stage = -1; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < stage_key_count; i++)
            if (c_strcasecmp(key, stage_key(text, stage, i)) == 0)
                return error_about(key, assign_stage_key(config, stage, i, value, wins));
    return FAIL(SSK_INVALID, "%s: no such setting (see shapeseek-preset(5))", key);
}

static ssk_status assign_from_file(void *config, const char *key, const char *value) {
    return assign(config, key, value, false);
}

static ssk_status set_defaults(model_config *config) {
    *config = (model_config){0};
    for (size_t i = 0; i < config_key_count; i++)
        TRY(setting_parse(&config_keys[i].entry, config_keys[i].entry.initial, config));
    for (size_t i = 0; i < stage_key_count; i++)
        TRY(assign_stage_key(config, -1, i, stage_keys[i].initial, true));
    return SSK_OK;
}

static ssk_status check_vit(const model_config *config) {
    if (config->vit.width % config->vit.heads)
        return FAIL(SSK_INVALID, "vit.heads (%d) does not divide vit.width (%d)", config->vit.heads,
                    config->vit.width);
    if (config->sample.side % config->vit.patch)
        return FAIL(SSK_INVALID, "views.size (%d) is not a multiple of vit.patch (%d)", config->sample.side,
                    config->vit.patch);
    return SSK_OK;
}

/* Whether each camera's mirror image is a camera too. */
static bool cube_mirrors(const model_config *config) {
    return config->augment.mirror == MIRROR_X && config->sample.azimuth == 0 &&
           config->sample.views % 2 == 0 &&
           (config->sample.views <= CUBE_FACES || config->sample.views == CUBE_VIEWS);
}

/* Fills in what follows from the keys, and checks them against each other. */
static ssk_status check_together(model_config *config) {
    for (size_t i = 0; i < config_key_count; i++)
        if (config->given[i] && !(config_keys[i].uses & 1U << config->network))
            return FAIL(SSK_INVALID, "%s: not a setting of a %s network", config_keys[i].entry.key,
                        network_names[config->network]);
    config->photo.side = config->sample.side;
    if (config->network != NETWORK_SCAPVNET) {
        config->sample.points = 0;
        config->stages = 1 << STAGE_JOINT;
    }
    config->stages &= ~((config_reads_points(config) ? 0 : 1 << STAGE_POINTS) |
                        (config_reads_views(config) ? 0 : 1 << STAGE_VIEWS));
    if (!config->stages)
        return FAIL(SSK_INVALID, "train.stages names only a branch that aggregate.form leaves out");
    if (config->network == NETWORK_T3DRN && config->backbone != BACKBONE_VIT)
        return FAIL(SSK_INVALID, "T3DRN's image network must be a ViT (views.backbone = vit)");
    if (config->backbone == BACKBONE_VIT)
        TRY(check_vit(config));
    if (config->sample.points && config->neighbours > config->sample.points)
        return FAIL(SSK_INVALID, "points.neighbours (%d) is more than points.count (%d)", config->neighbours,
                    config->sample.points);
    if (config->width % config->heads)
        return FAIL(SSK_INVALID, "aggregate.heads (%d) does not divide aggregate.width (%d)", config->heads,
                    config->width);
    if (config->backbone == BACKBONE_ALEXNET && config->sample.side < 63)
        return FAIL(SSK_INVALID, "views.size must be at least 63 for AlexNet");
    if (config->sample.rig == RIG_CUBE && config->sample.views > CUBE_VIEWS)
        return FAIL(SSK_INVALID, "views.rig = cube has at most %d views", CUBE_VIEWS);
    if (config->fingerprint && config->sample.pose != POSE_PRINCIPAL)
        return FAIL(SSK_INVALID, "descriptor.fingerprint needs shape.pose = principal");
    if (config->align_shapes && config->class_share == 0)
        return FAIL(SSK_INVALID, "align.shapes has an effect only with descriptor.classes above 0");
    if (config->sample.visible && config->sample.shading != SHADING_DEPTH)
        return FAIL(SSK_INVALID, "points.visible needs views.shading = depth");
    if (config->sample.rig == RIG_CUBE && config->augment.turn == TURN_BOTH)
        return FAIL(SSK_INVALID, "augment.turn = both needs views.rig = ring");
    if (config->augment.mirror != MIRROR_NONE && config->sample.rig == RIG_CUBE && !cube_mirrors(config))
        return FAIL(SSK_INVALID, "with views.rig = cube, augment.mirror must be x, views.azimuth 0, "
                                 "and views.count 2, 4, 6 or 14; set views.rig = ring for others");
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

static bool stores(const model_config *config, const config_key *key) {
    return key->uses & 1U << config->network &&
           (!(key->uses & KEY_OF_VIT) || config->backbone == BACKBONE_VIT);
}

static ssk_status adopt_keys(model_config *config, const model_config *source) {
    char value[SETTING_TEXT_SIZE];
    for (const config_key *key = config_keys; key < config_keys + config_key_count; key++)
        if (key->uses & KEY_OF_WEIGHTS && stores(source, key)) {
            setting_print(&key->entry, source, value);
            TRY(setting_parse(&key->entry, value, config));
        }
    return SSK_OK;
}

ssk_status config_from_preset(const char *preset, const char *const *overrides, size_t count,
                              model_config *config) {
    return config_from_preset_on(preset, NULL, overrides, count, config);
}

ssk_status config_from_preset_on(const char *preset, const model_config *source, const char *const *overrides,
                                 size_t count, model_config *config) {
    TRY(set_defaults(config));
    bool named = !strpbrk(preset, "/.");
    char *file = named ? text_format("%s.ini", preset) : NULL,
         *installed = file ? installed_file(file) : NULL;
    const char *path = installed && access(installed, F_OK) == 0 ? installed : preset;
    ssk_status status = named && access(path, F_OK) != 0
                            ? FAIL(SSK_INVALID, "%s: no such preset (see shapeseek-preset(5))", preset)
                            : settings_read_file(path, assign_from_file, config);
    free(file);
    free(installed);
    TRY(status);
    if (source)
        TRY(adopt_keys(config, source));
    return config_override(config, overrides, count);
}

json_t *config_to_json(const model_config *config) {
    json_t *settings = json_object();
    char key[KEY_SIZE], value[SETTING_TEXT_SIZE];
    int failed = 0;
    for (size_t i = 0; i < config_key_count; i++) {
        if (!stores(config, &config_keys[i]))
            continue;
        setting_print(&config_keys[i].entry, config, value);
        failed |= json_object_set_new(settings, config_keys[i].entry.key, json_string(value));
    }
    for (int stage = -1; config->network != NETWORK_BACKBONE && stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < stage_key_count; i++)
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
