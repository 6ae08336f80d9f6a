/* Antialiased resizing, with the same result as Pillow's. */
#ifndef SAMPLE_RESAMPLE_H
#define SAMPLE_RESAMPLE_H

#include "formats/image/image.h"

/* A box in the pixels that the whole image would have if it were resized to frame_width x frame_height. */
typedef struct {
    double frame_width, frame_height;
    double left, top, width, height;
} image_part;

/* Resizes the part alone, to [side][side][channels]. The source's pixels have as many channels, 1 or 3.
 * `filter` is one of photo.h's. */
ssk_status image_resample(const image *source, int channels, image_part part, int filter, int side,
                          uint8_t *result);
/* The whole of an RGB image, to [height][width][3]. */
ssk_status image_resize(const image *source, int filter, int width, int height, uint8_t *result);

#endif
