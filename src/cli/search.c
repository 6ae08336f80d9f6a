#include "cli/output.h"
#include "cli/page.h"
#include "cli/progress.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static void print_matches(const command_line *line, const char *query, const ssk_results *results) {
    if (line->text[OPTION_JSON]) {
        json_t *list = allocated(json_array());
        for (size_t i = 0; i < results->count; i++) {
            const ssk_match *match = &results->matches[i];
            json_array_append_new(
                list, allocated(json_pack("{so so so}", "path", json_text(match->path), "score",
                                          json_measure(match->score), "size",
                                          json_measure(match->entry.size > 0 ? match->entry.size : NAN))));
        }
        print_json(json_pack("{so so}", "query", json_path(query), "results", list));
        return;
    }
    bool several = line->operand_count > 2;
    if (several)
        print_line("%s:", query);
    for (size_t i = 0; i < results->count; i++)
        print_line("%s%7.4f  %s", several ? "  " : "", results->matches[i].score, results->matches[i].path);
}

/* `page` may be NULL. */
static exit_code answer_queries(const command_line *line, ssk_index *index, ssk_model *model,
                                float *descriptor, results_page *page) {
    ssk_query asked = {.descriptor = descriptor,
                       .model = model,
                       .no_rerank = line->text[OPTION_NO_RERANK] != NULL,
                       .filter = {.folder = line->text[OPTION_FOLDER],
                                  .has_least_score = line->text[OPTION_MIN_SCORE] != NULL,
                                  .least_score = (float)line->real[OPTION_MIN_SCORE],
                                  .least_size = line->real[OPTION_MIN_SIZE],
                                  .greatest_size = line->real[OPTION_MAX_SIZE]}};
    size_t queries = line->operand_count - 1, answered = 0;
    for (size_t i = 0; i < queries; i++) {
        const char *query = line->operands[i + 1];
        if (progress_update(NULL, "searching", i, queries))
            return failure("interrupted");
        ssk_status status = ssk_describe(model, query, descriptor);
        if (queries > 1 && status != SSK_OK && status != SSK_INVALID && status != SSK_CANCELLED) {
            print_skipped(NULL, ssk_last_error());
            continue;
        }
        PROCEED(outcome(status));
        ssk_results results;
        PROCEED(outcome(ssk_search_query(index, &asked, (size_t)line->number[OPTION_MATCHES], &results)));
        print_matches(line, query, &results);
        exit_code code = page ? page_add(page, query, &results) : EXIT_DONE;
        ssk_results_free(&results);
        PROCEED(code);
        answered++;
    }
    return answered ? EXIT_DONE : failure("none of the queries could be read");
}

/* A mistyped folder would look like a search that found nothing. */
static exit_code check_folder(ssk_index *index, const char *folder) {
    ssk_entries none;
    PROCEED(outcome(ssk_index_list(index, &(ssk_listing){.folder = folder}, 0, &none)));
    if (!none.more && access(folder, F_OK) != 0)
        return failure("%s: no such folder, on the disk or in the index", folder);
    if (!none.more)
        print_note("%s: nothing in it is indexed", folder);
    return EXIT_DONE;
}

static exit_code search_index(const command_line *line, results_page *page) {
    ssk_index *index;
    PROCEED(outcome(ssk_index_open(line->operands[0], &line->options, &index)));
    ssk_model *model = ssk_index_model(index);
    ssk_model_info info;
    ssk_model_inspect(model, &info);
    float *descriptor = allocated(calloc((size_t)info.descriptor, sizeof *descriptor));
    const char *folder = line->text[OPTION_FOLDER];
    exit_code code = folder ? check_folder(index, folder) : EXIT_DONE;
    if (code == EXIT_DONE)
        code = answer_queries(line, index, model, descriptor, page);
    free(descriptor);
    ssk_index_close(index);
    return code;
}

static exit_code run(const command_line *line) {
    const char *html = line->text[OPTION_HTML];
    if (line->text[OPTION_MAX_SIZE] &&
        (float)line->real[OPTION_MIN_SIZE] > (float)line->real[OPTION_MAX_SIZE])
        return wrong_usage(line->command_name, "--min-size is greater than --max-size");
    if (!html)
        return search_index(line, NULL);
    results_page page;
    PROCEED(
        page_open(&page, &line->options, "Shapeseek results",
                  "The closest shapes come first. A score of 1 means that the model sees no difference."));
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
    .details = "Each QUERY is a mesh, a point cloud or, if the index's model describes photos, a photo.\n"
               "Results come best first, each with its own score from -1 to 1. Re-ranking also weighs a\n"
               "result's neighbours, so the scores need not fall. A shape's size is the greatest\n"
               "distance between two of its points; a file that states no unit counts as millimetres.",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .options = TAKES(MATCHES) | TAKES(HTML) | TAKES(VIEWS) | TAKES(RERANK) | TAKES(NO_RERANK) | TAKES_KEEP |
               TAKES(FOLDER) | TAKES(MIN_SCORE) | TAKES(MIN_SIZE) | TAKES(MAX_SIZE),
    .run = run};
