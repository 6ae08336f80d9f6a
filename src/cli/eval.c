#include "cli/output.h"
#include "cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void add_measure(json_t *object, const char *prefix, const char *key, double value) {
    char *whole = formatted("%s%s", prefix, key);
    if (!isnan(value))
        json_object_set_new(object, whole, json_measure(value));
    free(whole);
}

static void print_as_json(const ssk_report *report) {
    json_t *object = allocated(json_object());
    for (const ssk_measure *m = report->measures; m < report->measures + report->measure_count; m++) {
        add_measure(object, isnan(m->macro) ? "" : "micro_", m->key, m->value);
        add_measure(object, "macro_", m->key, m->macro);
        add_measure(object, "mean_", m->key, m->mean);
    }
    json_object_update_new(
        object, allocated(json_pack("{so so so so ss}", "shapes", json_count(report->shapes), "queries",
                                    json_count(report->queries), "classes", json_count(report->class_count),
                                    "classes_left_out", json_count(report->classes_left_out), "protocol",
                                    report->protocol)));
    if (report->list_length)
        json_object_set_new(object, "list_length", json_count(report->list_length));
    print_json(object);
}

static void print_as_text(const ssk_report *report) {
    print_line("%zu queries among %zu shapes of %zu classes (protocol %s)", report->queries, report->shapes,
               report->class_count, report->protocol);
    if (report->classes_left_out)
        print_line("classes left out, with only photos or only shapes: %zu", report->classes_left_out);
    if (report->list_length)
        print_line("each list holds %zu shapes, as no model predicts these classes", report->list_length);
    for (const ssk_measure *m = report->measures; m < report->measures + report->measure_count; m++)
        if (isnan(m->macro))
            print_line("%-18s %.4f", m->name, m->value);
        else if (isnan(m->mean))
            print_line("%-18s %.4f micro  %.4f macro", m->name, m->value, m->macro);
        else
            print_line("%-18s %.4f micro  %.4f macro  %.4f mean", m->name, m->value, m->macro, m->mean);
}

static exit_code evaluate(const command_line *line, ssk_report *report) {
    ssk_evaluation evaluation = {.data = line->operands[1],
                                 .photos = line->text[OPTION_PHOTOS],
                                 .protocol = line->text[OPTION_PROTOCOL],
                                 .lists = line->text[OPTION_LISTS],
                                 .rerank = line->text[OPTION_RERANK] != NULL,
                                 .details = line->text[OPTION_HTML] != NULL,
                                 .seed = (uint64_t)line->number[OPTION_SEED]};
    const char *extension = strrchr(line->operands[0], '.');
    if (extension && strcasecmp(extension, ".npy") == 0)
        return outcome(ssk_evaluate_descriptors(&(ssk_descriptors){.file = line->operands[0]}, &evaluation,
                                                &line->options, report));
    ssk_model *model;
    PROCEED(outcome(ssk_model_open(line->operands[0], &line->options, &model)));
    exit_code code = outcome(ssk_evaluate(model, &evaluation, report));
    ssk_model_close(model);
    return code;
}

static exit_code run(const command_line *line) {
    const char *html = line->text[OPTION_HTML];
    ssk_report report;
    PROCEED(evaluate(line, &report));
    (line->text[OPTION_JSON] ? print_as_json : print_as_text)(&report);
    exit_code code = html && line->placement.rank == 0 ? write_report(line, &report, html) : EXIT_DONE;
    ssk_report_free(&report);
    return code;
}

const command eval_command = {
    .name = "eval",
    .usage = "MODEL DATA",
    .summary = "Score a model's retrieval on labelled shapes",
    .details = "Each shape of DATA's test split, or of all DATA where there is no split, is a query among\n"
               "the others; with --photos, the test photos are the queries. A result is right when it has\n"
               "the query's class. The protocols are modelnet, shrec17, mcb, psb, mi3dor and photos.\n"
               "MODEL may be your own descriptors, as FILE.npy with each row's path in FILE.txt; or with a\n"
               ".npy file of labels as DATA.",
    .least_operands = 2,
    .most_operands = 2,
    .options = TAKES(PHOTOS) | TAKES(VIEWS) | TAKES(PROTOCOL) | TAKES(LISTS) | TAKES(HTML) | TAKES(RERANK) |
               TAKES(NO_RERANK) | TAKES(TURN) | TAKES(SEED) | TAKES_KEEP,
    .shared = true,
    .run = run};
