/* The one file that knows Expat, and reads a 3MF's ZIP archive. */
#include "formats/scene/xml_module.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <expat.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK = 256 << 10, MAX_DEPTH = 2000, MAX_TAG = 16 << 20, MAX_MEMBERS = 100000 };
enum { FREE_EXPANSION = 64 << 20, MAX_RATIO = 100 };

#define REFUSE(listener, status, ...)                                                                        \
    (snprintf((listener)->cause, sizeof(listener)->cause, __VA_ARGS__), (status))

typedef struct {
    xml_listener *listener;
    struct archive *archive; /* or else the text is read */
    xml_source *give;
    void *user;
    size_t allowance; /* of bytes still to be parsed */
    XML_Parser parser;
    int depth;
    ssk_status status;
} parsing;

static void settle(parsing *job, ssk_status status) {
    if (status == SSK_OK)
        return;
    job->status = status;
    XML_StopParser(job->parser, XML_FALSE);
}

static const char *local_name(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static void on_open(void *user, const char *name, const char **attributes) {
    parsing *job = user;
    settle(job, ++job->depth > MAX_DEPTH
                    ? REFUSE(job->listener, SSK_UNSUPPORTED, "its XML has more than the limit of %d levels",
                             MAX_DEPTH)
                    : job->listener->open(job->listener->user, local_name(name), attributes));
}

static void on_text(void *user, const char *text, int length) {
    const parsing *job = user;
    job->listener->text(job->listener->user, text, length);
}

static void on_close(void *user, const char *name) {
    parsing *job = user;
    job->depth--;
    if (job->status == SSK_OK)
        job->listener->close(job->listener->user, local_name(name));
}

static void on_doctype(void *user, const char *name, const char *system, const char *public, int has_subset) {
    parsing *job = user;
    (void)name, (void)system, (void)public;
    if (has_subset)
        settle(job, REFUSE(job->listener, SSK_UNSUPPORTED, "its XML declares entities or types of its own"));
}

static ssk_status too_large(const parsing *job) {
    return REFUSE(job->listener, SSK_UNSUPPORTED, "it unpacks to more than the limit of %d times its size",
                  MAX_RATIO);
}

static ssk_status bad_archive(const parsing *job) {
    const char *cause = archive_error_string(job->archive);
    return REFUSE(job->listener, archive_errno(job->archive) == ENOMEM ? SSK_NO_MEMORY : SSK_DAMAGED,
                  "not a whole ZIP archive: %s", cause ? cause : "cut short");
}

static ssk_status feed(parsing *job) {
    XML_Index fed = 0;
    for (ssize_t got = 1; got;) {
        void *block = XML_GetBuffer(job->parser, BLOCK);
        if (!block)
            return REFUSE(job->listener, SSK_NO_MEMORY, "out of memory");
        got = job->archive ? archive_read_data(job->archive, block, BLOCK)
                           : (ssize_t)job->give(job->user, block, BLOCK);
        if (got < 0)
            return bad_archive(job);
        if ((size_t)got > job->allowance)
            return too_large(job);
        job->allowance -= (size_t)got;
        if (XML_ParseBuffer(job->parser, (int)got, !got) != XML_STATUS_OK) {
            enum XML_Error fault = XML_GetErrorCode(job->parser);
            return job->status != SSK_OK
                       ? job->status
                       : REFUSE(job->listener, fault == XML_ERROR_NO_MEMORY ? SSK_NO_MEMORY : SSK_DAMAGED,
                                "line %lu of its XML: %s",
                                (unsigned long)XML_GetCurrentLineNumber(job->parser),
                                got ? XML_ErrorString(fault) : "cut short");
        }
        XML_Index parsed = XML_GetCurrentByteIndex(job->parser);
        if ((fed += got) - parsed > MAX_TAG && parsed >= 0)
            return REFUSE(job->listener, SSK_UNSUPPORTED, "an XML tag is longer than the limit of %d MiB",
                          MAX_TAG >> 20);
    }
    return SSK_OK;
}

static ssk_status parse(parsing *job, const char *encoding) {
    if (!(job->parser = XML_ParserCreate(encoding)))
        return REFUSE(job->listener, SSK_NO_MEMORY, "out of memory");
    XML_SetUserData(job->parser, job);
    XML_SetElementHandler(job->parser, on_open, on_close);
    XML_SetCharacterDataHandler(job->parser, job->listener->text ? on_text : NULL);
    XML_SetStartDoctypeDeclHandler(job->parser, on_doctype);
    ssk_status status = feed(job);
    XML_ParserFree(job->parser);
    return status;
}

static ssk_status parse_text(xml_source *give, void *user, xml_listener *listener) {
    return parse(&(parsing){.listener = listener, .give = give, .user = user, .allowance = SIZE_MAX},
                 "ISO-8859-1");
}

static ssk_status parse_members(parsing *job, int descriptor) {
    struct archive_entry *entry;
    if (archive_read_support_format_zip_seekable(job->archive) != ARCHIVE_OK ||
        archive_read_open_fd(job->archive, descriptor, BLOCK / 4) != ARCHIVE_OK)
        return bad_archive(job);
    for (int members = 0, result; (result = archive_read_next_header(job->archive, &entry)) != ARCHIVE_EOF;) {
        if (result < ARCHIVE_WARN)
            return bad_archive(job);
        if (++members > MAX_MEMBERS)
            return REFUSE(job->listener, SSK_UNSUPPORTED, "it has more than the limit of %d members",
                          MAX_MEMBERS);
        const char *name = archive_entry_pathname(entry);
        if (!name || !job->listener->wants(job->listener->user, name))
            continue;
        if (archive_entry_is_encrypted(entry))
            return REFUSE(job->listener, SSK_UNSUPPORTED, "it is encrypted");
        ssk_status status =
            (size_t)archive_entry_size(entry) > job->allowance ? too_large(job) : parse(job, NULL);
        if (status != SSK_OK)
            return status;
    }
    return SSK_OK;
}

static ssk_status parse_archive(int descriptor, size_t size, xml_listener *listener) {
    /* libarchive gives names in the locale's character set, and the XML has them in UTF-8. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    parsing job = {
        .listener = listener, .archive = archive_read_new(), .allowance = FREE_EXPANSION + MAX_RATIO * size};
    ssk_status status =
        job.archive ? parse_members(&job, descriptor) : REFUSE(listener, SSK_NO_MEMORY, "out of memory");
    archive_read_free(job.archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return status;
}

SSK_API const xml_module ssk_module = {parse_text, parse_archive};
