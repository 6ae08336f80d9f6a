#include "siglip/tokenizer.h"

#include "base/module.h"

static ssk_status explained(ssk_status status) {
    return status == SSK_OK
               ? SSK_OK
               : FAIL(status, status == SSK_NO_MEMORY ? "out of memory"
                                                      : "its tokenizer is not a sound SentencePiece model");
}

ssk_status tokenizer_open(tokenizer *self, const void *bytes, size_t size, int vocabulary) {
    const void *table;
    int count;
    TRY(module_load("tokenizer", "searching by words", &table));
    self->module = table;
    TRY(explained(self->module->open(bytes, size, &self->model, &count)));
    return count <= vocabulary
               ? SSK_OK
               : FAIL(SSK_DAMAGED, "its tokenizer has %d tokens, and its network only %d", count, vocabulary);
}

void tokenizer_close(tokenizer *self) {
    if (self->model)
        self->module->close(self->model);
    self->model = NULL;
}

ssk_status tokenize(const tokenizer *self, const char *text, int32_t *tokens, int length) {
    return explained(self->module->tokenize(self->model, text, tokens, length));
}
