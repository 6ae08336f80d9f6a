/* Parsing a whole glTF would take many times as long as finding its list of buffers, and parsing that. */
#include "formats/companions.h"

#include "base/memory.h"
#include "formats/scene/names.h"

#include <endian.h>
#include <jansson.h>
#include <string.h>

enum { GLB_HEADER = 20, GLB_JSON_SIZE_AT = 12, MAX_JSON = 512 << 20 };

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
        json_t *buffers = json_loadb(text, (size_t)(end - text), JSON_DISABLE_EOF_CHECK, &parsed);
        status = add_buffers(buffers, names);
        json_decref(buffers);
        text += MIN(MAX(parsed.position, 0), end - text);
    } while (status == SSK_OK && (text = next_value(text, "\"buffers\"")));
    return status;
}

ssk_status gltf_list_buffers(input *in, path_list *names) {
    size_t most = 2 * in->size; /* UTF-16 may grow */
    if (input_starts_with(in, "glTF")) {
        const char *header = input_take(in, GLB_HEADER);
        uint32_t size = 0;
        if (header)
            memcpy(&size, header + GLB_JSON_SIZE_AT, sizeof size);
        most = MIN(le32toh(size), in->size);
    } else if (input_begin_text(in) != SSK_OK) {
        return SSK_OK;
    }
    most = MIN(most, MAX_JSON);
    char *text = memory_aligned(most + 1);
    if (!text)
        return SSK_NO_MEMORY;
    char *end = text + input_copy(in, text, most);
    *end = '\0';
    ssk_status status = search(text, end, names);
    free(text);
    return status;
}
