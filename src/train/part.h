/* The entries of a data set that a run trains or validates on, and the order in which it meets them. */
#ifndef TRAIN_PART_H
#define TRAIN_PART_H

#include "base/random.h"
#include "data/dataset.h"

typedef struct {
    size_t *indices, count;
    int *labels;
} data_part;

ssk_status part_select(const dataset *data, dataset_split split, data_part *part);
/* Every entry outside the test split, in an order that follows their content alone. All labels are 0. */
ssk_status part_select_unlabelled(const dataset *data, data_part *part);
ssk_status part_create(size_t count, data_part *part);
void part_free(data_part *part);

/* Of the content and labels, in order. */
content_hash part_fingerprint(const dataset *data, const data_part *part);

/* Passes over `count` samples, each in an order of its own, leaving out what does not fill a batch. */
typedef struct {
    random_stream random;
    int *order, count;
    int64_t pass; /* that `order` holds, from 1 */
} batch_order;

ssk_status batch_order_create(batch_order *self, random_stream random, size_t count);
const int *batch_order_at(batch_order *self, int64_t step, int batch);
void batch_order_free(batch_order *self);

#endif
