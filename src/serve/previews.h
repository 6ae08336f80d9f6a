/* Pictures and meshes, of entries and of uploads. */
#ifndef SERVE_PREVIEWS_H
#define SERVE_PREVIEWS_H

#include "serve/request.h"

handler previews_entry_thumbnail, previews_entry_mesh, previews_upload, previews_upload_thumbnail,
    previews_upload_photo;

/* Replies with a mesh of the request's upload, or a picture if it is a photo. False if it has refused. */
bool previews_make_for_upload(request *r);
/* Caches that reply for the kept upload of this id. */
void previews_remember(request *r, const char *id);

#endif
