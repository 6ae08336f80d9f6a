/* A request's body as a file. Each lies alone in a private folder, so that it can refer to nothing. */
#ifndef SERVE_UPLOAD_H
#define SERVE_UPLOAD_H

#include "serve/request.h"

typedef struct upload {
    char path[PATH_MAX];
    size_t size;
    int file;
    blob *kept; /* that it is to be restored from, or NULL */
    LIST_ENTRY(upload) neighbours;
} upload;

/* What the uploads that are under way have reserved. */
typedef struct {
    LIST_HEAD(, upload) all;
    size_t count, bytes;
} upload_space;

/* These four are for the thread that runs the sockets. The first three may refuse the request, and the last
 * two do nothing for a request without an upload. */
void upload_begin(request *r, size_t size);
/* An empty file for the kept upload that the request names, which upload_restore() then fills. */
void upload_reopen(request *r);
void upload_append(request *r, const char *bytes, size_t size);
void upload_discard(request *r);

/* Deletes the files, even those that are being read. */
void upload_delete_all(const upload_space *space);

/* Keeps the content, as an open file that has no name and so cannot stay behind. False once it has refused.
 */
bool upload_keep(request *r, char id[SECRET_SIZE]);
bool upload_restore(request *r);

bool upload_is_photo(const request *r);

/* Refuses if a call has failed over the request's upload, in words that do not name the temporary file. */
bool upload_is_blamed(request *r, ssk_status status);

#endif
