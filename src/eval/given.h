/* Descriptors that the caller has made, and which file or class each of them belongs to. */
#ifndef EVAL_GIVEN_H
#define EVAL_GIVEN_H

#include "eval/row_names.h"
#include "formats/plain/matrix.h"
#include "shapeseek/descriptors.h"

typedef struct {
    const char *name; /* for messages */
    number_matrix rows;
    /* One of these. */
    number_matrix labels;
    row_names paths;
} given_descriptors;

/* `given` needs given_close() even after a failure. */
ssk_status given_open(const ssk_descriptors *source, const ssk_evaluation *evaluation,
                      given_descriptors *given);
void given_close(given_descriptors *given);

static inline bool given_has_labels(const given_descriptors *given) { return given && given->labels.values; }
/* The data set that the labels stand for. An entry's path is the number of its row. */
ssk_status given_dataset(const given_descriptors *given, const ssk_options *options, dataset *data);

/* The unit descriptor of one of `data`'s entries, if it has a row. See row_names_find() for the length. */
ssk_status given_descriptor(given_descriptors *given, const dataset *data, const dataset_entry *entry,
                            size_t folder_length, float *descriptor, bool *found);

#endif
