#include "reader/archive.h"

#include "base/memory.h"
#include "formats/archive/expansion.h"
#include "formats/archive/zip.h"
#include "formats/traits.h"
#include "reader/confine.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

enum { ANY_EXPANSION_BYTES = 8 << 20, MAX_MEMBER_GIB = 64, MAX_INNER_MIB = 1024 };

static footprint footprint_of(const archive *holder, const member *wanted) {
    return footprint_part(holder->on_disk,
                          (double)MAX(wanted->packed_size, 1) / (double)MAX(holder->bytes.size, 1));
}

/* One member past the limit does not cost a ZIP its others. */
ssk_status archive_check_member(const archive *holder, const member *wanted) {
    double expansion = (double)wanted->size / footprint_of(holder, wanted).bytes;
    if (wanted->is_encrypted)
        return fail_as_encrypted();
    if (wanted->size > (uint64_t)MAX_MEMBER_GIB << 30)
        return FAIL(SSK_UNSUPPORTED, "it unpacks to more than the limit of %d GiB", MAX_MEMBER_GIB);
    if (holder->is_zip && wanted->size > ANY_EXPANSION_BYTES && expansion > MAX_EXPANSION)
        return FAIL(SSK_UNSUPPORTED, "it unpacks to %.0f times its size, past the limit of %d", expansion,
                    MAX_EXPANSION);
    return SSK_OK;
}

static bool may_be_unpacked(const archive *holder, const member *each) {
    return (shape_has_extension(each->name) || path_is_archive(each->name) ||
            path_has_extension(each->name, "bin")) &&
           archive_check_member(holder, each) == SSK_OK;
}

/* Names need a look only where all the members together pass the limit. */
static ssk_status open_zip(archive *opened) {
    const directory *list = &opened->list;
    double total = 0, allowed = (double)expansion_allowed(opened->on_disk, MAX_EXPANSION), wanted = 0;
    TRY(zip_read_directory(&opened->bytes, &opened->list));
    for (size_t i = 0; i < list->count; i++)
        total += (double)list->members[i].size;
    for (size_t i = 0; total > allowed && i < list->count; i++)
        wanted += may_be_unpacked(opened, list->members + i) ? (double)list->members[i].size : 0;
    return expansion_check(opened->on_disk, MAX_EXPANSION, wanted);
}

static bool is_part_of_rar(const char *name) {
    return fnmatch("*.part+([0-9]).rar", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool starts_as_zip(file_span bytes) {
    char start[2];
    return span_read(bytes, 0, sizeof start, start) == SSK_OK && start[0] == 'P' && start[1] == 'K';
}

/* Downloads often have another archive's extension. Takes over the descriptor. */
static ssk_status open_content(const char *name, archive *opened) {
    opened->is_open = true;
    opened->is_zip = !is_sequential(opened->bytes) &&
                     (path_has_extension(name, "zip zipx") || starts_as_zip(opened->bytes));
    opened->unpacked.scratch = -1;
    ssk_status status = !opened->bytes.size    ? FAIL(SSK_DAMAGED, "the file is empty")
                        : opened->is_zip       ? open_zip(opened)
                        : is_part_of_rar(name) ? format_refuse(format_of(".001"))
                                               : sequential_open(opened->bytes, opened->on_disk, opened->key,
                                                                 &opened->unpacked, &opened->list);
    if (status != SSK_OK)
        archive_close(opened);
    return status;
}

ssk_status archive_open_file(const char *path, uint64_t key, archive *opened) {
    size_t size;
    *opened = (archive){.key = key};
    TRY(origin_open_whole(&plain_files, path, &opened->bytes.descriptor, &size));
    opened->bytes.size = size;
    opened->on_disk = (footprint){.bytes = (double)size, .fraction = 1};
    return open_content(path, opened);
}

/* One that is merely stored, or is in a scratch file already, is read in place. */
static ssk_status find_inner_bytes(const archive *holder, const member *nested, file_span *bytes) {
    if (!holder->is_zip || nested->method == ZIP_STORED) {
        TRY(holder->is_zip ? zip_packed_bytes(holder->bytes, nested, bytes)
                           : sequential_content(&holder->unpacked, nested, bytes));
        return (bytes->descriptor = fcntl(bytes->descriptor, F_DUPFD_CLOEXEC, 0)) < 0
                   ? FAIL_ERRNO("cannot be opened")
                   : SSK_OK;
    }
    if (nested->size > (uint64_t)MAX_INNER_MIB << 20)
        return FAIL(SSK_UNSUPPORTED, "a compressed archive inside another is past the limit of %d MiB",
                    MAX_INNER_MIB);
    byte_stream *content;
    TRY(archive_open_member(holder, nested, &content));
    *bytes = (file_span){.size = nested->size};
    ssk_status status = stream_as_file(content, &bytes->descriptor);
    stream_close(content);
    return status;
}

ssk_status archive_open_inner(const archive *holder, const member *nested, archive *opened) {
    *opened = (archive){.key = HASH_OF_NUMBERS(holder->key, nested->place),
                        .on_disk = footprint_of(holder, nested)};
    TRY(archive_check_member(holder, nested));
    TRY(find_inner_bytes(holder, nested, &opened->bytes));
    return open_content(nested->name, opened);
}

void archive_close(archive *unused) {
    if (unused->is_open) {
        directory_free(&unused->list);
        sequential_close(&unused->unpacked);
        close(unused->bytes.descriptor);
    }
    unused->is_open = false;
}

ssk_status archive_open_member(const archive *holder, const member *wanted, byte_stream **opened) {
    file_span content;
    *opened = NULL;
    TRY(archive_check_member(holder, wanted));
    if (!holder->is_zip)
        TRY(sequential_content(&holder->unpacked, wanted, &content));
    TRY(holder->is_zip ? zip_open_member(holder->bytes, wanted, opened) : stream_of_span(content, opened));
    (*opened)->on_disk = footprint_of(holder, wanted);
    confine_allow(wanted->size);
    return SSK_OK;
}
