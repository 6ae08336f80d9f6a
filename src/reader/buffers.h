/* Which files a glTF takes its geometry from. */
#ifndef READER_BUFFERS_H
#define READER_BUFFERS_H

#include "base/paths.h"

/* Adds their paths, or "" for one that may not or cannot be found. A file that cannot be read names none.
 * With `quick`, the search ends at embedded data of more than a megabyte. */
ssk_status buffers_find(const char *path, bool quick, path_list *found);

#endif
