/* Searching with a descriptor that the caller holds, in memory or in a NumPy file. */
#include "api/vector_query.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/paths.h"
#include "encode/encoder.h"
#include "formats/plain/matrix.h"
#include "index/handle.h"
#include "shapeseek/descriptors.h"

#include <math.h>

/* Leaves in `unit`, which the caller frees, a descriptor that suits `model`. */
static ssk_status take_row(const ssk_model *model, const number_matrix *matrix, size_t row, float **unit) {
    size_t width = (size_t)model_width(model->model);
    if (matrix->columns != width)
        return FAIL(SSK_UNSUPPORTED, "has %zu numbers, but a descriptor of the index's model has %zu",
                    matrix->columns, width);
    return (*unit = NEW(float, width)) ? matrix_unit_row(matrix, row, *unit) : SSK_NO_MEMORY;
}

static ssk_status search_row(ssk_index *index, const char *name, const number_matrix *matrix, size_t row,
                             ssk_query query, size_t count, ssk_results *results) {
    float *unit = NULL;
    if (!(query.model = index_model(index))) {
        TRY(index_load_model(index)); /* says why */
        query.model = index_model(index);
    }
    ssk_status status = error_about(name, take_row(query.model, matrix, row, &unit));
    query.descriptor = unit;
    if (status == SSK_OK)
        status = ssk_search_query(index, &query, count, results);
    free(unit);
    return status;
}

ssk_status ssk_search_vector(ssk_index *index, const float *vector, size_t size, const ssk_query *query,
                             size_t count, ssk_results *results) {
    NOT_NULL(index, vector, results);
    *results = (ssk_results){0};
    TRY(index_load_model(index));
    number_matrix matrix = matrix_of_floats(vector, 1, size);
    return search_row(index, "the vector", &matrix, 0, query ? *query : (ssk_query){0}, count, results);
}

/* ---- Files ---- */

/* Where the row's number starts in FILE.npy#ROW, or NULL. */
static const char *row_in(const char *path) {
    const char *mark = strrchr(path, '#');
    bool named = mark && mark - path > 4 && c_strncasecmp(mark - 4, ".npy", 4) == 0;
    return named && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] && !path_exists(path) ? mark + 1
                                                                                               : NULL;
}

/* What is wrong with a file that has no header is left to the reader of clouds to say. */
static bool has_form_of_cloud(const char *path) {
    input in;
    npy_header header;
    return input_open(&in, path) != SSK_OK || input_close(&in, npy_read_header(&in, &header)) != SSK_OK ||
           npy_is_cloud(&header);
}

/* The descriptors of a very narrow model have the form of a cloud too. One row is no shape, and rows with
 * further columns never all have unit length. */
static bool are_descriptors(const number_matrix *matrix, ssk_index *index) {
    const ssk_model *model = index_model(index);
    if (!model || matrix->columns != (size_t)model_width(model->model))
        return false;
    bool are_units = matrix->columns > 3;
    for (size_t row = 0; are_units && row < matrix->rows; row++)
        are_units = fabs(matrix_row_length(matrix, row) - 1) < 0.01;
    return are_units || matrix->rows == 1;
}

static ssk_status choose_row(const char *file, const char *number, number_matrix *matrix, size_t *row) {
    matrix_lay_flat(matrix);
    *row = number ? strtoull(number, NULL, 10) : 0;
    if (*row >= matrix->rows)
        return FAIL(SSK_UNSUPPORTED, "the array has %zu rows, counted from 0", matrix->rows);
    if (!number && matrix->rows > 1)
        return FAIL(SSK_UNSUPPORTED,
                    "has %zu rows of %zu numbers, so it is neither a cloud, with one row a point, nor one "
                    "descriptor; name a row as %s#0",
                    matrix->rows, matrix->columns, path_name(file));
    return SSK_OK;
}

ssk_status search_if_vector(ssk_index *index, const ssk_query *query, size_t count, ssk_results *results,
                            bool *is_vector) {
    const char *path = query->path, *number = path ? row_in(path) : NULL;
    *is_vector = false;
    if (!number && !(path && path_has_extension(path, "npy")))
        return SSK_OK;
    *is_vector = true;
    TRY(index_load_model(index));
    char file[PATH_MAX];
    path_print(file, "%.*s", (int)(number ? (size_t)(number - 1 - path) : strlen(path)), path);
    number_matrix matrix;
    size_t row;
    ssk_status status = matrix_open(file, &matrix);
    *is_vector = number || status == SSK_NO_MEMORY || !has_form_of_cloud(file) ||
                 (status == SSK_OK && are_descriptors(&matrix, index));
    if (status == SSK_OK && *is_vector)
        status = choose_row(file, number, &matrix, &row);
    status = *is_vector ? error_about(path, status) : SSK_OK;
    ssk_query rest = *query;
    rest.path = NULL;
    if (status == SSK_OK && *is_vector)
        status = search_row(index, path, &matrix, row, rest, count, results);
    matrix_close(&matrix);
    return status;
}
