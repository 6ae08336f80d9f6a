/* One reader a format. Each starts at the file's first byte. */
#ifndef SHAPE_READ_FORMATS_H
#define SHAPE_READ_FORMATS_H

#include "shape/read/builder.h"
#include "shape/read/input.h"
#include "shape/read/scalar.h"

ssk_status off_read(input *in, builder *build);
ssk_status obj_read(input *in, builder *build);
ssk_status stl_read(input *in, builder *build);
ssk_status ply_read(input *in, builder *build);
ssk_status npy_read(input *in, builder *build);
ssk_status table_read(input *in, builder *build);

/* Whether the start of a file whose name says little is that of a cloud. */
bool npy_holds_points(input *in);
bool table_holds_points(input *in);

/* Whether the name is that of a shape format, with or without a reader. */
bool shape_has_extension(const char *path);

#endif
