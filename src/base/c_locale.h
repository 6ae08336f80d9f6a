/* Letters and numbers as the C locale has them, whatever locale the host program has set: in a Turkish one,
 * "IGES" is not "iges" in capitals, and in a German one, strtod stops at a point. */
#ifndef BASE_C_LOCALE_H
#define BASE_C_LOCALE_H

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* glibc and musl hand out one static object, so this cannot fail and nothing needs freeing. */
static inline locale_t c_locale(void) { return newlocale(LC_ALL_MASK, "C", (locale_t)0); }

static inline int c_strcasecmp(const char *a, const char *b) { return strcasecmp_l(a, b, c_locale()); }
static inline int c_strncasecmp(const char *a, const char *b, size_t length) {
    return strncasecmp_l(a, b, length, c_locale());
}
static inline const char *c_strcasestr(const char *text, const char *part) {
    locale_t hosts = uselocale(c_locale());
    const char *found = strcasestr(text, part);
    uselocale(hosts);
    return found;
}
static inline const char *c_strerror(int number) { return strerror_l(number, c_locale()); }
static inline double c_strtod(const char *text, char **end) { return strtod_l(text, end, c_locale()); }

static inline int c_isupper(int c) { return c >= 'A' && c <= 'Z'; }
static inline int c_islower(int c) { return c >= 'a' && c <= 'z'; }
static inline int c_isalpha(int c) { return c_isupper(c) || c_islower(c); }
static inline int c_tolower(int c) { return c_isupper(c) ? c - 'A' + 'a' : c; }

#endif
