/* From a pretrained network's files to a model. */
#ifndef IMPORT_CONVERT_H
#define IMPORT_CONVERT_H

#include "import/pretrained.h"
#include "model/model.h"

/* Refuses a configuration that names another kind of model. */
ssk_status convert_check_kind(json_t *config);

/* Refuses whatever it cannot account for, down to a single tensor: a network that is only nearly understood
 * would give plausible, wrong descriptors. `model` is the caller's to free even on failure. */
ssk_status convert_pretrained(pretrained *network, const char *const *overrides, size_t override_count,
                              const ssk_options *options, neural_model **model);

#endif
