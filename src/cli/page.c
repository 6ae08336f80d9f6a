#include "cli/page.h"

#include "cli/output.h"
#include "cli/progress.h"
#include "cli/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PICTURE_SIDE = 256 };
static const char MARKER[] = "<!-- results -->";

exit_code page_open_frame(results_page *page, const char *name) {
    *page = (results_page){.picture_side = PICTURE_SIDE};
    PROCEED(outcome(ssk_read_data_file(name, &page->frame)));
    const char *start = page->frame.bytes, *marker = strstr(start, MARKER);
    if (!marker) {
        ssk_buffer_free(&page->frame);
        return failure("the installed %s lacks its %s line", name, MARKER);
    }
    page->ending = marker + strlen(MARKER);
    page->stream = allocated(open_memstream(&page->text, &page->size));
    fwrite(start, 1, (size_t)(marker - start), page->stream);
    return EXIT_DONE;
}

exit_code page_open(results_page *page, const ssk_options *options, const char *title, const char *subtitle) {
    PROCEED(page_open_frame(page, "results.html"));
    page->options = options;
    write_element(page->stream, "<header><h1>", title, "</h1>\n");
    write_element(page->stream, "<p>", subtitle, "</p></header>\n");
    return EXIT_DONE;
}

void write_base64(FILE *stream, const unsigned char *bytes, size_t size) {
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
static void write_picture(const results_page *page, const page_card *card, const char *name) {
    const ssk_subject subject = {.path = card->path, .part = card->part};
    ssk_buffer png;
    if (ssk_subject_picture(&subject, page->picture_side, page->options, &png) != SSK_OK) {
        print_note("no picture of %s", ssk_last_error());
        fputs("<div class=\"picture\">No picture</div>", page->stream);
        return;
    }
    fprintf(page->stream, "<img class=\"picture\" alt=\"%s\" src=\"data:image/png;base64,", name);
    write_base64(page->stream, png.bytes, png.size);
    fputs("\">", page->stream);
    ssk_buffer_free(&png);
}

/* `note`, unless NULL, takes the place of the score. */
static void write_card(const results_page *page, const page_card *card, const char *note, bool drawn) {
    char *whole = text_for_page(card->path);
    const char *name = base_name(whole);
    fprintf(page->stream, "<figure%s title=\"%s\">", card->wrong ? " class=\"wrong\"" : "", whole);
    if (drawn)
        write_picture(page, card, name);
    fputs("<figcaption>", page->stream);
    if (note)
        write_element(page->stream, "<p class=\"relation\">", note, "</p>");
    else if (card->rank)
        fprintf(page->stream, "<p class=\"score\"><span>%zu</span><i style=\"--share:%.0f%%\"></i>%.3f</p>",
                card->rank, 100 * fmax(card->score, 0), card->score);
    else
        fputs("<p class=\"label\">Query</p>", page->stream);
    fprintf(page->stream, "<p class=\"name\">%s</p>", name);
    if (card->caption)
        write_element(page->stream, "<p class=\"caption\">", card->caption, "</p>");
    else
        fprintf(page->stream, "<p class=\"folder\"><bdi>%.*s</bdi></p>", (int)(name - whole), whole);
    fputs("</figcaption></figure>\n", page->stream);
    free(whole);
}

exit_code page_add_cards(results_page *page, const page_card *cards, size_t count) {
    fputs("<section>\n", page->stream);
    write_card(page, cards, NULL, true);
    fputs("<div class=\"matches\">\n", page->stream);
    for (size_t i = 1; i < count; i++) {
        if (progress_update(NULL, "drawing", i, count))
            return failure("interrupted");
        write_card(page, &cards[i], NULL, true);
    }
    fprintf(page->stream, "%s</div>\n</section>\n", count > 1 ? "" : "<p>The index is empty.</p>");
    return EXIT_DONE;
}

exit_code page_add(results_page *page, const char *query, const ssk_results *results) {
    page_card *cards = allocated(calloc(results->count + 1, sizeof *cards));
    char *absolute = absolute_path(query);
    cards[0].path = absolute;
    for (size_t i = 0; i < results->count; i++)
        cards[i + 1] =
            (page_card){.path = results->matches[i].path, .rank = i + 1, .score = results->matches[i].score};
    exit_code code = page_add_cards(page, cards, results->count + 1);
    free(absolute);
    free(cards);
    return code;
}

void page_add_copies(results_page *page, const char *const *paths, char *const *notes, size_t count,
                     size_t drawn) {
    fputs("<section class=\"copies\">\n", page->stream);
    for (size_t i = 0; i < count; i++) {
        write_card(page, &(page_card){.path = paths[i]}, notes[i], i < drawn);
        if (i == 0)
            fputs("<div class=\"matches\">\n", page->stream);
    }
    fputs("</div>\n</section>\n", page->stream);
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
