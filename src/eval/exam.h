/* What a model is examined on: the test shapes and photos, their common classes and their descriptors. */
#ifndef EVAL_EXAM_H
#define EVAL_EXAM_H

#include "data/dataset.h"
#include "eval/protocol.h"
#include "net/model.h"

typedef struct {
    dataset data;
    size_t count;
    const dataset_entry **entries;
    const char **paths;
    int *labels;        /* places among the classes of the shapes */
    float *descriptors; /* [count][model_width] */
} exam_part;

typedef struct {
    ssk_model *model;
    const protocol *protocol;
    bool rerank;
    exam_part shapes, photos;
    size_t classes_left_out;
} exam;

/* Chooses the protocol and the files. `e` needs exam_free() even after a failure. */
ssk_status exam_open(ssk_model *model, const ssk_evaluation *evaluation, exam *e);
/* Describes the files, and drops those that cannot be read. */
ssk_status exam_describe(exam *e);
void exam_free(exam *e);

ranking_task exam_task(const exam *e);
static inline const exam_part *exam_queries(const exam *e) { return e->photos.count ? &e->photos : &e->shapes; }

/* Whether two class names differ in no more than case, spaces, underscores and hyphens. */
bool same_class_name(const char *a, const char *b);

#endif
