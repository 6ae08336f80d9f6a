#include "train/file_list.h"

#include "base/memory.h"
#include "train/lost.h"

#include <limits.h>
#include <string.h>

/* Each record is followed by its path, with a zero byte. Fewer than a record's bytes pad the end. */
typedef struct {
    content_hash hash;
    int32_t label, split;
} file_record;

ssk_status file_list_record(const dataset *data, const char *name, nn_weights *weights) {
    const dataset_entry *end = data->entries + data->count;
    size_t size = 1;
    for (const dataset_entry *entry = data->entries; entry < end; entry++)
        size += entry->split == SPLIT_TEST ? 0 : sizeof(file_record) + strlen(entry->path) + 1;
    if (size > INT_MAX)
        return FAIL(SSK_UNSUPPORTED, "%zu files are too many to train on", data->count);
    nn_tensor *list;
    TRY(nn_weights_add(weights, name, (nn_dims){{(int)divide_up(size, sizeof(float))}}, NULL, &list));
    char *to = (char *)list->data;
    for (const dataset_entry *entry = data->entries; entry < end; entry++)
        if (entry->split != SPLIT_TEST) {
            file_record record = {entry->hash, entry->label, (int32_t)entry->split};
            to = stpcpy(mempcpy(to, &record, sizeof record), entry->path) + 1;
        }
    return SSK_OK;
}

/* A file of the list, or of the data set as it is now. */
typedef struct {
    dataset_entry entry;
    size_t partner; /* its place on the other side, from 1 */
} side_file;

typedef struct {
    side_file *files;
    size_t count, capacity;
} side;

static ssk_status add_file(side *to, dataset_entry entry) {
    TRY(RESERVE(to->files, to->capacity, to->count + 1));
    to->files[to->count++] = (side_file){.entry = entry};
    return SSK_OK;
}

static ssk_status parse_list(const nn_tensor *list, side *then) {
    const char *at = (const char *)list->data, *end = at + list->count * sizeof(float);
    while ((size_t)(end - at) > sizeof(file_record)) {
        file_record record;
        memcpy(&record, at, sizeof record);
        const char *path = at + sizeof record, *zero = memchr(path, 0, (size_t)(end - path));
        if (!zero || record.split < 0 || record.split > SPLIT_UNREADABLE)
            return FAIL(SSK_DAMAGED, "the checkpoint's list of files is damaged");
        TRY(add_file(then, (dataset_entry){.path = path,
                                           .label = record.label,
                                           .split = (dataset_split)record.split,
                                           .hash = record.hash}));
        at = zero + 1;
    }
    return SSK_OK;
}

/* What two files of one class must share to be taken for the same, from the surest down. A name alone finds a
 * changed file in a folder that has moved. */
typedef enum { SAME_PATH_AND_CONTENT, SAME_CONTENT, SAME_PATH, SAME_NAME, LIKENESSES } likeness;

typedef struct {
    uint64_t key;
    size_t place;
} keyed_file;

static int by_key(const void *first, const void *second) {
    const keyed_file *a = first, *b = second;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : (a->place > b->place) - (a->place < b->place);
}

static size_t sort_unpaired(const side *from, likeness wanted, keyed_file *sorted) {
    size_t count = 0;
    for (size_t i = 0; i < from->count; i++) {
        const dataset_entry *entry = &from->files[i].entry;
        if (from->files[i].partner || entry->split == SPLIT_TEST)
            continue;
        const char *text = wanted == SAME_CONTENT ? ""
                           : wanted == SAME_NAME  ? path_name(entry->path)
                                                  : entry->path;
        uint64_t parts[] = {(uint64_t)entry->label, wanted <= SAME_CONTENT ? entry->hash.low : 0,
                            hash_bytes(text, strlen(text)).low};
        sorted[count++] = (keyed_file){hash_bytes(parts, sizeof parts).low, i};
    }
    qsort(sorted, count, sizeof *sorted, by_key);
    return count;
}

static ssk_status pair_files(const side *then, const side *now) {
    if (!then->files || !now->files)
        return SSK_OK;
    keyed_file *old = NEW(keyed_file, then->count + now->count);
    if (!old)
        return SSK_NO_MEMORY;
    keyed_file *new = old + then->count;
    for (likeness wanted = 0; wanted < LIKENESSES; wanted++) {
        size_t olds = sort_unpaired(then, wanted, old), news = sort_unpaired(now, wanted, new);
        for (size_t i = 0, j = 0; i < olds && j < news;) {
            uint64_t old_key = old[i].key, new_key = new[j].key;
            if (old_key == new_key) {
                then->files[old[i].place].partner = new[j].place + 1;
                now->files[new[j].place].partner = old[i].place + 1;
            }
            i += old_key <= new_key;
            j += new_key <= old_key;
        }
    }
    free(old);
    return SSK_OK;
}

/* `present` is NULL for a file that is gone. */
static ssk_status restore_entry(dataset *data, const dataset_entry *listed, const dataset_entry *present) {
    if (listed->label < -1 || listed->label >= (int)data->class_count)
        return SSK_OK; /* of other data, which the checkpoint will be refused for */
    if (!present)
        TRY(path_list_add(&data->files, text_copy(listed->path)));
    size_t index = data->count++;
    dataset_entry *entry = &data->entries[index];
    *entry = present
                 ? *present
                 : (dataset_entry){.path = data->files.paths[data->files.count - 1], .label = listed->label};
    entry->hash = listed->hash;
    entry->split = listed->split;
    entry->loss_is_reported = present && present->split == SPLIT_UNREADABLE;
    bool was_used = listed->split != SPLIT_UNREADABLE;
    if (entry->loss_is_reported || (!present && was_used))
        file_lose(data, index, LOSS_UNREADABLE);
    else if (present && !(was_used && hash_equal(present->hash, listed->hash)))
        file_lose(data, index, LOSS_CHANGED);
    return SSK_OK;
}

static ssk_status restore_entries(const nn_tensor *list, side *then, side *now, dataset *data) {
    TRY(parse_list(list, then));
    for (size_t i = 0; i < data->count; i++)
        TRY(add_file(now, data->entries[i]));
    TRY(pair_files(then, now));
    dataset_entry *entries = NEW(dataset_entry, then->count + now->count);
    if (!entries)
        return SSK_NO_MEMORY;
    free(data->entries);
    data->entries = entries;
    data->count = 0;
    for (size_t i = 0; i < then->count; i++) {
        const side_file *file = &then->files[i];
        TRY(restore_entry(data, &file->entry, file->partner ? &now->files[file->partner - 1].entry : NULL));
    }
    for (size_t i = 0; i < now->count; i++)
        if (!now->files[i].partner)
            entries[data->count++] = now->files[i].entry;
    return SSK_OK;
}

ssk_status file_list_restore(const nn_tensor *list, dataset *data) {
    side then = {0}, now = {0};
    ssk_status status = restore_entries(list, &then, &now, data);
    free(then.files);
    free(now.files);
    return status;
}

static ssk_status insert_class(dataset *data, int label, const char *name) {
    TRY(RESERVE(data->classes, data->class_capacity, data->class_count + 1));
    char *copy = text_copy(name), **place = data->classes + label;
    if (!copy)
        return SSK_NO_MEMORY;
    memmove(place + 1, place, (data->class_count++ - (size_t)label) * sizeof *place);
    *place = copy;
    for (size_t i = 0; i < data->count; i++)
        data->entries[i].label += data->entries[i].label >= label;
    return SSK_OK;
}

/* Both lists are sorted. */
ssk_status file_list_restore_classes(const neural_model *saved, dataset *data) {
    for (int label = 0; label < saved->class_count && data->class_count < (size_t)saved->class_count; label++)
        if ((size_t)label == data->class_count || strcmp(data->classes[label], saved->classes[label]) != 0)
            TRY(insert_class(data, label, saved->classes[label]));
    return SSK_OK;
}
