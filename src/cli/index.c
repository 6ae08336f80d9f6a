#include "cli/output.h"
#include "cli/progress.h"

#include <string.h>

static int report_progress(void *user, const char *task, size_t done, size_t total) {
    const char **unsaid_index = user;
    if (*unsaid_index && strcmp(task, "waiting") == 0) {
        print_note("%s: another run is updating it; waiting for that to end", *unsaid_index);
        *unsaid_index = NULL;
    }
    return progress_update(NULL, task, done, total);
}

static exit_code run(const command_line *line) {
    const char *index = line->text[OPTION_OUTPUT], *model = line->text[OPTION_MODEL], *unsaid_index = index;
    bool forgets = line->text[OPTION_FORGET], rebuilds = line->text[OPTION_REBUILD];
    if (forgets && rebuilds)
        return wrong_usage(line->command_name, "--forget and --rebuild exclude each other");
    ssk_options options = line->options;
    options.progress = report_progress;
    options.user = &unsaid_index;
    ssk_changes changes;
    PROCEED(outcome(forgets ? ssk_index_forget(index, line->operands, line->operand_count, &options, &changes)
                            : ssk_index_update(index, line->operands, line->operand_count, model, rebuilds,
                                               &options, &changes)));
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
    .details = "Each PATH is a shape, a folder or a ZIP archive. A new index keeps a copy of its\n"
               "model. An update describes only what changed, and leaves other folders' entries alone.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = TAKES(OUTPUT) | TAKES(MODEL) | TAKES(VIEWS) | TAKES(REBUILD) | TAKES(FORGET) | TAKES_KEEP,
    .run = run};
