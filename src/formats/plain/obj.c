/* Wavefront OBJ: its vertices and faces. Materials are never opened. */
#include "formats/formats.h"

/* Follows a backslash to the next line. */
static bool follow_statement(input *in) {
    while (!input_line_is_over(in)) {
        if (*in->at != '\\')
            return true;
        in->at++;
        if (!input_line_is_over(in))
            return true;
        if (!input_next_line(in))
            break;
    }
    return false;
}

/* Mostly one blank and then a number follow. */
static inline bool statement_goes_on(input *in) {
    if (*in->at != ' ' || !(is_digit(in->at[1]) || in->at[1] == '-'))
        return !is_line_end(*in->at) && follow_statement(in);
    in->at++;
    return true;
}

static ssk_status read_vertex(input *in, builder *build) {
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        if (!statement_goes_on(in) || !input_number(in, point + axis))
            return input_expected(in, "a coordinate");
    return builder_vertex(build, point);
}

static ssk_status read_face(input *in, builder *build) {
    int count = 0;
    for (; statement_goes_on(in); count += count < 3) {
        char *start = in->at;
        bool relative = *start == '-';
        size_t number, known = build->made.vertex_count;
        in->at += relative;
        if (!input_digits(in, &number) || !(ends_word(*in->at) || *in->at == '/' || *in->at == '\\') ||
            !number || (relative && number > known)) {
            in->at = start;
            return input_expected(in, "the number of a vertex, counted from 1");
        }
        TRY(builder_corner(build, relative ? known - number : number - 1));
        char *rest = in->at;
        while (*rest == '/' || *rest == '-' || is_digit(*rest))
            rest++;
        in->at = rest;
    }
    if (count < 3 && input_bytes_left(in) <= 2)
        return input_expected(in, "a face's third corner");
    return builder_end_face(build);
}

ssk_status obj_read(input *in, builder *build) {
    bool has_lines = false;
    TRY(input_begin_text(in));
    input_allow_padding(in);
    build->axes = AXES_LENGTHS;
    while (input_next_line(in)) {
        char letter = (char)(*in->at | 32);
        if ((letter == 'v' || letter == 'f') && ends_word(in->at[1])) {
            in->at++;
            TRY(letter == 'v' ? read_vertex(in, build) : read_face(in, build));
        } else if (letter < 'a' || letter > 'z' ||
                   ((letter == 'v' || letter == 'f') && (is_digit(in->at[1]) || in->at[1] & 0x80))) {
            return input_expected(in, "an OBJ statement");
        } else if (letter == 's' && input_word(in, "surf")) {
            return FAIL(SSK_UNSUPPORTED, "free-form surfaces are not supported; save it as polygons");
        } else if (letter != 'v') {
            has_lines |= input_word(in, "l") || input_word(in, "curv");
            /* A name may end in a backslash, but only lists of numbers are ever continued. */
            while (has_lines && (letter == 'l' || letter == 'c') && statement_goes_on(in))
                in->at++;
        } else {
            for (input_skip_word(in); statement_goes_on(in); input_skip_word(in))
                in->at++;
        }
    }
    if (has_lines && !build->face_count)
        return FAIL(SSK_UNSUPPORTED, "it holds lines or curves, but no faces");
    return SSK_OK;
}
