#include "formats/wrapping.h"

#include "base/memory.h"
#include "formats/archive/decompress.h"
#include "formats/archive/expansion.h"
#include "formats/formats.h"
#include "formats/package.h"

#include <string.h>
#include <unistd.h>

/* A reader needs its file's size, which only unpacking tells. A larger one than this is unpacked twice. */
enum { MOST_KEPT = 256 << 20 };

static ssk_status open_decompressed(const input *in, compression kind, byte_stream **opened) {
    TRY(in->from->open(in->path, opened));
    return decompress_push(opened, kind);
}

static ssk_status measure(byte_stream *content, int kept, uint64_t *size) {
    char block[64 << 10];
    uint64_t allowed = expansion_allowed(content->on_disk, MAX_EXPANSION);
    TRY(stream_copy(content, MIN(allowed, MOST_KEPT), kept, size));
    for (size_t got = 1; got && *size <= allowed; *size += got)
        TRY(stream_read(content, block, sizeof block, &got));
    return expansion_check(content->on_disk, MAX_EXPANSION, (double)*size);
}

static ssk_status decompress(const input *in, compression kind, byte_stream **opened) {
    file_span kept = {0};
    byte_stream *content;
    TRY(open_decompressed(in, kind, &content));
    TRY(stream_settle(&content, memory_file(&kept.descriptor)));
    ssk_status status = measure(content, kept.descriptor, &kept.size);
    stream_close(content);
    if (status == SSK_OK)
        status = kept.size <= MOST_KEPT ? stream_of_span(kept, opened) : open_decompressed(in, kind, opened);
    close(kept.descriptor);
    TRY(status);
    (*opened)->size = kept.size;
    (*opened)->on_disk = in->source->on_disk;
    origin_allow(in->from, kept.size);
    return SSK_OK;
}

/* Its one member of the format that its own name gives, or its only member. A misnamed 3MF stays as it is. */
static ssk_status open_zipped(package *pack, const format_traits *named, byte_stream **opened) {
    size_t files = 0, matches = 0, last_file = 0, last_match = 0;
    for (size_t i = 0; i < package_count(pack); i++) {
        const char *name = package_name(pack, i);
        if (path_has_extension(name, "model rels"))
            return SSK_OK;
        if (path_is_litter(name))
            continue;
        files++;
        last_file = i;
        if (format_of(name) == named) {
            matches++;
            last_match = i;
        }
    }
    if (matches != 1 && files != 1)
        return FAIL(SSK_UNSUPPORTED, "a ZIP archive with %zu %s files, not one; rename it to .zip", matches,
                    named->name);
    return package_open_member(pack, matches == 1 ? last_match : last_file, opened);
}

/* Leaves `*content` NULL where the file wraps nothing. */
static ssk_status find_content(input *in, byte_stream **content) {
    const format_traits *named = format_of(in->path);
    compression kind = compression_of(in->at, (size_t)(in->end - in->at));
    bool is_zipped =
        input_starts_with(in, "PK\3\4") && named && named != format_of(".3mf") && !named->holds_shape;
    /* A binary STL may start with anything. */
    if ((!kind && !is_zipped) || stl_fits_binary(in))
        return SSK_OK;
    if (kind)
        return decompress(in, kind, content);
    package *pack;
    TRY(package_open(in, &pack));
    ssk_status status = open_zipped(pack, named, content);
    package_close(pack);
    return status;
}

ssk_status input_open_unwrapped(input *in, const file_origin *from, const char *path) {
    byte_stream *content = NULL;
    TRY(input_open_from(in, from, path));
    ssk_status status = find_content(in, &content);
    if (status == SSK_OK && !content)
        return SSK_OK;
    TRY(stream_settle(&content, input_close(in, status)));
    TRY(input_begin(in, content, path));
    in->from = from;
    return SSK_OK;
}
