/* A labelled collection: CLASS/{train,val,test}/FILE, {train,val,test}/CLASS/FILE, CLASS/FILE, or the layout
 * of a research set. */
#ifndef DATA_DATASET_H
#define DATA_DATASET_H

#include "base/file.h"
#include "source/collection.h"

typedef enum { SPLIT_TRAIN, SPLIT_VALIDATION, SPLIT_TEST, SPLIT_UNREADABLE } dataset_split;

typedef enum dataset_layout {
    LAYOUT_FOLDERS,
    LAYOUT_MODELNET,
    LAYOUT_SHREC17,
    LAYOUT_MCB,
    LAYOUT_PSB,
    LAYOUT_MI3DOR
} dataset_layout;

/* What has become of a file since training began. Ranks may each find one, so they are bits. */
typedef enum { LOSS_UNREADABLE = 1, LOSS_CHANGED = 2 } file_loss;

typedef struct {
    const char *path;
    int label;
    dataset_split split; /* SPLIT_TRAIN where the folder has no splits */
    content_hash hash;   /* set by sample_cache_prepare */
    int grade_class;     /* SHREC's sub-synset; -1 where it is the synset itself, or there is none */
    const char *id;      /* SHREC's six digits, else NULL */
    /* See train/lost.h. */
    _Atomic uint64_t mark;
    _Atomic uint8_t loss;
    bool loss_is_reported;
} dataset_entry;

typedef struct {
    path_list files;
    dataset_entry *entries; /* in the order of the layout's list, if it has one */
    size_t count;
    char **classes; /* sorted */
    size_t class_count, class_capacity;
    dataset_layout layout;
    path_list ids;
    ssk_options options; /* the caller's, with the up axis and `views` that the layout implies */
    _Atomic bool has_new_loss;
} dataset;

typedef enum {
    DATASET_CLASSES, /* shapes in two classes or more */
    DATASET_ANY,     /* the same where there are classes; else there are none, and every label is -1 */
    DATASET_PHOTOS   /* photos in two classes or more */
} dataset_kind;

/* Lists the files without reading them. `folder` may be a list file too. Read and hash the entries with
 * data->options. */
ssk_status dataset_open(const char *folder, dataset_kind kind, const ssk_options *options, dataset *data);
void dataset_free(dataset *data);

/* Makes every label -1, for a run that must not read them. */
void dataset_forget_labels(dataset *data);

/* The entries of one split, in order. The caller frees `indices`. */
ssk_status dataset_select(const dataset *data, dataset_split split, size_t **indices, size_t *count);

/* Moves `share` of each class from training to validation, unless the folder has a validation split. The
 * choice follows the files' content, not their names. */
ssk_status dataset_hold_out(dataset *data, float share);

/* Identifies the content, labels and order of what is trained and validated on. */
content_hash dataset_fingerprint(const dataset *data);

#endif
