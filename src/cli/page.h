/* Search results as one HTML file that holds its own pictures. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "cli/command.h"

#include <stdio.h>

typedef struct {
    const ssk_options *options;
    ssk_buffer frame;   /* data/results.html */
    const char *ending; /* what follows the results in `frame` */
    FILE *stream;       /* fills `text` */
    char *text;
    size_t size;
} results_page;

exit_code page_open(results_page *page, const ssk_options *options);
exit_code page_add(results_page *page, const char *query, const ssk_results *results);
exit_code page_write(results_page *page, const char *path);
void page_close(results_page *page);

#endif
