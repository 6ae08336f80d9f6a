#include "data/dataset.h"

#include "base/memory.h"
#include "base/options.h"

#include <string.h>

void dataset_free(dataset *data) {
    for (size_t i = 0; i < data->class_count; i++)
        free(data->classes[i]);
    free(data->classes);
    free(data->entries);
    path_list_free(&data->files);
    *data = (dataset){0};
}

/* Whether the path's first component names a split. */
static bool read_split(const char *path, dataset_split *split) {
    static const struct {
        const char *folder;
        dataset_split split;
    } names[] = {{"train", SPLIT_TRAIN},
                 {"val", SPLIT_VALIDATION},
                 {"validation", SPLIT_VALIDATION},
                 {"test", SPLIT_TEST}};
    size_t length = strcspn(path, "/");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i].folder) == length && strncasecmp(path, names[i].folder, length) == 0) {
            *split = names[i].split;
            return true;
        }
    return false;
}

/* The class's folder within a relative path, or NULL. A class may itself be called "train". */
static const char *read_layout(const char *path, dataset_split *split) {
    const char *second = strchr(path, '/');
    *split = SPLIT_TRAIN;
    if (!second++)
        return NULL;
    return !read_split(second, split) && strchr(second, '/') && read_split(path, split) ? second : path;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The place of the class that `path` starts with, or class_count. The search begins at `hint`. */
static size_t find_class(const dataset *data, const char *path, size_t hint) {
    size_t length = strcspn(path, "/");
    for (size_t i = 0; i < data->class_count; i++) {
        const char *name = data->classes[(hint + i) % data->class_count];
        if (strncmp(name, path, length) == 0 && name[length] == '\0')
            return (hint + i) % data->class_count;
    }
    return data->class_count;
}

static ssk_status label_files(dataset *data, size_t root_length, const ssk_options *options) {
    if (!(data->entries = NEW(dataset_entry, data->files.count)))
        return SSK_NO_MEMORY;
    dataset_split split;
    size_t place = 0;
    for (size_t i = 0; i < data->files.count; i++) {
        const char *path = data->files.paths[i];
        const char *name = strlen(path) > root_length ? read_layout(path + root_length, &split) : NULL;
        if (name && (place = find_class(data, name, place)) == data->class_count) {
            TRY(RESERVE(data->classes, data->class_capacity, place + 1));
            if (!(data->classes[data->class_count++] = text_format("%.*s", (int)strcspn(name, "/"), name)))
                return SSK_NO_MEMORY;
        }
    }
    /* In one class's own folder, the splits would pass for classes. */
    bool only_splits = true;
    for (size_t i = 0; i < data->class_count; i++)
        only_splits &= read_split(data->classes[i], &split);
    if (data->class_count < 2 || only_splits)
        return FAIL(SSK_UNSUPPORTED,
                    "needs shapes in at least two class folders, as CLASS/FILE or CLASS/train/FILE");
    qsort(data->classes, data->class_count, sizeof *data->classes, compare_names);
    for (size_t i = 0; i < data->files.count; i++) {
        const char *path = data->files.paths[i], *name = read_layout(path + root_length, &split);
        if (name) {
            place = find_class(data, name, place);
            data->entries[data->count++] = (dataset_entry){path, (int)place, split, {0, 0}};
        } else {
            error_set("%s: not in a class folder", path);
            report_skipped(options);
        }
    }
    return SSK_OK;
}

ssk_status dataset_open(const char *folder, dataset_kind kind, const ssk_options *options, dataset *data) {
    (void)kind;
    *data = (dataset){.options = *options};
    char *root = realpath(folder, NULL);
    if (!root)
        return FAIL_ERRNO(folder);
    ssk_status status = collection_list((const char *[]){root}, 1, options, &data->files);
    if (status == SSK_OK)
        status = error_about(folder, label_files(data, strlen(root) + (root[1] != '\0'), options));
    free(root);
    if (status != SSK_OK)
        dataset_free(data);
    return status;
}

ssk_status dataset_select(const dataset *data, dataset_split split, size_t **indices, size_t *count) {
    *count = 0;
    if (!(*indices = NEW(size_t, data->count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < data->count; i++)
        if (data->entries[i].split == split)
            (*indices)[(*count)++] = i;
    return SSK_OK;
}

static int by_class_then_content(const void *first, const void *second, void *entries) {
    size_t i = *(const size_t *)first, j = *(const size_t *)second;
    const dataset_entry *a = (dataset_entry *)entries + i, *b = (dataset_entry *)entries + j;
    return a->label != b->label         ? a->label - b->label
           : a->hash.low != b->hash.low ? (a->hash.low < b->hash.low ? -1 : 1)
                                        : (i > j) - (i < j);
}

ssk_status dataset_hold_out(dataset *data, float share) {
    for (size_t i = 0; i < data->count; i++)
        if (data->entries[i].split == SPLIT_VALIDATION)
            return SSK_OK;
    size_t *order, count;
    TRY(dataset_select(data, SPLIT_TRAIN, &order, &count));
    qsort_r(order, count, sizeof *order, by_class_then_content, data->entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && data->entries[order[end]].label == data->entries[order[first]].label)
            end++;
        size_t held = (size_t)((float)(end - first) * share + 0.25F);
        for (size_t i = 0; held > 1 && i < held; i++) /* one shape alone would have nothing to find */
            data->entries[order[first + i]].split = SPLIT_VALIDATION;
    }
    free(order);
    return SSK_OK;
}

content_hash dataset_fingerprint(const dataset *data) {
    content_hash sum = {0, 0};
    for (const dataset_entry *entry = data->entries; entry < data->entries + data->count; entry++)
        if (entry->split <= SPLIT_VALIDATION) {
            uint64_t parts[] = {
                sum.low, sum.high, entry->hash.low, entry->hash.high, (uint64_t)entry->label, entry->split};
            sum = hash_bytes(parts, sizeof parts);
        }
    return sum;
}
