#include "cli/matches.h"
#include "cli/page.h"
#include "cli/progress.h"
#include "cli/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What concerns the index is said once. `said` holds the bits of `lacks`, and above them of `incomplete`. */
static void print_notes(const command_line *line, const char *query, const ssk_results *results,
                        unsigned *said) {
    const char *index = line->operands[0];
    if (results->nothing_alike && !line->text[OPTION_JSON])
        print_note("%s: nothing in the index is really like it", query);
    if (results->lacks & ~*said & SSK_WITH_SCANS)
        print_note(
            "%s: is a scan of one side; `shapeseek index FOLDER --with scans -o %s` would find it better",
            query, index);
    if (results->lacks & ~*said & SSK_WITH_PHOTOS)
        print_note(
            "%s: was searched by its kind; `shapeseek index --with photos -o %s` would find the very part",
            query, index);
    bool is_words = line->operand_count == 1;
    if (is_words && results->lacks & SSK_WITH_WORDS && !results->count && !line->text[OPTION_JSON])
        print_note(
            "%s: nothing was found by names; `shapeseek index --with words -o %s` would search by looks too",
            query, index);
    for (unsigned bit = 1; ssk_space_name(bit); bit <<= 1)
        if (results->incomplete & ~(*said >> SSK_SPACE_COUNT) & bit)
            print_note("%s: is incomplete for %s; unless a run is at work, `shapeseek index %s--with %s -o "
                       "%s` goes on",
                       index, ssk_space_name(bit), bit == SSK_WITH_SCANS ? "FOLDER " : "",
                       ssk_space_name(bit), index);
    *said |= results->lacks | results->incomplete << SSK_SPACE_COUNT;
}

static ssk_query query_of(const command_line *line) {
    ssk_query asked = {.text = line->text[OPTION_TEXT],
                       .no_rerank = line->text[OPTION_NO_RERANK] != NULL,
                       .fold = line->text[OPTION_FOLD] ||
                               !(line->text[OPTION_NO_FOLD] || line->text[OPTION_JSON]),
                       .pose = line->text[OPTION_POSE] != NULL,
                       .same_size = line->text[OPTION_SAME_SIZE] != NULL,
                       .filter = {.folder = line->text[OPTION_FOLDER],
                                  .has_least_score = line->text[OPTION_MIN_SCORE] != NULL,
                                  .least_score = (float)line->real[OPTION_MIN_SCORE],
                                  .least_size = line->real[OPTION_MIN_SIZE],
                                  .greatest_size = line->real[OPTION_MAX_SIZE]}};
    memcpy(asked.camera, line->camera, sizeof asked.camera);
    memcpy(asked.box, line->box, sizeof asked.box);
    return asked;
}

/* A page folds by default even beside JSON that does not, and then needs a search of its own. */
static exit_code add_to_page(const command_line *line, ssk_index *index, ssk_query asked,
                             const ssk_results *printed, results_page *page) {
    if (asked.fold || line->text[OPTION_NO_FOLD])
        return page_add(page, &asked, printed);
    ssk_results folded;
    asked.fold = true;
    PROCEED(outcome(ssk_search_query(index, &asked, (size_t)line->number[OPTION_MATCHES], &folded)));
    exit_code code = page_add(page, &asked, &folded);
    ssk_results_free(&folded);
    return code;
}

/* A message starts with the file that it is about. */
static bool is_fault_of(const char *query, ssk_status status) {
    return status != SSK_OK && status != SSK_INVALID && status != SSK_CANCELLED &&
           strncmp(ssk_last_error(), query, strlen(query)) == 0;
}

/* `page` may be NULL. */
static exit_code answer_queries(const command_line *line, ssk_index *index, results_page *page) {
    ssk_query asked = query_of(line);
    size_t files = line->operand_count - 1, queries = files ? files : line->word_count, answered = 0;
    unsigned said = 0;
    for (size_t i = 0; i < queries; i++) {
        ssk_results results;
        const char *query = files ? (asked.path = line->operands[i + 1]) : (asked.text = line->words[i]);
        if (progress_update(NULL, "searching", i, queries))
            return failure("interrupted");
        ssk_status status = ssk_search_query(index, &asked, (size_t)line->number[OPTION_MATCHES], &results);
        if (files > 1 && is_fault_of(query, status)) {
            print_skipped(NULL, ssk_last_error());
            continue;
        }
        PROCEED(outcome(status));
        print_matches(line, &asked, &results);
        print_notes(line, query, &results, &said);
        exit_code code = page ? add_to_page(line, index, asked, &results, page) : EXIT_DONE;
        ssk_results_free(&results);
        PROCEED(code);
        answered++;
    }
    return answered ? EXIT_DONE : failure("none of the queries could be read");
}

static exit_code check_folder(ssk_index *index, const char *folder) {
    int is_empty;
    PROCEED(outcome(ssk_index_check_folder(index, folder, &is_empty)));
    if (is_empty)
        print_note("%s: nothing in it is indexed", folder);
    return EXIT_DONE;
}

static bool looks_like_words(const char *query) {
    const char *dot = strrchr(query, '.');
    bool has_extension =
        dot && !strchr(dot, ' ') && strpbrk(dot, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return *query && !has_extension && !strchr(query, '/') && access(query, F_OK) != 0 && errno == ENOENT;
}

/* For words that were typed without --text, or without quotes after it. */
static exit_code check_queries_are_files(const command_line *line) {
    for (size_t i = 1; i < line->operand_count; i++)
        if (!looks_like_words(line->operands[i]))
            return EXIT_DONE;
    char *words = formatted("%s", line->word_count ? line->text[OPTION_TEXT] : "");
    for (size_t i = 1; i < line->operand_count; i++) {
        char *start = words;
        words = formatted("%s%s%s", start, *start ? " " : "", line->operands[i]);
        free(start);
    }
    char *quoted = text_for_shell(words);
    exit_code code =
        failure("%s: %s; to search by words, use --text %s", line->operands[1], strerror(ENOENT), quoted);
    free(quoted);
    free(words);
    return code;
}

static exit_code search_index(const command_line *line, results_page *page) {
    ssk_index *index;
    bool has_files = line->operand_count > 1;
    if (has_files)
        PROCEED(check_queries_are_files(line));
    PROCEED(outcome(
        (has_files ? ssk_index_open : ssk_index_open_lazily)(line->operands[0], &line->options, &index)));
    const char *folder = line->text[OPTION_FOLDER];
    exit_code code = folder ? check_folder(index, folder) : EXIT_DONE;
    if (code == EXIT_DONE)
        code = answer_queries(line, index, page);
    ssk_index_close(index);
    return code;
}

static exit_code run(const command_line *line) {
    const char *html = line->text[OPTION_HTML];
    if (line->operand_count == 1 && !line->word_count)
        return wrong_usage(line->command_name, "an argument is missing: search %s, or --text WORDS",
                           search_command.usage);
    if (line->operand_count > 1 && line->word_count > 1)
        return wrong_usage(line->command_name, "with a QUERY, --text may be given only once");
    if (line->text[OPTION_MAX_SIZE] &&
        (float)line->real[OPTION_MIN_SIZE] > (float)line->real[OPTION_MAX_SIZE])
        return wrong_usage(line->command_name, "--min-size is greater than --max-size");
    if (!html)
        return search_index(line, NULL);
    results_page page;
    PROCEED(page_open(
        &page, &line->options, "Shapeseek results",
        line->word_count
            ? "The best matches come first."
            : "The closest shapes come first. A score of 1 means that the model sees no difference."));
    memcpy(page.camera, line->camera, sizeof page.camera);
    exit_code code = search_index(line, &page);
    if (code == EXIT_DONE)
        code = page_write(&page, html);
    page_close(&page);
    return code;
}

const command search_command = {
    .name = "search",
    .usage = "INDEX QUERY...",
    .summary = "Find the indexed shapes that resemble a query",
    .details = "Each QUERY is a mesh, a point cloud, a depth image with --camera or, in an index with\n"
               "words or photos, a photo. A part finds the files that hold it, and a plate its parts.\n"
               "--text finds words in the names of files, folders and parts and, in an index with words,\n"
               "in their looks. It needs no QUERY; with one, both count.\n"
               "Results come best first, each with its own score from -1 to 1. Re-ranking also weighs a\n"
               "result's neighbours, so the scores need not fall. A shape's size is the greatest\n"
               "distance between two of its points; a file that states no unit counts as millimetres.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = TAKES(MATCHES) | TAKES(HTML) | TAKES(VIEWS) | TAKES(RERANK) | TAKES(NO_RERANK) | TAKES_KEEP |
               TAKES(FOLDER) | TAKES(MIN_SCORE) | TAKES(MIN_SIZE) | TAKES(MAX_SIZE) | TAKES(FOLD) |
               TAKES(NO_FOLD) | TAKES(POSE) | TAKES(SAME_SIZE) | TAKES(CAMERA) | TAKES(TEXT) | TAKES(BOX),
    .run = run};
