/* What the optional module with SentencePiece and ICU offers. Failures set no message. */
#ifndef SIGLIP_TOKENIZER_MODULE_H
#define SIGLIP_TOKENIZER_MODULE_H

#include "shapeseek/base.h"

typedef struct pieces pieces;

typedef struct {
    /* From the bytes of a spiece.model, which it copies. `count` is that of the tokens. */
    ssk_status (*open)(const void *bytes, size_t size, pieces **model, int *count);
    /* Fills all `length` places: the text's tokens, then the end token, of which there is at least one. */
    ssk_status (*tokenize)(const pieces *model, const char *text, int32_t *tokens, int length);
    void (*close)(pieces *model);
} tokenizer_module;

#endif
