/* STL, as text or binary. Stored normals are ignored, and equal corners are not merged. */
#include "base/memory.h"
#include "formats/formats.h"

#include <stdio.h>
#include <string.h>

enum { COUNT_AT = 80, HEADER_SIZE = 84, RECORD_SIZE = 50, POINT_SIZE = 12 };
enum { SMALLEST_SOLID = HEADER_SIZE + 4 * RECORD_SIZE };

static ssk_status add_record(const char *record, builder *build) {
    for (size_t c = 1; c <= 3; c++) {
        double point[3];
        scalar_decode_point(record + c * POINT_SIZE, (scalar_type){SCALAR_REAL, 4, false}, point);
        TRY(builder_vertex(build, point));
    }
    TRY(builder_triangle(build, 0, 1, 2));
    return builder_end_part(build);
}

static bool is_padding(const char *record) { return memcmp(record, record + 1, RECORD_SIZE - 1) == 0; }

/* What follows the announced triangles may be padding, a closing remark, or more triangles. */
static ssk_status read_surplus(input *in, builder *build) {
    size_t size = input_bytes_left(in);
    if (size % RECORD_SIZE && size < SMALLEST_SOLID)
        return SSK_OK;
    for (const char *record; (record = input_take(in, RECORD_SIZE));) {
        if (is_padding(record))
            continue;
        if (size % RECORD_SIZE)
            return input_surplus();
        builder_doubt(build, input_surplus());
        TRY(add_record(record, build));
    }
    return SSK_OK;
}

static ssk_status read_binary(input *in, size_t announced, builder *build) {
    size_t held = (in->size - HEADER_SIZE) / RECORD_SIZE;
    bool whole_records = (in->size - HEADER_SIZE) % RECORD_SIZE == 0;
    /* A writer that streams cannot go back to fill in the count. */
    if (!announced && !whole_records)
        return FAIL(SSK_DAMAGED, "cut short in triangle %zu", held + 1);
    if (held < announced) {
        /* Any file can be taken for a binary STL, so the count, which is four of its bytes, is not told. */
        ssk_status failure =
            FAIL(SSK_DAMAGED, "cut short: it holds %zu triangles, fewer than its header announces", held);
        if (!whole_records)
            return failure;
        builder_doubt(build, failure);
    }
    input_skip(in, HEADER_SIZE);
    const char *record;
    for (size_t t = 0; (!announced || t < announced) && (record = input_take(in, RECORD_SIZE)); t++)
        if (announced || !is_padding(record))
            TRY(add_record(record, build));
    return read_surplus(in, build);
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
    size_t corners = 0;
    for (; next_word(in) && input_word(in, "vertex"); corners++) {
        double point[3];
        TRY(input_point(in, point));
        TRY(builder_vertex(build, point));
        TRY(builder_corner(build, corners));
    }
    if (corners < 3)
        return input_expected(in, "vertex");
    TRY(expect(in, "endloop"));
    TRY(expect(in, "endfacet"));
    TRY(builder_end_face(build));
    return builder_end_part(build);
}

/* A name runs to the line's end, unless the whole file is one line. */
static void read_name(input *in, char name[SHAPE_NAME_SIZE + 4]) {
    input_skip_blanks(in);
    const char *start = in->at;
    for (; !is_line_end(*in->at); in->at++) {
        input ahead = {.at = in->at};
        if ((*in->at | 32) == 'f' && input_word(&ahead, "facet") && input_word(&ahead, "normal"))
            break;
    }
    snprintf(name, SHAPE_NAME_SIZE + 4, "%.*s", (int)(in->at - start), start);
}

static ssk_status read_solid(input *in, builder *build) {
    char name[SHAPE_NAME_SIZE + 4]; /* with room for the whole of a letter that will be cut off */
    uint32_t part = SHAPE_NEW_PART;
    if (!input_prefix(in, "solid"))
        return input_expected(in, "solid");
    read_name(in, name);
    TRY(builder_begin_placing(build));
    while (next_word(in) && input_word(in, "facet"))
        TRY(read_facet(in, build));
    /* Without this line, only the faces can show that the file is whole. */
    if (!in->inside_line)
        builder_doubt(build, input_expected(in, "facet or endsolid"));
    else if (!input_prefix(in, "end") || !input_prefix(in, "solid"))
        return input_expected(in, "facet or endsolid");
    input_finish_line(in);
    return builder_end_placing(build, &part, name);
}

static ssk_status read_text(input *in, builder *build) {
    TRY(input_begin_text(in));
    input_allow_padding(in);
    while (next_word(in))
        TRY(read_solid(in, build));
    /* One solid is no structure: it may be a whole plate. */
    if (build->made.part_count == 1)
        build->made.part_count = build->made.placing_count = 0;
    return SSK_OK;
}

bool stl_fits_binary(input *in) {
    const char *start = input_peek(in, HEADER_SIZE);
    return start && in->size == HEADER_SIZE + scalar_word(start + COUNT_AT) * RECORD_SIZE;
}

ssk_status stl_read(input *in, builder *build) {
    const char *start = input_peek(in, HEADER_SIZE);
    if (!start)
        return read_text(in, build);
    size_t announced = scalar_word(start + COUNT_AT);
    if (stl_fits_binary(in))
        return read_binary(in, announced, build);
    /* Binary files may start with "solid" too, but text has no zero bytes before its end. */
    size_t probed = MIN((size_t)(in->end - start), 1024) - COUNT_AT;
    bool text = input_is_utf16(in) || !memchr(start + COUNT_AT, 0, probed) ||
                memmem(start + COUNT_AT, probed, "endfacet", strlen("endfacet"));
    return text ? read_text(in, build) : read_binary(in, announced, build);
}
