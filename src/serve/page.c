#include "serve/page.h"

#include "serve/server.h"

#include <inttypes.h>
#include <stdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static const char *const names[] = {"index.html", "logo.svg",     "theme.css",  "layout.css", "viewer.css",
                                    "api.js",     "box.js",       "browse.js",  "cards.js",   "clipboard.js",
                                    "compare.js", "controls.js",  "cropper.js", "dom.js",     "duplicates.js",
                                    "format.js",  "inspector.js", "login.js",   "main.js",    "notices.js",
                                    "orbit.js",   "overlay.js",   "painter.js", "ply.js",     "route.js",
                                    "similar.js", "states.js",    "tree.js",    "upload.js",  "viewer.js"};

struct page_file {
    blob *content;
    uint64_t hash;
};

static const char *type_of(const char *name) {
    const char *extension = strrchr(name, '.');
    return strcmp(extension, ".js") == 0     ? "text/javascript; charset=utf-8"
           : strcmp(extension, ".css") == 0  ? "text/css; charset=utf-8"
           : strcmp(extension, ".html") == 0 ? "text/html; charset=utf-8"
                                             : "image/svg+xml";
}

ssk_status page_load(const server_settings *settings, page_file **files) {
    bool loaded = (*files = calloc(COUNT_OF(names), sizeof **files));
    for (size_t i = 0; loaded && i < COUNT_OF(names); i++) {
        char path[64];
        ssk_buffer content;
        snprintf(path, sizeof path, "serve/%s", names[i]);
        ssk_status status = ssk_read_data_file(path, &content);
        if (status != SSK_OK)
            return give_up(settings, status, "%s", ssk_last_error());
        (*files)[i] = (page_file){blob_create(type_of(names[i]), content.bytes, content.size),
                                  XXH3_64bits(content.bytes, content.size)};
        loaded = (*files)[i].content;
        ssk_buffer_free(&content);
    }
    return loaded ? SSK_OK : give_up(settings, SSK_NO_MEMORY, "out of memory");
}

void page_free(page_file *files) {
    for (size_t i = 0; files && i < COUNT_OF(names); i++)
        blob_release(files[i].content);
    free(files);
}

static size_t place_of(const char *path) {
    if (*path++ != '/')
        return COUNT_OF(names);
    size_t place = 0;
    while (*path && place < COUNT_OF(names) && strcmp(path, names[place]) != 0)
        place++;
    return place;
}

bool page_has(const char *path) { return place_of(path) < COUNT_OF(names); }

void page_reply(request *r) {
    const page_file *file = &r->server->page[place_of(r->path)];
    if (!request_is_unchanged(r, "%016" PRIx64, file->hash))
        reply_blob(r, blob_hold(file->content));
}
