/* The files of the page, which are read once, at the start. */
#ifndef SERVE_PAGE_H
#define SERVE_PAGE_H

#include "serve/request.h"

typedef struct page_file page_file;

/* `files` needs page_free() in any case. */
ssk_status page_load(const server_settings *settings, page_file **files);
void page_free(page_file *files);

bool page_has(const char *path);
handler page_reply;

#endif
