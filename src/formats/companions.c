/* Parsing a whole glTF would take many times as long as finding its list of buffers, and parsing that. */
#include "formats/companions.h"

#include "base/memory.h"
#include "formats/scalar.h"
#include "formats/scene/mend.h"
#include "formats/scene/names.h"

#include <jansson.h>
#include <string.h>

enum { GLB_HEADER = 20, GLB_JSON_SIZE_AT = 12, MAX_JSON = 512 << 20, BLOCK = 64 << 10 };

/* The value after the next `key`, which has its quotes, or NULL. */
static const char *next_value(const char *text, const char *key) {
    static const char blanks[] = " \t\r\n";
    while ((text = strstr(text, key))) {
        text += strlen(key);
        text += strspn(text, blanks);
        if (*text == ':')
            return text + 1 + strspn(text + 1, blanks);
    }
    return NULL;
}

static bool names_a_file(const char *text) {
    while ((text = next_value(text, "\"uri\"")) && name_starts_with(text, "\"data:"))
        ;
    return text != NULL;
}

static ssk_status add_buffers(const json_t *buffers, path_list *names) {
    char name[PATH_MAX];
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(buffers, i), "uri"));
        if (uri && *uri && !name_starts_with(uri, "data:"))
            TRY(path_list_add(names, text_copy(name_from_uri(uri, name, sizeof name) ? name : "")));
    }
    return SSK_OK;
}

static ssk_status search(const char *text, const char *end, path_list *names) {
    ssk_status status = SSK_OK;
    if (!(text = next_value(text, "\"buffers\"")) || !names_a_file(text))
        return SSK_OK;
    do {
        json_error_t parsed;
        json_t *buffers =
            json_loadb(text, (size_t)(end - text),
                       JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &parsed);
        status = add_buffers(buffers, names);
        json_decref(buffers);
        text += MIN(MAX(parsed.position, 0), end - text);
    } while (status == SSK_OK && (text = next_value(text, "\"buffers\"")));
    return status;
}

/* The caller frees the text in any case. */
static ssk_status load_text(mender *source, char **text, size_t *size) {
    for (size_t capacity = 0, got = 1; got; *size += got) {
        TRY(RESERVE(*text, capacity, *size + BLOCK));
        got = mend_read(*text + *size, BLOCK, source);
    }
    (*text)[*size] = '\0';
    return SSK_OK;
}

ssk_status gltf_list_buffers(input *in, path_list *names) {
    mender source = {.in = in, .left = MAX_JSON, .kind = MEND_JSON};
    if (input_starts_with(in, "glTF")) {
        const char *header = input_take(in, GLB_HEADER);
        source.left = header ? MIN(scalar_word(header + GLB_JSON_SIZE_AT), MAX_JSON) : 0;
    } else if (input_begin_text(in) != SSK_OK) {
        return SSK_OK;
    }
    char *text = NULL;
    size_t size = 0;
    ssk_status status = load_text(&source, &text, &size);
    if (status == SSK_OK)
        status = search(text, text + size, names);
    free(text);
    return status;
}
