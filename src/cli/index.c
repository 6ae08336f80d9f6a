#include "cli/output.h"

static exit_code run(const command_line *line) {
    const char *index = line->text[OPTION_OUTPUT], *model = line->text[OPTION_MODEL];

    ssk_changes changes;
    PROCEED(outcome(ssk_index_update(index, line->operands, line->operand_count, model,
                                     line->text[OPTION_REBUILD] != NULL, &line->options, &changes)));
    print_result(json_pack("{so so so so so}", "added", json_count(changes.added), "updated",
                           json_count(changes.updated), "removed", json_count(changes.removed), "unchanged",
                           json_count(changes.unchanged), "skipped", json_count(changes.skipped)),
                 "%s: %zu added, %zu updated, %zu removed, %zu unchanged, %zu skipped", index, changes.added,
                 changes.updated, changes.removed, changes.unchanged, changes.skipped);
    return EXIT_DONE;
}

const command index_command = {
    .name = "index",
    .usage = "PATH... -o INDEX [-m MODEL]",
    .summary = "Create an index of shapes, or bring one up to date",
    .details = "Each PATH is a shape or a folder of shapes. A new index keeps a copy of its\n"
               "model. An update describes only what changed, and leaves other folders' entries alone.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = TAKES(OUTPUT) | TAKES(MODEL) | TAKES(VIEWS) | TAKES(REBUILD) | TAKES_KEEP,
    .run = run};
