/* Reading, checking and writing a model's settings. */
#ifndef MODEL_CONFIG_H
#define MODEL_CONFIG_H

#include "net/config.h"

/* Defaults first, then any assignments, then the check, which also fills in what follows from the keys. */
ssk_status config_set_defaults(model_config *config);
ssk_status config_assign(void *config, const char *key, const char *value);
ssk_status config_check(model_config *config);
/* Takes the settings that come with the weights of the source's image network. */
ssk_status config_adopt_image_network(model_config *config, const model_config *source);

/* `preset` is an installed preset's name or an INI file. */
ssk_status preset_visit(const char *preset, setting_assign assign, void *user);
/* Each override is "section.key=value". */
ssk_status overrides_visit(const char *const *overrides, size_t count, setting_assign assign, void *user);

/* For a preset that says nothing of training. */
ssk_status config_from_preset(const char *preset, const char *const *overrides, size_t count,
                              model_config *config);

/* As an object of "section.key": "value". NULL when out of memory. */
json_t *config_to_json(const model_config *config);

#endif
