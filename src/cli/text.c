#include "cli/text.h"

#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FOR_JSON, FOR_TERMINAL, FOR_PAGE } destination;

/* The length of the character at `bytes`, or 0 where there is none. */
static size_t decode_utf8(const unsigned char *bytes, uint32_t *character) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    *character &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character < least[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

/* C0, C1, the line separators, and the marks that reorder a line's text. */
static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

static char *escaped(const char *bytes, destination to) {
    enum { LONGEST_ESCAPE = 5 };
    char *text = allocated(malloc(strlen(bytes) * LONGEST_ESCAPE + 1)), *end = text;
    for (const unsigned char *next = (const unsigned char *)bytes; *next;) {
        uint32_t character;
        size_t length = decode_utf8(next, &character);
        if (length == 0 || (to != FOR_JSON && is_control(character))) {
            end += sprintf(end, "\\x%02x", *next++);
        } else if (to == FOR_PAGE && strchr("<>&\"'", *next)) {
            end += sprintf(end, "&#%d;", *next++);
        } else {
            end = mempcpy(end, next, length);
            next += length;
        }
    }
    *end = '\0';
    return text;
}

char *text_as_utf8(const char *bytes) { return escaped(bytes, FOR_JSON); }
char *text_for_terminal(const char *bytes) { return escaped(bytes, FOR_TERMINAL); }
char *text_for_page(const char *bytes) { return escaped(bytes, FOR_PAGE); }

char *text_for_shell(const char *bytes) {
    if (*bytes && !bytes[strcspn(bytes, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")])
        return formatted("%s", bytes);
    char *quoted = allocated(malloc(4 * strlen(bytes) + 3)), *next = stpcpy(quoted, "'");
    for (; *bytes; bytes++)
        next = *bytes == '\'' ? stpcpy(next, "'\\''") : mempcpy(next, bytes, 1);
    stpcpy(next, "'");
    return quoted;
}

void write_element(FILE *stream, const char *opening, const char *bytes, const char *closing) {
    char *text = text_for_page(bytes);
    fprintf(stream, "%s%s%s", opening, text, closing);
    free(text);
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *absolute_path(const char *path) {
    const char *name = strchr(path, '\0');
    char *real = NULL;
    /* From the nearest folder: the path of an archive's member goes on through a file. */
    while (!real && name > path) {
        for (name--; name > path && name[-1] != '/';)
            name--;
        char *folder = formatted("%.*s.", (int)(name - path), path);
        real = realpath(folder, NULL);
        free(folder);
    }
    char *absolute = real ? formatted("%s/%s", real[1] ? real : "", name) : formatted("%s", path);
    free(real);
    return absolute;
}
