#include "data/gathering.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/options.h"

#include <string.h>

bool split_from_name(const char *name, size_t length, dataset_split *split) {
    static const struct {
        const char *name;
        dataset_split split;
    } names[] = {{"train", SPLIT_TRAIN},
                 {"val", SPLIT_VALIDATION},
                 {"validation", SPLIT_VALIDATION},
                 {"test", SPLIT_TEST}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i].name) == length && c_strncasecmp(name, names[i].name, length) == 0) {
            *split = names[i].split;
            return true;
        }
    return false;
}

void gathering_recognise(gathering *set, dataset_layout layout, ssk_up up) {
    set->recognised = true;
    set->data->layout = layout;
    if (!set->data->options.up_is_set)
        set->data->options.up = up;
}

ssk_status gathering_add(gathering *set, char *path, const char *class_name, size_t class_length,
                         dataset_split split) {
    dataset *data = set->data;
    TRY(path_list_add(&data->files, path));
    TRY(path_list_add(&set->class_names, text_format("%.*s", (int)class_length, class_name)));
    TRY(RESERVE(data->entries, set->entry_capacity, data->count + 1));
    data->entries[data->count++] =
        (dataset_entry){.path = path, .label = -1, .split = split, .grade_class = -1};
    return SSK_OK;
}

/* Takes the paths of repeats away. `order` sorts the entries by path. */
static ssk_status mark_repeats(gathering *set, const size_t *order) {
    char *const *paths = set->data->files.paths, *const *names = set->class_names.paths;
    dataset_entry *entries = set->data->entries;
    for (size_t i = 1; i < set->data->count; i++) {
        size_t a = order[i - 1], b = order[i];
        if (strcmp(paths[a], paths[b]) != 0)
            continue;
        if (entries[a].split != entries[b].split || strcmp(names[a], names[b]) != 0)
            return FAIL(SSK_DAMAGED, "%s is listed in two classes or two splits", paths[a]);
        entries[b].path = NULL;
    }
    return SSK_OK;
}

/* `order` sorts the entries by their classes' names. */
static ssk_status number_classes(gathering *set, const size_t *order) {
    dataset *data = set->data;
    char *const *names = set->class_names.paths;
    size_t classes = 0, loose = 0;
    for (size_t i = 0; i < data->count; i++) {
        loose += !*names[order[i]];
        classes += strcmp(names[order[i]], i ? names[order[i - 1]] : "") != 0;
    }
    /* A folder for each shape's views is no class. */
    if (data->options.views && data->layout == LAYOUT_FOLDERS && classes + loose == data->count)
        classes = 0;
    if (set->kind == DATASET_ANY && (classes < 2 || loose))
        return SSK_OK;
    if (classes < 2 && data->layout != LAYOUT_FOLDERS)
        return FAIL(SSK_UNSUPPORTED, "needs at least two classes, but has %zu", classes);
    if (classes < 2)
        return FAIL(SSK_UNSUPPORTED,
                    "needs %s in at least two class folders, as CLASS/FILE or CLASS/train/FILE",
                    set->kind == DATASET_PHOTOS ? "photos" : "shapes");
    TRY(RESERVE(data->classes, data->class_capacity, classes));
    for (size_t i = loose; i < data->count; i++) {
        if ((i == loose || strcmp(names[order[i]], names[order[i - 1]]) != 0) &&
            !(data->classes[data->class_count++] = text_copy(names[order[i]])))
            return SSK_NO_MEMORY;
        data->entries[order[i]].label = (int)data->class_count - 1;
    }
    return SSK_OK;
}

static void drop_repeated_and_loose(dataset *data) {
    size_t kept = 0;
    for (const dataset_entry *entry = data->entries; entry < data->entries + data->count; entry++)
        if (entry->label < 0 && data->class_count) {
            error_set("%s: not in a class folder", entry->path);
            report_skipped(&data->options);
        } else if (entry->path) {
            data->entries[kept++] = *entry;
        }
    data->count = kept;
}

ssk_status gathering_finish(gathering *set) {
    dataset *data = set->data;
    if (!data->count && set->kind == DATASET_ANY)
        return FAIL(SSK_UNSUPPORTED, "holds no %s", data->options.views ? "views" : "shapes");
    size_t *by_path = NULL, *by_class = NULL;
    ssk_status status = path_list_order(&data->files, &by_path);
    if (status == SSK_OK)
        status = mark_repeats(set, by_path);
    if (status == SSK_OK)
        status = path_list_order(&set->class_names, &by_class);
    if (status == SSK_OK)
        status = number_classes(set, by_class);
    if (status == SSK_OK)
        drop_repeated_and_loose(data);
    free(by_path);
    free(by_class);
    return status;
}

void gathering_free(gathering *set) { path_list_free(&set->class_names); }
