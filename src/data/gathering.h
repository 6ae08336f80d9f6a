/* Turns a layout's paths and class names into a data set. */
#ifndef DATA_GATHERING_H
#define DATA_GATHERING_H

#include "data/dataset.h"

typedef struct {
    dataset *data;
    dataset_kind kind;
    const char *root, *file; /* absolute: a folder, and the file in it that was named, or NULL */
    bool recognised;
    path_list class_names; /* one for each entry; "" for none */
    size_t entry_capacity;
} gathering;

/* The caller's own up axis wins, if it was set. */
void gathering_recognise(gathering *set, dataset_layout layout, ssk_up up);
/* Adds the last of data->entries. Takes over `path`, which may be NULL for want of memory. */
ssk_status gathering_add(gathering *set, char *path, const char *class_name, size_t class_length,
                         dataset_split split);
/* Drops repeated entries, numbers the classes, and checks that they suit the kind of data set. */
ssk_status gathering_finish(gathering *set);
void gathering_free(gathering *set);

/* Whether the text is train, val, validation or test, in any case. */
bool split_from_name(const char *name, size_t length, dataset_split *split);

#endif
