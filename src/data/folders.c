/* Classes and splits that are the names of folders. */
#include "base/memory.h"
#include "data/layouts.h"

#include <string.h>

/* The length of the first component of a relative path, or 0 if that is the file. */
static size_t first_folder(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

static const char *below_root(const gathering *set, const char *path) {
    size_t length = strlen(set->root) + (set->root[1] != '\0');
    return strlen(path) > length ? path + length : path_name(path);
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

ssk_status folders_gather(gathering *set) {
    path_list files;
    const ssk_options *options = &set->data->options;
    TRY(set->kind == DATASET_PHOTOS ? collection_list_photos(&set->root, 1, false, options, &files)
                                    : collection_list(&set->root, 1, options, &files));
    ssk_status status = add_files(set, &files);
    path_list_free(&files);
    return status;
}
