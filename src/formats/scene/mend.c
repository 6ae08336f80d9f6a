#include "formats/scene/mend.h"

#include "base/memory.h"
#include "formats/scene/names.h"
#include "geometry/shape.h"

#include <string.h>

enum { LOOKAHEAD = 64, LONGEST_OUTPUT = 12, ESCAPE = 6 };
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* What the text starts with, and what is to stand for it: NULL to leave it. */
typedef struct {
    size_t length;
    const char *instead;
} step;

static bool is_reference(const char *text) {
    static const char *const named[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (name_starts_with(text, named[i]))
            return true;
    if (text[1] != '#')
        return false;
    bool is_hex = text[2] == 'x';
    const char *digits = text + 2 + is_hex;
    size_t count = strspn(digits, is_hex ? HEX_DIGITS : "0123456789");
    unsigned long code = count && digits[count] == ';' ? strtoul(digits, NULL, is_hex ? 16 : 10) : 0;
    return code == '\t' || code == '\n' || code == '\r' || (code >= ' ' && code < 0xd800) ||
           (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code <= 0x10ffff);
}

/* Whether the end of a tag, or another attribute, follows. */
static bool follows_value(const char *text) {
    size_t blanks = strspn(text, " \t\r\n"), word = strcspn(text + blanks, " \"<>=");
    return text[blanks] == '>' || name_starts_with(text + blanks, "/>") ||
           (blanks && word && name_starts_with(text + blanks + word, "=\""));
}

static step xml_step(mender *job, const char *text) {
    if (*text == '&')
        return (step){1, is_reference(text) ? NULL : "&amp;"};
    if (job->kind == MEND_XML_VALUES_TOO && !job->in_value && name_starts_with(text, "value=\"")) {
        job->in_value = true;
        return (step){strlen("value=\""), NULL};
    }
    if (job->in_value && *text == '"' && !follows_value(text + 1))
        return (step){1, "&quot;"};
    job->in_value &= *text != '"';
    if (job->in_value && *text == '<')
        return (step){1, "&lt;"};
    /* Zeros stay, since they are what a damaged disk leaves. */
    return (step){1, *text > 0 && *text < ' ' && !strchr("\t\r\n", *text) ? "?" : NULL};
}

/* 1 for the escape of a pair's first half, 2 for that of its second, else 0. */
static int surrogate_half(const char *text) {
    if (!name_starts_with(text, "\\u") || strspn(text + 2, HEX_DIGITS) < 4 || (text[2] | 32) != 'd')
        return 0;
    return text[3] < '8' ? 0 : strchr("89abAB", text[3]) ? 1 : 2;
}

static step json_step(const char *text) {
    int half = surrogate_half(text);
    if (half == 1 && surrogate_half(text + ESCAPE) == 2)
        return (step){(size_t)2 * ESCAPE, NULL};
    return half ? (step){ESCAPE, "\\ufffd"} : (step){name_starts_with(text, "\\\\") ? 2 : 1, NULL};
}

/* How many bytes at the start of `text`, which ends in a zero, need no look. */
static size_t plain_length(mending kind, const char *text) {
    const unsigned char *at = (const unsigned char *)text, special = kind == MEND_JSON ? '\\' : '&';
    while (kind != MEND_XML_VALUES_TOO && (unsigned)(*at - ' ') < 0x80 - ' ' && *at != special)
        at++;
    return (size_t)(at - (const unsigned char *)text);
}

static void refill(mender *job) {
    job->end -= job->at;
    memmove(job->held, job->held + job->at, job->end);
    job->at = 0;
    size_t wanted = MIN(sizeof job->held - 1 - job->end, job->left);
    size_t got = input_copy(job->in, job->held + job->end, wanted);
    job->left = got ? job->left - got : 0;
    job->held[job->end += got] = '\0';
}

size_t mend_read(void *bytes, size_t most, void *text_mender) {
    mender *job = text_mender;
    size_t given = 0;
    while (given + LONGEST_OUTPUT <= most) {
        if (job->left && job->end - job->at < LOOKAHEAD)
            refill(job);
        if (job->at == job->end)
            break;
        const char *text = job->held + job->at;
        unsigned char first = (unsigned char)*text;
        const char latin1[] = {(char)(0xc0 | first >> 6), (char)(0x80 | (first & 0x3f)), '\0'};
        size_t plain = plain_length(job->kind, text), wide = first < 0x80 ? 0 : shape_letter_length(text);
        step next = plain                    ? (step){MIN(plain, most - given), NULL}
                    : first >= 0x80          ? (step){MAX(wide, 1), wide ? NULL : latin1}
                    : job->kind == MEND_JSON ? json_step(text)
                                             : xml_step(job, text);
        size_t length = next.instead ? strlen(next.instead) : next.length;
        memcpy((char *)bytes + given, next.instead ? next.instead : text, length);
        given += length;
        job->at += next.length;
    }
    return given;
}
