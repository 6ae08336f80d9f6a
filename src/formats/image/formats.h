/* Telling images' formats apart. */
#ifndef FORMATS_IMAGE_FORMATS_H
#define FORMATS_IMAGE_FORMATS_H

#include "base/error.h"

#include <stdbool.h>

typedef enum { CODEC_NONE, CODEC_PNG, CODEC_JPEG, CODEC_WEBP, CODEC_HEIF } image_codec;

/* By the first bytes of an open file. A format that is refused counts. */
bool image_has_signature(int descriptor);
/* The same for one that has a decoder. The message of a failure does not name the file. */
ssk_status image_choose_codec(const char *path, int descriptor, image_codec *codec);

#endif
