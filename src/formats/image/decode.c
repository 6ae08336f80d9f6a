/* Runs a decoder, and turns its pixels upright. */
#include "formats/image/decode.h"

#include "base/memory.h"

#include <libexif/exif-data.h>
#include <string.h>

ssk_status decoding_read_exif(decoding *job, const uint8_t *exif, size_t size) {
    static const uint8_t prefix[6] = "Exif\0";
    if (job->orientation)
        return SSK_OK;
    size_t skipped = size >= sizeof prefix && memcmp(exif, prefix, sizeof prefix) == 0 ? sizeof prefix : 0;
    size = MIN(size - skipped, UINT16_MAX); /* libexif reads no further */
    uint8_t *block = NEW(uint8_t, sizeof prefix + size);
    ExifData *data = block ? exif_data_new() : NULL;
    if (!data) {
        free(block);
        return FAIL(SSK_NO_MEMORY, "out of memory");
    }
    memcpy(block, prefix, sizeof prefix);
    memcpy(block + sizeof prefix, exif + skipped, size);
    exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(data, block, (unsigned)(sizeof prefix + size));
    ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    ExifByteOrder order = exif_data_get_byte_order(data);
    uint32_t value = 0;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        value = exif_get_short(entry->data, order);
    else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
        value = exif_get_long(entry->data, order);
    job->orientation = value <= 8 ? (int)value : 0;
    exif_data_unref(data);
    free(block);
    return SSK_OK;
}

static ssk_status turn_upright(decoding *job) {
    /* Whether the axes are swapped, and then whether each upright axis runs backwards. */
    static const struct {
        bool swap, flip_x, flip_y;
    } turns[9] = {[2] = {0, 1, 0}, [3] = {0, 1, 1}, [4] = {0, 0, 1}, [5] = {1, 0, 0},
                  [6] = {1, 1, 0}, [7] = {1, 1, 1}, [8] = {1, 0, 1}};
    if (job->orientation < 2)
        return SSK_OK;
    image stored = job->made, *upright = &job->made;
    ptrdiff_t step_x = 3, step_y = 3 * (ptrdiff_t)stored.width;
    if (turns[job->orientation].swap) {
        *upright = (image){.width = stored.height,
                           .height = stored.width,
                           .full_width = stored.full_height,
                           .full_height = stored.full_width,
                           .reduction = stored.reduction};
        step_x = step_y;
        step_y = 3;
    }
    const uint8_t *corner = stored.pixels;
    if (turns[job->orientation].flip_x) {
        corner += (upright->width - 1) * step_x;
        step_x = -step_x;
        upright->left = upright->width - upright->full_width / upright->reduction;
    }
    if (turns[job->orientation].flip_y) {
        corner += (upright->height - 1) * step_y;
        step_y = -step_y;
        upright->top = upright->height - upright->full_height / upright->reduction;
    }
    ssk_status status = decoding_allocate(job, 3);
    uint8_t *pixel = upright->pixels;
    for (int y = 0; status == SSK_OK && y < upright->height; y++)
        for (int x = 0; x < upright->width; x++, pixel += 3)
            memcpy(pixel, corner + y * step_y + x * step_x, 3);
    free(stored.pixels);
    return status;
}

ssk_status decode_image(image_codec codec, decoding *job) {
    static ssk_status (*const decoders[])(decoding *) = {[CODEC_PNG] = decode_png,
                                                         [CODEC_JPEG] = decode_jpeg,
                                                         [CODEC_WEBP] = decode_webp,
                                                         [CODEC_HEIF] = decode_heif};
    if (job->is_depth)
        return codec == CODEC_PNG ? decode_png(job) : FAIL(SSK_UNSUPPORTED, NOT_DEPTH);
    TRY(decoders[codec](job));
    return turn_upright(job);
}
