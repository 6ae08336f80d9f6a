/* Resampled ModelNet: modelnet40_train.txt and its like list names, and CLASS/NAME.txt holds each cloud. */
#include "base/memory.h"
#include "data/layouts.h"
#include "data/list.h"

#include <string.h>

/* The length of "night_stand" in "night_stand_0001", or 0 where the line is no such name. */
static size_t class_length(const char *name) {
    const char *last = strrchr(name, '_');
    int number;
    return last && *name != '.' && !strchr(name, '/') && read_whole_number(last + 1, INT_MAX, &number)
               ? (size_t)(last - name)
               : 0;
}

/* Sets of views and of meshes come with lists of the same names, but have no such clouds. */
static bool lists_clouds(const gathering *set, const char *path) {
    list_file list = list_open(path);
    char cloud[PATH_MAX];
    bool does = false;
    while (!does && list_next(&list))
        does = class_length(list.line) &&
               path_exists(path_print(cloud, "%s/%.*s/%s.txt", set->root, (int)class_length(list.line),
                                      list.line, list.line));
    list_close(&list);
    return does;
}

static ssk_status add_listed(gathering *set, const char *path, dataset_split split) {
    list_file list = list_open(path);
    while (list_next(&list)) {
        size_t length = class_length(list.line);
        if (length)
            list.status = gathering_add(
                set, text_format("%s/%.*s/%s.txt", set->root, (int)length, list.line, list.line), list.line,
                length, split);
        else
            list.status = FAIL(SSK_DAMAGED, "expected a shape's name, such as chair_0001");
    }
    return list_close(&list);
}

/* One folder holds both sets, so naming a list of ModelNet10 is the way to choose it. */
ssk_status modelnet_text_gather(gathering *set) {
    static const char *const sets[] = {"modelnet40", "modelnet10"};
    for (size_t i = 0; i < COUNT_OF(sets) && !set->recognised && !set->data->options.views; i++) {
        char train[PATH_MAX], test[PATH_MAX];
        path_print(train, "%s/%s_train.txt", set->root, sets[i]);
        path_print(test, "%s/%s_test.txt", set->root, sets[i]);
        if ((set->file && strcmp(set->file, train) != 0 && strcmp(set->file, test) != 0) ||
            (!lists_clouds(set, train) && !lists_clouds(set, test)))
            continue;
        gathering_recognise(set, LAYOUT_MODELNET, SSK_UP_Y);
        if (path_exists(train))
            TRY(add_listed(set, train, SPLIT_TRAIN));
        if (path_exists(test))
            TRY(add_listed(set, test, SPLIT_TEST));
    }
    return SSK_OK;
}
