/* NumPy arrays of one row a point. */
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

static ssk_status parse_dictionary(char *text, array_header *header) {
    input in = {0};
    if (!find_value(&in, text, "fortran_order"))
        return FAIL(SSK_DAMAGED, "the array's header has no order");
    header->by_column = input_prefix(&in, "true");
    if (!find_value(&in, text, "shape") || !input_prefix(&in, "("))
        return FAIL(SSK_DAMAGED, "the array's header has no shape");
    size_t sizes[4], count = 0;
    for (; count < COUNT_OF(sizes) && input_digits(&in, sizes + count); count++) {
        input_prefix(&in, "l");
        input_prefix(&in, ",");
    }
    bool batch_of_one = count == 3 && sizes[0] == 1;
    if ((count != 2 && !batch_of_one) || sizes[count - 1] < 3 || sizes[count - 1] > MAX_COLUMNS)
        return FAIL(SSK_UNSUPPORTED, "not a cloud: the array must have one row a point, and 3 to %d columns",
                    MAX_COLUMNS);
    header->rows = sizes[count - 2];
    header->columns = sizes[count - 1];
    if (!find_value(&in, text, "descr"))
        return FAIL(SSK_DAMAGED, "the array's header has no type");
    bool quoted = input_prefix(&in, "'") || input_prefix(&in, "\""), big_endian = input_prefix(&in, ">");
    size_t size = 0;
    if (!quoted || !(big_endian || input_prefix(&in, "<")) || !input_prefix(&in, "f") ||
        !input_digits(&in, &size) || (size != 4 && size != 8))
        return FAIL(SSK_UNSUPPORTED, "the array's type is neither float32 nor float64");
    header->type = (scalar_type){SCALAR_REAL, (unsigned)size, big_endian};
    return SSK_OK;
}

static ssk_status read_header(input *in, array_header *header) {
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

bool npy_holds_points(input *in) {
    array_header header = {0};
    /* An array of a cloud's form counts whatever its type, so that the user hears why it is left out. */
    return read_header(in, &header) == SSK_OK || header.columns;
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
