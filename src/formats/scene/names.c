#include "formats/scene/names.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "formats/input.h"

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

bool name_as_number(const char *word, size_t length, double *value) {
    char copy[64];
    if (length >= sizeof copy)
        return false;
    *(char *)mempcpy(copy, word, length) = '\0';
    return text_numbers(copy, 1, value);
}

bool name_as_unit(const char *name, double *metres) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {
        {"", 0},          {"micron", 1e-6}, {"millimeter", 1e-3}, {"millimetre", 1e-3}, {"centimeter", 1e-2},
        {"inch", 0.0254}, {"foot", 0.3048}, {"feet", 0.3048},     {"meter", 1},         {"metre", 1}};
    for (size_t u = 0; u < COUNT_OF(units); u++)
        if (c_strcasecmp(name, units[u].name) == 0) {
            *metres = units[u].metres;
            return true;
        }
    return false;
}

bool name_starts_with(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

bool name_ends_with(const char *name, const char *end) {
    return strlen(name) >= strlen(end) && c_strcasecmp(name + strlen(name) - strlen(end), end) == 0;
}
