/* The commands, and the command line that they are given. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "shapeseek.h"

#include <stdbool.h>

typedef enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_SKIPPED } exit_code;

typedef enum {
    OPTION_OUTPUT,
    OPTION_MODEL,
    OPTION_MATCHES,
    OPTION_COUNT,
    OPTION_HTML,
    OPTION_FROM,
    OPTION_EPOCHS,
    OPTION_STEPS,
    OPTION_SEED,
    OPTION_SET,
    OPTION_RESTART,
    OPTION_REBUILD,
    OPTION_THUMBNAIL,
    OPTION_SHAPES,
    OPTION_DATA,
    OPTION_KEEP_VIEWS,
    OPTION_KEEP_POINTS,
    OPTION_PHOTOS,
    OPTION_VIEWS,
    OPTION_PROTOCOL,
    OPTION_LISTS,
    OPTION_TURN,
    OPTION_RERANK,
    OPTION_NO_RERANK,
    OPTION_FAMILIES,
    OPTION_LISTEN,
    OPTION_TOKEN_FILE,
    OPTION_FORGET,
    OPTION_CHECK,
    OPTION_TOLERANCE,
    OPTION_FOLDER,
    OPTION_MIN_SCORE,
    OPTION_MIN_SIZE,
    OPTION_MAX_SIZE,
    OPTION_FOLD,
    OPTION_NO_FOLD,
    OPTION_POSE,
    OPTION_SAME_SIZE,
    OPTION_CAMERA,
    OPTION_TEXT,
    OPTION_BOX,
    OPTION_WITH,
    OPTION_WITHOUT,
    OPTION_JSON, /* every command takes this one and those after it */
    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_PRECISION,
    OPTION_UP,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_END
} option_id;

#define TAKES(name) (UINT64_C(1) << OPTION_##name)
#define TAKES_KEEP (TAKES(KEEP_VIEWS) | TAKES(KEEP_POINTS))

typedef struct {
    const char *command_name;
    const char **operands, **overrides, **words; /* the last has each --text */
    size_t operand_count, override_count, word_count;
    const char *text[OPTION_END]; /* NULL when not given; "" for a flag */
    int64_t number[OPTION_END];   /* a number, the place of a choice, or spaces as bits; else the default */
    double real[OPTION_END];      /* a score, or a length in millimetres; 0 when not given */
    double camera[4], box[4];
    ssk_options options;
    ssk_placement placement;
} command_line;

typedef struct {
    const char *name, *usage, *summary, *details;
    size_t least_operands, most_operands;
    uint64_t options; /* besides the common ones. A command that takes --output needs it, unless: */
    bool has_default_output;
    bool shared; /* by the ranks of an MPI job */
    exit_code (*run)(const command_line *line);
} command;

extern const command bench_command, compare_command, duplicates_command, embed_command, eval_command,
    generate_command, import_command, index_command, info_command, quantize_command, render_command,
    search_command, serve_command, train_command;

/* options.c. `line` needs command_line_free() even after a failure. */
exit_code command_line_parse(int count, char **arguments, command_line *line);
exit_code command_line_check(const command_line *line, const command *chosen);
void command_line_free(command_line *line);
void print_options(uint64_t options);
void print_common_options(void);

/* checks.c */
/* Whether `path` can be written and is none of the command's inputs. */
exit_code check_output(const command_line *line, const char *path);
/* The same, and whether what is there is an earlier page of results. */
exit_code check_page(const command_line *line, const char *path);

#endif
