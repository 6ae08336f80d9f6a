/* Every run asks this of every glTF, and parsing one whole would take ten times as long as following its
 * strings and brackets. */
#include "worker/program/buffers.h"

#include "base/memory.h"
#include "shape/origin.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

enum { GLB_HEADER = 20, QUICK_STRING = 1 << 20, BUFFER_DEPTH = 3 };

typedef struct {
    int descriptor;
    const char *at, *end;
    char block[1 << 16];
} scanner;

static int next_byte(scanner *in) {
    if (in->at == in->end) {
        ssize_t got = read(in->descriptor, in->block, sizeof in->block);
        if (got <= 0)
            return EOF;
        in->end = (in->at = in->block) + got;
    }
    return (unsigned char)*in->at++;
}

/* Reads on from an opening quote. `text` gets as much as fits, quotes and escapes included. Returns the
 * whole length, or 0 where the file ends or `most` is passed. */
static size_t read_string(scanner *in, size_t most, char text[PATH_MAX]) {
    size_t length = 1;
    bool escaped = false;
    *text = '"';
    for (int c; length < most && (c = next_byte(in)) != EOF; escaped = c == '\\' && !escaped) {
        if (length < PATH_MAX)
            text[length] = (char)c;
        length++;
        if (c == '"' && !escaped)
            return length;
    }
    return 0;
}

/* Returns whether it has changed anything. */
static bool decode_percents(char *text) {
    char *end = text;
    for (; *text; text++, end++) {
        *end = *text;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *end = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
    }
    *end = '\0';
    return end != text;
}

static ssk_status add_companion(const char *path, const char *name, path_list *found) {
    char companion[PATH_MAX];
    return path_list_add(found, text_copy(origin_find_companion(path, name, companion) == SSK_OK ? companion : ""));
}

/* Not every writer escapes its names, so both readings count. */
static ssk_status add_uri(const char *path, char *uri, path_list *found) {
    if (strncasecmp(uri, "data:", strlen("data:")) == 0)
        return SSK_OK;
    TRY(add_companion(path, uri, found));
    return decode_percents(uri) ? add_companion(path, uri, found) : SSK_OK;
}

/* In place. One that is too long or ill-formed is left empty. */
static void unquote(char text[PATH_MAX], size_t length) {
    json_t *value = length <= PATH_MAX ? json_loadb(text, length, JSON_DECODE_ANY, NULL) : NULL;
    path_print(text, "%s", value ? json_string_value(value) : "");
    json_decref(value);
}

static ssk_status scan(scanner *in, const char *path, size_t longest_string, path_list *found) {
    char text[PATH_MAX];
    bool in_buffers = false, after_uri = false, is_value = false;
    int depth = 0;
    for (int c; (c = next_byte(in)) != EOF;) {
        if (c == '{' || c == '[') {
            depth++;
            is_value = false;
        } else if (c == '}' || c == ']') {
            if (--depth <= 0)
                break;
        } else if (c == ':' || c == ',') {
            is_value = c == ':';
        } else if (c == '"') {
            size_t length = read_string(in, longest_string, text);
            if (!length)
                break;
            if (depth != 1 && (!in_buffers || depth != BUFFER_DEPTH))
                continue;
            unquote(text, length);
            if (depth == 1)
                in_buffers = !is_value && strcmp(text, "buffers") == 0;
            else if (is_value && after_uri && *text)
                TRY(add_uri(path, text, found));
            after_uri = !is_value && strcmp(text, "uri") == 0;
        }
    }
    return SSK_OK;
}

ssk_status buffers_find(const char *path, bool quick, path_list *found) {
    scanner in;
    size_t size;
    if (origin_open(path, &in.descriptor, &size) != SSK_OK)
        return SSK_OK;
    in.at = in.end = in.block;
    int first = next_byte(&in);
    for (int i = 1; first == 'g' && i < GLB_HEADER; i++)
        next_byte(&in);
    in.at -= first == '{';
    ssk_status status = scan(&in, path, quick ? QUICK_STRING : SIZE_MAX, found);
    close(in.descriptor);
    return status;
}
