/* What a model is examined on: the test shapes and photos, their common classes and their descriptors. */
#ifndef EVAL_EXAM_H
#define EVAL_EXAM_H

#include "data/dataset.h"
#include "eval/protocol.h"
#include "model/model.h"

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

/* A seeded choice of at most `limit` of a described part, with as many of each class as it has, up to an even
 * share. `sample` needs exam_part_free() even after a failure. */
ssk_status exam_sample(const exam *e, const exam_part *part, size_t limit, uint64_t seed, exam_part *sample);
/* Progress is reported as `before` + i of `total`. */
ssk_status exam_describe_part(const exam *e, exam_part *part, const ssk_options *reading, size_t before,
                              size_t total);
void exam_part_free(exam_part *part);

/* The label of the class that the protocol takes no queries from, or a negative number. */
int exam_ignored_label(const exam *e);
/* `shapes` is the exam's own part, or a sample of it. */
ranking_task exam_task(const exam *e, const exam_part *shapes);
static inline const exam_part *exam_queries(const exam *e) {
    return e->photos.count ? &e->photos : &e->shapes;
}

/* Whether two class names differ in no more than case, spaces, underscores and hyphens. */
bool same_class_name(const char *a, const char *b);

#endif
