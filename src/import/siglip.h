/* From transformers' SigLIP to the file that src/siglip runs. */
#ifndef IMPORT_SIGLIP_H
#define IMPORT_SIGLIP_H

#include "import/pretrained.h"

#define TOKENIZER_FILE "spiece.model"
#define TOKENIZER_CONFIG_FILE "tokenizer_config.json"

bool is_siglip(json_t *config);

/* The only override is weights.bits=32, which keeps every digit. free() releases `file`. */
ssk_status convert_siglip(pretrained *network, const char *const *overrides, size_t override_count,
                          const ssk_options *options, ssk_buffer *file);

#endif
