/* A small picture of an image file. */
#ifndef IMAGE_THUMBNAIL_H
#define IMAGE_THUMBNAIL_H

#include "base/error.h"

/* The image's middle square, `side` pixels wide, in colour. */
ssk_status image_thumbnail(const char *path, int side, ssk_buffer *png);

#endif
