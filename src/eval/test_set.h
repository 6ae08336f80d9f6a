/* What a model is scored on: the test shapes and photos, their common classes and their descriptors. */
#ifndef EVAL_TEST_SET_H
#define EVAL_TEST_SET_H

#include "data/dataset.h"
#include "encode/encoder.h"
#include "eval/given.h"
#include "eval/protocol.h"

typedef struct {
    dataset data;
    size_t count;
    const dataset_entry **entries;
    const char **paths;
    int *labels;        /* places among the classes of the shapes */
    float *descriptors; /* [count][width] */
} test_part;

typedef struct {
    /* One of these gives the descriptors. */
    ssk_model *encoder;
    given_descriptors *given;

    const ssk_options *options; /* resolved */
    size_t width;
    const protocol *protocol;
    bool rerank;
    test_part shapes, photos;
    size_t classes_left_out;
} test_set;

/* Chooses the protocol and the files. `tests` comes with its source and its options, and needs
 * test_set_free() even after a failure. */
ssk_status test_set_open(const ssk_evaluation *evaluation, test_set *tests);
/* Describes the files, and drops those that cannot be read or have no row. */
ssk_status test_set_describe(test_set *tests);
void test_set_free(test_set *tests);

/* A seeded choice of at most `limit` of a described part, with as many of each class as it has, up to an even
 * share. `sample` needs test_part_free() even after a failure. */
ssk_status test_set_sample(const test_set *tests, const test_part *part, size_t limit, uint64_t seed,
                           test_part *sample);
/* Progress is reported as `before` + i of `total`. */
ssk_status test_set_describe_part(const test_set *tests, test_part *part, const ssk_options *reading,
                                  size_t before, size_t total);
void test_part_free(test_part *part);

/* The label of the class that the protocol takes no queries from, or a negative number. */
int test_set_ignored_label(const test_set *tests);
/* `shapes` is the test set's own part, or a sample of it. */
ranking_task test_set_task(const test_set *tests, const test_part *shapes);
static inline const test_part *test_set_queries(const test_set *tests) {
    return tests->photos.count ? &tests->photos : &tests->shapes;
}

/* Whether two class names differ in no more than case, spaces, underscores and hyphens. */
bool same_class_name(const char *a, const char *b);

#endif
