/* libFuzzer's way into the readers; scripts/fuzz builds and runs it. An input is a file's extension, a line
 * end, and its content. With the extension "parts", the content is names and contents between zero bytes,
 * which are packed as a 3MF, so that a changed byte is not stopped by a checksum. */
#include "base/memory.h"
#include "base/module.h"
#include "formats/formats.h"
#include "formats/scene/xml_module.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
extern const xml_module ssk_module;

static const char *content;
static size_t content_size;

static void require(bool truth) {
    if (!truth)
        abort();
}

static ssk_status open_content(const char *path, byte_stream **opened) {
    int descriptor = memfd_create("input", 0);
    (void)path;
    require(pwrite(descriptor, content, content_size, 0) == (ssize_t)content_size);
    ssk_status status = stream_of_span((file_span){.descriptor = descriptor, .size = content_size}, opened);
    close(descriptor);
    return status;
}

static void put(FILE *file, size_t value, int bytes) {
    for (; bytes; bytes--, value >>= 8)
        fputc((int)(value & 255), file);
}

/* What a member's header and its entry in the directory share. */
static void describe_member(FILE *file, const char *name, const char *text, size_t length) {
    put(file, 20, 10); /* the version that it needs; no flags, method or time */
    put(file, crc32(0, (const Bytef *)text, (uInt)length), 4);
    put(file, length, 4);
    put(file, length, 4);
    put(file, strlen(name) & 0xffff, 4);
}

/* Makes the content a ZIP archive of stored members, which the caller frees. */
static char *pack_content(void) {
    char *archive, *directory;
    size_t archive_size, directory_size, count = 0;
    FILE *members = open_memstream(&archive, &archive_size),
         *entries = open_memstream(&directory, &directory_size);
    for (size_t name = 0, text, length;
         (text = name + strnlen(content + name, content_size - name) + 1) < content_size;
         name = MIN(text + length + 1, content_size), count++) {
        length = strnlen(content + text, content_size - text);
        fwrite("PK\1\2\24", 1, 6, entries);
        describe_member(entries, content + name, content + text, length);
        put(entries, 0, 10);
        put(entries, (size_t)ftell(members), 4);
        fputs(content + name, entries);
        fputs("PK\3\4", members);
        describe_member(members, content + name, content + text, length);
        fputs(content + name, members);
        fwrite(content + text, 1, length, members);
    }
    fclose(entries);
    size_t start = (size_t)ftell(members);
    fwrite(directory, 1, directory_size, members);
    free(directory);
    fwrite("PK\5\6\0\0\0", 1, 8, members);
    put(members, count << 16 | count, 4);
    put(members, directory_size, 4);
    put(members, start, 6);
    fclose(members);
    content = archive;
    content_size = archive_size;
    return archive;
}

/* The other modules' parsers are not ours. */
ssk_status module_load(const char *name, const char *purpose, const void **table) {
    *table = &ssk_module;
    return strcmp(name, "xml") == 0 ? SSK_OK : FAIL(SSK_UNSUPPORTED, "%s is left out", purpose);
}

static void check(const shape *read) {
    for (size_t v = 0; v < read->vertex_count; v++)
        require(isfinite(vector3_length(vector3_load(read->vertices[v]))));
    for (size_t t = 0; t < read->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            require(read->triangles[t][c] < read->vertex_count);
    require(read->vertex_count > 1 && shape_parts_are_sound(read));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint8_t *end = memchr(bytes, '\n', MIN(size, 6));
    static const file_origin fuzzed = {.open = open_content};
    char path[16];
    shape read;
    if (!end || memchr(bytes, '\r', (size_t)(end - bytes)))
        return 0;
    snprintf(path, sizeof path, "a.%.*s", (int)(end - bytes), bytes);
    content = (const char *)end + 1;
    content_size = size - (size_t)(end + 1 - bytes);
    char *packed = strcmp(path, "a.parts") == 0 ? pack_content() : NULL;
    shape_is_recognised_in(&fuzzed, packed ? "a.3mf" : path);
    if (shape_parse_from(&fuzzed, packed ? "a.3mf" : path, &read) == SSK_OK)
        check(&read);
    else if (strpbrk(error_message(), "\r\n"))
        errx(EXIT_FAILURE, "a message has more than one line: %s", error_message());
    shape_free(&read);
    free(packed);
    return 0;
}
