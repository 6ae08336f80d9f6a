#include "formats/input.h"

#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <string.h>

/* A longer run of zeros is the unwritten part of a file. */
enum { DOS_END = 0x1a, MAX_PADDING = 1024 };

/* `unread` counts the bytes that wait here too. */
typedef struct wide_text {
    iconv_t converter;
    size_t count;
    char *next, bytes[INPUT_MAX_LINE];
} wide_text;

/* Keeps this thread's message, since the reader will set its own for a file that ends early. */
static size_t stop(input *in, ssk_status failure) {
    in->failure = failure;
    free(in->cause);
    in->cause = text_copy(error_message());
    in->unread = 0;
    return 0;
}

static size_t read_some(input *in, char *bytes, size_t most) {
    size_t got;
    ssk_status status = stream_read(in->source, bytes, most, &got);
    if (status == SSK_OK && !got)
        status = FAIL(SSK_IO, "changed while it was being read");
    return status == SSK_OK ? got : stop(in, status);
}

static size_t read_plain(input *in, char *bytes, size_t room) {
    size_t got = read_some(in, bytes, MIN(in->unread, room));
    in->unread -= got;
    return got;
}

static size_t read_wide(input *in, char *bytes, size_t room) {
    wide_text *wide = in->wide;
    for (char *end = bytes;;) {
        size_t before = wide->count;
        int fault = iconv(wide->converter, &wide->next, &wide->count, &end, &room) == (size_t)-1 ? errno : 0;
        in->unread -= before - wide->count;
        if (end > bytes || fault == E2BIG || !in->unread)
            return (size_t)(end - bytes);
        if (fault == EILSEQ || in->unread == wide->count)
            return stop(in, FAIL(SSK_DAMAGED, "it starts as UTF-16, but is cut short or is not text"));
        wide->next = memmove(wide->bytes, wide->next, wide->count);
        size_t got = read_some(in, wide->bytes + wide->count, MIN(in->unread, INPUT_MAX_LINE) - wide->count);
        if (!got)
            return 0;
        wide->count += got;
    }
}

static void blank_padding(input *in) {
    char *start = in->end;
    while (start > in->at && (!start[-1] || is_line_end(start[-1])))
        start--;
    start = memchr(start, 0, (size_t)(in->end - start));
    if (start && in->end - start <= MAX_PADDING)
        memset(start, '\n', (size_t)(in->end - start));
}

/* Moves what is left to the buffer's start and reads on. A line end always follows the last byte. */
static void refill(input *in) {
    size_t kept = (size_t)(in->end - in->at);
    in->at = memmove(in->buffer, in->at, kept);
    for (size_t got = 1; got && in->unread && kept < INPUT_MAX_LINE; kept += got)
        got = (in->wide ? read_wide : read_plain)(in, in->buffer + kept, INPUT_MAX_LINE - kept);
    in->lines_end = in->end = in->buffer + kept;
    *in->end = '\n';
    if (!in->unread && in->may_be_padded)
        blank_padding(in);
    if (!in->unread)
        return;
    /* The last byte may be the first half of a CRLF. */
    for (in->lines_end--; in->lines_end > in->at && !is_line_end(in->lines_end[-1]);)
        in->lines_end--;
}

ssk_status input_begin(input *in, byte_stream *source, const char *path) {
    *in = (input){
        .path = path, .source = source, .size = source->size, .unread = source->size, .separator = '\n'};
    /* UTF-16 may grow by half as UTF-8. */
    if (!(in->at = in->end = in->buffer = memory_aligned(2 * MIN(in->size, INPUT_MAX_LINE / 2) + 1)))
        return stream_settle(&source, SSK_NO_MEMORY);
    refill(in);
    return SSK_OK;
}

ssk_status input_open_from(input *in, const file_origin *from, const char *path) {
    byte_stream *source;
    TRY(from->open(path, &source));
    TRY(input_begin(in, source, path));
    in->from = from;
    in->is_whole_file = true;
    return SSK_OK;
}

ssk_status input_open(input *in, const char *path) {
    return error_about(path, input_open_from(in, &plain_files, path));
}

ssk_status input_open_seekable(input *in, int *descriptor, size_t *size) {
    *size = in->size;
    if (stream_span(in->source))
        return stream_as_file(in->source, descriptor);
    if (!in->is_whole_file)
        return FAIL(SSK_UNSUPPORTED, "a file of this format and size cannot be read while packed; unpack it");
    TRY(origin_open_whole(in->from, in->path, descriptor, size));
    in->is_verified = true;
    return SSK_OK;
}

ssk_status input_open_companion(input *in, const char *relative, int *descriptor, size_t *size) {
    char found[PATH_MAX];
    if (!in->from)
        return FAIL(SSK_UNSUPPORTED, "refers to another file");
    TRY(origin_find_companion(in->path, relative, found));
    return error_about(found, origin_open_whole(in->from, found, descriptor, size));
}

ssk_status input_verify(input *in, ssk_status status) {
    bool is_unchecked = in->unread && !in->is_verified && !stream_span(in->source);
    return status == SSK_OK && is_unchecked ? stream_drain(in->source) : status;
}

ssk_status input_close(input *in, ssk_status status) {
    stream_close(in->source);
    free(in->buffer);
    if (in->wide)
        iconv_close(in->wide->converter);
    free(in->wide);
    if (in->failure != SSK_OK) {
        error_set("%s", in->cause ? in->cause : "out of memory");
        free(in->cause);
        return in->failure;
    }
    if (in->line_too_long)
        return FAIL(SSK_UNSUPPORTED, "line %zu is longer than the limit of %d bytes", in->line + 1,
                    INPUT_MAX_LINE);
    if (status == SSK_OK && in->marks == (MARK_POINT | MARK_COMMA))
        return FAIL(SSK_DAMAGED, "numbers have both decimal points and commas; save it with points only");
    return status;
}

const char *input_peek(input *in, size_t count) {
    if ((size_t)(in->end - in->at) < count)
        refill(in);
    return (size_t)(in->end - in->at) < count ? NULL : in->at;
}

bool input_skip(input *in, size_t count) {
    for (size_t step; count; count -= step)
        if (!input_take(in, step = MIN(count, INPUT_MAX_LINE)))
            return false;
    return true;
}

size_t input_copy(input *in, void *bytes, size_t count) {
    size_t done = 0;
    for (size_t step; done < count && input_peek(in, 1); done += step, in->at += step)
        memcpy((char *)bytes + done, in->at, step = MIN(count - done, (size_t)(in->end - in->at)));
    return done;
}

bool input_only_padding(input *in) {
    for (const char *byte; (byte = input_peek(in, 1)); in->at++)
        if (*byte && !is_line_end(*byte))
            return false;
    return true;
}

bool input_starts_with(input *in, const char *text) {
    const char *bytes = input_peek(in, strlen(text));
    return bytes && memcmp(bytes, text, strlen(text)) == 0;
}

bool input_is_utf16(input *in) {
    return input_starts_with(in, "\xff\xfe") || input_starts_with(in, "\xfe\xff");
}

static ssk_status begin_wide_text(input *in) {
    wide_text *wide = memory_aligned(sizeof *wide);
    if (!wide)
        return SSK_NO_MEMORY;
    wide->converter = iconv_open("UTF-8", *in->at == '\xff' ? "UTF-16LE" : "UTF-16BE");
    if ((intptr_t)wide->converter == -1) {
        free(wide);
        return FAIL(SSK_UNSUPPORTED, "this system cannot convert UTF-16; save it as UTF-8");
    }
    wide->count = (size_t)(in->end - in->at);
    wide->next = memcpy(wide->bytes, in->at, wide->count);
    in->unread += wide->count;
    in->at = in->end;
    in->wide = wide;
    refill(in);
    return SSK_OK;
}

ssk_status input_begin_text(input *in) {
    if (input_is_utf16(in))
        TRY(begin_wide_text(in));
    if (input_starts_with(in, "\xef\xbb\xbf"))
        in->at += 3;
    return SSK_OK;
}

void input_allow_padding(input *in) {
    in->may_be_padded = true;
    if (!in->unread)
        blank_padding(in);
}

void input_finish_line(input *in) {
    if (!in->inside_line)
        return;
    char *p = in->at;
    while (!is_line_end(*p))
        p++;
    p += p[0] == '\r' && p[1] == '\n' ? 2 : 1;
    in->at = MIN(p, in->end);
    in->inside_line = false;
}

/* A spreadsheet's error value stands where a number should, and is no comment. */
static bool is_cell_error(char *text) {
    static const char *const errors[] = {"#ref!", "#value!", "#div/0!", "#num!", "#name?", "#null!", "#n/a"};
    for (size_t i = 0; *text == '#' && i < COUNT_OF(errors); i++)
        if (input_prefix(&(input){.at = text}, errors[i]))
            return true;
    return false;
}

bool input_next_line(input *in) {
    do {
        input_finish_line(in);
        if (in->at >= in->lines_end) {
            refill(in);
            if (in->at == in->lines_end) {
                in->line_too_long = in->unread > 0;
                return false;
            }
        }
        in->line++;
        in->inside_line = true;
    } while ((input_line_is_over(in) && !is_cell_error(in->at)) || *in->at == DOS_END);
    return true;
}

bool input_prefix(input *in, const char *text) {
    input_skip_blanks(in);
    char *p = in->at;
    for (; *text; text++, p++)
        if (c_tolower(*p) != *text)
            return false;
    in->at = p;
    return true;
}

bool input_word(input *in, const char *text) {
    if (!input_prefix(in, text))
        return false;
    if (ends_word(*in->at))
        return true;
    in->at -= strlen(text);
    return false;
}

static double times_power_of_ten(double value, int exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; exponent > 22; exponent -= 22)
        value *= 1e22;
    for (; exponent < -22; exponent += 22)
        value /= 1e22;
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

static char *read_exponent(char *p, int *exponent) {
    char *digit = p + 1 + (p[1] == '-' || p[1] == '+');
    if (!is_digit(*digit))
        return p;
    int value = 0;
    for (; is_digit(*digit); digit++)
        value = MIN(value * 10 + (*digit - '0'), 9999);
    *exponent += p[1] == '-' ? -value : value;
    return digit;
}

/* The spellings of what is not finite, after any sign. Old Windows programs write "1.#INF" or "1.#IND", and
 * pad or round its letters as if they were digits. */
static char *read_not_finite(input *in, char *p) {
    input rest = {.at = p};
    if (ends_word(*p) ||
        !(input_prefix(&rest, "nan") || input_prefix(&rest, "infinity") || input_prefix(&rest, "inf") ||
          input_prefix(&rest, "1.#") || input_prefix(&rest, "1,#") || input_prefix(&rest, "1.$")))
        return NULL;
    if (*p == '1' || *rest.at == '(')
        while (c_isalpha(*rest.at) || is_digit(*rest.at) || (*rest.at && strchr("()+-", *rest.at)))
            rest.at++;
    return ends_word(*rest.at) || *rest.at == in->separator ? rest.at : NULL;
}

bool input_number(input *in, double *value) {
    const int64_t full = 100000000000000000; /* further digits are beyond a double */
    input_skip_blanks(in);
    bool negative = *in->at == '-';
    char *first = in->at + (negative | (*in->at == '+')), *p = first;
    int64_t digits = 0;
    int exponent = 0;
    unsigned mark = 0;
    for (; is_digit(*p); p++)
        if (digits < full)
            digits = digits * 10 + (*p - '0');
        else
            exponent++;
    if (*p == '.' || (*p == ',' && in->separator != ',' && is_digit(p[1]))) {
        mark = *p == '.' ? MARK_POINT : MARK_COMMA;
        for (p++; is_digit(*p) && digits < full; p++, exponent--)
            digits = digits * 10 + (*p - '0');
        while (is_digit(*p))
            p++;
    }
    bool old_windows =
        mark ? (*p == '#' || *p == '$') && p[-1] == '.' : *p == ',' && p[1] == '#' && in->separator != ',';
    if (p - first == (mark != 0) || old_windows) {
        mark = 0;
        if (!(p = read_not_finite(in, first)))
            return false;
        *value = NAN;
    } else {
        if ((*p | 32) == 'e')
            p = read_exponent(p, &exponent);
        if (!ends_word(*p) && *p != in->separator)
            return false;
        *value = times_power_of_ten((double)(negative ? -digits : digits), exponent);
    }
    in->marks |= mark;
    in->at = p;
    return true;
}

bool text_numbers(const char *text, size_t count, double *values) {
    input in = {.at = (char *)text, .separator = '\n'};
    for (size_t i = 0; i < count; i++)
        if (!input_number(&in, values + i))
            return false;
    input_skip_blanks(&in);
    return !*in.at;
}

bool text_count(const char *text, size_t *value) {
    input in = {.at = (char *)text};
    return input_digits(&in, value) && (input_skip_blanks(&in), !*in.at);
}

ssk_status input_point(input *in, double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (!input_number(in, point + axis))
            return input_expected(in, "a coordinate");
    return SSK_OK;
}

ssk_status input_expected(input *in, const char *what) {
    if (!in->inside_line || (input_line_is_over(in) && *in->at != '#'))
        return FAIL(SSK_DAMAGED, "line %zu: expected %s, but %s", in->line, what,
                    input_bytes_left(in) ? "the line ends" : "the file is cut short");
    if (is_cell_error(in->at))
        return FAIL(SSK_DAMAGED, "line %zu: expected %s, found a spreadsheet's error value", in->line, what);
    const char *start = in->at;
    while (start > in->buffer && !is_line_end(start[-1]))
        start--;
    return FAIL(SSK_DAMAGED, "line %zu: expected %s at column %td", in->line, what, in->at - start + 1);
}

ssk_status input_cut_short(size_t found, size_t announced, const char *things) {
    return FAIL(SSK_DAMAGED, "cut short: it holds %zu of the %zu %s that its header announces", found,
                announced, things);
}

ssk_status input_surplus(void) { return FAIL(SSK_DAMAGED, "it holds more than its header announces"); }
