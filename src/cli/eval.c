#include "cli/output.h"

static exit_code run(const command_line *line) {
    ssk_model *model;
    ssk_scores scores;
    PROCEED(outcome(ssk_model_open(line->operands[0], &line->options, &model)));
    exit_code code = outcome(ssk_evaluate(model, line->operands[1], &scores));
    ssk_model_close(model);
    PROCEED(code);
    if (line->text[OPTION_JSON]) {
        print_json(json_pack("{sf sf sf sf sf so so so}", "map", scores.map, "map_pvrnet", scores.map_pvrnet,
                             "nn", scores.nn, "ft", scores.ft, "st", scores.st, "shapes",
                             json_count(scores.shapes), "queries", json_count(scores.queries), "classes",
                             json_count(scores.classes)));
        return EXIT_DONE;
    }
    print_line("%zu queries among %zu shapes of %zu classes", scores.queries, scores.shapes, scores.classes);
    print_line("mAP, strict        %.4f", scores.map);
    print_line("mAP, as in PVRNet  %.4f", scores.map_pvrnet);
    print_line("nearest neighbour  %.4f", scores.nn);
    print_line("first tier         %.4f", scores.ft);
    print_line("second tier        %.4f", scores.st);
    return EXIT_DONE;
}

const command eval_command = {
    .name = "eval",
    .usage = "MODEL DATA",
    .summary = "Score a model's retrieval on labelled shapes",
    .details = "Each shape of DATA's test split, or of all DATA where there is no split, is a query among\n"
               "the others. A result is right when it has the query's class.",
    .least_operands = 2,
    .most_operands = 2,
    .options = TAKES_KEEP,
    .run = run};
