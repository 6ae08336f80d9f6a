/* Everything that a preset says: the inputs, the network and how it is trained. */
#ifndef MODEL_CONFIG_H
#define MODEL_CONFIG_H

#include "base/settings.h"
#include "sample/photo.h"
#include "sample/sample.h"

#include <jansson.h>

/* A backbone is an imported image network, which describes photos and views as it is. */
enum { NETWORK_SCAPVNET, NETWORK_T3DRN, NETWORK_BACKBONE, NETWORK_COUNT };
enum {
    BACKBONE_ALEXNET,
    BACKBONE_RESNET18,
    BACKBONE_RESNET34,
    BACKBONE_RESNET50,
    BACKBONE_RESNET101,
    BACKBONE_RESNET152,
    BACKBONE_SMALL,
    BACKBONE_VIT
};
enum { FUSION_WHOLE, FUSION_POINTS, FUSION_VIEWS, FUSION_JOINED, FUSION_OBJECT_LEVEL, FUSION_VIEW_LEVEL };
enum { VIT_PRE_NORM, VIT_POST_NORM };
enum { POOLING_MAX, POOLING_MEAN };
enum { CLASS_LOSS_SOFTMAX, CLASS_LOSS_BINARY };
enum { LABELS_FOLDERS, LABELS_NONE };
/* T3DRN has the joint stage alone. The last is a joint stage that replaces all others when a trained
 * SCA-PVNet goes on with a user's shapes. */
typedef enum { STAGE_POINTS, STAGE_VIEWS, STAGE_AGGREGATE, STAGE_JOINT, STAGE_ADAPT, STAGE_COUNT } stage_kind;
enum { OPTIMIZER_SGD, OPTIMIZER_ADAMW, OPTIMIZER_NESTEROV };
enum { SCHEDULE_CONSTANT, SCHEDULE_COSINE, SCHEDULE_STEP, SCHEDULE_INVERSE };
enum { TURN_NONE, TURN_POINTS, TURN_BOTH };
enum { MIRROR_NONE, MIRROR_X, MIRROR_Y };
enum { KEEP_LAST, KEEP_BEST };
enum { WIRE_F32, WIRE_BF16 };
enum { COURIER_AUTO, COURIER_YES, COURIER_NO };
enum { VIT_MAX_DEPTH = 32, VIT_MAX_BLOCKS = 8, SAFE_MAX_LEVELS = 8, CONFIG_MAX_KEYS = 128 };

/* The keys of [train] that a [stage.NAME] section can override. */
typedef struct {
    int epochs, epoch_steps, batch, optimizer, schedule;
    float learning_rate, backbone_rate, weight_decay, momentum, warmup;
} stage_config;

typedef struct {
    int network;
    sample_settings sample;
    photo_settings photo;
    float pixel_mean[3], pixel_deviation[3];

    int neighbours, transform, point_outputs;
    setting_list point_widths;
    int backbone;
    setting_list view_widths;
    struct {
        int width, depth, heads, hidden, patch, form, blocks, trained;
        float epsilon;
    } vit;
    int fusion, width, hidden, heads;
    int descriptor, descriptor_norm, pooling, fingerprint;
    float class_share, class_sharpness;

    float margin, scale, margin_ramp, smoothing, branch_weight, dropout;
    int class_loss, align_shapes;

    struct {
        float lambda, alpha, beta, threshold, domain_weight, reversal;
        int svam, reversal_steps;
    } adapt;
    struct {
        int window, levels;
        float drop;
    } safe;

    struct {
        int turn, mirror, variants;
        float jitter, scale, tilt, shift, view_shift, view_zoom, drop, drop_views, photo_area, view_area;
        float aspect, erase, until, lean, stretch, clouds, scans, noise;
    } augment;

    int labels, families, cluster_size;
    int stages, group, keep, wire, courier;
    float validation, checkpoint_seconds;
    stage_config train, stage[STAGE_COUNT];
    unsigned overridden[STAGE_COUNT]; /* a bit for each stage key that the stage sets itself */
    bool given[CONFIG_MAX_KEYS];
} model_config;

extern const char *const stage_names[STAGE_COUNT], *const network_names[NETWORK_COUNT];

static inline bool config_reads_points(const model_config *config) {
    return config->network == NETWORK_SCAPVNET && config->fusion != FUSION_VIEWS;
}
static inline bool config_reads_views(const model_config *config) { return config->fusion != FUSION_POINTS; }

/* `preset` is an installed preset's name or an INI file; each override is "section.key=value". */
ssk_status config_from_preset(const char *preset, const char *const *overrides, size_t count,
                              model_config *config);
/* The same for a run that starts from `source`, whose image network replaces the preset's. */
ssk_status config_from_preset_on(const char *preset, const model_config *source, const char *const *overrides,
                                 size_t count, model_config *config);
ssk_status config_override(model_config *config, const char *const *overrides, size_t count);

/* As an object of "section.key": "value", and as a whole INI file. NULL when out of memory. */
json_t *config_to_json(const model_config *config);
char *config_to_ini(const model_config *config);
ssk_status config_from_json(json_t *settings, model_config *config);

#endif
