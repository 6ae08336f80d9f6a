#include "formats/plain/matrix.h"

#include "base/file.h"
#include "base/half.h"
#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

static const bool IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
static const double ROUNDING = 1e-5; /* of the length of a unit vector of floats */

/* Dimensions of one, as a batch of one has, do not count. */
static ssk_status take_form(const npy_header *header, size_t bytes, number_matrix *matrix) {
    size_t sizes[COUNT_OF(header->sizes)] = {1, 1}, count = 0;
    for (size_t i = 0; i < header->dimensions; i++)
        if (header->sizes[i] != 1 || header->dimensions <= 2)
            sizes[count++] = header->sizes[i];
    if (count > 2)
        return FAIL(SSK_UNSUPPORTED, "the array has more than two dimensions");
    if (!header->type.size)
        return FAIL(SSK_UNSUPPORTED, "the array holds neither real nor whole numbers");
    matrix->type = header->type;
    matrix->by_column = header->by_column;
    matrix->rows = count == 2 ? sizes[0] : 1;
    matrix->columns = sizes[count == 2];
    if (!matrix->rows || !matrix->columns)
        return FAIL(SSK_DAMAGED, "the array is empty");
    size_t held = bytes / header->type.size / matrix->columns;
    if (held < matrix->rows)
        return input_cut_short(held, matrix->rows, "rows");
    return bytes == matrix->rows * matrix->columns * header->type.size ? SSK_OK : input_surplus();
}

static ssk_status map_values(input *in, number_matrix *matrix) {
    npy_header header;
    int descriptor;
    size_t size;
    TRY(npy_read_header(in, &header));
    size_t bytes = input_bytes_left(in);
    TRY(take_form(&header, bytes, matrix));
    TRY(input_open_seekable(in, &descriptor, &size));
    void *start = size == in->size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    close(descriptor);
    if (!start)
        return FAIL(SSK_IO, "changed while it was being read");
    if (start == MAP_FAILED)
        return FAIL(SSK_NO_MEMORY, "cannot be mapped into memory");
    matrix->mapping = (ssk_buffer){start, size};
    matrix->values = (const char *)start + size - bytes;
    return SSK_OK;
}

ssk_status matrix_open(const char *path, number_matrix *matrix) {
    input in;
    *matrix = (number_matrix){0};
    TRY(input_open_from(&in, &plain_files, path));
    return input_close(&in, map_values(&in, matrix));
}

void matrix_close(number_matrix *matrix) {
    if (matrix->mapping.bytes)
        munmap(matrix->mapping.bytes, matrix->mapping.size);
    *matrix = (number_matrix){0};
}

number_matrix matrix_of_floats(const float *values, size_t rows, size_t columns) {
    return (number_matrix){.values = (const char *)values,
                           .type = {SCALAR_REAL, sizeof *values, IS_BIG_ENDIAN},
                           .rows = rows,
                           .columns = columns};
}

number_matrix matrix_of_integers(const int64_t *values, size_t count) {
    return (number_matrix){.values = (const char *)values,
                           .type = {SCALAR_SIGNED, sizeof *values, IS_BIG_ENDIAN},
                           .rows = 1,
                           .columns = count};
}

void matrix_lay_flat(number_matrix *matrix) {
    if (matrix->columns == 1) {
        matrix->columns = matrix->rows;
        matrix->rows = 1;
    }
}

double matrix_value(const number_matrix *matrix, size_t row, size_t column) {
    size_t place = matrix->by_column ? column * matrix->rows + row : row * matrix->columns + column;
    const char *bytes = matrix->values + place * matrix->type.size;
    if (matrix->type.kind != SCALAR_REAL || matrix->type.size != 2)
        return scalar_decode(bytes, matrix->type);
    return float_of_half(
        (uint16_t)scalar_decode(bytes, (scalar_type){SCALAR_UNSIGNED, 2, matrix->type.big_endian}));
}

double matrix_row_length(const number_matrix *matrix, size_t row) {
    double sum = 0;
    for (size_t column = 0; column < matrix->columns; column++) {
        double value = matrix_value(matrix, row, column);
        sum += value * value;
    }
    return sqrt(sum);
}

ssk_status matrix_unit_row(const number_matrix *matrix, size_t row, float *unit) {
    double length = matrix_row_length(matrix, row);
    if (!isfinite(length) || length == 0)
        return FAIL(SSK_DAMAGED, length == 0 ? "is all zeros" : "has a number that is not finite");
    double gain = fabs(length - 1) < ROUNDING ? 1 : 1 / length;
    for (size_t column = 0; column < matrix->columns; column++)
        unit[column] = (float)(gain * matrix_value(matrix, row, column));
    return SSK_OK;
}
