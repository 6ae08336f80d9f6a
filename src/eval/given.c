#include "eval/given.h"

#include "base/memory.h"
#include "data/gathering.h"
#include "data/list.h"

#include <math.h>

enum { WIDEST = 1 << 20 };

static ssk_status read_paths(given_descriptors *given, const char *array) {
    char path[PATH_MAX];
    const char *extension = path_extension(array);
    path_print(path, "%.*s%stxt", (int)(strlen(array) - strlen(extension)), array, *extension ? "" : ".");
    if (!path_exists(path))
        return FAIL(
            SSK_IO,
            "%s: is missing. It must list the path of each row of %s, unless the data is a NumPy file "
            "of labels",
            path, path_name(array));
    list_file list = list_open(path);
    while (list_next(&list))
        list.status = row_names_add(&given->paths, list.line);
    TRY(list_close(&list));
    if (given->paths.reversed.count != given->rows.rows)
        return FAIL(SSK_DAMAGED, "%s: lists %zu paths, but %s has %zu rows", path,
                    given->paths.reversed.count, path_name(array), given->rows.rows);
    return SSK_OK;
}

static ssk_status open_labels(given_descriptors *given, const char *path) {
    number_matrix *labels = &given->labels;
    TRY(matrix_open(path, labels));
    matrix_lay_flat(labels);
    if (labels->rows != 1 || labels->columns != given->rows.rows)
        return FAIL(SSK_DAMAGED, "has %zu x %zu numbers, instead of one label for each of the %zu rows of %s",
                    labels->rows, labels->columns, given->rows.rows, given->name);
    for (size_t i = 0; i < labels->columns; i++)
        if (!(fmod(matrix_value(labels, 0, i), 1) == 0))
            return FAIL(SSK_DAMAGED, "label %zu, counted from 0, is not a whole number", i);
    return SSK_OK;
}

static ssk_status open_rows(const ssk_descriptors *source, given_descriptors *given) {
    if (!source->file == !source->rows || (source->file && (source->paths || source->labels)))
        return FAIL(SSK_INVALID, "descriptors are either a file or rows in memory");
    if (source->file)
        TRY(error_about(source->file, matrix_open(source->file, &given->rows)));
    else
        given->rows = matrix_of_floats(source->rows, source->count, source->width);
    if (given->rows.rows < 2 || given->rows.columns < 2 || given->rows.columns > WIDEST)
        return FAIL(SSK_UNSUPPORTED, "%s: has %zu x %zu numbers, instead of a row of 2 to %d for each shape",
                    given->name, given->rows.rows, given->rows.columns, WIDEST);
    return SSK_OK;
}

ssk_status given_open(const ssk_descriptors *source, const ssk_evaluation *evaluation,
                      given_descriptors *given) {
    const char *data = evaluation->data;
    *given = (given_descriptors){.name = source->file ? source->file : "the array of descriptors"};
    TRY(open_rows(source, given));
    if (!source->labels == !data)
        return FAIL(SSK_INVALID, "descriptors are scored either by their labels or on a data set");
    if (source->labels || (path_has_extension(data, "npy") && !path_is_folder(data))) {
        if (evaluation->photos)
            return FAIL(SSK_INVALID, "labels do not say which rows are photos; give each row's path instead");
        if (data)
            return error_about(data, open_labels(given, data));
        given->labels = matrix_of_integers(source->labels, source->count);
        return SSK_OK;
    }
    if (source->file)
        TRY(read_paths(given, source->file));
    else if (!source->paths)
        return FAIL(SSK_INVALID, "to be scored on a data set, descriptors need the path of each row");
    else
        NONE_NULL(source->paths, source->count);
    for (size_t i = 0; source->paths && i < source->count; i++)
        TRY(row_names_add(&given->paths, source->paths[i]));
    return row_names_sort(&given->paths);
}

void given_close(given_descriptors *given) {
    matrix_close(&given->rows);
    matrix_close(&given->labels);
    row_names_free(&given->paths);
}

static ssk_status gather_labels(const number_matrix *labels, gathering *set) {
    for (size_t row = 0; row < labels->columns; row++) {
        char name[32];
        snprintf(name, sizeof name, "%.0f", matrix_value(labels, 0, row) + 0.0);
        TRY(gathering_add(set, text_format("%zu", row), name, strlen(name), SPLIT_TEST));
    }
    return error_about("the labels", gathering_finish(set));
}

ssk_status given_dataset(const given_descriptors *given, const ssk_options *options, dataset *data) {
    *data = (dataset){.options = *options, .layout = LAYOUT_MODELNET};
    gathering set = {.data = data, .kind = DATASET_CLASSES};
    ssk_status status = gather_labels(&given->labels, &set);
    gathering_free(&set);
    return status;
}

ssk_status given_descriptor(given_descriptors *given, const dataset *data, const dataset_entry *entry,
                            size_t folder_length, float *descriptor, bool *found) {
    size_t row = (size_t)(entry - data->entries);
    if (!given_has_labels(given))
        TRY(error_about(given->name, row_names_find(&given->paths, entry->path, folder_length, &row)));
    ssk_status status = (*found = row != NO_ROW) ? matrix_unit_row(&given->rows, row, descriptor) : SSK_OK;
    return status == SSK_OK
               ? SSK_OK
               : FAIL(status, "%s: row %zu, counted from 0, %s", given->name, row, error_message());
}
