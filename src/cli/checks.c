/* What a command makes sure of before it starts its work. */
#include "cli/command.h"
#include "cli/output.h"

#include <sys/stat.h>

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

exit_code check_output(const command_line *line, const char *path) {
    bool is_input = same_file(path, line->text[OPTION_MODEL]) || same_file(path, line->text[OPTION_FROM]) ||
                    same_file(path, line->text[OPTION_PHOTOS]);
    for (size_t i = 0; i < line->operand_count && !is_input; i++)
        is_input = same_file(path, line->operands[i]);
    if (is_input)
        return wrong_usage(line->command_name, "%s: the output is also an input", path);
    return line->placement.rank ? EXIT_DONE : outcome(ssk_check_output(path));
}

exit_code check_page(const command_line *line, const char *path) {
    PROCEED(check_output(line, path));
    return line->placement.rank ? EXIT_DONE : outcome(ssk_claim_output(path, SSK_OUTPUT_PAGE));
}
