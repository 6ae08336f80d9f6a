/* One HTML file that holds its own pictures. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "cli/command.h"

#include <stdio.h>

typedef struct {
    const ssk_options *options;
    int picture_side;
    bool own_progress;  /* the caller reports it, section by section */
    ssk_buffer frame;   /* data/results.html */
    const char *ending; /* what follows the results in `frame` */
    FILE *stream;       /* fills `text` */
    char *text;
    size_t size;
} results_page;

typedef struct {
    const char *path;
    size_t rank;         /* 0 for a query */
    double score;        /* of a result */
    const char *caption; /* shown instead of the folder; may be NULL */
    bool wrong;
    char *note;   /* shown instead of the score; may be NULL */
    bool undrawn; /* has no picture */
} page_card;

/* Here and below, text is escaped. */
exit_code page_open(results_page *page, const ssk_options *options, const char *title, const char *subtitle);
/* The first card, such as a query, beside the others. */
exit_code page_add_cards(results_page *page, const page_card *cards, size_t count);
exit_code page_add(results_page *page, const char *query, const ssk_results *results);
exit_code page_write(results_page *page, const char *path);
void page_close(results_page *page);

#endif
