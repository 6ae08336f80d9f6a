/* Geomview's OFF, with the prefixes that add columns to a vertex. */
#include "formats/formats.h"

static ssk_status read_header(input *in, size_t *vertices, size_t *faces, size_t *edges) {
    TRY(input_begin_text(in));
    input_allow_padding(in);
    if (!input_next_line(in))
        return input_expected(in, "OFF");
    if (input_prefix(in, "4off"))
        return FAIL(SSK_UNSUPPORTED, "four-dimensional OFF is not supported");
    if (!is_digit(*in->at)) {
        input_prefix(in, "st");
        input_prefix(in, "c");
        input_prefix(in, "n");
        input_prefix(in, "c");
        /* ModelNet glues the counts to the keyword. */
        if (!input_prefix(in, "off"))
            return input_expected(in, "OFF");
        if (input_word(in, "binary"))
            return FAIL(SSK_UNSUPPORTED, "binary OFF is not supported; save it as text");
        if (input_line_is_over(in) && !input_next_line(in))
            return input_expected(in, "the counts of vertices and faces");
    }
    if (!input_count(in, vertices) || !input_count(in, faces) ||
        (!input_line_is_over(in) && !input_count(in, edges)))
        return input_expected(in, "the counts of vertices and faces");
    return SSK_OK;
}

static ssk_status read_face(input *in, builder *build) {
    size_t count, corners[3];
    if (!input_count(in, &count) || !count)
        return input_expected(in, "a face's count of corners");
    for (size_t c = 0; c < count; c++) {
        if (!input_count(in, corners + c % 3))
            return input_expected(in, "a vertex number");
        if (count != 3)
            TRY(builder_corner(build, corners[c % 3]));
    }
    return count == 3 ? builder_triangle(build, corners[0], corners[1], corners[2]) : builder_end_face(build);
}

static bool is_edge(const input *in) {
    input line = *in;
    size_t from, to;
    return input_count(&line, &from) && input_count(&line, &to) && input_line_is_over(&line);
}

/* Without the keyword, any file that starts with two numbers gets this far, and they may be a secret. */
static ssk_status cut_short(size_t found, size_t announced, const char *things) {
    return found ? input_cut_short(found, announced, things)
                 : FAIL(SSK_DAMAGED, "cut short: it holds none of the %s that its header announces", things);
}

ssk_status off_read(input *in, builder *build) {
    size_t vertices = 0, faces = 0, edges = 0, found = 0;
    build->axes = AXES_LENGTHS;
    TRY(read_header(in, &vertices, &faces, &edges));
    for (size_t v = 0; v < vertices; v++) {
        double point[3];
        if (!input_next_line(in))
            return cut_short(v, vertices, "vertices");
        TRY(input_point(in, point));
        TRY((faces ? builder_vertex : builder_point)(build, point));
    }
    for (; found < faces && input_next_line(in); found++)
        TRY(read_face(in, build));
    if (found < faces)
        builder_doubt(build, cut_short(found, faces, "faces"));
    /* A few writers list the edges too. Anything else here means that a count is too low. */
    while (input_next_line(in)) {
        if (edges && is_edge(in))
            continue;
        if (read_face(in, build) != SSK_OK)
            return input_surplus();
        builder_doubt(build, input_surplus());
    }
    return SSK_OK;
}
