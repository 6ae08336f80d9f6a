/* One HTML file that holds its own pictures. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "cli/command.h"

#include <stdio.h>

typedef struct {
    const ssk_options *options;
    int picture_side;
    double camera[4];   /* that makes queries depth images, or zeros */
    ssk_buffer frame;   /* such as data/results.html */
    const char *ending; /* what follows the results in `frame` */
    FILE *stream;       /* fills `text` */
    char *text;
    size_t size;
} results_page;

typedef struct {
    const char *path;       /* NULL for a query of words alone */
    const double *box;      /* of a search's query, which is shown whole if it is a photo */
    const char *words;      /* of a query; may be NULL */
    size_t rank;            /* 0 for a query */
    double score;           /* of a result */
    const char *caption;    /* shown instead of the folder; may be NULL */
    const ssk_match *match; /* for its part, relation and copies; may be NULL */
    const char *query;      /* that `match` answers */
    size_t object;          /* of a scene, from 1; else 0 */
    bool wrong;
} page_card;

/* Here and below, text is escaped. */
exit_code page_open(results_page *page, const ssk_options *options, const char *title, const char *subtitle);
/* A query, which is the first card, beside its results. */
exit_code page_add_cards(results_page *page, const page_card *cards, size_t count);
exit_code page_add(results_page *page, const ssk_query *query, const ssk_results *results);
/* The first file beside its copies, each with a note. Only the first `drawn` get pictures. */
void page_add_copies(results_page *page, const char *const *paths, char *const *notes, size_t count,
                     size_t drawn);
exit_code page_write(results_page *page, const char *path);
void page_close(results_page *page);

/* The file that shows a comparison, which was made with this mesh_limit. */
enum { PAGE_MESH_LIMIT = 150000 };
exit_code page_write_comparison(const char *html, const char *first, const char *second,
                                const ssk_comparison *found);

/* A page without a heading, from the data file of this name. */
exit_code page_open_frame(results_page *page, const char *name);
void write_base64(FILE *stream, const unsigned char *bytes, size_t size);

#endif
