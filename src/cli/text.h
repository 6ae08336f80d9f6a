/* File names are bytes. These keep them harmless text. Every result is the caller's to free. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdio.h>

/* Each writes a byte that is not part of valid UTF-8 as \xNN. */
char *text_as_utf8(const char *bytes);
char *text_for_terminal(const char *bytes); /* and control characters too */
char *text_for_page(const char *bytes);     /* and markup as character references */

/* As one word of a command, quoted if need be. */
char *text_for_shell(const char *bytes);

/* Writes markup, then `bytes` as text for a page, then markup. */
void write_element(FILE *stream, const char *opening, const char *bytes, const char *closing);

/* The file's folder is resolved; the file keeps its own name and need not exist. */
char *absolute_path(const char *path);
const char *base_name(const char *path);

#endif
