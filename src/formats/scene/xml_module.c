/* The one file that knows Expat. */
#include "formats/scene/xml_module.h"

#include <expat.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

enum { BLOCK = 256 << 10, MAX_DEPTH = 2000, MAX_TAG = 16 << 20 };

#define REFUSE(listener, status, ...)                                                                        \
    (snprintf((listener)->cause, sizeof(listener)->cause, __VA_ARGS__), (status))

typedef struct {
    xml_listener *listener;
    xml_source *give;
    void *user;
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
    if (job->status == SSK_OK && job->listener->close)
        settle(job, job->listener->close(job->listener->user, local_name(name)));
}

static void on_doctype(void *user, const char *name, const char *system, const char *public, int has_subset) {
    parsing *job = user;
    (void)name, (void)system, (void)public;
    if (has_subset)
        settle(job, REFUSE(job->listener, SSK_UNSUPPORTED, "its XML declares entities or types of its own"));
}

static ssk_status feed(parsing *job) {
    XML_Index fed = 0;
    for (ssize_t got = 1; got;) {
        void *block = XML_GetBuffer(job->parser, BLOCK);
        if (!block)
            return REFUSE(job->listener, SSK_NO_MEMORY, "out of memory");
        got = (ssize_t)job->give(block, BLOCK, job->user);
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

static ssk_status parse(xml_source *give, void *user, xml_listener *listener) {
    parsing job = {.listener = listener, .give = give, .user = user, .parser = XML_ParserCreate("UTF-8")};
    if (!job.parser)
        return REFUSE(listener, SSK_NO_MEMORY, "out of memory");
    XML_SetUserData(job.parser, &job);
    XML_SetElementHandler(job.parser, on_open, on_close);
    XML_SetCharacterDataHandler(job.parser, listener->text ? on_text : NULL);
    XML_SetStartDoctypeDeclHandler(job.parser, on_doctype);
    ssk_status status = feed(&job);
    XML_ParserFree(job.parser);
    return status;
}

SSK_API const xml_module ssk_module = {parse};
