#include "data/dataset.h"

#include "base/memory.h"
#include "data/layouts.h"

void dataset_free(dataset *data) {
    for (size_t i = 0; i < data->class_count; i++)
        free(data->classes[i]);
    free(data->classes);
    free(data->entries);
    path_list_free(&data->files);
    path_list_free(&data->ids);
    *data = (dataset){0};
}

static ssk_status gather(gathering *set) {
    static const struct {
        ssk_status (*gather)(gathering *set);
        bool photos;
    } layouts[] = {{modelnet_hdf5_gather, false}, {modelnet_text_gather, false}, {shrec_gather, false},
                   {princeton_gather, false},     {mi3dor_gather, true},         {folders_gather, true}};
    for (size_t i = 0; i < COUNT_OF(layouts) && !set->recognised; i++)
        if (layouts[i].photos || set->kind != DATASET_PHOTOS)
            TRY(layouts[i].gather(set));
    return SSK_OK;
}

ssk_status dataset_open(const char *folder, dataset_kind kind, const ssk_options *options, dataset *data) {
    *data = (dataset){.options = *options};
    data->options.views = options->views && kind != DATASET_PHOTOS;
    char *named, *parent = NULL;
    /* A list's paths start from the folder where it is found, even if the list is a link. */
    if (path_exists(folder) && !path_is_folder(folder))
        TRY(path_resolve_folder(folder, &named));
    else if (!(named = realpath(folder, NULL)))
        return FAIL_ERRNO(folder);
    gathering set = {.data = data, .kind = kind, .root = named};
    if (!path_is_folder(named)) {
        set.root = parent = path_folder(named);
        set.file = named;
    }
    ssk_status status = set.root ? gather(&set) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status = error_about(folder, gathering_finish(&set));
    gathering_free(&set);
    free(named);
    free(parent);
    if (status != SSK_OK)
        dataset_free(data);
    return status;
}

void dataset_forget_labels(dataset *data) {
    for (size_t i = 0; i < data->count; i++)
        data->entries[i].label = -1;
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
