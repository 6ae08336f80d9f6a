#include "formats/scene/load.h"

#include "base/memory.h"

enum { MAX_SIZE = 1 << 30 };

ssk_status load_whole(input *in, ssk_buffer *file) {
    if (in->size > MAX_SIZE)
        return FAIL(SSK_UNSUPPORTED, "larger than this format's limit of %d MiB", MAX_SIZE >> 20);
    TRY(input_begin_text(in));
    size_t most = in->wide ? 2 * in->size : in->size;
    if (!(file->bytes = memory_aligned(most + 1)))
        return SSK_NO_MEMORY;
    file->size = input_copy(in, file->bytes, most);
    ((char *)file->bytes)[file->size] = '\0';
    return SSK_OK;
}
