/* Thumbnails, and shapes for the viewer. */
#ifndef SERVE_PREVIEWS_H
#define SERVE_PREVIEWS_H

#include "serve/request.h"

handler previews_entry_thumbnail, previews_entry_mesh;

/* A PNG image, and a PLY file. `made` is NULL when out of memory. */
ssk_status previews_make_thumbnail(const char *path, const ssk_options *options, blob **made);
ssk_status previews_make_mesh(const char *path, const ssk_options *options, blob **made);

#endif
