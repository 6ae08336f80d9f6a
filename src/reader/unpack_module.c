/* libarchive is shown an archive of one member: a header made from the directory's entry, then the packed
 * bytes. The member's own header may lack the sizes, and has a name in some encoding. */
#include "reader/unpack_module.h"

#include "base/c_locale.h"

#include <archive.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SIZE = 64 << 10, ZIP64_VERSION = 45 };

typedef struct {
    const zip_member *member;
    span unread;
    bool begun;
    int read_error;
    uint8_t block[BLOCK_SIZE];
} feed;

static size_t write_header(const zip_member *member, uint8_t *bytes) {
    const struct {
        uint64_t value;
        int size;
    } fields[] = {{0x04034b50, 4},
                  {ZIP64_VERSION, 2},
                  {member->flags & (ZIP_SIZES_FOLLOW - 1), 2},
                  {member->method, 2},
                  {0, 4}, /* the time */
                  {member->checksum, 4},
                  {UINT64_MAX, 8}, /* both sizes are in the extra field */
                  {1, 2},          /* the lengths of the name and of that field */
                  {20, 2},
                  {'m', 1},
                  {1, 2}, /* the field's kind and length */
                  {16, 2},
                  {member->size, 8},
                  {member->packed_size, 8}};
    size_t size = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        for (int byte = 0; byte < fields[i].size; byte++)
            bytes[size++] = (uint8_t)(fields[i].value >> 8 * byte);
    return size;
}

static la_ssize_t next_block(struct archive *reader, void *user, const void **block) {
    feed *source = user;
    (void)reader;
    size_t header = source->begun ? 0 : write_header(source->member, source->block),
           room = BLOCK_SIZE - header;
    ssize_t got = pread(source->unread.descriptor, source->block + header,
                        source->unread.size < room ? source->unread.size : room, (off_t)source->unread.start);
    if (got < 0) {
        source->read_error = errno;
        return ARCHIVE_FATAL;
    }
    source->begun = true;
    source->unread.start += (uint64_t)got;
    source->unread.size -= (uint64_t)got;
    *block = source->block;
    return (la_ssize_t)header + got;
}

static ssk_status refuse(ssk_status status, const char *what, const char *why,
                         char cause[UNPACK_CAUSE_SIZE]) {
    snprintf(cause, UNPACK_CAUSE_SIZE, "%s: %s", what, why ? why : "it cannot be unpacked");
    return status;
}

static ssk_status copy_out(struct archive *reader, feed *source, int output, char cause[UNPACK_CAUSE_SIZE]) {
    static const char damaged[] = "the archive is damaged";
    struct archive_entry *entry;
    uint64_t left = source->member->size;
    int result = archive_read_support_format_zip_streamable(reader);
    if (result == ARCHIVE_OK)
        result = archive_read_open(reader, source, NULL, next_block, NULL);
    if (result == ARCHIVE_OK)
        result = archive_read_next_header(reader, &entry);
    while (result == ARCHIVE_OK) {
        const void *block;
        size_t size;
        if ((result = archive_read_data_block(reader, &block, &size, &(la_int64_t){0})) != ARCHIVE_OK)
            break;
        if (size > left)
            return refuse(SSK_DAMAGED, damaged, "the file is larger than its directory says", cause);
        left -= size;
        for (ssize_t put; size; size -= (size_t)put, block = (const char *)block + put)
            if ((put = write(output, block, size)) < 0)
                return refuse(errno == EPIPE ? SSK_CANCELLED : SSK_NO_MEMORY, "unpacking", c_strerror(errno),
                              cause);
    }
    if (source->read_error)
        return refuse(SSK_IO, "cannot be read", c_strerror(source->read_error), cause);
    if (result == ARCHIVE_EOF && !left)
        return SSK_OK;
    const char *why = archive_error_string(reader);
    if (why && strncmp(why, "Unsupported", strlen("Unsupported")) == 0)
        return refuse(SSK_UNSUPPORTED, "unpack the archive first", why, cause);
    return refuse(archive_errno(reader) == ENOMEM ? SSK_NO_MEMORY : SSK_DAMAGED, damaged, why, cause);
}

static ssk_status unpack(const zip_member *member, span packed, int output, char cause[UNPACK_CAUSE_SIZE]) {
    feed source = {.member = member, .unread = packed};
    struct archive *reader = archive_read_new();
    ssk_status status = reader ? copy_out(reader, &source, output, cause)
                               : refuse(SSK_NO_MEMORY, "unpacking", "out of memory", cause);
    archive_read_free(reader);
    return status;
}

SSK_API const unpack_module ssk_module = {unpack};
