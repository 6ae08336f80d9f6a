/* Shapes that come as ready-made views: a group of image files, which the path of its first stands for. */
#ifndef SAMPLE_VIEWS_H
#define SAMPLE_VIEWS_H

#include "base/file.h"

/* Reads `count` evenly spaced views of the group that `path` belongs to, as grey [count][side][side]. */
ssk_status views_read(const char *path, int count, int side, uint8_t *views);

/* The path of the cloud that the layout keeps beside the views. A failure says where it was sought. */
ssk_status views_find_cloud(const char *path, char **cloud);

#endif
