/* Encoding pictures. */
#ifndef FORMATS_IMAGE_ENCODE_H
#define FORMATS_IMAGE_ENCODE_H

#include "base/error.h"

#include <stdbool.h>

typedef enum { PIXELS_GREY, PIXELS_RGB, PIXELS_RGBA } pixel_format;

/* One byte a channel, row after row. With `hurried`, the file is larger and is written sooner. */
ssk_status image_encode_png(const uint8_t *pixels, pixel_format format, int width, int height, bool hurried,
                            ssk_buffer *png);

#endif
