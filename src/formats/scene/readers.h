/* The readers of scenes and CAD files. traits.c has their rows. */
#ifndef FORMATS_SCENE_READERS_H
#define FORMATS_SCENE_READERS_H

#include "formats/traits.h"

ssk_status gltf_read(input *in, builder *build);
ssk_status threemf_read(input *in, builder *build);
ssk_status fbx_read(input *in, builder *build);
ssk_status collada_read(input *in, builder *build);
ssk_status amf_read(input *in, builder *build);
ssk_status vrml_read(input *in, builder *build);
ssk_status step_read(input *in, builder *build);
ssk_status iges_read(input *in, builder *build);

#endif
