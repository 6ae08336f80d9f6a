/* The offsets in records are those of PKWARE's APPNOTE, section 4.3. */
#include "formats/archive/zip.h"

#include "base/memory.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { END_SIZE = 22, LOCATOR_SIZE = 20, END64_SIZE = 56, ENTRY_SIZE = 46, HEADER_SIZE = 30 };
enum { EXTRA_ZIP64 = 1, EXTRA_UNICODE_PATH = 0x7075, MADE_ON_UNIX = 3, FLAG_ENCRYPTED = 1 };
enum { MAX_DIRECTORY_BYTES = 256 << 20 };

static uint64_t number_at(const uint8_t *bytes, int size) {
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

static ssk_status fail_as_damaged(void) { return FAIL(SSK_DAMAGED, "the archive's directory is damaged"); }

/* ---- Finding the directory ---- */

typedef struct {
    uint64_t disk, size, offset; /* as stated */
    uint64_t end;                /* as found, which differs where something precedes the archive */
} end_record;

/* Among the last `size` bytes. A comment may follow the end record, and may hold its signature. */
static ssk_status find_end(file_span bytes, size_t size, end_record *found, bool *exists) {
    uint8_t *tail;
    size = MIN(size, bytes.size);
    TRY(span_load(bytes, bytes.size - size, size, &tail));
    for (size_t left = END_SIZE; left <= size && !*exists; left++) {
        const uint8_t *end = tail + size - left;
        if ((*exists = memcmp(end, "PK\5\6", 4) == 0 && END_SIZE + number_at(end + 20, 2) <= left))
            *found = (end_record){number_at(end + 4, 2), number_at(end + 12, 4), number_at(end + 16, 4),
                                  bytes.size - left};
    }
    free(tail);
    return SSK_OK;
}

static ssk_status find_directory(file_span bytes, end_record *found) {
    bool exists = false;
    uint8_t end64[END64_SIZE + LOCATOR_SIZE];
    TRY(find_end(bytes, END_SIZE, found, &exists));
    if (!exists)
        TRY(find_end(bytes, END_SIZE + UINT16_MAX, found, &exists));
    if (!exists)
        return FAIL(SSK_DAMAGED, "%s",
                    bytes.size ? "not a ZIP archive, or one that is cut short" : "the file is empty");
    if (found->end >= sizeof end64) {
        TRY(span_read(bytes, found->end - sizeof end64, sizeof end64, end64));
        if (memcmp(end64, "PK\6\6", 4) == 0 && memcmp(end64 + END64_SIZE, "PK\6\7", 4) == 0)
            *found = (end_record){number_at(end64 + 16, 4), number_at(end64 + 40, 8),
                                  number_at(end64 + 48, 8), found->end - sizeof end64};
    }
    if (found->disk)
        return FAIL(SSK_UNSUPPORTED, "an archive in several parts is not supported; join them, or unpack it");
    if (found->size > found->end || found->offset > found->end - found->size)
        return fail_as_damaged();
    if (found->size > MAX_DIRECTORY_BYTES)
        return FAIL(SSK_UNSUPPORTED, "the archive's directory is larger than the limit of %d MiB",
                    MAX_DIRECTORY_BYTES >> 20);
    return SSK_OK;
}

/* ---- Its entries ---- */

/* The field holds, in this order, those of the numbers that had no room in the entry. */
static void read_large_numbers(const uint8_t *field, size_t size, member *found) {
    uint64_t *numbers[] = {&found->size, &found->packed_size, &found->offset};
    for (size_t i = 0, at = 0; i < COUNT_OF(numbers) && at + 8 <= size; i++)
        if (*numbers[i] == UINT32_MAX) {
            *numbers[i] = number_at(field + at, 8);
            at += 8;
        }
}

static ssk_status add_member(directory *list, const uint8_t *entry) {
    member found = {.flags = (uint16_t)number_at(entry + 8, 2),
                    .is_encrypted = entry[8] & FLAG_ENCRYPTED,
                    .method = (uint16_t)number_at(entry + 10, 2),
                    .time = (uint32_t)number_at(entry + 12, 4),
                    .checksum = (uint32_t)number_at(entry + 16, 4),
                    .packed_size = number_at(entry + 20, 4),
                    .size = number_at(entry + 24, 4),
                    .offset = number_at(entry + 42, 4)};
    size_t length = number_at(entry + 28, 2);
    const uint8_t *name = entry + ENTRY_SIZE, *extra = name + length, *end = extra + number_at(entry + 30, 2);
    for (size_t size; end - extra >= 4 && (size = number_at(extra + 2, 2)) <= (size_t)(end - extra - 4);
         extra += 4 + size)
        if (number_at(extra, 2) == EXTRA_ZIP64) {
            read_large_numbers(extra + 4, size, &found);
        } else if (number_at(extra, 2) == EXTRA_UNICODE_PATH && size > 5 &&
                   number_at(extra + 5, 4) == crc32_z(0, name, length)) {
            /* After a version, the field has the checksum of the name that it was made for. */
            name = extra + 4 + 5;
            length = size - 5;
        }
    bool is_link = entry[5] == MADE_ON_UNIX && S_ISLNK(number_at(entry + 40, 2));
    return is_link ? SSK_OK : directory_add(list, found, name, length);
}

/* By the directory's size, since some writers let the count of entries overflow. */
static ssk_status add_members(directory *list, const uint8_t *entries, size_t size) {
    for (size_t at = 0, length; at < size; at += length) {
        const uint8_t *entry = entries + at;
        if (size - at < ENTRY_SIZE || memcmp(entry, "PK\1\2", 4) != 0)
            return fail_as_damaged();
        length = ENTRY_SIZE + number_at(entry + 28, 2) + number_at(entry + 30, 2) + number_at(entry + 32, 2);
        TRY(length <= size - at ? add_member(list, entry) : fail_as_damaged());
    }
    return SSK_OK;
}

/* Members that share their bytes are how a small archive is made to hold petabytes. */
static ssk_status check_room(const directory *list, uint64_t room) {
    for (size_t i = 0; i < list->count; room -= list->members[i++].packed_size)
        if (list->members[i].packed_size > room)
            return FAIL(SSK_DAMAGED, "the archive's members overlap, or claim more bytes than it has");
    return SSK_OK;
}

ssk_status zip_read_directory(file_span *bytes, directory *list) {
    const file_span whole = *bytes;
    end_record found = {0};
    uint8_t *entries;
    *list = (directory){0};
    TRY(find_directory(whole, &found));
    uint64_t start = found.end - found.size;
    TRY(span_within(whole, start - found.offset, found.offset, bytes));
    TRY(span_load(whole, start, found.size, &entries));
    ssk_status status = add_members(list, entries, found.size);
    free(entries);
    TRY(status);
    TRY(directory_sort(list));
    return check_room(list, bytes->size);
}

ssk_status zip_packed_bytes(file_span bytes, const member *wanted, file_span *packed) {
    uint8_t header[HEADER_SIZE];
    TRY(span_read(bytes, wanted->offset, sizeof header, header));
    if (memcmp(header, "PK\3\4", 4) != 0)
        return FAIL(SSK_DAMAGED, "the archive is damaged: the file is not where its directory says");
    uint64_t start = wanted->offset + sizeof header + number_at(header + 26, 2) + number_at(header + 28, 2);
    return span_within(bytes, start, wanted->packed_size, packed);
}
