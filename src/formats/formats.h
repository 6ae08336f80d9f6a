/* What a reader needs, and the choice of one. */
#ifndef FORMATS_FORMATS_H
#define FORMATS_FORMATS_H

#include "formats/scalar.h"
#include "formats/traits.h"

ssk_status off_read(input *in, builder *build);
ssk_status obj_read(input *in, builder *build);
ssk_status stl_read(input *in, builder *build);
ssk_status ply_read(input *in, builder *build);
ssk_status npy_read(input *in, builder *build);
ssk_status table_read(input *in, builder *build);
ssk_status pcd_read(input *in, builder *build);

/* Whether the start of a file whose name says little is that of a cloud. */
bool npy_holds_points(input *in);
bool table_holds_points(input *in);
/* Whether the file is exactly as long as a binary STL with its count. */
bool stl_fits_binary(input *in);


ssk_status gltf_read(input *in, builder *build);
ssk_status threemf_read(input *in, builder *build);
ssk_status fbx_read(input *in, builder *build);
ssk_status collada_read(input *in, builder *build);
ssk_status step_read(input *in, builder *build);
ssk_status iges_read(input *in, builder *build);


/* The format that the file's start shows beyond doubt, or NULL. Fails where it shows that this is no shape.
 * Consumes nothing. */
ssk_status sniff_format(input *in, const format_traits **shown);

#endif
