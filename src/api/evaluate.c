/* Scoring a model on a labelled folder. */
#include "base/memory.h"
#include "base/options.h"
#include "data/dataset.h"
#include "eval/retrieval.h"
#include "net/describe.h"

#include <string.h>

ssk_status ssk_score_descriptors(const float *descriptors, const int *labels, size_t count, int width,
                                 const ssk_options *options, ssk_scores *scores) {
    ssk_options resolved;
    TRY(options_resolve(options, &resolved));
    return retrieval_scores(descriptors, labels, count, width, &resolved, scores);
}

static ssk_status score(ssk_model *model, const dataset *data, const char **paths, int *labels,
                        ssk_scores *scores) {
    bool has_test = false;
    for (size_t i = 0; i < data->count; i++)
        has_test |= data->entries[i].split == SPLIT_TEST;
    size_t count = 0, kept = 0, width = (size_t)model_width(model);
    for (const dataset_entry *entry = data->entries; entry < data->entries + data->count; entry++)
        if (!has_test || entry->split == SPLIT_TEST) {
            paths[count] = entry->path;
            labels[count++] = entry->label;
        }
    describe_batch batch = {paths, count, NEW(float, count *width), NEW(bool, count), 0, count, NULL};
    ssk_status status = batch.descriptors && batch.described ? describe_files(model, &batch) : SSK_NO_MEMORY;
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        if (batch.described[i]) {
            memmove(batch.descriptors + kept * width, batch.descriptors + i * width, width * sizeof(float));
            labels[kept++] = labels[i];
        }
    if (status == SSK_OK)
        status = retrieval_scores(batch.descriptors, labels, kept, (int)width, &model->options, scores);
    free(batch.descriptors);
    free(batch.described);
    return status;
}

ssk_status ssk_evaluate(ssk_model *model, const char *folder, ssk_scores *scores) {
    dataset data;
    TRY(dataset_open(folder, DATASET_CLASSES, &model->options, &data));
    const char **paths = NEW(const char *, data.count);
    int *labels = NEW(int, data.count);
    ssk_status status = paths && labels ? score(model, &data, paths, labels, scores) : SSK_NO_MEMORY;
    free(paths);
    free(labels);
    dataset_free(&data);
    return status;
}
