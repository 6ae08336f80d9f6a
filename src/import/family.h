/* The families of networks that can be imported, and what they share while one is converted. */
#ifndef IMPORT_FAMILY_H
#define IMPORT_FAMILY_H

#include "base/settings.h"
#include "import/pretrained.h"

enum { USUAL_SIDE = 224, MAX_DERIVED = 16 };

/* How a photo becomes a network's input. */
typedef struct {
    double mean[3], deviation[3], crop;
    bool bicubic, stretch;
    bool floor_margin; /* as transformers crops */
} preparation;

extern const preparation imagenet_preparation;

typedef struct {
    archive *tensors;
    json_t *config, *preprocessor; /* or NULL */
    const char *architecture;      /* timm's name for the network, or NULL */
    const char *prefix;            /* of the backbone's tensors, such as "vit." */
    const char *const *overrides;
    size_t override_count;

    /* What a family's describe() finds. */
    preparation photos; /* its usual values, for where the JSON files are silent */
    char derived[MAX_DERIVED][SETTING_TEXT_SIZE];
    size_t derived_count;
    const struct vit_spelling *spelling;
    bool layer_scale, unbiased_qkv;
} conversion;

typedef struct {
    const char *markers[2]; /* a tensor whose name starts with either gives the family away */
    ssk_status (*describe)(conversion *job);
    ssk_status (*fill)(conversion *job, nn_tensor *tensor);
} family;

extern const family alexnet_family, resnet_family, timm_vit_family, transformers_vit_family;

/* family.c */
void derive(conversion *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
ssk_status derive_numbers(conversion *job, const char *key, const double *values, size_t count); /* 1 to 3 */
bool is_overridden(const conversion *job, const char *key);
/* A name in the source, with its prefix. */
nn_name source_name(const conversion *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool has_tensor_under(const conversion *job, const char *start);
/* One more than the highest number that follows `start` in a tensor's name. */
int count_numbered(const conversion *job, const char *start);
/* The rest of `text`, or NULL if it starts otherwise. */
const char *after(const char *text, const char *start);
bool is_among(const char *word, const char *words); /* `words` are separated by spaces */

/* These read a JSON object, which may be NULL, and leave the value alone if the key is absent or null. */
ssk_status read_number(json_t *object, const char *key, double *value);
ssk_status read_count(json_t *object, const char *key, int *value);
ssk_status read_flag(json_t *object, const char *key, bool *value);
/* Refuses any value of the configuration's key but one of `words`. */
ssk_status expect_word(json_t *config, const char *key, const char *words);
/* Refuses an argument of timm's constructor that might change the arithmetic, unless it is `understood`. */
ssk_status check_timm_arguments(const conversion *job, const char *understood);
ssk_status refuse_architecture(const conversion *job);
ssk_status refuse_transformers_config(const conversion *job);

/* preparation.c: derives the settings for pixels and photos. */
ssk_status derive_preparation(conversion *job);

#endif
