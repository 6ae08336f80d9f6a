/* The one file that knows libarchive. */
#include "formats/archive/unpack_module.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static la_ssize_t on_read(struct archive *reader, void *user, const void **block) {
    const unpacking *job = user;
    (void)reader;
    return job->give(job->user, block);
}

static la_int64_t on_seek(struct archive *reader, void *user, la_int64_t offset, int from) {
    const unpacking *job = user;
    (void)reader;
    return job->seek(job->user, offset, from);
}

static la_int64_t on_skip(struct archive *reader, void *user, la_int64_t count) {
    la_int64_t before = on_seek(reader, user, 0, SEEK_CUR);
    return on_seek(reader, user, count, SEEK_CUR) - before;
}

/* libarchive has no code for what it lacks, only words. */
static ssk_status refuse(unpacking *job) {
    static const char *const lacking[] = {"nsupported", "not supported", "unavailable", "ncrypt"};
    const char *why = job->reader ? archive_error_string(job->reader) : "out of memory";
    snprintf(job->cause, sizeof job->cause, "%s", why && *why ? why : "it is cut short");
    for (size_t i = 0; i < sizeof lacking / sizeof *lacking; i++)
        if (strstr(job->cause, lacking[i]))
            return SSK_UNSUPPORTED;
    return !job->reader || archive_errno(job->reader) == ENOMEM ? SSK_NO_MEMORY : SSK_DAMAGED;
}

static ssk_status open_reader(unpacking *job, unpack_kind kind) {
    typedef int support(struct archive *);
    static support *const supports[][5] = {
        [UNPACK_ZIP] = {archive_read_support_format_zip_streamable},
        [UNPACK_COMPRESSED] = {archive_read_support_format_raw, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd},
        [UNPACK_SEQUENTIAL] = {archive_read_support_format_7zip, archive_read_support_format_rar,
                               archive_read_support_format_rar5, archive_read_support_format_tar}};
    if (!(job->reader = archive_read_new()))
        return refuse(job);
    /* A warning would mean that it runs another program. */
    for (support *const *add = supports[kind]; *add; add++)
        if ((*add)(job->reader) != ARCHIVE_OK)
            return refuse(job);
    if (job->seek)
        archive_read_set_seek_callback(job->reader, on_seek);
    int result = archive_read_open2(job->reader, job, NULL, on_read, job->seek ? on_skip : NULL, NULL);
    return result == ARCHIVE_OK ? SSK_OK : refuse(job);
}

static ssk_status read_header(unpacking *job, unpack_entry *entry) {
    struct archive_entry *found;
    int result = archive_read_next_header(job->reader, &found);
    *entry = (unpack_entry){0};
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
        return result == ARCHIVE_EOF ? SSK_OK : refuse(job);
    const char *name = archive_entry_pathname(found);
    if (!name) {
        snprintf(job->cause, sizeof job->cause, "a file's name cannot be read");
        return SSK_DAMAGED;
    }
    bool is_tar = (archive_format(job->reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    *entry = (unpack_entry){
        .name = name,
        .same_as = archive_entry_hardlink(found),
        .size = (uint64_t)archive_entry_size(found),
        .offset =
            is_tar && !archive_entry_sparse_count(found) ? (uint64_t)archive_filter_bytes(job->reader, 0) : 0,
        .time = archive_entry_mtime(found),
        .is_file = archive_entry_filetype(found) == AE_IFREG || archive_entry_hardlink(found),
        .is_encrypted = archive_entry_is_encrypted(found)};
    return SSK_OK;
}

/* libarchive gives names in the locale's character set. */
static ssk_status next_entry(unpacking *job, unpack_entry *entry) {
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    ssk_status status = read_header(job, entry);
    uselocale(before);
    return status;
}

static ssk_status read_content(unpacking *job, void *bytes, size_t most, size_t *got) {
    la_ssize_t result = archive_read_data(job->reader, bytes, most);
    *got = result > 0 ? (size_t)result : 0;
    return result < 0 ? refuse(job) : SSK_OK;
}

static void close_reader(unpacking *job) { archive_read_free(job->reader); }

SSK_API const unpack_module ssk_module = {
    .open = open_reader, .next = next_entry, .read = read_content, .close = close_reader};
