/* What a preset says: the model's settings, the recipe that trains it, and how this run goes about that. */
#ifndef TRAIN_PRESET_H
#define TRAIN_PRESET_H

#include "model/model.h"
#include "nn/optimizer.h"

enum { CLASS_LOSS_SOFTMAX, CLASS_LOSS_BINARY };
enum { LABELS_FOLDERS, LABELS_NONE, LABELS_TEACHERS };
/* T3DRN has the joint stage alone. The last is a joint stage that replaces all others when a trained
 * SCA-PVNet goes on with a user's shapes. */
typedef enum { STAGE_POINTS, STAGE_VIEWS, STAGE_AGGREGATE, STAGE_JOINT, STAGE_ADAPT, STAGE_COUNT } stage_kind;
enum { TURN_NONE, TURN_POINTS, TURN_BOTH };
enum { MIRROR_NONE, MIRROR_X, MIRROR_Y };
enum { KEEP_LAST, KEEP_BEST };
enum { WIRE_F32, WIRE_BF16 };
enum { SENDING_THREAD_AUTO, SENDING_THREAD_YES, SENDING_THREAD_NO };
enum { SAFE_MAX_LEVELS = 8 };

extern const char *const stage_names[STAGE_COUNT];

typedef struct {
    int turn, mirror, variants;
    float jitter, scale, tilt, shift, view_shift, view_zoom, drop, drop_views, photo_area, view_area;
    float aspect, erase, until, lean, stretch, proportions, clouds, scans, noise;
} augment_config;

/* Decides what is learned. A model records it, and a checkpoint resumes only with the same. */
typedef struct {
    int labels, families, examples, machine_parts, cluster_size;
    int trained_layers; /* a ViT's last ones */
    float margin, margin_ramp, smoothing, branch_weight, dropout, contrast;
    int class_loss;
    struct {
        float alpha, threshold, reversal;
        int reversal_steps;
    } adapt;
    struct {
        int window, levels;
        float drop;
    } safe;
    struct {
        float words, sharpness;
    } teachers;
    augment_config augment;
    int stages, group, keep;
    float validation;
    stage_config train, stage[STAGE_COUNT];
    unsigned overridden[STAGE_COUNT]; /* a bit for each stage key that the stage sets itself */
    uint64_t given;
} recipe_config;

/* What a run may start from, besides a model's file and a name on the hub. */
#define FROM_NOTHING "none"
#define FROM_USER "required"

/* Suits a run to its machines. No file holds it, and it may change when the run resumes. */
typedef struct {
    char from[SETTING_TEXT_SIZE]; /* unless the request names a source. A checkpoint records which it was */
    int wire, sending_thread;
    float checkpoint_seconds;
    uint64_t given;
} run_config;

typedef struct {
    model_config model;
    recipe_config recipe;
    run_config run;
} training_preset;

/* `name` and `overrides` are as for config_from_preset(). The image network of `source`, which may be NULL,
 * replaces the preset's. */
ssk_status preset_read(const char *name, const model_config *source, const char *const *overrides,
                       size_t count, training_preset *preset);
/* The path of an installed preset as earlier releases had it, from `version` 1 up. NULL past the last. */
char *preset_earlier(const char *name, int version);
ssk_status preset_override(training_preset *preset, const char *const *overrides, size_t count);
/* What a model or a checkpoint was trained with. */
ssk_status preset_of_model(const neural_model *model, training_preset *preset);

enum { PRESET_MODEL = 1, PRESET_RECIPE = 2, PRESET_RUN = 4 };
/* The `parts` as one object of "section.key": "value". NULL when out of memory. */
json_t *preset_to_json(const training_preset *preset, unsigned parts);

static inline int preset_frozen_layers(const training_preset *preset) {
    int frozen = preset->model.vit.depth - preset->recipe.trained_layers;
    return frozen > 0 ? frozen : 0;
}

#endif
