/* Training the network to name the part in a picture, and to say whether a picture frames one. Pretraining
 * and adapting differ only in their shapes and their settings. */
#ifndef PHOTOS_LESSON_H
#define PHOTOS_LESSON_H

#include "nn/optimizer.h"
#include "nn/program.h"
#include "photos/adapt.h"
#include "photos/subject.h"

typedef struct {
    subject *members;
    size_t count;
} subject_list;

/* Leaves out what cannot be read or shows nothing. Stops at `most` members, or when their triangles would
 * take too much memory, and so asks for the shapes in a shuffled order. Free it even after a failure. */
ssk_status subjects_gather(const shape_supply *shapes, size_t most, const ssk_options *options,
                           subject_list *list);
void subjects_free(subject_list *unused);

#define LESSON_CLASSES "arcface" /* the module with a row for each subject */

typedef struct {
    /* The caller's to set, and to keep until the end. */
    neural_model *model; /* whose weights grow */
    const subject_list *subjects;
    const stage_config *settings;
    float contrast;
    float widening; /* the share of the steps over which ever more subjects are shown; 0 for all at once */
    ssk_precision precision;
    int threads;

    nn_program *program;
    void *memory;
    optimizer optimizer;
    simd_film **films; /* one a thread */
    int framed;        /* the first of a batch's pictures */
    struct {
        nn_value *labels, *controls, *losses;
    } naming, framing;
    nn_value *pictures;
} lesson;

/* Free it even after a failure. */
ssk_status lesson_begin(lesson *self);
void lesson_free(lesson *unused);

typedef struct {
    double loss, accuracy; /* of naming */
} lesson_marks;

/* Step `step` of `steps`, with its update. */
ssk_status lesson_step(lesson *self, int64_t step, int64_t steps, random_stream random, lesson_marks *marks);

#endif
