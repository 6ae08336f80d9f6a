/* Reading PNG, JPEG, WebP, HEIC and AVIF files. */
#ifndef FORMATS_IMAGE_IMAGE_H
#define FORMATS_IMAGE_IMAGE_H

#include "base/error.h"

#include <stdbool.h>

/* Upright RGB, a byte a channel, row after row. free() releases the pixels. */
typedef struct image {
    uint8_t *pixels;
    int width, height;
    double full_width, full_height; /* of the file, upright, before any reduction */
    int reduction;                  /* the file's pixels along the side of one of these */
    double left, top;               /* where the picture starts: a reduced edge pixel is partly padding */
} image;

/* By name, for a file that is met in a folder. Formats that are refused, such as TIFF, count. */
bool image_has_extension(const char *path);

/* By content or by name, for a file that the user names. */
bool image_is_recognised(const char *path);

/* A large file may be decoded at a reduced scale whose shorter side is at least `least_side`. The message of
 * a failure is one line that starts with the path. */
ssk_status image_read(const char *path, int least_side, image *result);

/* The same for a PNG with one channel of 16 bits, as stored. A pixel is a uint16_t. */
ssk_status image_read_depth(const char *path, image *result);

#endif
