#include "encode/space.h"

#include "base/memory.h"

ssk_status sample_spaces_create(const sample_settings *settings, int count, sample_space **created) {
    sample_space *spaces = *created = NEW(sample_space, count);
    size_t floats = 3 * (size_t)settings->points,
           bytes = floats * sizeof(float) + settings->views * sample_view_bytes(settings);
    for (int i = 0; i < count; i++) {
        if (!spaces || !(spaces[i].fingerprint = NEW(float, FINGERPRINT_SIZE)) ||
            !(spaces[i].points = memory_aligned(bytes + 2 * sample_view_bytes(settings))))
            return SSK_NO_MEMORY;
        spaces[i].views = (uint8_t *)(spaces[i].points + floats);
        spaces[i].bytes = bytes;
        TRY(sampler_create(settings, &spaces[i].buffers));
    }
    return SSK_OK;
}

void sample_spaces_free(sample_space *spaces, int count) {
    for (int i = 0; spaces && i < count; i++) {
        if (spaces[i].buffers)
            sampler_free(spaces[i].buffers);
        free(spaces[i].points);
        free(spaces[i].fingerprint);
    }
    free(spaces);
}
