/* STL, as text or binary. Stored normals are ignored, and equal corners are not merged. */
#include "base/memory.h"
#include "shape/read/formats.h"

#include <string.h>

enum { COUNT_AT = 80, HEADER_SIZE = 84, RECORD_SIZE = 50, POINT_SIZE = 12 };

static ssk_status add_corner(builder *build, const double point[3]) {
    TRY(builder_corner(build, build->made.vertex_count));
    return builder_vertex(build, point);
}

static ssk_status read_binary(input *in, size_t announced, builder *build) {
    size_t held = (in->size - HEADER_SIZE) / RECORD_SIZE;
    /* A writer that streams cannot go back to fill in the count. */
    if (!announced && (in->size - HEADER_SIZE) % RECORD_SIZE)
        return FAIL(SSK_DAMAGED, "cut short in triangle %zu", held + 1);
    if (announced && announced != held)
        return held < announced ? input_cut_short(held, announced, "triangles") : input_surplus();
    input_skip(in, HEADER_SIZE);
    for (const char *record; (record = input_take(in, RECORD_SIZE));) {
        for (size_t c = 1; c <= 3; c++) {
            double point[3];
            scalar_decode_point(record + c * POINT_SIZE, (scalar_type){SCALAR_REAL, 4, false}, point);
            TRY(add_corner(build, point));
        }
        TRY(builder_end_face(build));
    }
    return SSK_OK;
}

static bool next_word(input *in) {
    return (in->inside_line && !input_line_is_over(in)) || input_next_line(in);
}

static ssk_status expect(input *in, const char *word) {
    return next_word(in) && input_word(in, word) ? SSK_OK : input_expected(in, word);
}

static ssk_status read_facet(input *in, builder *build) {
    /* The normal may be missing, or spelled in any way. */
    for (int skipped = 0; next_word(in) && !input_word(in, "outer"); skipped++) {
        if (skipped == 4)
            return input_expected(in, "outer loop");
        input_skip_word(in);
    }
    TRY(expect(in, "loop"));
    size_t first = build->made.vertex_count;
    while (next_word(in) && input_word(in, "vertex")) {
        double point[3];
        TRY(input_point(in, point));
        TRY(add_corner(build, point));
    }
    if (build->made.vertex_count < first + 3)
        return input_expected(in, "vertex");
    TRY(expect(in, "endloop"));
    TRY(expect(in, "endfacet"));
    return builder_end_face(build);
}

/* A name runs to the line's end, unless the whole file is one line. */
static void skip_name(input *in) {
    for (; !input_line_is_over(in); in->at++) {
        input ahead = {.at = in->at};
        if (input_word(&ahead, "facet") && input_word(&ahead, "normal"))
            return;
    }
}

static ssk_status read_text(input *in, builder *build) {
    TRY(input_begin_text(in));
    while (next_word(in)) {
        if (!input_prefix(in, "solid"))
            return input_expected(in, "solid");
        skip_name(in);
        while (next_word(in) && input_word(in, "facet"))
            TRY(read_facet(in, build));
        /* Without this line, nothing shows that the file is whole. */
        if (!in->inside_line || !input_prefix(in, "end") || !input_prefix(in, "solid"))
            return input_expected(in, "facet or endsolid");
        input_finish_line(in);
    }
    return SSK_OK;
}

ssk_status stl_read(input *in, builder *build) {
    const char *start = input_peek(in, HEADER_SIZE);
    if (!start)
        return read_text(in, build);
    size_t announced = (size_t)scalar_decode(start + COUNT_AT, (scalar_type){SCALAR_UNSIGNED, 4, false});
    if (in->size == HEADER_SIZE + announced * RECORD_SIZE)
        return read_binary(in, announced, build);
    /* Binary files may start with "solid" too, but text has no zero bytes. */
    size_t probed = MIN((size_t)(in->end - start), 1024) - COUNT_AT;
    bool text = input_is_utf16(in) || !memchr(start + COUNT_AT, 0, probed);
    return text ? read_text(in, build) : read_binary(in, announced, build);
}
