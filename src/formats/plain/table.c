/* Clouds as text: one point a row, after any titles, a count or a row of column names. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "formats/formats.h"

#include <string.h>

enum { MAX_TITLE_LINES = 100, MAX_UNNAMED_COLUMNS = 24, PROBED_ROWS = 4, MIN_NUMBERED_ROWS = 8 };
enum { ROWS_PROBED_FOR_NUMBERS = 8192 };

/* In the order in which they are tried. A line end stands for runs of blanks. */
static const char separators[] = ";,|\n";

typedef struct {
    int columns[3], width;
    int named_width; /* of the row that names x, y and z, or 0 */
    bool in_degrees, is_grid;
    size_t announced; /* the sum of the lines that hold only a count */
} table;

/* A line above the first row, as one separator divides it. */
typedef struct {
    int width, filled, numbers;
    size_t line;
} title;

/* Leaves `in` at the field's end. Returns whether the field is one number, if `value` asks. */
static bool read_field(input *in, double *value) {
    char separator = in->separator;
    input_skip_blanks(in);
    bool quoted = *in->at == '"', number = false;
    if (quoted) {
        in->at++;
        in->separator = '"';
        number = value && input_number(in, value);
        in->separator = separator;
        for (; *in->at != '"' && !is_line_end(*in->at); in->at++)
            number &= *in->at == ' ';
        in->at += *in->at == '"';
    } else {
        number = value && input_number(in, value);
    }
    if (separator == '\n') {
        while (*in->at != ' ' && *in->at != '\t' && !is_line_end(*in->at))
            in->at++;
    } else {
        number &= input_line_is_over(in) || *in->at == separator;
        while (*in->at != separator && !is_line_end(*in->at))
            in->at++;
    }
    return number;
}

static bool next_field(input *in) {
    if (in->separator == '\n')
        return !input_line_is_over(in);
    return *in->at == in->separator && (in->at++, true);
}

/* Returns the row's width, or 0 with `in` at the coordinate that is missing. */
static int read_row(input *in, const int columns[3], double point[3]) {
    int width = 0, found = 0;
    do {
        char *start = in->at;
        int axis = width == columns[0] ? 0 : width == columns[1] ? 1 : width == columns[2] ? 2 : -1;
        if (!read_field(in, axis < 0 ? NULL : point + axis) && axis >= 0) {
            in->at = start;
            return 0;
        }
        found += axis >= 0;
        width++;
    } while (next_field(in));
    return found == 3 ? width : 0;
}

/* Each list names the three axes in turn. */
static const char *const length_names[] = {"x",         "y",        "z",     "easting", "northing",
                                           "elevation", "east",     "north", "height",  "points:0",
                                           "points:1",  "points:2", NULL};
static const char *const degree_names[] = {
    "longitude", "latitude", "altitude", "lon", "lat", "alt",  "long", "lat", "elevation",
    "lng",       "lat",      "height",   "lon", "lat", "elev", "lon",  "lat", "ele",
    "lon",       "lat",      "h",        "lon", "lat", "z",    NULL};

/* The axis of a name such as "X", "//X", "x (mm)", "pos_x", "Easting" or "Points:0", or -1. */
static int axis_of_name(const char *const *words, const char *name, const char *end) {
    for (const char *p = name; p < end; p++) {
        if (end - p >= 4 && c_strncasecmp(p, "norm", 4) == 0)
            break;
        for (size_t w = 0; words[w] && (p == name || !c_isalpha(p[-1])); w++) {
            size_t length = strlen(words[w]);
            if ((size_t)(end - p) >= length && c_strncasecmp(p, words[w], length) == 0 &&
                !c_isalpha(p[length]))
                return (int)(w % 3);
        }
    }
    return -1;
}

/* Takes the line's columns if it names all three. */
static title read_title(input *in, table *layout) {
    int columns[2][3] = {{-1, -1, -1}, {-1, -1, -1}}; /* of lengths, and of degrees */
    title found = {.line = in->line};
    input_prefix(in, "//");
    do {
        input_skip_blanks(in);
        const char *name = in->at;
        double value;
        found.numbers += read_field(in, &value);
        found.filled += in->at > name;
        for (int degrees = 0; degrees < 2; degrees++) {
            int axis = axis_of_name(degrees ? degree_names : length_names, name, in->at);
            if (axis >= 0 && columns[degrees][axis] < 0)
                columns[degrees][axis] = found.width;
        }
        found.width += in->separator != '\n' || (*name != '(' && *name != '['); /* a unit is no column */
    } while (next_field(in));
    for (int degrees = 1; degrees >= 0; degrees--)
        if (columns[degrees][0] >= 0 && columns[degrees][1] >= 0 && columns[degrees][2] >= 0) {
            memcpy(layout->columns, columns[degrees], sizeof layout->columns);
            layout->named_width = found.width;
            layout->in_degrees = degrees;
        }
    return found;
}

/* Takes a line that holds only a count, or only separators. */
static bool read_filler(input *in, table *layout) {
    char *start = in->at;
    size_t count = 0;
    input_digits(in, &count);
    while (!input_line_is_over(in) && (*in->at == ',' || *in->at == ';') && !is_digit(in->at[1]))
        in->at++;
    /* In "7,#N/A,2", what follows the number is a spreadsheet's error value and no comment. */
    bool filler = input_line_is_over(in) && !(*in->at == '#' && c_isalpha(in->at[1]));
    layout->announced += filler ? count : 0;
    in->at = start;
    return filler;
}

/* Finds the separator that makes this line a row of points. */
static bool is_first_row(input *in, table *layout) {
    for (const char *separator = separators; *separator; separator++) {
        input trial = *in;
        double point[3];
        trial.separator = *separator;
        if ((layout->width = read_row(&trial, layout->columns, point))) {
            in->separator = *separator;
            return true;
        }
    }
    return false;
}

/* CATIA writes "X 1.5 Y 2 Z 0". */
static bool is_labelled_row(input *in, table *layout) {
    input trial = *in;
    double value;
    for (const char *label = "x\0y\0z\0"; *label; label += 2)
        if (!input_word(&trial, label) || !input_number(&trial, &value))
            return false;
    *layout = (table){.columns = {1, 3, 5}, .announced = layout->announced};
    trial = *in;
    layout->named_width = layout->width = read_row(&trial, layout->columns, (double[3]){0});
    return true;
}

static ssk_status check_columns(const table *layout, title above, bool delimited) {
    bool leading = layout->columns[0] == 0 && layout->columns[1] == 1 && layout->columns[2] == 2;
    bool like_a_row = above.width == layout->width, has_names = delimited && like_a_row && above.filled >= 3;
    if (like_a_row && above.numbers >= 2)
        return FAIL(SSK_DAMAGED, "line %zu: a row of numbers lacks a coordinate", above.line);
    if (!leading && layout->named_width != layout->width)
        return FAIL(SSK_DAMAGED, "it names %d columns, but its rows have %d", layout->named_width,
                    layout->width);
    if (!layout->named_width && (layout->width > MAX_UNNAMED_COLUMNS || has_names))
        return FAIL(SSK_UNSUPPORTED,
                    "cannot tell which columns are coordinates; name them x, y and z in a first row");
    return SSK_OK;
}

/* Leaves `in` at the start of the first row. */
static ssk_status find_rows(input *in, table *layout) {
    title above[sizeof separators] = {0};
    *layout = (table){.columns = {0, 1, 2}};
    TRY(input_begin_text(in));
    input_allow_padding(in);
    for (int line = 0; line < MAX_TITLE_LINES && input_next_line(in); line++) {
        if (read_filler(in, layout))
            continue;
        if (!line && input_word(in, "ncols") && input_count(in, &(size_t){0})) {
            layout->is_grid = true;
            return FAIL(SSK_UNSUPPORTED,
                        "an ESRI grid of heights; convert it, as with \"gdal_translate -of XYZ\"");
        }
        if (is_labelled_row(in, layout))
            return SSK_OK;
        if (is_first_row(in, layout))
            return check_columns(layout, above[strchr(separators, in->separator) - separators],
                                 in->separator != '\n');
        for (int s = (int)strlen(separators); s-- > 0;) {
            input trial = *in;
            trial.separator = separators[s];
            above[s] = read_title(&trial, layout);
        }
    }
    return FAIL(SSK_UNSUPPORTED, "not a cloud: %s",
                layout->named_width ? "no row has a number in all three columns that it names as coordinates"
                                    : "it does not start with rows of three coordinates");
}

/* A spreadsheet's sums are no point. */
static bool is_summary(const input *in) {
    static const char *const labels[] = {"total", "totals", "grand total", "sum", "average", "mean"};
    for (size_t i = 0; (c_isalpha(*in->at) || *in->at == '"') && i < COUNT_OF(labels); i++) {
        input label = {.at = in->at + (*in->at == '"')};
        if (input_prefix(&label, labels[i]) && (ends_word(*label.at) || strchr(";,|:\"", *label.at)))
            return true;
    }
    return false;
}

static bool next_row(input *in, table *layout) {
    while (input_next_line(in))
        if (!read_filler(in, layout) && !is_summary(in))
            return true;
    return false;
}

bool table_holds_points(input *in) {
    table layout;
    double point[3];
    int rows = 0;
    if (find_rows(in, &layout) == SSK_OK)
        while (read_row(in, layout.columns, point) && ++rows < PROBED_ROWS && next_row(in, &layout))
            continue;
    return rows == PROBED_ROWS || layout.is_grid;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool is_whole(double value) { return value == floor(value); }

/* Whether the rows at hand start with a number of their own: a whole one that hardly repeats, before
 * coordinates that are not whole. */
static bool starts_with_numbers(const input *in) {
    double numbers[ROWS_PROBED_FOR_NUMBERS];
    size_t rows = 0, repeats = 0;
    bool fractions = false;
    for (input ahead = *in; rows < COUNT_OF(numbers) && ahead.at < ahead.lines_end;
         input_finish_line(&ahead)) {
        double point[3];
        ahead.inside_line = true;
        if (!read_field(&ahead, numbers + rows) || !next_field(&ahead) ||
            !read_row(&ahead, (int[]){0, 1, 2}, point))
            continue;
        if (!is_whole(numbers[rows++]))
            return false;
        fractions |= !is_whole(point[0]) || !is_whole(point[1]);
    }
    qsort(numbers, rows, sizeof *numbers, by_value);
    for (size_t r = 1; r < rows; r++)
        repeats += numbers[r] == numbers[r - 1];
    return fractions && rows >= MIN_NUMBERED_ROWS && repeats <= rows / 10;
}

ssk_status table_read(input *in, builder *build) {
    table layout;
    size_t rows = 0, counted = 0; /* what was announced before the last row */
    double last_x = -INFINITY;
    TRY(find_rows(in, &layout));
    bool may_be_numbered = !layout.named_width && layout.width > 3;
    if (may_be_numbered && starts_with_numbers(in)) {
        memcpy(layout.columns, (int[]){1, 2, 3}, sizeof layout.columns);
        may_be_numbered = false;
    }
    build->axes = layout.in_degrees ? AXES_DEGREES : layout.named_width ? AXES_X_Y : AXES_UNNAMED;
    do {
        double point[3];
        int width = read_row(in, layout.columns, point);
        if (!width)
            return input_expected(in, "a coordinate");
        /* Of the scans in one file, only some may have colours. */
        if (rows == counted && layout.announced > counted && !layout.named_width)
            layout.width = width;
        if (width != layout.width)
            return FAIL(SSK_DAMAGED, "line %zu has %d columns, but the first row has %d", in->line, width,
                        layout.width);
        counted = layout.announced;
        TRY(builder_point(build, point));
        may_be_numbered = may_be_numbered && point[0] > last_x && is_whole(point[0]);
        last_x = point[0];
        rows++;
    } while (next_row(in, &layout));
    if (rows < layout.announced)
        return input_cut_short(rows, layout.announced, "points");
    if (may_be_numbered && rows >= MIN_NUMBERED_ROWS)
        return FAIL(SSK_UNSUPPORTED,
                    "its first column seems to number the rows; name the columns x, y and z in a first row");
    return SSK_OK;
}
