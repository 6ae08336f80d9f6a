/* NumPy arrays of one row a point. */
#include "formats/plain/npy.h"

#include "base/memory.h"
#include "formats/formats.h"

#include <string.h>

/* Room for normals, colours and labels. Wider rows are descriptors or other data. */
enum { MAX_COLUMNS = 15 };

typedef struct {
    scalar_type type;
    bool by_column;
    size_t rows, columns;
} array_header;

/* Leaves `in` at the value of a key in the header's Python dictionary. */
static bool find_value(input *in, char *text, const char *key) {
    char *found = strstr(text, key);
    if (!found)
        return false;
    in->at = found + strlen(key);
    return (input_prefix(in, "'") || input_prefix(in, "\"")) && input_prefix(in, ":");
}

/* Such as '<f4' or '|u1'. */
static scalar_type parse_type(input *in) {
    scalar_type type = {0};
    size_t size = 0;
    if (!input_prefix(in, "'") && !input_prefix(in, "\""))
        return type;
    type.big_endian = input_prefix(in, ">");
    if (!type.big_endian && !input_prefix(in, "<") && !input_prefix(in, "|"))
        return type;
    char kind = *in->at; /* 'U' is text */
    in->at += kind != '\0';
    type.kind = kind == 'f' ? SCALAR_REAL : kind == 'i' ? SCALAR_SIGNED : SCALAR_UNSIGNED;
    if (kind && strchr("fiub", kind) && input_digits(in, &size) &&
        (size == 2 || size == 4 || size == 8 || (size == 1 && kind != 'f')))
        type.size = (unsigned)size;
    return type;
}

static ssk_status parse_dictionary(char *text, npy_header *header) {
    input in = {0};
    if (!find_value(&in, text, "fortran_order"))
        return FAIL(SSK_DAMAGED, "the array's header has no order");
    header->by_column = input_prefix(&in, "true");
    if (!find_value(&in, text, "shape") || !input_prefix(&in, "("))
        return FAIL(SSK_DAMAGED, "the array's header has no shape");
    for (size_t *count = &header->dimensions;
         *count < COUNT_OF(header->sizes) && input_digits(&in, header->sizes + *count); ++*count) {
        input_prefix(&in, "l");
        input_prefix(&in, ",");
    }
    if (!find_value(&in, text, "descr"))
        return FAIL(SSK_DAMAGED, "the array's header has no type");
    header->type = parse_type(&in);
    return SSK_OK;
}

ssk_status npy_read_header(input *in, npy_header *header) {
    *header = (npy_header){0};
    const char *bytes = input_take(in, 8);
    if (!bytes || memcmp(bytes, "\x93NUMPY", 6) != 0)
        return FAIL(SSK_DAMAGED, "not a NumPy array");
    if (bytes[6] < 1 || bytes[6] > 3)
        return FAIL(SSK_UNSUPPORTED, "version %d of NumPy's format is not supported", bytes[6]);
    scalar_type length_type = {SCALAR_UNSIGNED, bytes[6] == 1 ? 2 : 4, false};
    char text[4096] = "";
    size_t length =
        (bytes = input_take(in, length_type.size)) ? (size_t)scalar_decode(bytes, length_type) : 0;
    if (length >= sizeof text)
        return FAIL(SSK_UNSUPPORTED, "the array's header is longer than the limit of %zu bytes",
                    sizeof text - 1);
    if (!bytes || !(bytes = input_take(in, length)))
        return FAIL(SSK_DAMAGED, "cut short in its header");
    return parse_dictionary(memcpy(text, bytes, length), header);
}

bool npy_is_cloud(const npy_header *header) {
    size_t count = header->dimensions;
    bool batch_of_one = count == 3 && header->sizes[0] == 1;
    return (count == 2 || batch_of_one) && header->sizes[count - 1] >= 3 &&
           header->sizes[count - 1] <= MAX_COLUMNS;
}

static ssk_status read_header(input *in, array_header *cloud) {
    npy_header header;
    TRY(npy_read_header(in, &header));
    if (!npy_is_cloud(&header))
        return FAIL(SSK_UNSUPPORTED, "not a cloud: the array must have one row a point, and 3 to %d columns",
                    MAX_COLUMNS);
    if (header.type.kind != SCALAR_REAL || header.type.size < 4)
        return FAIL(SSK_UNSUPPORTED, "the array's type is neither float32 nor float64");
    const size_t *end = header.sizes + header.dimensions;
    *cloud = (array_header){header.type, header.by_column, .rows = end[-2], .columns = end[-1]};
    return SSK_OK;
}

bool npy_holds_points(input *in) {
    npy_header header;
    /* An array of a cloud's form counts whatever its type, so that the user hears why it is left out. */
    return npy_read_header(in, &header) == SSK_OK && npy_is_cloud(&header);
}

static ssk_status read_columns(input *in, const array_header *header, double (*points)[3], builder *build) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t row = 0; row < header->rows; row++) {
            const char *bytes = input_take(in, header->type.size);
            if (!bytes)
                return input_cut_short(row, header->rows, "points");
            points[row][axis] = scalar_decode(bytes, header->type);
        }
    for (size_t row = 0; row < header->rows; row++)
        TRY(builder_point(build, points[row]));
    return SSK_OK;
}

ssk_status npy_read(input *in, builder *build) {
    array_header header = {0};
    TRY(read_header(in, &header));
    size_t row_size = header.columns * header.type.size, held = input_bytes_left(in) / row_size;
    if (held != header.rows)
        return held < header.rows ? input_cut_short(held, header.rows, "points") : input_surplus();
    if (header.by_column) {
        double(*points)[3] = memory_zeroed(header.rows, sizeof *points);
        ssk_status status = points ? read_columns(in, &header, points, build) : SSK_NO_MEMORY;
        free(points);
        return status;
    }
    for (const char *bytes; (bytes = input_take(in, row_size));) {
        double point[3];
        scalar_decode_point(bytes, header.type, point);
        TRY(builder_point(build, point));
    }
    return SSK_OK;
}
