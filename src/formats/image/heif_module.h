/* What the optional module for HEIC and AVIF offers. */
#ifndef FORMATS_IMAGE_HEIF_MODULE_H
#define FORMATS_IMAGE_HEIF_MODULE_H

#include "shapeseek/base.h"

#include <stdbool.h>

/* Upright RGB or RGBA, a byte a channel. */
typedef struct {
    const uint8_t *rows;
    int width, height, channels, stride;
    bool premultiplied;
} heif_pixels;

typedef struct {
    void *user;
    /* Before anything is decoded, and again with the size that came out. */
    ssk_status (*set_size)(void *user, int width, int height);
    ssk_status (*take)(void *user, const heif_pixels *pixels);
    char cause[256]; /* of a failure that is the module's own */
} heif_listener;

typedef struct {
    /* Decodes the file's primary image. */
    ssk_status (*decode)(const uint8_t *bytes, size_t size, heif_listener *listener);
} heif_module;

#endif
