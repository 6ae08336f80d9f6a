/* A ZIP member's content. */
#include "base/memory.h"
#include "formats/archive/decompress.h"
#include "formats/archive/zip.h"

#include <string.h>
#include <zlib.h>

enum { ZIP64_VERSION = 45, METHOD_FLAGS = 6, MADE_HEADER_SIZE = 51 };

/* ---- Rare methods ---- */

/* libarchive is shown an archive of one member: a header made from the directory's entry, then the packed
 * bytes. The member's own header may lack the sizes, and has a name in some encoding. */
typedef struct {
    byte_stream base;
    size_t given;
    uint8_t header[MADE_HEADER_SIZE];
} lone_member;

static void write_header(const member *wanted, uint8_t *bytes) {
    const struct {
        uint64_t value;
        int size;
    } fields[] = {{0x04034b50, 4},
                  {ZIP64_VERSION, 2},
                  {wanted->flags & METHOD_FLAGS, 2},
                  {wanted->method, 2},
                  {0, 4}, /* the time */
                  {wanted->checksum, 4},
                  {UINT64_MAX, 8}, /* both sizes are in the extra field */
                  {1, 2},          /* the lengths of the name and of that field */
                  {20, 2},
                  {'m', 1},
                  {1, 2}, /* the field's kind and length */
                  {16, 2},
                  {wanted->size, 8},
                  {wanted->packed_size, 8}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        for (int byte = 0; byte < fields[i].size; byte++)
            *bytes++ = (uint8_t)(fields[i].value >> 8 * byte);
}

static ssk_status read_lone(byte_stream *base, void *bytes, size_t most, size_t *got) {
    lone_member *self = (lone_member *)base;
    size_t step = MIN(most, sizeof self->header - self->given);
    memcpy(bytes, self->header + self->given, step);
    self->given += step;
    TRY(stream_read(base->inner, (char *)bytes + step, most - step, got));
    *got += step;
    return SSK_OK;
}

static ssk_status push_rare_method(byte_stream **top, const member *wanted) {
    TRY(stream_push(top, (byte_stream){.read = read_lone}, sizeof(lone_member)));
    write_header(wanted, ((lone_member *)*top)->header);
    return unpacker_push_first(top, UNPACK_ZIP);
}

/* ---- Checking ---- */

typedef struct {
    byte_stream base;
    uint64_t left;
    uint32_t expected, checksum;
    bool is_checked;
} checked_member;

static ssk_status read_checked(byte_stream *base, void *bytes, size_t most, size_t *got) {
    checked_member *self = (checked_member *)base;
    size_t surplus;
    *got = 0;
    if (self->left) {
        TRY(stream_read(base->inner, bytes, MIN(most, self->left), got));
        if (!*got)
            return fail_to_unpack("the file is smaller than its directory says");
        self->checksum = (uint32_t)crc32_z(self->checksum, bytes, *got);
        self->left -= *got;
    }
    if (self->left || self->is_checked || !base->size)
        return SSK_OK;
    self->is_checked = true;
    TRY(stream_read(base->inner, &(char){0}, 1, &surplus));
    if (surplus)
        return fail_to_unpack("the file is larger than its directory says");
    return self->checksum == self->expected ? SSK_OK : fail_to_unpack("the file's checksum is wrong");
}

ssk_status zip_open_member(file_span bytes, const member *wanted, byte_stream **opened) {
    file_span packed;
    *opened = NULL;
    if (wanted->is_encrypted)
        return fail_as_encrypted();
    TRY(zip_packed_bytes(bytes, wanted, &packed));
    TRY(stream_of_span(packed, opened));
    if (wanted->method == ZIP_DEFLATE)
        TRY(inflate_push(opened, false));
    else if (wanted->method == ZIP_DEFLATE64)
        TRY(inflate64_push(opened));
    else if (wanted->method != ZIP_STORED && wanted->size)
        TRY(push_rare_method(opened, wanted));
    TRY(stream_push(opened, (byte_stream){.read = read_checked, .size = wanted->size},
                    sizeof(checked_member)));
    checked_member *self = (checked_member *)*opened;
    self->left = wanted->size;
    self->expected = wanted->checksum;
    return SSK_OK;
}
