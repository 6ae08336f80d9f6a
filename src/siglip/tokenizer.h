/* From text to SigLIP's tokens. */
#ifndef SIGLIP_TOKENIZER_H
#define SIGLIP_TOKENIZER_H

#include "base/error.h"
#include "siglip/tokenizer_module.h"

/* It starts as zeros. */
typedef struct {
    const tokenizer_module *module;
    pieces *model;
} tokenizer;

/* From the bytes of a spiece.model. Every token is below `vocabulary`. */
ssk_status tokenizer_open(tokenizer *self, const void *bytes, size_t size, int vocabulary);
void tokenizer_close(tokenizer *self);

/* Cuts or pads to `length` tokens. */
ssk_status tokenize(const tokenizer *self, const char *text, int32_t *tokens, int length);

#endif
