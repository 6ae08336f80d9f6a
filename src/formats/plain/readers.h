/* The readers of formats that hold one mesh or cloud. traits.c has their rows. */
#ifndef FORMATS_PLAIN_READERS_H
#define FORMATS_PLAIN_READERS_H

#include "formats/traits.h"

ssk_status off_read(input *in, builder *build);
ssk_status obj_read(input *in, builder *build);
ssk_status stl_read(input *in, builder *build);
ssk_status ply_read(input *in, builder *build);
ssk_status npy_read(input *in, builder *build);
ssk_status table_read(input *in, builder *build);
ssk_status pcd_read(input *in, builder *build);
ssk_status las_read(input *in, builder *build);
ssk_status ptx_read(input *in, builder *build);
ssk_status e57_read(input *in, builder *build);

/* Whether the start of a file whose name says little is that of a cloud. */
bool npy_holds_points(input *in);
bool table_holds_points(input *in);
bool las_holds_points(input *in);
bool ptx_holds_points(input *in);
/* Whether the file is exactly as long as a binary STL with its count. */
bool stl_fits_binary(input *in);

#endif
