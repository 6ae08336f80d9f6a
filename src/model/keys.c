#include "model/keys.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "net/network.h"

enum {
    PHOTO = KEY_T3DRN | 1 << NETWORK_BACKBONE,
    ALL = KEY_SCA | PHOTO,
    IMAGE_NET = ALL | KEY_OF_WEIGHTS,
    VIT = IMAGE_NET | KEY_OF_VIT
};

/* A key that a stored model lacks takes the default here, so a default may never change what a model
 * computes. */
#define KEYS_OF model_config
static const config_key keys[] = {
    CHOICE(ALL | KEY_SMALL, "network.kind", network, "sca-pvnet", NETWORK_NAMES),
    NUMBER(KEY_SCA, "network.members", INTEGER, members, "1", 1, MOST_MEMBERS),
    CHOICE(ALL, "shape.pose", sample.pose, "upright", "upright principal"),
    NUMBER(KEY_SCA, "points.count", INTEGER, sample.points, "1024", 8, SAMPLE_MAX_POINTS),
    NUMBER(KEY_SCA, "points.candidates", INTEGER, sample.candidates, "4", 1, 16),
    FLAG(KEY_SCA, "points.visible", sample.visible, "no"),
    NUMBER(KEY_SCA, "points.neighbours", INTEGER, neighbours, "20", 2, SIMD_KNN_MAX_K),
    FLAG(KEY_SCA, "points.transform", transform, "yes"),
    NUMBER(KEY_SCA, "points.widths", LIST, point_widths, "64 64 64 128", 1, 1024),
    NUMBER(KEY_SCA, "points.outputs", INTEGER, point_outputs, "1024", 4, 4096),
    NUMBER(ALL, "views.count", INTEGER, sample.views, "12", 1, SAMPLE_MAX_VIEWS),
    NUMBER(ALL, "views.size", INTEGER, sample.side, "224", 8, SAMPLE_MAX_SIDE),
    NUMBER(ALL, "views.supersample", INTEGER, sample.supersample, "1", 1, 4),
    CHOICE(ALL, "views.shading", sample.shading, "phong", "phong depth"),
    CHOICE(ALL, "views.framing", sample.framing, "sphere", "sphere tight"),
    NUMBER(ALL, "views.elevation", REAL, sample.elevation, "30", -89, 89),
    NUMBER(ALL, "views.azimuth", REAL, sample.azimuth, "0", -360, 360),
    CHOICE(ALL, "views.rig", sample.rig, "ring", "ring cube"),
    CHOICE(IMAGE_NET, "views.backbone", backbone, "alexnet",
           "alexnet resnet18 resnet34 resnet50 resnet101 resnet152 small vit"),
    NUMBER(IMAGE_NET | KEY_SMALL, "views.widths", LIST, view_widths, "32 64 128 256", 1, 2048),
    NUMBER(IMAGE_NET, "pixels.mean", TRIPLE, pixel_mean, "0 0 0", -10, 10),
    NUMBER(IMAGE_NET, "pixels.deviation", TRIPLE, pixel_deviation, "1 1 1", 0.001, 10),
    CHOICE(PHOTO | KEY_OF_WEIGHTS, "photos.filter", photo.filter, "bilinear", "bilinear bicubic"),
    CHOICE(PHOTO, "photos.fit", photo.fit, "crop", "crop stretch crop-floor"),
    NUMBER(PHOTO, "photos.crop", REAL, photo.crop, "0.875", 0.25, 1),
    NUMBER(VIT, "vit.width", INTEGER, vit.width, "768", 2, 4096),
    NUMBER(VIT, "vit.depth", INTEGER, vit.depth, "12", 1, VIT_MAX_DEPTH),
    NUMBER(VIT, "vit.heads", INTEGER, vit.heads, "12", 1, 64),
    NUMBER(VIT, "vit.hidden", INTEGER, vit.hidden, "3072", 1, 16384),
    NUMBER(VIT, "vit.patch", INTEGER, vit.patch, "16", 1, 64),
    NUMBER(VIT, "vit.epsilon", REAL, vit.epsilon, "1e-6", 1e-20, 1),
    CHOICE(VIT, "vit.form", vit.form, "pre-norm", "pre-norm post-norm"),
    NUMBER(ALL | KEY_OF_VIT, "vit.blocks", INTEGER, vit.blocks, "3", 1, VIT_MAX_BLOCKS),
    CHOICE(KEY_SCA, "aggregate.form", fusion, "whole", "whole points views joined object-level view-level"),
    NUMBER(KEY_SCA, "aggregate.width", INTEGER, width, "512", 2, 4096),
    NUMBER(KEY_SCA, "aggregate.hidden", INTEGER, hidden, "128", 1, 16384),
    NUMBER(KEY_SCA, "aggregate.heads", INTEGER, heads, "4", 1, 64),
    NUMBER(KEY_TRAINED, "descriptor.width", INTEGER, descriptor, "512", 2, 4096),
    FLAG(KEY_SCA, "descriptor.norm", descriptor_norm, "no"),
    FLAG(KEY_SCA, "descriptor.fingerprint", fingerprint, "no"),
    CHOICE(PHOTO, "descriptor.pooling", pooling, "max", "max mean"),
    NUMBER(KEY_CLASSIFIER, "descriptor.classes", REAL, class_share, "0", 0, 1),
    NUMBER(KEY_CLASSIFIER, "descriptor.sharpness", REAL, class_sharpness, "1", 0.001, 100),
    NUMBER(KEY_SCA, "loss.scale", REAL, scale, "64", 0.01, 1000),
    FLAG(KEY_T3DRN, "svam.enabled", adapt.svam, "yes"),
    NUMBER(KEY_T3DRN, "svam.lambda", REAL, adapt.lambda, "0.3", 0, 10),
    NUMBER(KEY_T3DRN, "refine.beta", REAL, adapt.beta, "0.001", 0, 100),
    NUMBER(KEY_T3DRN, "domain.weight", REAL, adapt.domain_weight, "1", 0, 100),
    NUMBER(KEY_T3DRN, "align.shapes", INTEGER, align_shapes, "0", 0, 100000),
};

const key_table model_keys = {keys, COUNT_OF(keys)};
_Static_assert(COUNT_OF(keys) <= KEYS_IN_A_TABLE, "model_config.given is too short");

ssk_status keys_set_defaults(const key_table *table, void *values) {
    for (const config_key *key = table->keys; key < table->keys + table->count; key++)
        TRY(setting_parse(&key->entry, key->entry.initial, values));
    return SSK_OK;
}

const config_key *keys_find(const key_table *table, const char *name) {
    for (const config_key *key = table->keys; key < table->keys + table->count; key++)
        if (c_strcasecmp(name, key->entry.key) == 0)
            return key;
    return NULL;
}

ssk_status keys_assign(const key_table *table, const config_key *key, const char *text, void *values,
                       uint64_t *given) {
    *given |= UINT64_C(1) << (key - table->keys);
    return error_about(key->entry.key, setting_parse(&key->entry, text, values));
}

static bool network_has(const config_key *key, const model_config *config) {
    return key->uses & 1U << config->network;
}

ssk_status keys_check_given(const key_table *table, uint64_t given, const model_config *config) {
    for (size_t i = 0; i < table->count; i++)
        if (given >> i & 1 && !network_has(&table->keys[i], config))
            return FAIL(SSK_INVALID, "%s: not a setting of a %s network", table->keys[i].entry.key,
                        net_kind(config)->name);
    return SSK_OK;
}

bool key_applies(const config_key *key, const model_config *config) {
    return network_has(key, config) && (!(key->uses & KEY_OF_VIT) || config->backbone == BACKBONE_VIT);
}

bool keys_to_json(const key_table *table, const void *values, const model_config *config, json_t *settings) {
    char text[SETTING_TEXT_SIZE];
    int failed = 0;
    for (const config_key *key = table->keys; key < table->keys + table->count; key++)
        if (key_applies(key, config)) {
            setting_print(&key->entry, values, text);
            failed |= json_object_set_new(settings, key->entry.key, json_string(text));
        }
    return !failed;
}
