/* Classes and splits that are the names of folders, as ModelNet and MCB have them too. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "data/layouts.h"
#include "source/groups.h"

#include <string.h>

/* The length of the first component of a relative path, or 0 if that is the file. */
static size_t first_folder(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

static const char *below_root(const gathering *set, const char *path) {
    return set->file ? path_name(path) : path + strlen(set->root) + (set->root[1] != '\0');
}

/* "train" beside other folders is a class, unless one of them is a split too. */
static bool splits_come_first(const gathering *set, const path_list *files) {
    bool only_splits = true;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = below_root(set, files->paths[i]);
        dataset_split split = SPLIT_TRAIN;
        only_splits &= !first_folder(path) || split_from_name(path, first_folder(path), &split);
        if (split != SPLIT_TRAIN)
            return true;
    }
    return only_splits;
}

static ssk_status add_files(gathering *set, const path_list *files) {
    bool splits_first = splits_come_first(set, files);
    set->data->files.skipped += files->skipped;
    for (size_t i = 0; i < files->count; i++) {
        const char *class = below_root(set, files->paths[i]);
        dataset_split split = SPLIT_TRAIN;
        if (splits_first && split_from_name(class, first_folder(class), &split))
            class += first_folder(class) + 1;
        else
            for (const char *slash = strchr(class, '/'); slash; slash = strchr(slash + 1, '/'))
                if (split_from_name(slash + 1, first_folder(slash + 1), &split))
                    break;
        TRY(gathering_add(set, text_copy(files->paths[i]), class, first_folder(class), split));
    }
    return SSK_OK;
}

/* Whether nine groups in ten have one size, of two or more. Sorts the images, and lists each group's first.
 */
static ssk_status find_even_groups(path_list *images, path_list *firsts, bool *even) {
    size_t sizes[MOST_VIEWS + 1] = {0};
    groups_sort(images->paths, images->count);
    for (size_t i = 0, size; i < images->count; i += size) {
        size = group_size(images->paths + i, images->count - i);
        sizes[size <= MOST_VIEWS ? size : 0]++;
        TRY(path_list_add(firsts, text_copy(images->paths[i])));
    }
    path_list_sort(firsts, 0);
    for (size_t size = 2; size <= MOST_VIEWS; size++)
        *even |= 10 * sizes[size] >= 9 * firsts->count;
    return SSK_OK;
}

/* Numbered photos make groups too, but only one for each class and split. */
static bool has_classes_of_several(const gathering *set) {
    char *const *names = set->class_names.paths;
    bool several = false, classes = false;
    for (size_t i = 1; i < set->data->count; i++) {
        bool same = strcmp(names[i], names[i - 1]) == 0;
        several |= same && set->data->entries[i].split == set->data->entries[i - 1].split;
        classes |= !same && *names[i] && *names[i - 1];
    }
    return several && classes;
}

static ssk_status add_unmistakable_views(gathering *set) {
    path_list images, firsts = {0};
    bool even = false;
    TRY(collection_list_photos(&set->root, 1, false, NULL, &images));
    ssk_status status = find_even_groups(&images, &firsts, &even);
    if (status == SSK_OK && even)
        status = add_files(set, &firsts);
    if (status == SSK_OK && images.count && !(set->data->options.views = has_classes_of_several(set)))
        status =
            FAIL(SSK_UNSUPPORTED, "%s: holds images but no shapes; they may be ready-made views", set->root);
    path_list_free(&images);
    path_list_free(&firsts);
    return status;
}

static size_t leading_digits(const char *text) { return strspn(text, "0123456789"); }

/* CLASS/SPLIT/CLASS_0001.off, or views of it. */
static bool is_named_as_modelnet(const char *path, bool views) {
    size_t class = first_folder(path);
    const char *name = path_name(path), *split_name = path + class + 1;
    dataset_split split;
    return class && split_from_name(split_name, first_folder(split_name), &split) &&
           strncmp(name, path, class) == 0 && name[class] == '_' && leading_digits(name + class + 1) == 4 &&
           (views || c_strcasecmp(name + class + 5, ".off") == 0);
}

/* SPLIT/CLASS/00012345.obj */
static bool is_named_as_mcb(const char *path) {
    const char *name = path_name(path), *class = path + first_folder(path) + 1;
    dataset_split split;
    return split_from_name(path, first_folder(path), &split) && class + first_folder(class) + 1 == name &&
           leading_digits(name) == 8 && c_strcasecmp(name + 8, ".obj") == 0;
}

static void recognise_by_names(gathering *set) {
    const dataset *data = set->data;
    bool modelnet = data->count && set->kind != DATASET_PHOTOS, mcb = modelnet;
    for (size_t i = 0; i < data->count; i++) {
        const char *path = below_root(set, data->entries[i].path);
        modelnet = modelnet && is_named_as_modelnet(path, data->options.views);
        mcb = mcb && is_named_as_mcb(path);
    }
    gathering_recognise(set,
                        modelnet ? LAYOUT_MODELNET
                        : mcb    ? LAYOUT_MCB
                                 : LAYOUT_FOLDERS,
                        modelnet ? SSK_UP_Z : data->options.up);
}

static ssk_status gather(gathering *set) {
    path_list files;
    const ssk_options *options = &set->data->options;
    const char *const *root = set->file ? &set->file : &set->root;
    TRY(set->kind == DATASET_PHOTOS ? collection_list_photos(root, 1, false, options, &files)
                                    : collection_list(root, 1, options, &files));
    ssk_status status = add_files(set, &files);
    path_list_free(&files);
    TRY(status);
    if (!set->data->count && set->kind != DATASET_PHOTOS && !options->views)
        TRY(add_unmistakable_views(set));
    recognise_by_names(set);
    return SSK_OK;
}

/* MCB's archive unpacks to one folder more. */
ssk_status folders_gather(gathering *set) {
    char path[PATH_MAX];
    const char *root = set->root;
    char *inner = set->file ? NULL : realpath(path_print(path, "%s/dataset_org_norm", root), NULL);
    set->root = inner && path_is_folder(inner) ? inner : root;
    ssk_status status = gather(set);
    set->root = root;
    free(inner);
    return status;
}
