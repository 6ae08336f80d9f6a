#include "formats/scene/names.h"

#include "base/c_locale.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *name_quote(char quote[QUOTE_SIZE], const char *text) {
    size_t i = 0;
    for (; text[i] && i + 1 < QUOTE_SIZE; i++)
        quote[i] = text[i] >= ' ' && text[i] <= '~' ? text[i] : '?';
    quote[i] = '\0';
    return quote;
}

bool name_from_uri(const char *uri, char *name, size_t size) {
    for (; *uri; uri++, size--) {
        unsigned char letter = *uri == '\\' ? '/' : (unsigned char)*uri;
        if (letter == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
            letter = (unsigned char)strtoul((char[]){uri[1], uri[2], '\0'}, NULL, 16);
            uri += 2;
        }
        if (letter < ' ' || size == 1)
            return false;
        *name++ = (char)letter;
    }
    *name = '\0';
    return true;
}

bool name_starts_with(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

bool name_ends_with(const char *name, const char *end) {
    return strlen(name) >= strlen(end) && c_strcasecmp(name + strlen(name) - strlen(end), end) == 0;
}
