/* Names and other text that come from inside a file. */
#ifndef FORMATS_SCENE_NAMES_H
#define FORMATS_SCENE_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum { QUOTE_SIZE = 200 };

/* Returns `quote`: the start of `text`, fit for a message of one line. */
const char *name_quote(char quote[QUOTE_SIZE], const char *text);

/* Undoes percent-encoding, and turns backslashes into slashes. False if the result is too long or holds a
 * control character. */
bool name_from_uri(const char *uri, char *name, size_t size);

/* Whether the `length` bytes at `word` are one number. */
bool name_as_number(const char *word, size_t length, double *value);
/* The metres in a unit that 3MF or AMF names, and 0 for "". */
bool name_as_unit(const char *name, double *metres);

bool name_starts_with(const char *name, const char *start);
/* In any letter case. */
bool name_ends_with(const char *name, const char *end);

#endif
