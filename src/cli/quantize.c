#include "cli/output.h"

static exit_code run(const command_line *line) {
    const char *output = line->text[OPTION_OUTPUT];
    ssk_model *model;
    size_t used;
    PROCEED(outcome(ssk_model_open(line->operands[0], &line->options, &model)));
    exit_code code = outcome(ssk_quantize(model, line->operands[1], line->text[OPTION_PHOTOS],
                                          (size_t)line->number[OPTION_SHAPES], output, &used));
    ssk_model_close(model);
    PROCEED(code);
    print_result(json_pack("{so so}", "model", json_path(output), "shapes", json_count(used)),
                 "wrote %s, calibrated on %zu shapes%s", output, used,
                 line->text[OPTION_PHOTOS] ? " and photos" : "");
    return EXIT_DONE;
}

const command quantize_command = {
    .name = "quantize",
    .usage = "MODEL DATA -o OUT",
    .summary = "Calibrate a model for int8 arithmetic",
    .details = "DATA is any folder of shapes, labelled or not. OUT holds the measured ranges beside the f32\n"
               "weights, and with it '--precision auto' means int8.",
    .least_operands = 2,
    .most_operands = 2,
    .options = TAKES(OUTPUT) | TAKES(SHAPES) | TAKES(PHOTOS) | TAKES(VIEWS),
    .run = run};
