/* The table of a preset's keys. shapeseek-preset(5) explains each. */
#ifndef MODEL_KEYS_H
#define MODEL_KEYS_H

#include "model/config.h"

/* Flags above the bit of each network that has the key. */
enum {
    KEY_OF_VIT = 1 << NETWORK_COUNT,    /* matters only with a ViT */
    KEY_OF_WEIGHTS = 2 << NETWORK_COUNT /* comes with an image network's weights */
};

typedef struct {
    unsigned uses;
    setting entry;
} config_key;

extern const config_key config_keys[];
/* These stand in [train], and in [stage.NAME] where a stage differs. */
extern const setting stage_keys[];
extern const size_t config_key_count, stage_key_count;

#endif
