/* Still WebP images. */
#include "base/memory.h"
#include "formats/image/decode.h"

#ifdef HAVE_WEBP

#include <string.h>
#include <webp/decode.h>

/* After a header of 12 bytes, each chunk is a name, a size, and content padded to an even length. */
static ssk_status find_exif(decoding *job) {
    for (size_t at = 12, size; at + 8 <= job->size; at += 8 + size + size % 2) {
        const uint8_t *chunk = job->bytes + at;
        size = chunk[4] | (size_t)chunk[5] << 8 | (size_t)chunk[6] << 16 | (size_t)chunk[7] << 24;
        size = MIN(size, job->size - at - 8);
        if (memcmp(chunk, "EXIF", 4) == 0)
            return decoding_read_exif(job, chunk + 8, size);
    }
    return SSK_OK;
}

ssk_status decode_webp(decoding *job) {
    WebPBitstreamFeatures header;
    if (WebPGetFeatures(job->bytes, job->size, &header) != VP8_STATUS_OK)
        return FAIL(SSK_DAMAGED, "a damaged WebP: its header cannot be read");
    if (header.has_animation)
        return FAIL(SSK_UNSUPPORTED, "an animated WebP is not supported; save one frame as PNG or JPEG");
    TRY(decoding_set_size(job, (uint32_t)header.width, (uint32_t)header.height, MAX_MEGAPIXELS));
    int channels = header.has_alpha ? 4 : 3, stride = header.width * channels;
    TRY(decoding_allocate(job, channels));
    if (!(header.has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
            job->bytes, job->size, job->made.pixels, (size_t)stride * (size_t)header.height, stride))
        return FAIL(SSK_DAMAGED, "a damaged WebP: the file is cut short or corrupt");
    if (header.has_alpha)
        decoding_lay_on_white(job);
    return find_exif(job);
}

#else

ssk_status decode_webp(decoding *job) {
    (void)job;
    return FAIL(SSK_UNSUPPORTED,
                "this build of Shapeseek does not read WebP; convert it with \"dwebp FILE -o photo.png\"");
}

#endif
