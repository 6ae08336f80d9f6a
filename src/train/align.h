/* Fits T3DRN's classifier of shapes, without their labels. Views differ from photos by much the same shift in
 * every class, so each domain is centred on its own mean. A class starts as its photos' centre, and is drawn
 * toward the shapes that are taken for it, in a metric that discounts how one shape's views differ. */
#ifndef TRAIN_ALIGN_H
#define TRAIN_ALIGN_H

#include "train/t3drn_images.h"

/* Features of unit length. */
typedef struct {
    const float *photos, *views; /* [photo_count][width], [shape_count][view_count][width] */
    const int *labels;           /* of the photos */
    int photo_count, shape_count, view_count, width, classes;
} alignment;

/* A shape's scores are weights . (the mean of its views' features) + biases. */
ssk_status align_fit(const alignment *job, float *weights, float *biases);

/* Takes the features of some of the images, and sets the model's tensors. */
ssk_status align_model(const t3drn_images *images);

#endif
