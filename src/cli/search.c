#include "cli/output.h"
#include "cli/page.h"
#include "cli/progress.h"

#include <stdlib.h>

static void print_matches(const command_line *line, const char *query, const ssk_results *results) {
    if (line->text[OPTION_JSON]) {
        json_t *list = allocated(json_array());
        for (size_t i = 0; i < results->count; i++)
            json_array_append_new(list,
                                  allocated(json_pack("{so so}", "path", json_text(results->matches[i].path),
                                                      "score", json_measure(results->matches[i].score))));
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
static exit_code answer_queries(const command_line *line, ssk_index *index, float *descriptor,
                                results_page *page) {
    size_t queries = line->operand_count - 1, answered = 0;
    for (size_t i = 0; i < queries; i++) {
        const char *query = line->operands[i + 1];
        if (progress_update(NULL, "searching", i, queries))
            return failure("interrupted");
        ssk_status status = ssk_describe(ssk_index_model(index), query, descriptor);
        if (queries > 1 && status != SSK_OK && status != SSK_INVALID && status != SSK_CANCELLED) {
            print_skipped(NULL, ssk_last_error());
            continue;
        }
        PROCEED(outcome(status));
        ssk_results results;
        bool reranked = !line->text[OPTION_NO_RERANK];
        PROCEED(outcome((reranked ? ssk_search_reranked : ssk_search_descriptor)(
            index, descriptor, (size_t)line->number[OPTION_MATCHES], &results)));
        print_matches(line, query, &results);
        exit_code code = page ? page_add(page, query, &results) : EXIT_DONE;
        ssk_results_free(&results);
        PROCEED(code);
        answered++;
    }
    return answered ? EXIT_DONE : failure("none of the queries could be read");
}

static exit_code search_index(const command_line *line, results_page *page) {
    ssk_index *index;
    ssk_model_info model;
    PROCEED(outcome(ssk_index_open(line->operands[0], &line->options, &index)));
    ssk_model_inspect(ssk_index_model(index), &model);
    float *descriptor = allocated(calloc((size_t)model.descriptor, sizeof *descriptor));
    exit_code code = answer_queries(line, index, descriptor, page);
    free(descriptor);
    ssk_index_close(index);
    return code;
}

static exit_code run(const command_line *line) {
    const char *html = line->text[OPTION_HTML];
    if (!html)
        return search_index(line, NULL);
    results_page page;
    PROCEED(check_output(line, html));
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
               "Results come best first, with a score from -1 to 1.",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .options = TAKES(MATCHES) | TAKES(HTML) | TAKES(VIEWS) | TAKES(RERANK) | TAKES(NO_RERANK) | TAKES_KEEP,
    .run = run};
