#include "serve/upload.h"

#include "serve/limits.h"
#include "serve/server.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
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
    return size <= UPLOAD_BYTES || refuse(r, MHD_HTTP_CONTENT_TOO_LARGE,
                                          "the file is over the limit of %d MB", UPLOAD_BYTES / 1000000);
}

static bool refuse_to_store(request *r) {
    return refuse(r, MHD_HTTP_INSUFFICIENT_STORAGE, "the server cannot store the upload: %s",
                  strerror(errno));
}

static void refuse_for_space(request *r) {
    refuse_to_store(r);
    upload_discard(r);
}

static void create_file(request *r, const char *extension, size_t size) {
    const upload_space *space = &r->server->upload_space;
    if (space->count == MOST_UPLOADS || space->bytes + size > ALL_UPLOADS_BYTES) {
        refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is busy with other uploads; try again soon");
        return;
    }
    const char *temporary = getenv("TMPDIR");
    char folder[PATH_MAX - 32];
    snprintf(folder, sizeof folder, "%s/shapeseek-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    upload *made = calloc(1, sizeof *made);
    if (!made || !mkdtemp(folder)) {
        refuse_for_space(r);
        free(made);
        return;
    }
    snprintf(made->path, sizeof made->path, "%s/upload.%s", folder, extension);
    made->size = size;
    r->upload = made;
    LIST_INSERT_HEAD(&r->server->upload_space.all, made, neighbours);
    r->server->upload_space.count++;
    r->server->upload_space.bytes += size;
    if ((made->file = open(made->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0)
        refuse_for_space(r);
}

void upload_begin(request *r, size_t size) {
    if (check_headers(r, size))
        create_file(r, extension_of(request_argument(r, "name")), size);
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
    blob_release(unused->kept);
    free(unused);
    r->upload = NULL;
}

bool upload_is_photo(const request *r) {
    return !request_argument(r, "camera") && ssk_is_image(r->upload->path);
}

bool upload_is_blamed(request *r, ssk_status status) {
    const char *message = ssk_last_error();
    if (status == SSK_OK || !r->upload || !strstr(message, r->upload->path))
        return false;
    for (const char *named, *path = r->upload->path; (named = strstr(message, path));)
        message = named + strlen(path) + strspn(named + strlen(path), ": ");
    return !refuse_file(r, status, message);
}

/* ---- Kept uploads ---- */

typedef struct {
    int file;
    size_t size;
    char extension[LONGEST_EXTENSION + 1];
} kept_file;

static kept_file *file_in(blob *holder) { return (kept_file *)holder->bytes; }
static void close_kept(blob *holder) { close(file_in(holder)->file); }

bool upload_keep(request *r, char id[SECRET_SIZE]) {
    kept_file kept = {.file = r->upload->file, .size = r->upload->size};
    snprintf(kept.extension, sizeof kept.extension, "%s", extension_of(r->upload->path));
    blob *holder = blob_create(NULL, &kept, sizeof kept);
    if (holder) {
        holder->weight = MAX(kept.size, ALL_UPLOADS_BYTES / MOST_UPLOADS); /* which bounds the open files */
        holder->on_free = close_kept;
        r->upload->file = -1;
    }
    bool is_kept = make_secret(id) && cache_put(&r->server->kept_uploads, id, holder);
    blob_release(holder);
    return is_kept || refuse_for_memory(r);
}

void upload_reopen(request *r) {
    blob *holder = cache_get(&r->server->kept_uploads, r->id);
    if (holder)
        create_file(r, file_in(holder)->extension, file_in(holder)->size);
    else
        refuse(r, MHD_HTTP_NOT_FOUND, "the server no longer has this upload; send the file again");
    if (r->upload)
        r->upload->kept = holder;
    else
        blob_release(holder);
}

bool upload_restore(request *r) {
    const upload *made = r->upload;
    for (off_t done = 0; (size_t)done < made->size;)
        if (sendfile(made->file, file_in(made->kept)->file, &done, made->size - (size_t)done) <= 0)
            return refuse_to_store(r);
    return true;
}
