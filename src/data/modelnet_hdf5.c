/* ModelNet as HDF5: train_files.txt and test_files.txt list the files, and shape_names.txt the classes. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "data/layouts.h"
#include "data/list.h"
#include "formats/plain/rows.h"

#include <string.h>

static bool lists_hdf5_files(const char *path) {
    list_file list = list_open(path);
    bool does = list_next(&list) && c_strcasecmp(path_extension(list.line), "h5") == 0;
    list_close(&list);
    return does;
}

static ssk_status read_class_names(const char *path, path_list *names) {
    list_file list = list_open(path);
    while (list_next(&list))
        list.status = path_list_add(names, text_copy(list.line));
    return list_close(&list);
}

static ssk_status add_rows(gathering *set, const char *file, const path_list *names, dataset_split split) {
    int *labels;
    size_t count;
    if (c_strcasecmp(path_extension(file), "h5") != 0)
        return FAIL(SSK_DAMAGED, "expected the name of an .h5 file");
    TRY(rows_read_labels(file, &labels, &count));
    ssk_status status = SSK_OK;
    for (size_t row = 0; status == SSK_OK && row < count; row++) {
        size_t label = (size_t)labels[row];
        if (names->paths && label < names->count)
            status = gathering_add(set, text_format("%s#%zu", file, row), names->paths[label],
                                   strlen(names->paths[label]), split);
        else
            status = FAIL(SSK_DAMAGED, "%s: row %zu has label %d, but shape_names.txt has %zu classes", file,
                          row, labels[row], names->count);
    }
    free(labels);
    return status;
}

static ssk_status add_listed(gathering *set, const char *path, const path_list *names, dataset_split split) {
    list_file list = list_open(path);
    while (list_next(&list)) {
        /* The lists name a folder of their authors' project; the files lie beside them. */
        char file[PATH_MAX];
        path_print(file, "%s/%s", set->root, path_name(list.line));
        list.status = add_rows(set, file, names, split);
    }
    return list_close(&list);
}

ssk_status modelnet_hdf5_gather(gathering *set) {
    char train[PATH_MAX], test[PATH_MAX], classes[PATH_MAX];
    bool has_train = lists_hdf5_files(path_print(train, "%s/train_files.txt", set->root));
    bool has_test = lists_hdf5_files(path_print(test, "%s/test_files.txt", set->root));
    if (set->file || set->data->options.views || (!has_train && !has_test))
        return SSK_OK;
    gathering_recognise(set, LAYOUT_MODELNET, SSK_UP_Y);
    path_list names = {0};
    ssk_status status = read_class_names(path_print(classes, "%s/shape_names.txt", set->root), &names);
    if (status == SSK_OK && path_exists(train))
        status = add_listed(set, train, &names, SPLIT_TRAIN);
    if (status == SSK_OK && path_exists(test))
        status = add_listed(set, test, &names, SPLIT_TEST);
    path_list_free(&names);
    return status;
}
