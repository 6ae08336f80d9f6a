#include "model/keys.h"

#include "base/memory.h"
#include "simd.h"

enum {
    SCA = 1 << NETWORK_SCAPVNET,
    T3DRN = 1 << NETWORK_T3DRN,
    TRAINED = SCA | T3DRN,
    PHOTO = T3DRN | 1 << NETWORK_BACKBONE,
    ALL = SCA | PHOTO,
    IMAGE_NET = ALL | KEY_OF_WEIGHTS,
    VIT = IMAGE_NET | KEY_OF_VIT
};

/* clang-format off */
#define KEY(uses, key, type, field, initial, low, high, words) \
    {uses, {key, SETTING_##type, offsetof(model_config, field), initial, low, high, words}}
/* clang-format on */
#define NUMBER(uses, key, type, field, initial, low, high)                                                   \
    KEY(uses, key, type, field, initial, low, high, NULL)
#define CHOICE(uses, key, field, initial, words) KEY(uses, key, CHOICE, field, initial, 0, 0, words)
#define FLAG(uses, key, field, initial) KEY(uses, key, FLAG, field, initial, 0, 0, NULL)

/* A key that a stored model lacks takes the default here, so a default may never change what a model
 * computes. A section's keys stand together. */
const config_key config_keys[] = {
    CHOICE(ALL, "network.kind", network, "sca-pvnet", "sca-pvnet t3drn backbone"),
    CHOICE(SCA, "data.labels", labels, "folders", "folders none"),
    NUMBER(SCA, "data.families", INTEGER, families, "0", 0, 100000),
    NUMBER(SCA, "data.cluster_size", INTEGER, cluster_size, "25", 2, 100000),
    CHOICE(ALL, "shape.pose", sample.pose, "upright", "upright principal"),
    NUMBER(SCA, "points.count", INTEGER, sample.points, "1024", 8, SAMPLE_MAX_POINTS),
    NUMBER(SCA, "points.candidates", INTEGER, sample.candidates, "4", 1, 16),
    FLAG(SCA, "points.visible", sample.visible, "no"),
    NUMBER(SCA, "points.neighbours", INTEGER, neighbours, "20", 2, SIMD_KNN_MAX_K),
    FLAG(SCA, "points.transform", transform, "yes"),
    NUMBER(SCA, "points.widths", LIST, point_widths, "64 64 64 128", 1, 1024),
    NUMBER(SCA, "points.outputs", INTEGER, point_outputs, "1024", 4, 4096),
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
    NUMBER(IMAGE_NET, "views.widths", LIST, view_widths, "32 64 128 256", 1, 2048),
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
    NUMBER(T3DRN, "vit.trained", INTEGER, vit.trained, "32", 1, VIT_MAX_DEPTH),
    CHOICE(SCA, "aggregate.form", fusion, "whole", "whole points views joined object-level view-level"),
    NUMBER(SCA, "aggregate.width", INTEGER, width, "512", 2, 4096),
    NUMBER(SCA, "aggregate.hidden", INTEGER, hidden, "128", 1, 16384),
    NUMBER(SCA, "aggregate.heads", INTEGER, heads, "4", 1, 64),
    NUMBER(TRAINED, "descriptor.width", INTEGER, descriptor, "512", 2, 4096),
    FLAG(SCA, "descriptor.norm", descriptor_norm, "no"),
    FLAG(SCA, "descriptor.fingerprint", fingerprint, "no"),
    CHOICE(PHOTO, "descriptor.pooling", pooling, "max", "max mean"),
    NUMBER(TRAINED, "descriptor.classes", REAL, class_share, "0", 0, 1),
    NUMBER(TRAINED, "descriptor.sharpness", REAL, class_sharpness, "1", 0.001, 100),
    NUMBER(SCA, "loss.margin", REAL, margin, "0.5", 0, 1.5),
    NUMBER(SCA, "loss.scale", REAL, scale, "64", 0.01, 1000),
    NUMBER(SCA, "loss.margin_ramp", REAL, margin_ramp, "0", 0, 1),
    NUMBER(TRAINED, "loss.smoothing", REAL, smoothing, "0", 0, 0.9),
    NUMBER(SCA, "loss.branch_weight", REAL, branch_weight, "0", 0, 100),
    NUMBER(TRAINED, "loss.dropout", REAL, dropout, "0.5", 0, 0.95),
    CHOICE(T3DRN, "loss.classes", class_loss, "softmax", "softmax binary"),
    FLAG(T3DRN, "svam.enabled", adapt.svam, "yes"),
    NUMBER(T3DRN, "svam.lambda", REAL, adapt.lambda, "0.3", 0, 10),
    NUMBER(T3DRN, "refine.alpha", REAL, adapt.alpha, "0.2", 0, 1),
    NUMBER(T3DRN, "refine.beta", REAL, adapt.beta, "0.001", 0, 100),
    NUMBER(T3DRN, "refine.threshold", REAL, adapt.threshold, "0.5", 0, 1),
    NUMBER(T3DRN, "domain.weight", REAL, adapt.domain_weight, "1", 0, 100),
    NUMBER(T3DRN, "domain.reversal", REAL, adapt.reversal, "0.1", 0, 10),
    NUMBER(T3DRN, "domain.ramp", INTEGER, adapt.reversal_steps, "2000", 1, 1e9),
    NUMBER(T3DRN, "align.shapes", INTEGER, align_shapes, "0", 0, 100000),
    NUMBER(T3DRN, "safe.window", INTEGER, safe.window, "1000", 0, 100000),
    NUMBER(T3DRN, "safe.levels", INTEGER, safe.levels, "4", 0, SAFE_MAX_LEVELS),
    NUMBER(T3DRN, "safe.drop", REAL, safe.drop, "1", 0, 1e6),
    CHOICE(SCA, "augment.turn", augment.turn, "none", "none points both"),
    CHOICE(SCA, "augment.mirror", augment.mirror, "none", "none x y"),
    NUMBER(SCA, "augment.jitter", REAL, augment.jitter, "0", 0, 1),
    NUMBER(SCA, "augment.scale", REAL, augment.scale, "1", 1, 4),
    NUMBER(SCA, "augment.aspect", REAL, augment.aspect, "1", 1, 4),
    NUMBER(SCA, "augment.tilt", REAL, augment.tilt, "0", 0, 1),
    NUMBER(SCA, "augment.shift", REAL, augment.shift, "0", 0, 1),
    NUMBER(SCA, "augment.view_shift", REAL, augment.view_shift, "0", 0, 0.5),
    NUMBER(SCA, "augment.view_zoom", REAL, augment.view_zoom, "1", 1, 2),
    NUMBER(SCA, "augment.erase", REAL, augment.erase, "0", 0, 1),
    NUMBER(SCA, "augment.drop", REAL, augment.drop, "0", 0, 1),
    NUMBER(SCA, "augment.drop_views", REAL, augment.drop_views, "0", 0, 1),
    NUMBER(SCA, "augment.until", REAL, augment.until, "1", 0, 1),
    NUMBER(SCA, "augment.lean", REAL, augment.lean, "0", 0, 1),
    NUMBER(SCA, "augment.stretch", REAL, augment.stretch, "0", 0, 1),
    NUMBER(SCA, "augment.clouds", REAL, augment.clouds, "0", 0, 1),
    NUMBER(SCA, "augment.scans", REAL, augment.scans, "0", 0, 1),
    NUMBER(SCA, "augment.noise", REAL, augment.noise, "0", 0, 0.2),
    NUMBER(T3DRN, "augment.photo_area", REAL, augment.photo_area, "0.08", 0.01, 1),
    NUMBER(T3DRN, "augment.view_area", REAL, augment.view_area, "0.08", 0.01, 1),
    NUMBER(T3DRN, "augment.variants", INTEGER, augment.variants, "0", 0, 1000),
    KEY(SCA, "train.stages", SUBSET, stages, "points views aggregate joint", 0, 0,
        "points views aggregate joint adapt"),
    NUMBER(TRAINED, "train.group", INTEGER, group, "28", 2, 4096),

    NUMBER(TRAINED, "train.validation", REAL, validation, "0.05", 0, 0.5),
    CHOICE(SCA, "train.keep", keep, "last", "last best"),
    CHOICE(TRAINED, "train.wire", wire, "f32", "f32 bf16"),
    CHOICE(TRAINED, "train.courier", courier, "auto", "auto yes no"),
    NUMBER(TRAINED, "train.checkpoint_seconds", REAL, checkpoint_seconds, "300", 0, 1e6),
};

#define STAGE_AT(field) offsetof(stage_config, field)

const setting stage_keys[] = {
    {"epochs", SETTING_INTEGER, STAGE_AT(epochs), "50", 0, 1e6, NULL},
    {"epoch_steps", SETTING_INTEGER, STAGE_AT(epoch_steps), "0", 0, 1e6, NULL},
    {"batch", SETTING_INTEGER, STAGE_AT(batch), "28", 2, 1e6, NULL},
    {"optimizer", SETTING_CHOICE, STAGE_AT(optimizer), "sgd", 0, 0, "sgd adamw nesterov"},
    {"learning_rate", SETTING_REAL, STAGE_AT(learning_rate), "0.01", 0, 1e38, NULL},
    {"backbone_rate", SETTING_REAL, STAGE_AT(backbone_rate), "1", 0, 100, NULL},
    {"weight_decay", SETTING_REAL, STAGE_AT(weight_decay), "0", 0, 10, NULL},
    {"momentum", SETTING_REAL, STAGE_AT(momentum), "0.9", 0, 0.9999, NULL},
    {"schedule", SETTING_CHOICE, STAGE_AT(schedule), "constant", 0, 0, "constant cosine step inverse"},
    {"warmup", SETTING_REAL, STAGE_AT(warmup), "0", 0, 1, NULL},
};

const size_t config_key_count = COUNT_OF(config_keys), stage_key_count = COUNT_OF(stage_keys);
_Static_assert(COUNT_OF(config_keys) <= CONFIG_MAX_KEYS, "model_config.given is too short");
