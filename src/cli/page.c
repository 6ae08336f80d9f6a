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

static ssk_subject subject_of(const results_page *page, const page_card *card) {
    const ssk_match *match = card->match;
    ssk_subject subject = {.path = card->path, .part = match ? match->part : 0};
    if ((subject.uncropped = card->box != NULL))
        memcpy(subject.box, card->box, sizeof subject.box);
    if (match && !match->has_pose)
        return subject;
    if (match) {
        subject.scan = card->query;
        memcpy(subject.pose, match->pose, sizeof subject.pose);
    }
    memcpy(subject.camera, page->camera, sizeof subject.camera);
    subject.has_object = card->object > 0;
    subject.object = card->object - subject.has_object;
    return subject;
}

/* An index may name files that are gone, or on another machine. */
static void write_picture(const results_page *page, const page_card *card, const char *name) {
    const ssk_subject subject = subject_of(page, card);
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

static void write_match(FILE *stream, const ssk_match *match) {
    static const char *const relations[SSK_DIFFERENT + 1] = {
        [SSK_SAME] = "same shape", [SSK_MIRROR] = "mirror image", [SSK_VARIANT] = "variant"};
    if (match->query_part)
        fprintf(stream, "<p class=\"caption\">For the query's part %zu</p>", (size_t)match->query_part);
    if (*match->part_name)
        write_element(stream, "<p class=\"part\">", match->part_name, "</p>");
    else if (match->part)
        fprintf(stream, "<p class=\"part\">Part %zu</p>", (size_t)match->part);
    if (relations[match->relation])
        write_element(stream, "<p class=\"relation\">", relations[match->relation], "</p>");
    if (match->has_pose)
        fprintf(stream, "<p class=\"relation\">fit %.0f%%</p>", 100 * match->fit);
    if (!match->copies.count)
        return;
    fprintf(stream, "<details><summary>%zu %s</summary>", match->copies.count,
            match->copies.count == 1 ? "copy" : "copies");
    for (size_t i = 0; i < match->copies.count; i++)
        write_element(stream, "<p>", match->copies.entries[i].path, "</p>");
    fputs("</details>", stream);
}

static void write_words(FILE *stream, const char *words) {
    write_element(stream, "<p class=\"words\"><q>", words, "</q></p>");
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
    else if (card->object)
        fprintf(page->stream, "<p class=\"label\">Object %zu</p>", card->object);
    else
        fputs("<p class=\"label\">Query</p>", page->stream);
    fprintf(page->stream, "<p class=\"name\">%s</p>", name);
    if (card->caption)
        write_element(page->stream, "<p class=\"caption\">", card->caption, "</p>");
    else
        fprintf(page->stream, "<p class=\"folder\"><bdi>%.*s</bdi></p>", (int)(name - whole), whole);
    if (card->words)
        write_words(page->stream, card->words);
    if (card->match)
        write_match(page->stream, card->match);
    fputs("</figcaption></figure>\n", page->stream);
    free(whole);
}

/* `notice`, unless NULL, stands above the results. */
static exit_code write_section(results_page *page, const page_card *cards, size_t count, const char *notice) {
    fputs("<section>\n", page->stream);
    if (cards->path) {
        write_card(page, cards, NULL, true);
    } else {
        fputs("<figure><figcaption><p class=\"label\">Query</p>", page->stream);
        write_words(page->stream, cards->words);
        fputs("</figcaption></figure>\n", page->stream);
    }
    fputs("<div class=\"matches\">\n", page->stream);
    if (notice)
        write_element(page->stream, "<p class=\"notice\">", notice, "</p>\n");
    for (size_t i = 1; i < count; i++) {
        if (progress_update(NULL, "drawing", i, count))
            return failure("interrupted");
        write_card(page, &cards[i], NULL, true);
    }
    fputs("</div>\n</section>\n", page->stream);
    return EXIT_DONE;
}

exit_code page_add_cards(results_page *page, const page_card *cards, size_t count) {
    return write_section(page, cards, count, count > 1 ? NULL : "Nothing was found.");
}

/* `cards` has room for all results, and starts with the query. */
static exit_code add_matches(results_page *page, page_card *cards, const ssk_results *results) {
    size_t count = 1;
    for (const ssk_match *match = results->matches; match < results->matches + results->count; match++)
        if (!cards->object || match->object == cards->object - 1) {
            cards[count] = (page_card){.path = match->path,
                                       .rank = count,
                                       .score = match->score,
                                       .match = match,
                                       .query = cards->path,
                                       .object = cards->object};
            count++;
        }
    return count > 1 && results->nothing_alike
               ? write_section(page, cards, count,
                               "Nothing is really like it. These are only the least different.")
               : page_add_cards(page, cards, count);
}

exit_code page_add(results_page *page, const ssk_query *query, const ssk_results *results) {
    page_card *cards = allocated(calloc(results->count + 1, sizeof *cards));
    char *absolute = query->path ? absolute_path(query->path) : NULL;
    exit_code code = EXIT_DONE;
    for (size_t object = results->object_count > 0; object <= results->object_count && code == EXIT_DONE;
         object++) {
        *cards = (page_card){.path = absolute, .box = query->box, .words = query->text, .object = object};
        code = add_matches(page, cards, results);
    }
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
