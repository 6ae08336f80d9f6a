#include "cli/page.h"

#include "cli/output.h"
#include "cli/progress.h"
#include "cli/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PICTURE_SIDE = 256 };
static const char FRAME_NAME[] = "results.html", MARKER[] = "<!-- results -->";

exit_code page_open(results_page *page, const ssk_options *options) {
    *page = (results_page){.options = options};
    PROCEED(outcome(ssk_read_data_file(FRAME_NAME, &page->frame)));
    const char *start = page->frame.bytes, *marker = strstr(start, MARKER);
    if (!marker) {
        ssk_buffer_free(&page->frame);
        return failure("the installed %s lacks its %s line", FRAME_NAME, MARKER);
    }
    page->ending = marker + strlen(MARKER);
    page->stream = allocated(open_memstream(&page->text, &page->size));
    fwrite(start, 1, (size_t)(marker - start), page->stream);
    return EXIT_DONE;
}

static void write_base64(FILE *stream, const unsigned char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t j = i; j < i + 3; j++)
            group = group << 8 | (j < size ? bytes[j] : 0);
        for (size_t j = 0; j < 4; j++)
            putc(i + j <= size ? digits[group >> (18 - 6 * j) & 63] : '=', stream);
    }
}

/* An index may name files that are gone, or on another machine. */
static void write_picture(const results_page *page, const char *path, const char *name) {
    ssk_buffer png;
    if (ssk_render_thumbnail(path, PICTURE_SIDE, page->options, &png) != SSK_OK) {
        print_note("no picture of %s", ssk_last_error());
        fputs("<div class=\"picture\">No picture</div>", page->stream);
        return;
    }
    fprintf(page->stream, "<img class=\"picture\" alt=\"%s\" src=\"data:image/png;base64,", name);
    write_base64(page->stream, png.bytes, png.size);
    fputs("\">", page->stream);
    ssk_buffer_free(&png);
}

/* Rank 0 is the query. */
static void write_card(const results_page *page, const char *path, size_t rank, float score) {
    char *whole = text_for_page(path);
    const char *name = base_name(whole);
    fprintf(page->stream, "<figure title=\"%s\">", whole);
    write_picture(page, path, name);
    fputs("<figcaption>", page->stream);
    if (rank)
        fprintf(page->stream, "<p class=\"score\"><span>%zu</span><i style=\"--share:%.0f%%\"></i>%.3f</p>",
                rank, 100 * fmax(score, 0), score);
    else
        fputs("<p class=\"label\">Query</p>", page->stream);
    fprintf(page->stream, "<p class=\"name\">%s</p><p class=\"folder\"><bdi>%.*s</bdi></p>", name,
            (int)(name - whole), whole);
    fputs("</figcaption></figure>\n", page->stream);
    free(whole);
}

exit_code page_add(results_page *page, const char *query, const ssk_results *results) {
    char *absolute = absolute_path(query);
    fputs("<section>\n", page->stream);
    write_card(page, absolute, 0, 0);
    free(absolute);
    fputs("<div class=\"matches\">\n", page->stream);
    for (size_t i = 0; i < results->count; i++) {
        if (progress_update(NULL, "drawing", i, results->count))
            return failure("interrupted");
        write_card(page, results->matches[i].path, i + 1, results->matches[i].score);
    }
    fprintf(page->stream, "%s</div>\n</section>\n", results->count ? "" : "<p>The index is empty.</p>");
    return EXIT_DONE;
}

exit_code page_write(results_page *page, const char *path) {
    fputs(page->ending, page->stream);
    if (fflush(page->stream) != 0 || ferror(page->stream))
        return failure("%s: out of memory", path);
    return outcome(ssk_write_file(path, page->text, page->size));
}

void page_close(results_page *page) {
    fclose(page->stream);
    free(page->text);
    ssk_buffer_free(&page->frame);
}
