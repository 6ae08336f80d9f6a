/* Tables of a preset's keys, each for the fields of one struct. shapeseek-preset(5) explains the keys. */
#ifndef MODEL_KEYS_H
#define MODEL_KEYS_H

#include "net/config.h"

/* A bit for each network that has the key, and flags above those. */
enum {
    KEY_SCA = 1 << NETWORK_SCAPVNET,
    KEY_T3DRN = 1 << NETWORK_T3DRN,
    KEY_SIDES = 1 << NETWORK_SIDES,
    KEY_STUDIO = 1 << NETWORK_STUDIO,
    KEY_SMALL = KEY_SIDES | KEY_STUDIO,
    KEY_CLASSIFIER = KEY_SCA | KEY_T3DRN,
    KEY_TRAINED = KEY_CLASSIFIER | KEY_SMALL,
    KEY_OF_VIT = 1 << NETWORK_COUNT,    /* matters only with a ViT */
    KEY_OF_WEIGHTS = 2 << NETWORK_COUNT /* comes with an image network's weights */
};

typedef struct {
    unsigned uses;
    setting entry;
} config_key;

enum { KEYS_IN_A_TABLE = 64 }; /* `given` has a bit for each */

typedef struct {
    const config_key *keys;
    size_t count;
} key_table;

/* A table's rows, for the struct that KEYS_OF names. */
#define KEY(networks, name, kind, field, start, ...)                                                         \
    {                                                                                                        \
        .uses = (networks), .entry = {                                                                       \
            .key = (name),                                                                                   \
            .type = SETTING_##kind,                                                                          \
            .offset = offsetof(KEYS_OF, field),                                                              \
            .initial = (start),                                                                              \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define NUMBER(networks, name, kind, field, start, least, most)                                              \
    KEY(networks, name, kind, field, start, .low = (least), .high = (most))
#define CHOICE(networks, name, field, start, choices)                                                        \
    KEY(networks, name, CHOICE, field, start, .words = (choices))
#define FLAG(networks, name, field, start) KEY(networks, name, FLAG, field, start, )

extern const key_table model_keys;

ssk_status keys_set_defaults(const key_table *table, void *values);
/* NULL if the table has none of that name. */
const config_key *keys_find(const key_table *table, const char *name);
ssk_status keys_assign(const key_table *table, const config_key *key, const char *text, void *values,
                       uint64_t *given);
/* Refuses a key that was given, and that the model's network does not have. */
ssk_status keys_check_given(const key_table *table, uint64_t given, const model_config *config);

bool key_applies(const config_key *key, const model_config *config);
/* Adds "section.key": "value" for each key that applies. False when out of memory. */
bool keys_to_json(const key_table *table, const void *values, const model_config *config, json_t *settings);

#endif
