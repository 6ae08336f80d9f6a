/* Which files a glTF takes its geometry from. */
#ifndef FORMATS_COMPANIONS_H
#define FORMATS_COMPANIONS_H

#include "formats/traits.h"

/* With `quick`, the search ends at embedded data of more than a megabyte. */
ssk_status gltf_list_buffers(input *in, bool quick, path_list *names);

#endif
