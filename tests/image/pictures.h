/* Writes the images that the tests read. */
#ifndef TESTS_IMAGE_PICTURES_H
#define TESTS_IMAGE_PICTURES_H

#include "../shape/support.h"

#include <jpeglib.h>
#include <png.h>

enum { EXIF_SIZE = 32, EXIF_PREFIX = 6 };
void make_exif(int orientation, uint8_t exif[EXIF_SIZE]);

typedef struct {
    int width, height, type, depth;
    const uint8_t *bytes; /* whole rows, as PNG packs them; NULL for a header alone */
    bool interlaced, linear;
    bool keyed; /* grey 17 is clear; or the palette's red is clear, and its blue is at a fifth */
    int orientation;
} png_form;

/* A palette is red, green and blue. */
void write_png(const char *path, png_form form);

typedef struct {
    int width, height, channels;
    const uint8_t *bytes;
    J_COLOR_SPACE stored; /* JCS_UNKNOWN for the usual one */
    bool progressive, no_adobe, many_scans;
    int orientation;
} jpeg_form;

void write_jpeg(const char *path, jpeg_form form);

#endif
