/* For the formats whose parts refer to each other so freely that the file is held whole. */
#ifndef FORMATS_SCENE_LOAD_H
#define FORMATS_SCENE_LOAD_H

#include "formats/input.h"

/* UTF-16 comes as UTF-8, and a zero follows the last byte. The caller frees the bytes in any case. */
ssk_status load_whole(input *in, ssk_buffer *file);

#endif
