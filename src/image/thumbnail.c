#include "image/thumbnail.h"

#include "base/memory.h"
#include "image/photo.h"

#include <png.h>

ssk_status image_thumbnail(const char *path, int side, ssk_buffer *png) {
    png_image header = {.version = PNG_IMAGE_VERSION, .format = PNG_FORMAT_RGB};
    header.width = header.height = (png_uint_32)side;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    uint8_t *pixels = NEW(uint8_t, 3 * (size_t)side * (size_t)side);
    *png = (ssk_buffer){.bytes = NEW(char, size)};
    photo_settings middle = {.side = side, .filter = FILTER_BICUBIC, .fit = FIT_CROP, .crop = 1};
    ssk_status status = pixels && png->bytes ? photo_read(path, &middle, pixels) : SSK_NO_MEMORY;
    if (status == SSK_OK && !png_image_write_to_memory(&header, png->bytes, &size, 0, pixels, 0, NULL))
        status = FAIL(SSK_NO_MEMORY, "%s: %s", path, header.message);
    free(pixels);
    png->size = size;
    if (status != SSK_OK)
        ssk_buffer_free(png);
    return status;
}
