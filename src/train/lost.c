#include "train/lost.h"

#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"

/* Losing more than one file in so many is a disk that has gone, or other data. */
enum { MOST_LOST_IN = 4 };

uint64_t file_mark(const dataset *data, size_t index) {
    /* Of ready-made views, the first stands for all: finding the others means listing their folder. */
    ssk_options options = data->options;
    options.views = false;
    int64_t stamp[2];
    return collection_stamp(data->entries[index].path, &options, &stamp[0], &stamp[1]) == SSK_OK
               ? hash_bytes(stamp, sizeof stamp).low | 1
               : 0;
}

void file_lose(dataset *data, size_t index, file_loss loss) {
    data->entries[index].loss = (uint8_t)loss;
    data->has_new_loss = true;
}

ssk_status file_check(dataset *data, size_t index) {
    dataset_entry *entry = &data->entries[index];
    uint64_t mark = entry->loss ? 0 : file_mark(data, index);
    if (mark && mark == entry->mark)
        return SSK_OK;
    content_hash now;
    ssk_status status = mark ? collection_hash(entry->path, &data->options, &now) : SSK_IO;
    if (status == SSK_OK && hash_equal(now, entry->hash)) {
        entry->mark = mark;
        return SSK_OK;
    }
    if (status != SSK_OK && !is_fault_of_file(status))
        return status;
    if (!entry->loss)
        file_lose(data, index, status == SSK_OK ? LOSS_CHANGED : LOSS_UNREADABLE);
    return FAIL(SSK_IO, "%s: is no longer as it was", entry->path);
}

ssk_status file_check_reading(dataset *data, size_t index, ssk_status status) {
    if (status != SSK_OK && !is_fault_of_file(status))
        return status;
    TRY(file_check(data, index));
    if (status != SSK_OK)
        file_lose(data, index, LOSS_UNREADABLE);
    return status;
}

ssk_status choose_stand_in(dataset *data, const data_part *part, size_t *place) {
    for (int any_class = 0; data && any_class < 2; any_class++)
        for (size_t step = 0; step < part->count; step++) {
            size_t next = (*place + step) % part->count;
            if (!any_class && part->labels[next] != part->labels[*place])
                continue;
            ssk_status status = file_check(data, part->indices[next]);
            if (!is_fault_of_file(status)) {
                *place = next;
                return status;
            }
        }
    return data
               ? FAIL(SSK_IO, "%s and all the other files to train on have changed, or can no longer be read",
                      data->entries[part->indices[*place]].path)
               : SSK_OK;
}

static ssk_status merge_losses(dataset *data) {
    uint8_t *losses = NEW(uint8_t, data->count);
    if (!losses)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < data->count; i++)
        losses[i] = data->entries[i].loss;
    cluster_merge(data->options.cluster, losses, data->count);
    for (size_t i = 0; i < data->count; i++)
        data->entries[i].loss = losses[i];
    free(losses);
    data->has_new_loss = false;
    return SSK_OK;
}

static ssk_status check_enough_left(const dataset *data) {
    size_t used = 0, lost = 0;
    const char *example = NULL;
    for (const dataset_entry *entry = data->entries; entry < data->entries + data->count; entry++)
        if (entry->split <= SPLIT_VALIDATION) {
            used++;
            lost += entry->loss != 0;
            example = entry->loss && !example ? entry->path : example;
        }
    return lost <= MAX(used / MOST_LOST_IN, 1)
               ? SSK_OK
               : FAIL(SSK_IO,
                      "%zu of the %zu files to train on have changed or can no longer be read, such as %s",
                      lost, used, example);
}

ssk_status share_lost_files(dataset *data) {
    if (!data)
        return SSK_OK;
    TRY(merge_losses(data));
    TRY(check_enough_left(data));
    for (dataset_entry *entry = data->entries; entry < data->entries + data->count; entry++)
        if (entry->loss && !entry->loss_is_reported) {
            entry->loss_is_reported = true;
            error_set("%s: %s; training goes on without it", entry->path,
                      entry->loss == LOSS_CHANGED ? "has changed since the run began"
                                                  : "can no longer be read");
            if (cluster_leads(data->options.cluster))
                report_skipped(&data->options);
        }
    return SSK_OK;
}
