/* The offsets in records are those of PKWARE's APPNOTE, section 4.3. */
#include "reader/zip.h"

#include "base/memory.h"
#include "base/paths.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { END_SIZE = 22, LOCATOR_SIZE = 20, END64_SIZE = 56, ENTRY_SIZE = 46, HEADER_SIZE = 30 };
enum { EXTRA_ZIP64 = 1, EXTRA_UNICODE_PATH = 0x7075, MADE_ON_UNIX = 3 };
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
} directory;

/* Among the last `size` bytes. A comment may follow the end record, and may hold its signature. */
static ssk_status find_end(span bytes, size_t size, directory *found, bool *exists) {
    uint8_t *tail;
    size = MIN(size, bytes.size);
    TRY(span_load(bytes, bytes.size - size, size, &tail));
    for (size_t left = END_SIZE; left <= size && !*exists; left++) {
        const uint8_t *end = tail + size - left;
        if ((*exists = memcmp(end, "PK\5\6", 4) == 0 && END_SIZE + number_at(end + 20, 2) <= left))
            *found = (directory){number_at(end + 4, 2), number_at(end + 12, 4), number_at(end + 16, 4),
                                 bytes.size - left};
    }
    free(tail);
    return SSK_OK;
}

static ssk_status find_directory(span bytes, directory *found) {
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
            *found = (directory){number_at(end64 + 16, 4), number_at(end64 + 40, 8), number_at(end64 + 48, 8),
                                 found->end - sizeof end64};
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

static bool is_utf8(const uint8_t *text, size_t size) {
    json_t *checked = json_stringn((const char *)text, size);
    json_decref(checked);
    return checked != NULL;
}

/* A name that is not UTF-8 is in code page 437, by the format's rule. Each byte has a letter of its own
 * there, so names in other encodings stay distinct. */
static char *copy_name(const uint8_t *name, size_t size) {
    static const uint_least16_t upper_half[] = u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»"
                                               u"░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
                                               u"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
    _Static_assert(COUNT_OF(upper_half) == 128 + 1, "a letter for each byte");
    bool as_it_is = is_utf8(name, size);
    char *copy = NEW(char, (as_it_is ? 1 : 3) * size + 1), *end = copy;
    for (size_t i = 0; copy && i < size; i++) {
        if (as_it_is || name[i] < 0x80) {
            *end++ = (char)name[i];
            continue;
        }
        unsigned letter = upper_half[name[i] - 0x80];
        if (letter >= 0x800)
            *end++ = (char)(0xe0 | letter >> 12);
        *end++ = (char)(letter >= 0x800 ? 0x80 | (letter >> 6 & 0x3f) : 0xc0 | letter >> 6);
        *end++ = (char)(0x80 | (letter & 0x3f));
    }
    return copy;
}

/* The field holds, in this order, those of the numbers that had no room in the entry. */
static void read_large_numbers(const uint8_t *field, size_t size, zip_member *member) {
    uint64_t *numbers[] = {&member->size, &member->packed_size, &member->header};
    for (size_t i = 0, at = 0; i < COUNT_OF(numbers) && at + 8 <= size; i++)
        if (*numbers[i] == UINT32_MAX) {
            *numbers[i] = number_at(field + at, 8);
            at += 8;
        }
}

static ssk_status add_member(zip *archive, const uint8_t *entry) {
    zip_member member = {.flags = (uint16_t)number_at(entry + 8, 2),
                         .method = (uint16_t)number_at(entry + 10, 2),
                         .time = (uint32_t)number_at(entry + 12, 4),
                         .checksum = (uint32_t)number_at(entry + 16, 4),
                         .packed_size = number_at(entry + 20, 4),
                         .size = number_at(entry + 24, 4),
                         .header = number_at(entry + 42, 4),
                         .place = (uint32_t)archive->count};
    size_t length = number_at(entry + 28, 2);
    const uint8_t *name = entry + ENTRY_SIZE, *extra = name + length, *end = extra + number_at(entry + 30, 2);
    for (size_t size; end - extra >= 4 && (size = number_at(extra + 2, 2)) <= (size_t)(end - extra - 4);
         extra += 4 + size)
        if (number_at(extra, 2) == EXTRA_ZIP64) {
            read_large_numbers(extra + 4, size, &member);
        } else if (number_at(extra, 2) == EXTRA_UNICODE_PATH && size > 5) {
            name = extra + 4 + 5; /* after a version and a checksum */
            length = size - 5;
        }
    bool is_link = entry[5] == MADE_ON_UNIX && S_ISLNK(number_at(entry + 40, 2));
    if (is_link || !length || name[length - 1] == '/' || name[length - 1] == '\\')
        return SSK_OK;
    if (archive->count == ZIP_MAX_MEMBERS)
        return FAIL(SSK_UNSUPPORTED, "the archive holds more than the limit of %d files", ZIP_MAX_MEMBERS);
    TRY(RESERVE(archive->members, archive->capacity, archive->count + 1));
    if (!(member.name = copy_name(name, length)))
        return SSK_NO_MEMORY;
    path_tidy(member.name);
    archive->members[archive->count++] = member;
    return SSK_OK;
}

/* By the directory's size, since some writers let the count of entries overflow. */
static ssk_status add_members(zip *archive, const uint8_t *entries, size_t size) {
    for (size_t at = 0, length; at < size; at += length) {
        const uint8_t *entry = entries + at;
        if (size - at < ENTRY_SIZE || memcmp(entry, "PK\1\2", 4) != 0)
            return fail_as_damaged();
        length = ENTRY_SIZE + number_at(entry + 28, 2) + number_at(entry + 30, 2) + number_at(entry + 32, 2);
        TRY(length <= size - at ? add_member(archive, entry) : fail_as_damaged());
    }
    return SSK_OK;
}

static int by_name_then_place(const void *a_pointer, const void *b_pointer) {
    const zip_member *a = a_pointer, *b = b_pointer;
    int order = strcmp(a->name, b->name);
    return order ? order : a->place < b->place ? -1 : 1;
}

static void sort_and_drop_repeats(zip *archive) {
    zip_member *members = archive->members;
    size_t kept = 0;
    if (archive->count)
        qsort(members, archive->count, sizeof *members, by_name_then_place);
    for (size_t i = 0; i < archive->count; i++)
        if (i + 1 < archive->count && strcmp(members[i].name, members[i + 1].name) == 0)
            free(members[i].name);
        else
            members[kept++] = members[i];
    archive->count = kept;
}

/* Members that share their bytes are how a small archive is made to hold petabytes. */
static ssk_status check_room(const zip *archive) {
    uint64_t room = archive->bytes.size;
    for (size_t i = 0; i < archive->count; room -= archive->members[i++].packed_size)
        if (archive->members[i].packed_size > room)
            return FAIL(SSK_DAMAGED, "the archive's members overlap, or claim more bytes than it has");
    return SSK_OK;
}

ssk_status zip_open(span bytes, zip *archive) {
    directory found = {0};
    uint8_t *entries;
    *archive = (zip){.bytes = bytes};
    TRY(find_directory(bytes, &found));
    uint64_t start = found.end - found.size;
    TRY(span_within(bytes, start - found.offset, found.offset, &archive->bytes));
    TRY(span_load(bytes, start, found.size, &entries));
    ssk_status status = add_members(archive, entries, found.size);
    free(entries);
    TRY(status);
    sort_and_drop_repeats(archive);
    return check_room(archive);
}

void zip_close(zip *archive) {
    for (size_t i = 0; i < archive->count; i++)
        free(archive->members[i].name);
    free(archive->members);
    close(archive->bytes.descriptor);
    *archive = (zip){0};
}

const zip_member *zip_seek(const zip *archive, const char *name) {
    const zip_member *first = archive->members;
    for (size_t count = archive->count; count; count /= 2)
        if (strcmp(first[count / 2].name, name) < 0)
            first += count-- / 2 + 1;
    return first;
}

const zip_member *zip_find(const zip *archive, const char *name) {
    const zip_member *found = zip_seek(archive, name);
    return found && found < archive->members + archive->count && strcmp(found->name, name) == 0 ? found
                                                                                                : NULL;
}

ssk_status zip_packed_bytes(const zip *archive, const zip_member *member, span *packed) {
    uint8_t header[HEADER_SIZE];
    TRY(span_read(archive->bytes, member->header, sizeof header, header));
    if (memcmp(header, "PK\3\4", 4) != 0)
        return FAIL(SSK_DAMAGED, "the archive is damaged: the file is not where its directory says");
    uint64_t start = member->header + sizeof header + number_at(header + 26, 2) + number_at(header + 28, 2);
    return span_within(archive->bytes, start, member->packed_size, packed);
}
