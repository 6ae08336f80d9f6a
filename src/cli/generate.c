#include "cli/output.h"

#include <stdlib.h>

static exit_code run(const command_line *line) {
    const char *folder = line->operands[0];
    size_t count = (size_t)line->number[OPTION_COUNT];
    PROCEED(outcome(ssk_generate(folder, count, (int)line->number[OPTION_FAMILIES],
                                 (uint64_t)line->number[OPTION_SEED], &line->options)));
    char *absolute = realpath(folder, NULL);
    print_result(
        json_pack("{so so}", "folder", json_text(absolute ? absolute : folder), "shapes", json_count(count)),
        "wrote %zu shapes to %s", count, folder);
    free(absolute);
    return EXIT_DONE;
}

const command generate_command = {
    .name = "generate",
    .usage = "DIR",
    .summary = "Make labelled procedural shapes",
    .details = "Writes DIR/CLASS/train/*.off and DIR/CLASS/test/*.off. A seed always gives the same shapes.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(COUNT) | TAKES(FAMILIES) | TAKES(SEED),
    .run = run};
