#include "serve/upload.h"

#include "serve/limits.h"
#include "serve/server.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_EXTENSION = 8 };

/* All that is used of the client's name for the file. It is "" unless it is a few letters and digits. */
static const char *extension_of(const char *name) {
    const char *dot = strrchr(name, '.'), *end = dot ? ++dot : "";
    while (isalnum((unsigned char)*end))
        end++;
    return dot && !*end && end - dot <= LONGEST_EXTENSION ? dot : "";
}

static bool check_headers(request *r, size_t size) {
    const char *type = request_header(r, MHD_HTTP_HEADER_CONTENT_TYPE), *form = "multipart/";
    const upload_space *space = &r->server->upload_space;
    if (type && strncasecmp(type, form, strlen(form)) == 0)
        return refuse(r, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "send the file itself as the body, as curl's --data-binary @FILE does, and not a form");
    if (!request_argument(r, "name"))
        return refuse(r, MHD_HTTP_BAD_REQUEST, "add ?name=FILE, whose extension tells the format");
    if (strcasecmp(extension_of(request_argument(r, "name")), "zip") == 0)
        return refuse(r, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "an archive holds many files; unpack it and send one");
    if (size == SIZE_MAX)
        return refuse(r, MHD_HTTP_LENGTH_REQUIRED, "an upload needs a Content-Length");
    if (size > UPLOAD_BYTES)
        return refuse(r, MHD_HTTP_CONTENT_TOO_LARGE, "the file is over the limit of %d MB",
                      UPLOAD_BYTES / 1000000);
    if (space->count == MOST_UPLOADS || space->bytes + size > ALL_UPLOADS_BYTES)
        return refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "the server is busy with other uploads; try again soon");
    return true;
}

static void refuse_for_space(request *r) {
    refuse(r, MHD_HTTP_INSUFFICIENT_STORAGE, "the server cannot store the upload: %s", strerror(errno));
    upload_discard(r);
}

void upload_begin(request *r, size_t size) {
    if (!check_headers(r, size))
        return;
    const char *temporary = getenv("TMPDIR");
    char folder[PATH_MAX - 32];
    snprintf(folder, sizeof folder, "%s/shapeseek-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    upload *made = malloc(sizeof *made);
    if (!made || !mkdtemp(folder)) {
        refuse_for_space(r);
        free(made);
        return;
    }
    snprintf(made->path, sizeof made->path, "%s/upload.%s", folder,
             extension_of(request_argument(r, "name")));
    made->size = size;
    r->upload = made;
    LIST_INSERT_HEAD(&r->server->upload_space.all, made, neighbours);
    r->server->upload_space.count++;
    r->server->upload_space.bytes += size;
    if ((made->file = open(made->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0)
        refuse_for_space(r);
}

void upload_append(request *r, const char *bytes, size_t size) {
    for (ssize_t written; r->upload && size; bytes += written, size -= (size_t)written)
        if ((written = write(r->upload->file, bytes, size)) < 0) {
            refuse_for_space(r);
            return;
        }
}

static void delete_files(const upload *unused) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(unused->path, '/') - unused->path), unused->path);
    unlink(unused->path);
    rmdir(folder);
}

void upload_delete_all(const upload_space *space) {
    for (const upload *each = LIST_FIRST(&space->all); each; each = LIST_NEXT(each, neighbours))
        delete_files(each);
}

void upload_discard(request *r) {
    upload *unused = r->upload;
    if (!unused)
        return;
    if (unused->file >= 0)
        close(unused->file);
    delete_files(unused);
    LIST_REMOVE(unused, neighbours);
    r->server->upload_space.count--;
    r->server->upload_space.bytes -= unused->size;
    free(unused);
    r->upload = NULL;
}

bool upload_was_read(request *r, ssk_status status) {
    if (status == SSK_OK)
        return true;
    const char *message = ssk_last_error(), *path = r->upload->path;
    for (const char *named; (named = strstr(message, path));)
        message = named + strlen(path) + strspn(named + strlen(path), ": ");
    return refuse_file(r, status, message);
}
