/* One decoder a format, run in a worker. Messages do not name the file, and the caller frees the pixels even
 * on failure. */
#ifndef FORMATS_IMAGE_DECODE_H
#define FORMATS_IMAGE_DECODE_H

#include "formats/image/formats.h"
#include "formats/image/image.h"

enum { MAX_JPEG_MEGAPIXELS = 250, MAX_MEGAPIXELS = 120 };

#define NOT_DEPTH "not a depth image, which is a PNG with one grey channel of 16 bits"

typedef struct {
    const uint8_t *bytes;
    size_t size;
    int least_side;
    bool is_depth;   /* see image_read_depth() */
    image made;      /* as stored, not yet upright */
    int orientation; /* EXIF's, from 1 to 8, or 0 */
} decoding;

/* Decodes, and turns upright. */
ssk_status decode_image(image_codec codec, decoding *job);

ssk_status decode_png(decoding *job);
ssk_status decode_jpeg(decoding *job);
ssk_status decode_webp(decoding *job);
ssk_status decode_heif(decoding *job);

/* Takes the size from the header, or refuses it. */
ssk_status decoding_set_size(decoding *job, uint32_t width, uint32_t height, int max_megapixels);
ssk_status decoding_allocate(decoding *job, int channels);
/* Turns RGBA pixels into RGB, in place. */
void decoding_lay_on_white(decoding *job);
/* Takes the first orientation that is found. The "Exif" prefix may be missing. */
ssk_status decoding_read_exif(decoding *job, const uint8_t *exif, size_t size);

#endif
