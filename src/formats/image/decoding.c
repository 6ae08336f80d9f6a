/* The steps that pixels take whether they come from a decoder or from the caller. */
#include "base/memory.h"
#include "formats/image/decode.h"

ssk_status decoding_set_size(decoding *job, uint32_t width, uint32_t height, int max_megapixels) {
    if ((uint64_t)width * height > (uint64_t)max_megapixels * 1000000)
        return FAIL(SSK_UNSUPPORTED,
                    "%u x %u pixels is past the limit of %d megapixels; scale the image down", width, height,
                    max_megapixels);
    if (MAX(width, height) > UINT16_MAX)
        return FAIL(SSK_UNSUPPORTED, "%u x %u pixels is past the limit of %d a side; scale the image down",
                    width, height, UINT16_MAX);
    job->made = (image){.width = (int)width,
                        .height = (int)height,
                        .full_width = width,
                        .full_height = height,
                        .reduction = 1};
    return SSK_OK;
}

ssk_status decoding_allocate(decoding *job, int channels) {
    job->made.pixels = memory_aligned((size_t)job->made.width * (size_t)job->made.height * (size_t)channels);
    return job->made.pixels ? SSK_OK : SSK_NO_MEMORY;
}

void decoding_lay_on_white(decoding *job) {
    uint8_t *pixels = job->made.pixels;
    for (size_t i = 0, count = (size_t)job->made.width * (size_t)job->made.height; i < count; i++) {
        unsigned alpha = pixels[4 * i + 3];
        for (size_t c = 0; c < 3; c++)
            pixels[3 * i + c] = (uint8_t)((pixels[4 * i + c] * alpha + 255 * (255 - alpha) + 127) / 255);
    }
}
