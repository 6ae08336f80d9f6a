#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

static exit_code embed_shapes(const command_line *line, const char *output, const char *listing) {
    ssk_model *model;
    ssk_model_info info;
    size_t rows;
    PROCEED(check_output(line, listing));
    PROCEED(outcome(ssk_model_open(line->text[OPTION_MODEL], &line->options, &model)));
    ssk_model_inspect(model, &info);
    exit_code code = outcome(ssk_embed(model, line->operands, line->operand_count, output, &rows));
    ssk_model_close(model);
    PROCEED(code);
    print_result(json_pack("{so si so so}", "rows", json_count(rows), "descriptor", info.descriptor, "output",
                           json_path(output), "paths", json_path(listing)),
                 "wrote %zu x %d descriptors to %s and their paths to %s", rows, info.descriptor, output,
                 listing);
    return EXIT_DONE;
}

static exit_code run(const command_line *line) {
    const char *output = line->text[OPTION_OUTPUT], *dot = strrchr(output, '.');
    if (!dot || strcmp(dot, ".npy") != 0)
        return wrong_usage(line->command_name, "%s: the output's name must end in .npy", output);

    char *listing = formatted("%.*s.txt", (int)(dot - output), output);
    exit_code code = embed_shapes(line, output, listing);
    free(listing);
    return code;
}

const command embed_command = {
    .name = "embed",
    .usage = "PATH... -o OUT.npy [-m MODEL]",
    .summary = "Write the descriptors of shapes or photos as a NumPy array",
    .details =
        "Each PATH is a file or a folder, whose images count too if the model describes photos. The\n"
        "rows are float32 and of unit length, so the dot product of two is their score. OUT.txt lists\n"
        "each row's path.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = TAKES(OUTPUT) | TAKES(MODEL) | TAKES(VIEWS) | TAKES_KEEP,
    .shared = true,
    .run = run};
