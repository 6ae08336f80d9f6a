/* Random changes to a training sample. */
#ifndef TRAIN_AUGMENT_H
#define TRAIN_AUGMENT_H

#include "base/random.h"
#include "encode/space.h"
#include "train/preset.h"

/* One item's part of a network's inputs. With `slots`, it has fewer views than the sample, chosen at random.
 */
typedef struct {
    float *points;
    uint8_t *views;
    int32_t *slots;
    int point_count, view_count;
} augmented_item;

void augment_sample(const training_preset *preset, random_stream random, const sample_space *sample,
                    const augmented_item *item);

#endif
