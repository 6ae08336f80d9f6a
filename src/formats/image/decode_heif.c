/* HEIC and AVIF, through a module. */
#include "base/memory.h"
#include "base/module.h"
#include "formats/image/decode.h"
#include "formats/image/heif_module.h"

#include <string.h>

static ssk_status set_size(void *job, int width, int height) {
    return decoding_set_size(job, (uint32_t)width, (uint32_t)height, MAX_MEGAPIXELS);
}

static void undo_premultiplying(uint8_t *pixel, size_t count) {
    for (; count; count--, pixel += 4)
        for (int c = 0; pixel[3] && c < 3; c++)
            pixel[c] = (uint8_t)MIN((pixel[c] * 255 + pixel[3] / 2) / pixel[3], 255);
}

static ssk_status take(void *user, const heif_pixels *pixels) {
    decoding *job = user;
    size_t width = (size_t)pixels->width, row_size = width * (size_t)pixels->channels;
    TRY(decoding_allocate(job, pixels->channels));
    for (size_t y = 0; y < (size_t)pixels->height; y++)
        memcpy(job->made.pixels + y * row_size, pixels->rows + y * (size_t)pixels->stride, row_size);
    if (pixels->premultiplied)
        undo_premultiplying(job->made.pixels, width * (size_t)pixels->height);
    if (pixels->channels == 4)
        decoding_lay_on_white(job);
    return SSK_OK;
}

ssk_status decode_heif(decoding *job) {
    const void *table;
    if (module_load("heif", "reading HEIC or AVIF", &table) != SSK_OK)
        return FAIL(SSK_UNSUPPORTED, "%s; convert it, as with \"heif-convert FILE photo.jpg\"",
                    error_message());
    heif_listener listener = {.user = job, .set_size = set_size, .take = take};
    ssk_status status = ((const heif_module *)table)->decode(job->bytes, job->size, &listener);
    return *listener.cause ? FAIL(status, "%s", listener.cause) : status;
}
