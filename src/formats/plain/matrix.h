/* Rows of numbers in a NumPy file or in memory, such as descriptors or labels. Messages name no file. */
#ifndef FORMATS_PLAIN_MATRIX_H
#define FORMATS_PLAIN_MATRIX_H

#include "formats/plain/npy.h"

typedef struct {
    const char *values;
    scalar_type type;
    size_t rows, columns; /* an array of one dimension is one row */
    bool by_column;
    ssk_buffer mapping; /* of a file */
} number_matrix;

/* `matrix` needs matrix_close() even after a failure. */
ssk_status matrix_open(const char *path, number_matrix *matrix);
void matrix_close(number_matrix *matrix);
/* These borrow the values. */
number_matrix matrix_of_floats(const float *values, size_t rows, size_t columns);
number_matrix matrix_of_integers(const int64_t *values, size_t count);

/* Makes one row of a matrix that has one column. */
void matrix_lay_flat(number_matrix *matrix);

double matrix_value(const number_matrix *matrix, size_t row, size_t column);
double matrix_row_length(const number_matrix *matrix, size_t row);
/* The row at unit length. One that has it already keeps its bits. */
ssk_status matrix_unit_row(const number_matrix *matrix, size_t row, float *unit);

#endif
