#include "cli/output.h"

#include "cli/progress.h"
#include "cli/text.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool quiet, wants_json, skipped_any;
static int write_error, job_rank = -1;
static char *held_failure;

/* Declares `name`, the text of the enclosing function's format and arguments. */
#define FORMAT_ARGUMENTS(name, format)                                                                       \
    char *(name);                                                                                            \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    if (vasprintf(&(name), format, arguments) < 0)                                                           \
        (name) = allocated(NULL);                                                                            \
    va_end(arguments)

void *allocated(void *memory) {
    if (!memory) {
        fputs("shapeseek: out of memory\n", stderr);
        exit(EXIT_FAILED);
    }
    return memory;
}

char *formatted(const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    return text;
}

void output_start(const command_line *line) {
    quiet = line->text[OPTION_QUIET];
    wants_json = line->text[OPTION_JSON];
}

/* Each line leaves at once, for a reader at the end of a pipe. */
static void flush_results(void) {
    if ((fflush(stdout) != 0 || ferror(stdout)) && !write_error)
        write_error = errno ? errno : EIO;
}

static void print_unread_kinds(void);

exit_code output_finish(exit_code code) {
    print_unread_kinds();
    progress_clear();
    flush_results();
    if (write_error)
        return failure("standard output: %s", strerror(write_error));
    return code == EXIT_DONE && skipped_any ? EXIT_SKIPPED : code;
}

/* Frees `text`. */
static void write_line(FILE *stream, const char *prefix, char *text) {
    char *safe = text_for_terminal(text);
    progress_clear();
    if (job_rank <= 0)
        fprintf(stream, "%s%s\n", prefix, safe);
    flush_results();
    free(safe);
    free(text);
}

void print_line(const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    write_line(stdout, "", text);
}

void print_json(json_t *object) {
    char *text = allocated(json_dumps(allocated(object), JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9)));
    progress_clear();
    if (job_rank <= 0)
        puts(text);
    flush_results();
    free(text);
    json_decref(object);
}

void print_result(json_t *object, const char *format, ...) {
    if (wants_json) {
        print_json(object);
        return;
    }
    FORMAT_ARGUMENTS(text, format);
    write_line(stdout, "", text);
    json_decref(object);
}

json_t *json_text(const char *bytes) {
    char *text = text_as_utf8(bytes);
    json_t *string = json_string(text);
    free(text);
    return string;
}

json_t *json_path(const char *path) {
    char *absolute = absolute_path(path);
    json_t *string = json_text(absolute);
    free(absolute);
    return string;
}

json_t *json_measure(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_spaces(unsigned bits) {
    json_t *names = allocated(json_array());
    for (unsigned bit = 1; ssk_space_name(bit); bit <<= 1)
        if (bits & bit)
            json_array_append_new(names, allocated(json_string(ssk_space_name(bit))));
    return names;
}

void print_note(const char *format, ...) {
    if (quiet)
        return;
    FORMAT_ARGUMENTS(text, format);
    write_line(stderr, "shapeseek: ", text);
}

/* A collection may hold thousands of files of a kind that is not read. They share one line. */
typedef struct unread_kind {
    char *first; /* the message of the first file */
    const char *cause;
    size_t count;
    struct unread_kind *next;
} unread_kind;

static unread_kind *unread_kinds;

static const char *last_clause(const char *message) {
    for (const char *colon; (colon = strstr(message, ": "));)
        message = colon + 2;
    return message;
}

void print_skipped(void *user, const char *message) {
    (void)user;
    skipped_any = job_rank <= 0;
    const char *cause = last_clause(message);
    if (!strstr(cause, " files are not read; ")) {
        write_line(stderr, "shapeseek: skipped ", formatted("%s", message));
        return;
    }
    unread_kind **kind = &unread_kinds;
    while (*kind && strcmp((*kind)->cause, cause) != 0)
        kind = &(*kind)->next;
    if (!*kind) {
        *kind = allocated(calloc(1, sizeof **kind));
        (*kind)->first = formatted("%s", message);
        (*kind)->cause = last_clause((*kind)->first);
    }
    (*kind)->count++;
}

static void print_unread_kinds(void) {
    for (unread_kind *kind; (kind = unread_kinds);) {
        write_line(stderr, "shapeseek: skipped ",
                   kind->count > 1 ? formatted("%zu files, such as %s", kind->count, kind->first)
                                   : formatted("%s", kind->first));
        unread_kinds = kind->next;
        free(kind->first);
        free(kind);
    }
}

exit_code failure(const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    if (job_rank < 0)
        write_line(stderr, "shapeseek: ", text);
    else if (held_failure)
        free(text);
    else
        held_failure = text;
    return EXIT_FAILED;
}

void output_join(int rank) { job_rank = rank; }

void output_leave(bool reports_failure) {
    int rank = job_rank;
    job_rank = -1;
    if (held_failure && reports_failure)
        rank ? failure("rank %d: %s", rank, held_failure) : failure("%s", held_failure);
    free(held_failure);
}

exit_code wrong_usage(const char *command_name, const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    failure("%s (see 'shapeseek %s%s--help')", text, command_name ? command_name : "",
            command_name ? " " : "");
    free(text);
    return EXIT_USAGE;
}

/* The library names no option, so the command adds the one that a message has in mind. */
static const char *hint_for(const char *message) {
    static const struct {
        const char *phrase, *hint;
    } hints[] = {{"the run can only start afresh", " (--restart)"},
                 {"they may be ready-made views", " (add --views)"},
                 {"on labelled photos", " (--photos)"},
                 {" start from", " (--from)"},
                 {"the index is damaged", "; 'shapeseek index --check FOLDER -o INDEX' mends what it can"}};
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        if (strstr(last_clause(message), hints[i].phrase))
            return hints[i].hint;
    return "";
}

exit_code outcome(ssk_status status) {
    if (status == SSK_OK)
        return EXIT_DONE;
    failure("%s%s", ssk_last_error(), hint_for(ssk_last_error()));
    return status == SSK_INVALID ? EXIT_USAGE : EXIT_FAILED;
}
