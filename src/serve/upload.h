/* A request's body as a file. Each lies alone in a private folder, so that it can refer to nothing. */
#ifndef SERVE_UPLOAD_H
#define SERVE_UPLOAD_H

#include "serve/request.h"

typedef struct upload {
    char path[PATH_MAX];
    size_t size;
    int file;
    LIST_ENTRY(upload) neighbours;
} upload;

/* What the uploads that are under way have reserved. */
typedef struct {
    LIST_HEAD(, upload) all;
    size_t count, bytes;
} upload_space;

/* These three are for the thread that runs the sockets. The first two may refuse the request, and the last
 * two do nothing for a request without an upload. */
void upload_begin(request *r, size_t size);
void upload_append(request *r, const char *bytes, size_t size);
void upload_discard(request *r);

/* Deletes the files, even those that are being read. */
void upload_delete_all(const upload_space *space);

/* Like succeeded(), for a call that has read the upload. The message does not name the temporary file. */
bool upload_was_read(request *r, ssk_status status);

#endif
