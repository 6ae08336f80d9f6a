#include "train/part.h"

#include "base/memory.h"

#include <limits.h>

ssk_status part_create(size_t count, data_part *part) {
    *part = (data_part){NEW(size_t, count), count, NEW(int, count)};
    return part->indices && part->labels ? SSK_OK : SSK_NO_MEMORY;
}

void part_free(data_part *part) {
    free(part->indices);
    free(part->labels);
    *part = (data_part){0};
}

ssk_status part_select(const dataset *data, dataset_split split, data_part *part) {
    TRY(dataset_select(data, split, &part->indices, &part->count));
    if (!(part->labels = NEW(int, part->count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < part->count; i++)
        part->labels[i] = data->entries[part->indices[i]].label;
    return SSK_OK;
}

static int by_content(const void *first, const void *second, void *entries) {
    content_hash a = ((dataset_entry *)entries)[*(const size_t *)first].hash,
                 b = ((dataset_entry *)entries)[*(const size_t *)second].hash;
    return a.high != b.high ? (a.high < b.high ? -1 : 1) : (a.low > b.low) - (a.low < b.low);
}

ssk_status part_select_unlabelled(const dataset *data, data_part *part) {
    TRY(part_create(data->count, part));
    part->count = 0;
    for (size_t i = 0; i < data->count; i++)
        if (data->entries[i].split <= SPLIT_VALIDATION)
            part->indices[part->count++] = i;
    qsort_r(part->indices, part->count, sizeof *part->indices, by_content, data->entries);
    return SSK_OK;
}

content_hash part_fingerprint(const dataset *data, const data_part *part) {
    content_hash sum = {0, 0};
    for (size_t i = 0; i < part->count; i++) {
        content_hash parts[] = {sum, data->entries[part->indices[i]].hash, {(uint64_t)part->labels[i], 0}};
        sum = hash_bytes(parts, sizeof parts);
    }
    return sum;
}

ssk_status batch_order_create(batch_order *self, random_stream random, size_t count) {
    batch_order_free(self);
    if (count > INT_MAX)
        return FAIL(SSK_UNSUPPORTED, "%zu samples are too many to train on", count);
    *self = (batch_order){random, NEW(int, count), (int)count, 0};
    return self->order ? SSK_OK : SSK_NO_MEMORY;
}

const int *batch_order_at(batch_order *self, int64_t step, int batch) {
    int64_t batches = self->count / batch;
    if (self->pass != step / batches + 1) {
        random_stream random = random_branch(self->random, (uint64_t)(step / batches));
        random_order(&random, self->order, self->count);
        self->pass = step / batches + 1;
    }
    return self->order + step % batches * batch;
}

void batch_order_free(batch_order *self) {
    free(self->order);
    *self = (batch_order){0};
}
