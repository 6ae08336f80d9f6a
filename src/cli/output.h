/* Results go to standard output and messages to standard error. A line's control characters are escaped. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/command.h"

#include <jansson.h>
#include <stdio.h>

#define PRINTF_LIKE(place) __attribute__((format(printf, place, (place) + 1)))

#define PROCEED(call)                                                                                        \
    do {                                                                                                     \
        exit_code proceeded = (call);                                                                        \
        if (proceeded != EXIT_DONE)                                                                          \
            return proceeded;                                                                                \
    } while (0)

/* Both end the program when memory runs out. */
void *allocated(void *memory);
char *formatted(const char *format, ...) PRINTF_LIKE(1);

void output_start(const command_line *line);
/* In an MPI job, only rank 0 prints, and a failure is held back until it is known who should report it. */
void output_join(int rank);
void output_leave(bool reports_failure);
/* The program's exit code, given the command's: a failed write or a skipped file changes it. */
exit_code output_finish(exit_code code);

void print_line(const char *format, ...) PRINTF_LIKE(1);
void print_json(json_t *object); /* releases it */
/* Prints `object` with --json and the line without it. */
void print_result(json_t *object, const char *format, ...) PRINTF_LIKE(2);

json_t *json_text(const char *bytes);
json_t *json_path(const char *path); /* absolute */
json_t *json_measure(double value);  /* null unless finite */
json_t *json_spaces(unsigned bits);  /* the names of SSK_WITH_ bits */
static inline json_t *json_count(uint64_t count) { return json_integer((json_int_t)count); }

void print_note(const char *format, ...) PRINTF_LIKE(1); /* unless --quiet */
void print_skipped(void *user, const char *message);
exit_code failure(const char *format, ...) PRINTF_LIKE(1);
exit_code wrong_usage(const char *command_name, const char *format, ...) PRINTF_LIKE(2);
/* Prints the library's message unless `status` is SSK_OK. */
exit_code outcome(ssk_status status);

#endif
