/* Encoding pictures. */
#ifndef IMAGE_ENCODE_H
#define IMAGE_ENCODE_H

#include "base/error.h"

/* One byte a pixel, row after row. */
ssk_status image_encode_grey_png(const uint8_t *pixels, int width, int height, ssk_buffer *png);

#endif
