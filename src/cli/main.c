/* Chooses the command and runs it. */
#include "cli/command.h"
#include "cli/output.h"
#include "cli/progress.h"

#include <signal.h>
#include <string.h>

static const command *const commands[] = {
    &index_command, &search_command, &duplicates_command, &compare_command, &serve_command,
    &train_command, &eval_command,   &embed_command,      &import_command,  &quantize_command,
    &info_command,  &render_command, &generate_command,   &bench_command,   NULL,
};

static void print_overview(void) {
    puts("Usage: shapeseek COMMAND [ARGUMENT]... [OPTION]...\n"
         "Find 3D shapes that resemble a given one, and train the models that do it.\n\nCommands:");
    for (const command *const *each = commands; *each; each++)
        printf("  %-12s%s\n", (*each)->name, (*each)->summary);
    print_common_options();
    puts("\nExit status: 0 success, 1 failure, 2 wrong usage, 3 finished but skipped files.\n"
         "'shapeseek COMMAND --help' and 'man shapeseek' say more.");
}

static void print_help(const command *chosen) {
    printf("Usage: shapeseek %s %s [OPTION]...\n%s.\n\n%s\n", chosen->name, chosen->usage, chosen->summary,
           chosen->details);
    if (chosen->options) {
        puts("\nOptions:");
        print_options(chosen->options);
    }
    print_common_options();
}

static exit_code join_cluster(command_line *line) {
    const ssk_placement *placement = &line->placement;
    PROCEED(outcome(ssk_cluster_join(&line->options.cluster, &line->placement)));
    if (line->options.cluster)
        output_join(placement->rank);
    if (line->options.threads)
        return EXIT_DONE;
    line->options.threads = placement->threads;
    if (placement->idle_cpus)
        print_note(
            "the launcher has bound this rank to one core, and %d of the node's CPUs stay idle; "
            "pass --bind-to none or --map-by socket --bind-to socket to mpirun, or --cpus-per-task to srun",
            placement->idle_cpus);
    return EXIT_DONE;
}

static exit_code run(command_line *line) {
    const command *const *chosen = commands;
    while (*chosen && !(line->command_name && strcmp((*chosen)->name, line->command_name) == 0))
        chosen++;
    if (line->command_name && !*chosen)
        return wrong_usage(NULL, "unknown command '%s'", line->command_name);
    if (line->text[OPTION_HELP]) {
        *chosen ? print_help(*chosen) : print_overview();
        return EXIT_DONE;
    }
    output_start(line);
    if (line->text[OPTION_VERSION]) {
        print_result(json_pack("{ss}", "version", ssk_version()), "shapeseek %s", ssk_version());
        return EXIT_DONE;
    }
    if (!*chosen)
        return wrong_usage(NULL, "name a command");
    if ((*chosen)->shared)
        PROCEED(join_cluster(line));
    PROCEED(command_line_check(line, *chosen));
    if (line->text[OPTION_OUTPUT])
        PROCEED(check_output(line, line->text[OPTION_OUTPUT]));
    if (line->text[OPTION_HTML])
        PROCEED(check_page(line, line->text[OPTION_HTML]));
    if (line->text[OPTION_OUTPUT] || line->text[OPTION_HTML])
        signal(SIGPIPE, SIG_IGN); /* a reader that leaves early must not cost the file */
    progress_start(line->text[OPTION_QUIET] || line->placement.rank);
    line->options.progress = progress_update;
    line->options.skipped = print_skipped;
    return (*chosen)->run(line);
}

int main(int count, char **arguments) {
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the size limit fails and is cleaned up */
    command_line line;
    exit_code code = command_line_parse(count, arguments, &line);
    if (code == EXIT_DONE)
        code = run(&line);
    code = output_finish(code);
    if (line.options.cluster) {
        output_leave(ssk_cluster_settle(line.options.cluster, code == EXIT_FAILED || code == EXIT_USAGE));
        ssk_cluster_leave(line.options.cluster, (int)code);
    }
    command_line_free(&line);
    return (int)code;
}
