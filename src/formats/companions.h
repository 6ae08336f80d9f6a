/* Which files a glTF takes its geometry from. */
#ifndef FORMATS_COMPANIONS_H
#define FORMATS_COMPANIONS_H

#include "formats/traits.h"

ssk_status gltf_list_buffers(input *in, path_list *names);

#endif
