/* The file that `compare --html` writes: the server's viewer, and the two shapes for it. */
#include "cli/output.h"
#include "cli/page.h"
#include "cli/text.h"

#include <stdlib.h>
#include <string.h>

/* The scripts become one module, so their imports are left out, and no two may define the same name. */
static exit_code write_sources(FILE *stream, const char *const *names) {
    for (; *names; names++) {
        ssk_buffer source;
        PROCEED(outcome(ssk_read_data_file(*names, &source)));
        for (char *rest = source.bytes, *line; (line = strsep(&rest, "\n"));)
            if (strncmp(line, "import ", strlen("import ")) != 0)
                fprintf(stream, "%s\n", line);
        ssk_buffer_free(&source);
    }
    return EXIT_DONE;
}

static exit_code fill_page(FILE *stream, const char *first, const char *second, const ssk_buffer *ply) {
    write_element(stream, "<div id=\"compared\" data-first=\"", first, "\"");
    write_element(stream, " data-second=\"", second, "\" data-ply=\"");
    write_base64(stream, ply->bytes, ply->size);
    fputs("\"></div>\n<style>\n", stream);
    PROCEED(write_sources(stream, (const char *[]){"serve/theme.css", "serve/viewer.css", NULL}));
    fputs("</style>\n<script type=\"module\">\n", stream);
    return write_sources(stream, (const char *[]){"serve/dom.js", "serve/format.js", "serve/states.js",
                                                  "serve/orbit.js", "serve/painter.js", "serve/ply.js",
                                                  "serve/viewer.js", "serve/overlay.js", NULL});
}

exit_code page_write_comparison(const char *html, const char *first, const char *second,
                                const ssk_comparison *found) {
    ssk_buffer ply;
    results_page page;
    PROCEED(outcome(ssk_comparison_ply(found, &ply)));
    exit_code code = page_open_frame(&page, "comparison.html");
    if (code == EXIT_DONE) {
        bool names_differ = strcmp(base_name(first), base_name(second)) != 0;
        code = fill_page(page.stream, names_differ ? base_name(first) : first,
                         names_differ ? base_name(second) : second, &ply);
        if (code == EXIT_DONE)
            code = page_write(&page, html);
        page_close(&page);
    }
    ssk_buffer_free(&ply);
    return code;
}
