#include "formats/scene/ready.h"

#include "base/memory.h"

ssk_status ready_add(ready_list *list, ready_mesh added) {
    TRY(RESERVE(list->meshes, list->capacity, list->count + 1));
    list->meshes[list->count++] = added;
    return SSK_OK;
}

ssk_status ready_rewrite(ssk_buffer *text, void (*write)(const void *user, ssk_buffer text, FILE *out),
                         const void *user) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    if (!out)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    write(user, *text, out);
    bool failed = ferror(out);
    failed |= fclose(out) != 0;
    free(text->bytes);
    *text = (ssk_buffer){bytes, size};
    return failed || !bytes ? FAIL(SSK_NO_MEMORY, "out of memory") : SSK_OK;
}
