#include "formats/image/encode.h"

#include "base/memory.h"

#include <png.h>

ssk_status image_encode_png(const uint8_t *pixels, pixel_format format, int width, int height, bool hurried,
                            ssk_buffer *png) {
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_RGB, PNG_FORMAT_RGBA};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = formats[format],
                       .flags = hurried ? PNG_IMAGE_FLAG_FAST : 0};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = NEW(char, size);
    *png = (ssk_buffer){0};
    if (!bytes)
        return SSK_NO_MEMORY;
    if (!png_image_write_to_memory(&image, bytes, &size, 0, pixels, 0, NULL)) {
        free(bytes);
        return FAIL(SSK_NO_MEMORY, "cannot encode a PNG: %s", image.message);
    }
    void *trimmed = realloc(bytes, size);
    *png = (ssk_buffer){trimmed ? trimmed : bytes, size};
    return SSK_OK;
}
