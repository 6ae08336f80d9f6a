#include "model/config.h"

#include "base/installed.h"
#include "base/memory.h"
#include "model/keys.h"
#include "net/network.h"

#include <string.h>
#include <unistd.h>

ssk_status config_set_defaults(model_config *config) {
    *config = (model_config){0};
    return keys_set_defaults(&model_keys, config);
}

ssk_status config_assign(void *config, const char *key, const char *value) {
    const config_key *found = keys_find(&model_keys, key);
    return found ? keys_assign(&model_keys, found, value, config, &((model_config *)config)->given)
                 : FAIL(SSK_INVALID, "%s: no such setting (see shapeseek-preset(5))", key);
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

ssk_status config_check(model_config *config) {
    const network_kind *kind = net_kind(config);
    TRY(keys_check_given(&model_keys, config->given, config));
    if (kind->takes_sides || kind->takes_crops) {
        config->backbone = BACKBONE_SMALL;
        config->sample.views = 1;
        config->sample.side = kind->takes_sides ? SIDE_PICTURE_SIZE : STUDIO_PICTURE_SIZE;
        config->sample.shading = SHADING_DEPTH;
    }
    config->photo.side = config->sample.side;
    if (!kind->takes_points)
        config->sample.points = 0;
    if (kind->needs_vit && config->backbone != BACKBONE_VIT)
        return FAIL(SSK_INVALID, "%s's image network must be a ViT (views.backbone = vit)", kind->title);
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
    if (config->members > 1 && config->class_share == 0)
        return FAIL(SSK_INVALID, "network.members above 1 needs descriptor.classes above 0");
    if (config->align_shapes && config->class_share == 0)
        return FAIL(SSK_INVALID, "align.shapes has an effect only with descriptor.classes above 0");
    if (config->sample.visible && config->sample.shading != SHADING_DEPTH)
        return FAIL(SSK_INVALID, "points.visible needs views.shading = depth");
    return SSK_OK;
}

ssk_status config_adopt_image_network(model_config *config, const model_config *source) {
    char value[SETTING_TEXT_SIZE];
    for (const config_key *key = model_keys.keys; key < model_keys.keys + model_keys.count; key++)
        if (key->uses & KEY_OF_WEIGHTS && key_applies(key, source)) {
            setting_print(&key->entry, source, value);
            TRY(setting_parse(&key->entry, value, config));
        }
    return SSK_OK;
}

ssk_status preset_visit(const char *preset, setting_assign assign, void *user) {
    bool named = !strpbrk(preset, "/.");
    char *file = named ? text_format("%s.ini", preset) : NULL,
         *installed = file ? installed_file(file) : NULL;
    const char *path = installed && access(installed, F_OK) == 0 ? installed : preset;
    ssk_status status = named && access(path, F_OK) != 0
                            ? FAIL(SSK_INVALID, "%s: no such preset (see shapeseek-preset(5))", preset)
                            : settings_read_file(path, assign, user);
    free(file);
    free(installed);
    return status;
}

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && strchr(" \t", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

ssk_status overrides_visit(const char *const *overrides, size_t count, setting_assign assign, void *user) {
    for (size_t i = 0; i < count; i++) {
        char *key = text_copy(overrides[i]), *value = key ? strchr(key, '=') : NULL;
        if (value)
            *value++ = '\0';
        ssk_status status = !key    ? SSK_NO_MEMORY
                            : value ? assign(user, trimmed(key), trimmed(value))
                                    : FAIL(SSK_INVALID, "'%s' is not of the form section.key=value", key);
        free(key);
        TRY(status);
    }
    return SSK_OK;
}

ssk_status config_from_preset(const char *preset, const char *const *overrides, size_t count,
                              model_config *config) {
    TRY(config_set_defaults(config));
    TRY(preset_visit(preset, config_assign, config));
    TRY(overrides_visit(overrides, count, config_assign, config));
    return config_check(config);
}

json_t *config_to_json(const model_config *config) {
    json_t *settings = json_object();
    if (keys_to_json(&model_keys, config, config, settings))
        return settings;
    json_decref(settings);
    return NULL;
}
