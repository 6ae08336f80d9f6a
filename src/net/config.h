/* Everything that a preset says: the inputs, the network and how it is trained. */
#ifndef NET_CONFIG_H
#define NET_CONFIG_H

#include "base/settings.h"
#include "shape/sample.h"

#include <jansson.h>

enum { BACKBONE_ALEXNET, BACKBONE_RESNET18, BACKBONE_RESNET34, BACKBONE_SMALL };
typedef enum { STAGE_POINTS, STAGE_VIEWS, STAGE_AGGREGATE, STAGE_JOINT, STAGE_COUNT } stage_kind;
enum { OPTIMIZER_SGD, OPTIMIZER_ADAMW };
enum { SCHEDULE_CONSTANT, SCHEDULE_COSINE, SCHEDULE_STEP };
enum { TURN_NONE, TURN_POINTS, TURN_BOTH };
enum { MIRROR_NONE, MIRROR_X, MIRROR_Y };
enum { KEEP_LAST, KEEP_BEST };

/* The keys of [train] that a [stage.NAME] section can override. */
typedef struct {
    int epochs, batch, optimizer, schedule;
    float learning_rate, weight_decay, momentum, warmup;
} stage_config;

typedef struct {
    sample_settings sample;

    int neighbours, transform, point_outputs;
    setting_list point_widths;
    int backbone;
    setting_list view_widths;
    int width, hidden, heads;
    int descriptor, descriptor_norm;

    float margin, scale, margin_ramp, smoothing, branch_weight, dropout;

    struct {
        int turn, mirror;
        float jitter, scale, tilt, shift, view_shift, drop;
    } augment;

    int stages, group, keep;
    float validation, checkpoint_seconds;
    stage_config train, stage[STAGE_COUNT];
    unsigned overridden[STAGE_COUNT]; /* a bit for each stage key that the stage sets itself */
} model_config;

extern const char *const stage_names[STAGE_COUNT];

/* `preset` is an installed preset's name or an INI file; each override is "section.key=value". */
ssk_status config_from_preset(const char *preset, const char *const *overrides, size_t count,
                              model_config *config);
ssk_status config_override(model_config *config, const char *const *overrides, size_t count);

/* As an object of "section.key": "value", and as a whole INI file. NULL when out of memory. */
json_t *config_to_json(const model_config *config);
char *config_to_ini(const model_config *config);
ssk_status config_from_json(json_t *settings, model_config *config);

#endif
