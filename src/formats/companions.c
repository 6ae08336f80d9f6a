/* Every run asks this of every glTF, and parsing one whole would take many times as long as following its
 * strings and brackets. */
#include "formats/companions.h"

#include "base/memory.h"
#include "formats/scene/names.h"

#include <jansson.h>
#include <string.h>

enum { GLB_HEADER = 20, QUICK_STRING = 1 << 20, BUFFER_DEPTH = 3 };

static int next_byte(input *in) {
    const char *byte = input_take(in, 1);
    return byte ? (unsigned char)*byte : EOF;
}

/* Reads on from an opening quote. `text` gets as much as fits, quotes and escapes included. Returns the
 * whole length, or 0 where the file ends or `most` is passed. */
static size_t read_string(input *in, size_t most, char text[PATH_MAX]) {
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

static ssk_status add_uri(const char *uri, path_list *found) {
    char name[PATH_MAX];
    if (name_starts_with(uri, "data:"))
        return SSK_OK;
    return path_list_add(found, text_copy(name_from_uri(uri, name, sizeof name) ? name : ""));
}

/* In place. One that is too long or ill-formed is left empty. */
static void unquote(char text[PATH_MAX], size_t length) {
    json_t *value = length <= PATH_MAX ? json_loadb(text, length, JSON_DECODE_ANY, NULL) : NULL;
    path_print(text, "%s", value ? json_string_value(value) : "");
    json_decref(value);
}

static ssk_status scan(input *in, size_t longest_string, path_list *found) {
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
                TRY(add_uri(text, found));
            after_uri = !is_value && strcmp(text, "uri") == 0;
        }
    }
    return SSK_OK;
}

ssk_status gltf_list_buffers(input *in, bool quick, path_list *names) {
    bool begun = input_starts_with(in, "glTF") ? input_skip(in, GLB_HEADER) : input_begin_text(in) == SSK_OK;
    return begun ? scan(in, quick ? QUICK_STRING : SIZE_MAX, names) : SSK_OK;
}
