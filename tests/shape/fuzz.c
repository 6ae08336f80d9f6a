/* libFuzzer's way into the readers; scripts/fuzz builds and runs it. An input is a file's extension, a line
 * end, and its content. A 3MF comes unpacked, as names and contents between zero bytes, so that a changed
 * byte is not stopped by a checksum. */
#include "base/memory.h"
#include "base/module.h"
#include "formats/origin.h"
#include "formats/scene/xml_module.h"
#include "geometry/shape.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
extern const xml_module ssk_module;

static const char *content;
static size_t content_size;

static void require(bool truth) {
    if (!truth)
        abort();
}

static int as_file(const char *bytes, size_t size) {
    int descriptor = memfd_create("input", 0);
    require(pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    return descriptor;
}

ssk_status origin_open(const char *path, int *descriptor, size_t *size) {
    (void)path;
    *descriptor = as_file(content, *size = content_size);
    return SSK_OK;
}

ssk_status origin_open_seekable(const char *path, int *descriptor, size_t *size) {
    return origin_open(path, descriptor, size);
}

ssk_status origin_open_companion(const char *path, const char *relative, int *descriptor, size_t *size) {
    (void)relative;
    return origin_open(path, descriptor, size);
}

static size_t give_member(void *user, void *bytes, size_t most) {
    ssk_buffer *rest = user;
    most = MIN(most, rest->size);
    memcpy(bytes, rest->bytes, most);
    *rest = (ssk_buffer){(char *)rest->bytes + most, rest->size - most};
    return most;
}

static ssk_status parse_unpacked(int unused, size_t size, xml_listener *listener) {
    ssk_status status = SSK_OK;
    (void)unused;
    for (size_t name = 0, text, length;
         status == SSK_OK && (text = name + strnlen(content + name, size - name) + 1) < size;
         name = MIN(text + length + 1, size)) {
        length = strnlen(content + text, size - text);
        if (listener->wants(listener->user, content + name))
            status =
                ssk_module.parse_text(give_member, &(ssk_buffer){(char *)content + text, length}, listener);
    }
    return status;
}

/* Assimp's and OpenCASCADE's parsers are not ours. */
ssk_status module_load(const char *name, const char *purpose, const void **table) {
    static xml_module unpacked;
    unpacked = (xml_module){ssk_module.parse_text, parse_unpacked};
    *table = &unpacked;
    return strcmp(name, "xml") == 0 ? SSK_OK : FAIL(SSK_UNSUPPORTED, "%s is left out", purpose);
}

static void check(const shape *read) {
    for (size_t v = 0; v < read->vertex_count; v++)
        require(isfinite(vector3_length(vector3_load(read->vertices[v]))));
    for (size_t t = 0; t < read->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            require(read->triangles[t][c] < read->vertex_count);
    require(read->vertex_count > 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint8_t *end = memchr(bytes, '\n', MIN(size, 6));
    char path[16];
    shape read;
    if (!end || memchr(bytes, '\r', (size_t)(end - bytes)))
        return 0;
    snprintf(path, sizeof path, "a.%.*s", (int)(end - bytes), bytes);
    content = (const char *)end + 1;
    content_size = size - (size_t)(end + 1 - bytes);
    shape_is_recognised(path);
    if (shape_parse(path, &read) == SSK_OK)
        check(&read);
    else
        require(!strpbrk(error_message(), "\r\n"));
    shape_free(&read);
    return 0;
}
