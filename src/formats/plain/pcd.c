/* The Point Cloud Library's PCD: text, binary or compressed. */
#include "base/memory.h"
#include "formats/formats.h"

#ifdef HAVE_LZF
#include <lzf.h>
#endif

enum { MAX_FIELDS = 256, MAX_UNPACKED = 1 << 30, LZF_BEST_RATIO = 88 };
enum { NO_AXIS = 3, PADDING };

typedef struct {
    int axis;
    size_t count;
    scalar_type type;
} field;

typedef struct {
    field fields[MAX_FIELDS];
    size_t field_count, width, height, points;
} pcd_header;

static ssk_status read_names(input *in, pcd_header *header) {
    for (header->field_count = 0; !input_line_is_over(in); input_skip_word(in)) {
        if (header->field_count == MAX_FIELDS)
            return FAIL(SSK_UNSUPPORTED, "more than the limit of %d fields", MAX_FIELDS);
        if (ends_word(*in->at))
            return input_expected(in, "a field's name");
        int axis = input_word(in, "x")   ? 0
                   : input_word(in, "y") ? 1
                   : input_word(in, "z") ? 2
                   : input_word(in, "_") ? PADDING
                                         : NO_AXIS;
        header->fields[header->field_count++] =
            (field){.axis = axis, .count = 1, .type = {.kind = SCALAR_REAL, .size = 4}};
    }
    return SSK_OK;
}

static bool read_size(input *in, field *target) {
    size_t size = 0;
    bool read = input_count(in, &size);
    target->type.size = (unsigned)size;
    return read && (size == 1 || size == 2 || size == 4 || size == 8);
}

static bool read_type(input *in, field *target) {
    target->type.kind = input_word(in, "i")   ? SCALAR_SIGNED
                        : input_word(in, "u") ? SCALAR_UNSIGNED
                                              : SCALAR_REAL;
    return target->type.kind != SCALAR_REAL || input_word(in, "f");
}

static bool read_count(input *in, field *target) {
    return input_count(in, &target->count) && target->count <= INPUT_MAX_LINE;
}

static ssk_status read_each(input *in, pcd_header *header, bool (*read)(input *in, field *target)) {
    for (size_t f = 0; f < header->field_count; f++)
        if (!read(in, header->fields + f))
            return input_expected(in, "a value for each field");
    return SSK_OK;
}

static ssk_status read_total(input *in, size_t *total) {
    return input_count(in, total) && *total <= UINT32_MAX ? SSK_OK : input_expected(in, "a count");
}

static ssk_status check_axes(const pcd_header *header) {
    int found[PADDING + 1] = {0};
    for (const field *f = header->fields; f < header->fields + header->field_count; f++)
        found[f->axis] += f->count == 1 && (f->type.kind != SCALAR_REAL || f->type.size >= 4) ? 1 : 2;
    return found[0] == 1 && found[1] == 1 && found[2] == 1
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED, "its points lack the fields x, y and z");
}

/* Stops after the word DATA. */
static ssk_status read_header(input *in, pcd_header *header) {
    TRY(input_begin_text(in));
    while (input_next_line(in)) {
        if (input_word(in, "data")) {
            header->points = header->points ? header->points : header->width * header->height;
            return check_axes(header);
        }
        if (input_word(in, "version") || input_word(in, "viewpoint"))
            continue;
        TRY(input_word(in, "fields") || input_word(in, "columns") ? read_names(in, header)
            : input_word(in, "size")                              ? read_each(in, header, read_size)
            : input_word(in, "type")                              ? read_each(in, header, read_type)
            : input_word(in, "count")                             ? read_each(in, header, read_count)
            : input_word(in, "width")                             ? read_total(in, &header->width)
            : input_word(in, "height")                            ? read_total(in, &header->height)
            : input_word(in, "points")                            ? read_total(in, &header->points)
                                                                  : input_expected(in, "a PCD header"));
    }
    return input_expected(in, "DATA");
}

static ssk_status read_text(input *in, const pcd_header *header, builder *build) {
    size_t rows = 0;
    input_allow_padding(in);
    for (; input_next_line(in); rows++) {
        double values[PADDING + 1] = {0};
        for (const field *f = header->fields; f < header->fields + header->field_count; f++)
            for (size_t i = 0; i < f->count; i++)
                if (!input_number(in, values + f->axis))
                    return input_expected(in, "a number");
        if (!input_line_is_over(in))
            return input_expected(in, "no more values than the header declares");
        TRY(builder_point(build, values));
    }
    return rows < header->points ? input_cut_short(rows, header->points, "points") : SSK_OK;
}

typedef struct {
    size_t offsets[3], size; /* in a record */
    scalar_type types[3];
} record_layout;

static record_layout lay_out(const pcd_header *header, bool padded) {
    record_layout layout = {0};
    for (const field *f = header->fields; f < header->fields + header->field_count; f++) {
        if (f->axis < NO_AXIS) {
            layout.offsets[f->axis] = layout.size;
            layout.types[f->axis] = f->type;
        }
        layout.size += padded || f->axis != PADDING ? f->count * f->type.size : 0;
    }
    return layout;
}

static ssk_status read_binary(input *in, const pcd_header *header, builder *build) {
    record_layout layout = lay_out(header, true);
    if (layout.size > INPUT_MAX_LINE)
        return FAIL(SSK_UNSUPPORTED, "a point is larger than the limit of %d bytes", INPUT_MAX_LINE);
    for (size_t p = 0; p < header->points; p++) {
        const char *record = input_take(in, layout.size);
        double point[3];
        if (!record)
            return input_cut_short(p, header->points, "points");
        for (int axis = 0; axis < 3; axis++)
            point[axis] = scalar_decode(record + layout.offsets[axis], layout.types[axis]);
        TRY(builder_point(build, point));
    }
    /* PCL pads a file to whole pages. */
    return input_only_padding(in) ? SSK_OK : input_surplus();
}

#ifdef HAVE_LZF
/* Unpacked, each field has all its values together. */
static ssk_status add_columns(const char *columns, size_t count, record_layout layout, builder *build) {
    for (size_t p = 0; p < count; p++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = scalar_decode(columns + layout.offsets[axis] * count + p * layout.types[axis].size,
                                        layout.types[axis]);
        TRY(builder_point(build, point));
    }
    return SSK_OK;
}

static ssk_status read_compressed(input *in, const pcd_header *header, builder *build) {
    record_layout layout = lay_out(header, false);
    const char *sizes = input_take(in, 8);
    if (!sizes || scalar_word(sizes) > input_bytes_left(in))
        return FAIL(SSK_DAMAGED, "cut short: it holds less than its header announces");
    size_t packed_size = scalar_word(sizes), size = scalar_word(sizes + 4);
    if (size != layout.size * header->points || size > packed_size * LZF_BEST_RATIO)
        return FAIL(SSK_DAMAGED, "the size of its compressed points does not match its header");
    if (size > MAX_UNPACKED)
        return FAIL(SSK_UNSUPPORTED, "its points unpack to more than the limit of %d MiB",
                    MAX_UNPACKED >> 20);
    char *packed = memory_aligned(packed_size), *columns = memory_aligned(size);
    ssk_status status = packed && columns ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK && size &&
        (input_copy(in, packed, packed_size) != packed_size ||
         lzf_decompress(packed, (unsigned)packed_size, columns, (unsigned)size) != size))
        status = FAIL(SSK_DAMAGED, "its compressed points are corrupt");
    free(packed);
    if (status == SSK_OK)
        status = add_columns(columns, header->points, layout, build);
    free(columns);
    return status;
}
#else
static ssk_status read_compressed(input *in, const pcd_header *header, builder *build) {
    (void)in, (void)header, (void)build;
    return FAIL(SSK_UNSUPPORTED, "compressed PCD needs liblzf, which this Shapeseek was built without");
}
#endif

ssk_status pcd_read(input *in, builder *build) {
    pcd_header header = {.height = 1};
    TRY(read_header(in, &header));
    if (input_word(in, "ascii"))
        return read_text(in, &header, build);
    bool compressed = input_word(in, "binary_compressed");
    if (in->wide || (!compressed && !input_word(in, "binary")))
        return input_expected(in, "ascii, binary or binary_compressed");
    input_finish_line(in);
    return compressed ? read_compressed(in, &header, build) : read_binary(in, &header, build);
}
