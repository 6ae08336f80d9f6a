/* A file as a stream of lines, words and numbers, or of bytes. Messages do not name the file. */
#ifndef FORMATS_INPUT_H
#define FORMATS_INPUT_H

#include "formats/origin.h"

#include <stdbool.h>

enum { INPUT_MAX_LINE = 256 << 10 };
enum { MARK_POINT = 1, MARK_COMMA = 2 };

/* Whole lines lie between `at` and `lines_end`, so a scan stops at a line's end with no other check. */
typedef struct {
    char *at, *lines_end, *end, *buffer;
    size_t size, unread, line;
    const char *path;
    byte_stream *source;
    const file_origin *from; /* NULL for a member of a package */
    bool is_whole_file;      /* as `from` gives it */
    bool is_verified;        /* by unpacking all of it for input_open_seekable() */
    struct wide_text *wide;  /* NULL unless the file is UTF-16 */
    bool inside_line, may_be_padded;
    bool recognised; /* as its format; until then, no message may quote the file */
    char separator;  /* ends a number as a blank does; '\n' when there is none */
    unsigned marks;  /* the decimal marks seen so far */
    /* These end the stream early, and input_close() reports them. */
    bool line_too_long;
    ssk_status failure;
    char *cause;
} input;

/* A plain file. The message of a failure to open does name it. */
ssk_status input_open(input *in, const char *path);
ssk_status input_open_from(input *in, const file_origin *from, const char *path);
/* Takes over `source`, in any case. */
ssk_status input_begin(input *in, byte_stream *source, const char *path);
/* A checksum comes at a packed file's end. Unless `status` is a failure, this reads on to there. */
ssk_status input_verify(input *in, ssk_status status);
/* Passes on `status`, unless the stream itself has failed. */
ssk_status input_close(input *in, ssk_status status);

/* For a reader that seeks or maps: the whole file, or one that it names. The caller closes the descriptor. */
ssk_status input_open_seekable(input *in, int *descriptor, size_t *size);
ssk_status input_open_companion(input *in, const char *relative, int *descriptor, size_t *size);

static inline size_t input_bytes_left(const input *in) { return (size_t)(in->end - in->at) + in->unread; }

/* The next `count` bytes, at most INPUT_MAX_LINE, or NULL where the file has fewer. */
const char *input_peek(input *in, size_t count);
bool input_skip(input *in, size_t count);
/* Takes `count` bytes, or as many as are left, and returns how many. */
size_t input_copy(input *in, void *bytes, size_t count);
/* Steps over zeros and line ends, which writers add to binary data. Returns whether that was all. */
bool input_only_padding(input *in);

static inline const char *input_take(input *in, size_t count) {
    const char *bytes = (size_t)(in->end - in->at) >= count ? in->at : input_peek(in, count);
    in->at += bytes ? count : 0;
    return bytes;
}

bool input_starts_with(input *in, const char *text);
bool input_is_utf16(input *in);

/* Steps over a byte-order mark, and from there on gives UTF-16 as UTF-8. */
ssk_status input_begin_text(input *in);
/* Says that all the rest is text, so that a few zero bytes at its end count as line ends. */
void input_allow_padding(input *in);
/* Leaves the current line, and stops just after its end. */
void input_finish_line(input *in);
/* Moves to the first word of the next line that is neither blank nor a comment. */
bool input_next_line(input *in);

static inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
static inline bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }
static inline bool ends_word(char c) { return (unsigned char)c <= ' ' || c == '#'; }

static inline void input_skip_blanks(input *in) {
    char *p = in->at;
    while (*p == ' ' || *p == '\t')
        p++;
    in->at = p;
}

static inline void input_skip_word(input *in) {
    char *p = in->at;
    while (!ends_word(*p))
        p++;
    in->at = p;
}

static inline bool input_line_is_over(input *in) {
    input_skip_blanks(in);
    return is_line_end(*in->at) || *in->at == '#';
}

/* These consume nothing but blanks when they fail. `text` is lower case, and matches any case. */
bool input_prefix(input *in, const char *text);
bool input_word(input *in, const char *text);
/* Takes a decimal comma too, unless that is the separator. */
bool input_number(input *in, double *value);

/* Stops at the first character that is not a digit. */
static inline bool input_digits(input *in, size_t *value) {
    input_skip_blanks(in);
    char *p = in->at;
    size_t sum = 0;
    for (; is_digit(*p); p++)
        sum = sum * 10 + (size_t)(*p - '0');
    if (p == in->at || p - in->at > 18)
        return false;
    in->at = p;
    *value = sum;
    return true;
}

static inline bool input_count(input *in, size_t *value) {
    return input_digits(in, value) && ends_word(*in->at);
}

/* Whether `text` is `count` numbers, with blanks between them. */
bool text_numbers(const char *text, size_t count, double *values);
/* Whether it is one whole number. */
bool text_count(const char *text, size_t *value);

ssk_status input_point(input *in, double point[3]);

/* Gives the line and the column but never the text: the file may be a link to someone's secret. */
ssk_status input_expected(input *in, const char *what);
ssk_status input_cut_short(size_t found, size_t announced, const char *things);
ssk_status input_surplus(void);

#endif
