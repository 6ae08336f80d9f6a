/* Pictures and meshes, of entries and of uploads. */
#ifndef SERVE_PREVIEWS_H
#define SERVE_PREVIEWS_H

#include "serve/request.h"

handler previews_entry_thumbnail, previews_entry_mesh, previews_upload;

/* Replies with a mesh of the request's upload, or a picture if it is a photo. False if it has refused. */
bool previews_make_for_upload(request *r);

#endif
