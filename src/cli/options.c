/* The one table of options: parsing them, checking them and listing them. */
#include "cli/command.h"
#include "cli/output.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    const char *name;
    char letter;
    const char *value; /* NULL for a flag, "N" for a number, "a" or "a|b" for a choice */
    const char *help;
    int64_t initial, low, high;
} option_entry;

static const option_entry table[OPTION_END] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", .help = "the file to write"},
    [OPTION_MODEL] = {"model", 'm', "MODEL", .help = "the model to use"},
    [OPTION_MATCHES] = {"matches", 'k', "N", "results for each query (default 10)", 10, 1, INT32_MAX},
    [OPTION_COUNT] = {"count", 'n', "N", "shapes to make (default 400)", 400, 1, 100000000},
    [OPTION_HTML] = {"html", 0, "FILE", .help = "also write the results as a page with pictures"},
    [OPTION_FROM] = {"from", 0, "MODEL", .help = "start from a model, a hub name, starter or none"},
    [OPTION_EPOCHS] = {"epochs", 0, "N", "epochs over all stages (default: the preset's)", -1, 0, 1000000},
    [OPTION_STEPS] = {"steps", 0, "N", "steps to learn for, over all stages; 0 for none", -1, 0, INT32_MAX},
    [OPTION_SEED] = {"seed", 0, "N", "seed of the random numbers (default 0)", 0, 0, INT64_MAX},
    [OPTION_SET] = {"set", 0, "SECTION.KEY=VALUE", .help = "override a setting; may be repeated"},
    [OPTION_RESTART] = {"restart", .help = "ignore a checkpoint and start again"},
    [OPTION_REBUILD] = {"rebuild", .help = "replace the index with a new one of these paths"},
    [OPTION_THUMBNAIL] = {"thumbnail", .help = "draw one shaded picture instead of the views"},
    [OPTION_SHAPES] = {"shapes", 0, "N", "most shapes to calibrate on (default 128)", 128, 1, INT32_MAX},
    [OPTION_DATA] = {"data", 0, "DIR", .help = "time these shapes instead of generated ones"},
    [OPTION_KEEP_VIEWS] = {"keep-views", 0, "N", "describe from only N views", 0, 1, INT32_MAX},
    [OPTION_KEEP_POINTS] = {"keep-points", 0, "N", "describe from only N points", 0, 1, INT32_MAX},
    [OPTION_PHOTOS] = {"photos", 0, "DIR", .help = "labelled photos: a folder, or a list file"},
    [OPTION_VIEWS] = {"views", .help = "images are ready-made views of shapes"},
    [OPTION_PROTOCOL] = {"protocol", 0, "NAME", .help = "the measures to use (default: the layout's)"},
    [OPTION_LISTS] = {"lists", 0, "DIR", .help = "also write each query's result list, as SHREC 2017 does"},
    [OPTION_TURN] = {"turn", .help = "turn each shape at random first"},
    [OPTION_RERANK] = {"rerank", .help = "re-rank the results by their neighbours"},
    [OPTION_NO_RERANK] = {"no-rerank", .help = "rank by score alone"},
    [OPTION_FAMILIES] = {"families", 0, "N", "classes to make (default 10)", 10, 1, 1000000},
    [OPTION_LISTEN] = {"listen", 0, "ADDRESS:PORT", .help = "where to listen (default 127.0.0.1:8337)"},
    [OPTION_TOKEN_FILE] = {"token-file", 0, "FILE", .help = "holds the token that visitors must give"},
    [OPTION_FORGET] = {"forget", .help = "remove the entries of these paths, which need not exist"},
    [OPTION_CHECK] = {"check", .help = "verify every stored row of an index"},
    [OPTION_TOLERANCE] = {"tolerance", 0, "LENGTH",
                          .help = "the largest deviation that is still the same shape"},
    [OPTION_FOLDER] = {"folder", 0, "DIR", .help = "only shapes in this folder or archive"},
    [OPTION_MIN_SCORE] = {"min-score", 0, "SCORE", .help = "only results that score this or more"},
    [OPTION_MIN_SIZE] = {"min-size", 0, "LENGTH",
                         .help = "only shapes this far across or more, as 80 (mm) or 3in"},
    [OPTION_MAX_SIZE] = {"max-size", 0, "LENGTH", .help = "only shapes this far across or less"},
    [OPTION_FOLD] = {"fold", .help = "let copies share one result (default, except with --json)"},
    [OPTION_NO_FOLD] = {"no-fold", .help = "give each copy a result of its own"},
    [OPTION_POSE] = {"pose", .help = "align the best results with the query"},
    [OPTION_SAME_SIZE] = {"same-size", .help = "only shapes of the query's real size"},
    [OPTION_CAMERA] = {"camera", 0, "FX,FY,CX,CY",
                       .help = "the query is a 16-bit depth image from this camera"},
    [OPTION_TEXT] = {"text", 0, "WORDS", .help = "search by words, alone or with a QUERY"},
    [OPTION_BOX] = {"box", 0, "X1,Y1,X2,Y2", .help = "look only at this part of a photo, in pixels"},
    [OPTION_WITH] = {"with", 0, "SPACES", .help = "also answer these queries: words,photos,scans"},
    [OPTION_WITHOUT] = {"without", 0, "SPACES", .help = "drop those again"},
    [OPTION_JSON] = {"json", .help = "print one JSON object a line"},
    [OPTION_THREADS] = {"threads", 0, "N", "threads to use (default: all that are allowed)", 0, 1, 1024},
    [OPTION_MEMORY] = {"memory", 0, "N", "megabytes to stay within (default: all that are allowed)", 0, 1,
                       INT32_MAX},
    [OPTION_PRECISION] = {"precision", 0, "auto|f32|bf16|int8", .help = "the arithmetic (default auto)"},
    [OPTION_UP] = {"up", 0, "z|y|x", .help = "the axis that points up (default: the file's own, or z)"},
    [OPTION_QUIET] = {"quiet", 'q', .help = "print no progress and no notes"},
    [OPTION_HELP] = {"help", 'h', .help = "print this help"},
    [OPTION_VERSION] = {"version", .help = "print the version"},
};

enum { OPERAND_CODE = 1, FIRST_LONG_CODE = 256 };

static int code_of(int id) { return table[id].letter ? table[id].letter : FIRST_LONG_CODE + id; }

static int id_of(int code) {
    int id = 0;
    while (id < OPTION_END && code_of(id) != code)
        id++;
    return id;
}

static int64_t place_of_choice(const char *choices, const char *word) {
    for (int64_t place = 0; *choices; place++) {
        size_t length = strcspn(choices, "|");
        if (strlen(word) == length && strncmp(choices, word, length) == 0)
            return place;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

/* ---- Scores and lengths ---- */

/* Reads a number with a decimal point or comma, and returns what follows it, without the spaces around. The
 * number is NaN if there is none. */
static char *split_number(const char *text, double *number) {
    char *copy = formatted("%s", text + strspn(text, " \t")), *comma = strchr(copy, ','), *end;
    if (comma)
        *comma = '.';
    *number = strtod(copy, &end);
    if (end == copy || !isfinite(*number) || strspn(copy, "0123456789.+-eE") < (size_t)(end - copy))
        *number = NAN;
    end += strspn(end, " \t");
    int length = (int)strlen(end);
    while (length && isspace((unsigned char)end[length - 1]))
        length--;
    char *rest = formatted("%.*s", length, end);
    free(copy);
    return rest;
}

/* NaN for a word that is no unit. */
static double millimetres_in(const char *unit) {
    static const struct {
        const char *name;
        double millimetres;
    } units[] = {{"um", 1e-3}, {"µm", 1e-3}, {"mm", 1},      {"cm", 10},       {"dm", 100},  {"m", 1e3},
                 {"km", 1e6},  {"in", 25.4}, {"inch", 25.4}, {"inches", 25.4}, {"\"", 25.4}, {"ft", 304.8}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return units[i].millimetres;
    return NAN;
}

/* As in 1,500: a thousand and a half, or one and a half. */
static bool has_doubtful_comma(const char *text) {
    text += strspn(text, " \t+");
    size_t digits = strspn(text, "0123456789");
    return digits >= 1 && digits <= 3 && *text != '0' && text[digits] == ',' &&
           strspn(text + digits + 1, "0123456789") == 3;
}

/* A unit may also be the next argument, as in `--max-size 2.5 cm`, unless a file has that name. */
static exit_code store_length(command_line *line, int id, const char *next) {
    const char *text = line->text[id], *name = table[id].name;
    char *unit = split_number(text, &line->real[id]);
    bool is_apart = !*unit && next && !isnan(millimetres_in(next)) && access(next, F_OK) != 0;
    line->real[id] *= is_apart ? millimetres_in(next) : *unit ? millimetres_in(unit) : 1;
    optind += is_apart;
    free(unit);
    if (has_doubtful_comma(text))
        return wrong_usage(line->command_name,
                           "--%s: the comma in '%s' could mark thousands or decimals; use a point or nothing",
                           name, text);
    if (line->real[id] > 0 || (line->real[id] == 0 && id == OPTION_MIN_SIZE))
        return EXIT_DONE;
    return wrong_usage(line->command_name,
                       "--%s takes a length above 0, such as 80, 80mm, 2.5cm, 1m or 3in, not '%s'", name,
                       text);
}

static exit_code store_score(command_line *line, int id) {
    char *rest = split_number(line->text[id], &line->real[id]);
    line->real[id] /= !*rest ? 1 : strcmp(rest, "%") == 0 ? 100 : NAN;
    free(rest);
    if (fabs(line->real[id]) <= 1)
        return EXIT_DONE;
    return wrong_usage(line->command_name, "--%s takes a score from -1 to 1, such as 0.9 or 90%%, not '%s'",
                       table[id].name, line->text[id]);
}

/* ---- Lists ---- */

static bool read_four_numbers(const char *next, double numbers[4]) {
    int count = 0;
    for (char *end; count < 4; next = end + strspn(end, count < 3 ? ", " : " "), count++) {
        numbers[count] = strtod(next, &end);
        if (end == next || !isfinite(numbers[count]))
            break;
    }
    return count == 4 && !*next;
}

static exit_code store_camera(command_line *line, const char *text) {
    if (read_four_numbers(text, line->camera) && line->camera[0] > 0 && line->camera[1] > 0)
        return EXIT_DONE;
    return wrong_usage(line->command_name,
                       "--camera takes fx,fy,cx,cy in pixels, such as 525,525,319.5,239.5, not '%s'", text);
}

static exit_code store_box(command_line *line, const char *text) {
    if (read_four_numbers(text, line->box) && line->box[0] < line->box[2] && line->box[1] < line->box[3])
        return EXIT_DONE;
    return wrong_usage(line->command_name,
                       "--box takes left,top,right,bottom, such as 900,600,1500,1100, not '%s'", text);
}

/* The option may be repeated. */
static exit_code store_spaces(command_line *line, int id, const char *text) {
    for (const char *next = text; *(next += strspn(next, ", ")) || !line->number[id];) {
        size_t length = strcspn(next, ", ");
        unsigned bit = 1;
        for (const char *name; (name = ssk_space_name(bit)); bit <<= 1)
            if (strlen(name) == length && strncasecmp(name, next, length) == 0)
                break;
        if (!ssk_space_name(bit))
            return wrong_usage(line->command_name,
                               "--%s takes words, photos and scans, with commas between, not '%s'",
                               table[id].name, text);
        line->number[id] |= bit;
        next += length;
    }
    return EXIT_DONE;
}

/* ---- Parsing ---- */

/* `next` is the argument that follows, or NULL. */
static exit_code store_option(command_line *line, int id, const char *text, const char *next) {
    const option_entry *entry = &table[id];
    line->text[id] = entry->value ? text : "";
    if (id == OPTION_RERANK || id == OPTION_NO_RERANK) /* the last one given holds */
        line->text[id == OPTION_RERANK ? OPTION_NO_RERANK : OPTION_RERANK] = NULL;
    if (id == OPTION_FOLD || id == OPTION_NO_FOLD)
        line->text[id == OPTION_FOLD ? OPTION_NO_FOLD : OPTION_FOLD] = NULL;
    if (!entry->value)
        return EXIT_DONE;
    if (!*text)
        return wrong_usage(line->command_name, "--%s needs a value", entry->name);
    if (strcmp(entry->value, "LENGTH") == 0)
        return store_length(line, id, next);
    if (strcmp(entry->value, "SCORE") == 0)
        return store_score(line, id);
    if (id == OPTION_CAMERA)
        return store_camera(line, text);
    if (id == OPTION_BOX)
        return store_box(line, text);
    if (id == OPTION_WITH || id == OPTION_WITHOUT)
        return store_spaces(line, id, text);
    if (id == OPTION_TEXT)
        line->words[line->word_count++] = text;
    if (id == OPTION_SET)
        line->overrides[line->override_count++] = text;
    if (islower((unsigned char)*entry->value) && (line->number[id] = place_of_choice(entry->value, text)) < 0)
        return wrong_usage(line->command_name, "--%s takes %s, not '%s'", entry->name, entry->value, text);
    if (strcmp(entry->value, "N") == 0) {
        char *end;
        errno = 0;
        int64_t number = line->number[id] = strtoll(text, &end, 10);
        if (!isdigit((unsigned char)*text) || *end || errno || number < entry->low || number > entry->high)
            return wrong_usage(line->command_name,
                               "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                               entry->name, entry->low, entry->high, text);
    }
    return EXIT_DONE;
}

static void store_operand(command_line *line, const char *text) {
    if (line->command_name)
        line->operands[line->operand_count++] = text;
    else
        line->command_name = text;
}

/* Explains getopt's '?' or ':'. */
static exit_code refuse_option(const command_line *line, const char *argument) {
    int id = id_of(optopt);
    if (id < OPTION_END)
        return wrong_usage(line->command_name, "--%s %s value", table[id].name,
                           table[id].value ? "needs a" : "takes no");
    if (optopt)
        return wrong_usage(line->command_name, "unknown option '-%c'", optopt);
    return wrong_usage(line->command_name, "unknown option '%s'", argument);
}

exit_code command_line_parse(int count, char **arguments, command_line *line) {
    *line = (command_line){.operands = allocated(calloc((size_t)count + 1, sizeof(char *))),
                           .words = allocated(calloc((size_t)count + 1, sizeof(char *))),
                           .overrides = allocated(calloc((size_t)count + 1, sizeof(char *)))};
    struct option names[OPTION_END + 1] = {0};
    char letters[2 * OPTION_END + 3] = "-:"; /* operands come in order; getopt prints nothing */
    for (int id = 0; id < OPTION_END; id++) {
        names[id] = (struct option){table[id].name, table[id].value != NULL, NULL, code_of(id)};
        if (table[id].letter)
            sprintf(letters + strlen(letters), "%c%s", table[id].letter, table[id].value ? ":" : "");
        line->number[id] = table[id].initial;
    }
    for (int code; (code = getopt_long(count, arguments, letters, names, NULL)) != -1;) {
        if (code == OPERAND_CODE)
            store_operand(line, optarg);
        else if (id_of(code) == OPTION_END)
            return refuse_option(line, arguments[optind - 1]);
        else
            PROCEED(store_option(line, id_of(code), optarg, arguments[optind]));
    }
    while (optind < count)
        store_operand(line, arguments[optind++]);
    line->options =
        (ssk_options){.threads = (int)line->number[OPTION_THREADS],
                      .precision = (ssk_precision)line->number[OPTION_PRECISION],
                      .up = (ssk_up)line->number[OPTION_UP],
                      .keep_views = (int)line->number[OPTION_KEEP_VIEWS],
                      .keep_points = (int)line->number[OPTION_KEEP_POINTS],
                      .memory = (size_t)line->number[OPTION_MEMORY] << 20,
                      .up_is_set = line->text[OPTION_UP] != NULL,
                      .views = line->text[OPTION_VIEWS] != NULL,
                      .turn = line->text[OPTION_TURN] ? (uint64_t)line->number[OPTION_SEED] + 1 : 0};
    return EXIT_DONE;
}

exit_code command_line_check(const command_line *line, const command *chosen) {
    for (int id = 0; id < OPTION_JSON; id++)
        if (line->text[id] && !(chosen->options >> id & 1))
            return wrong_usage(chosen->name, "%s takes no --%s", chosen->name, table[id].name);
    if (line->operand_count > chosen->most_operands)
        return wrong_usage(chosen->name, "unexpected argument '%s'", line->operands[chosen->most_operands]);
    if (line->operand_count < chosen->least_operands)
        return wrong_usage(chosen->name, "an argument is missing: %s %s", chosen->name, chosen->usage);
    if (chosen->options & TAKES(OUTPUT) && !chosen->has_default_output && !line->text[OPTION_OUTPUT])
        return wrong_usage(chosen->name, "-o is missing: %s %s", chosen->name, chosen->usage);
    return EXIT_DONE;
}

void command_line_free(command_line *line) {
    free(line->operands);
    free(line->overrides);
    free(line->words);
}

void print_options(uint64_t options) {
    for (int id = 0; id < OPTION_END; id++) {
        const option_entry *entry = &table[id];
        if (!(options >> id & 1))
            continue;
        int used = entry->letter ? printf("  -%c, ", entry->letter) : printf("      ");
        used += printf("--%s %s", entry->name, entry->value ? entry->value : "");
        printf("%*s%s\n", 38 - used, "", entry->help);
    }
}

void print_common_options(void) {
    puts("\nOptions of every command:");
    print_options(UINT64_MAX << OPTION_JSON);
}
