#include "cli/output.h"
#include "cli/progress.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_FILLING = 50 }; /* shapes, or steps */

typedef struct {
    const char *index;
    bool has_waited, has_filled;
} index_notes;

static int report_progress(void *user, const char *task, size_t done, size_t total) {
    index_notes *said = user;
    if (!said->has_waited && (said->has_waited = strcmp(task, "waiting") == 0))
        print_note("%s: another run is updating it; waiting for that to end", said->index);
    if (!said->has_filled && total >= LONG_FILLING &&
        (said->has_filled =
             strstr(task, " for words") || strstr(task, " for photos") || strstr(task, "adapting")))
        print_note("%s: can be searched by shape and by name now. If this run is stopped, the next goes on",
                   said->index);
    return progress_update(NULL, task, done, total);
}

static void report_skipped(void *user, const char *message) {
    char *hinted =
        formatted("%s%s", message, strstr(message, "until they are forgotten") ? " (--forget)" : "");
    print_skipped(user, hinted);
    free(hinted);
}

static ssk_status write_index(const command_line *line, const ssk_options *options, ssk_changes *changes) {
    const char *index = line->text[OPTION_OUTPUT], *model = line->text[OPTION_MODEL];
    if (line->text[OPTION_FORGET])
        return ssk_index_forget(index, line->operands, line->operand_count, options, changes);
    ssk_update_settings settings = {.model = model,
                                    .rebuild = line->text[OPTION_REBUILD] != NULL,
                                    .repair = line->text[OPTION_CHECK] != NULL,
                                    .with = (unsigned)line->number[OPTION_WITH],
                                    .without = (unsigned)line->number[OPTION_WITHOUT],
                                    .steps = !line->text[OPTION_STEPS]    ? 0
                                             : line->number[OPTION_STEPS] ? (int)line->number[OPTION_STEPS]
                                                                          : -1};
    return ssk_index_update_with(index, line->operands, line->operand_count, &settings, options, changes);
}

static exit_code run(const command_line *line) {
    const char *index = line->text[OPTION_OUTPUT];
    if (!!line->text[OPTION_CHECK] + !!line->text[OPTION_FORGET] + !!line->text[OPTION_REBUILD] > 1)
        return wrong_usage(line->command_name, "--check, --forget and --rebuild exclude each other");
    bool changes_spaces = line->text[OPTION_WITH] || line->text[OPTION_WITHOUT];
    if (changes_spaces && line->text[OPTION_FORGET])
        return wrong_usage(line->command_name, "--forget takes neither --with nor --without");
    if (line->number[OPTION_WITH] & line->number[OPTION_WITHOUT])
        return wrong_usage(line->command_name, "--with and --without name the same space");
    if (!line->operand_count && (!changes_spaces || line->text[OPTION_REBUILD]))
        return wrong_usage(line->command_name, "an argument is missing: index %s", index_command.usage);
    ssk_options options = line->options;
    options.progress = report_progress;
    options.skipped = report_skipped;
    options.user = &(index_notes){.index = index};
    ssk_changes changes;
    ssk_status status = write_index(line, &options, &changes);
    if (status == SSK_INVALID && strstr(ssk_last_error(), "only a rebuild")) {
        failure("%s (--rebuild)", ssk_last_error());
        return EXIT_USAGE;
    }
    PROCEED(outcome(status));
    if (changes.repaired)
        print_note(
            "%s: was damaged, and is mended. Entries lost: %zu; `shapeseek info` lists any that are not back",
            index, changes.lost);
    if (changes.too_many_parts)
        print_note("files with too many parts, found only as wholes: %zu", changes.too_many_parts);
    for (int place = 0; place < SSK_SPACE_COUNT; place++)
        if (changes.missing[place])
            print_note("%s: entries that %s do not find until their folders are indexed: %zu", index,
                       ssk_space_name(1U << place), changes.missing[place]);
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
    .details =
        "Each PATH is a shape, a folder or an archive. A new index keeps a copy of its model,\n"
        "by default the starter. An update describes only what changed, and leaves other\n"
        "folders' entries alone. The index remembers --with. To add or drop spaces, PATH may be left out.",
    .most_operands = SIZE_MAX,
    .options = TAKES(OUTPUT) | TAKES(MODEL) | TAKES(VIEWS) | TAKES(REBUILD) | TAKES(FORGET) | TAKES(CHECK) |
               TAKES(WITH) | TAKES(WITHOUT) | TAKES(STEPS) | TAKES_KEEP,
    .shared = true,
    .run = run};
