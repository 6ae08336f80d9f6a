/* Starting a model from another's weights. */
#ifndef TRAIN_START_H
#define TRAIN_START_H

#include "model/model.h"

/* Copies every tensor of `source` that `model` also has. Those with a row for each class come along only if
 * the classes are the same, and a ViT's positions are resampled for another size of image. */
ssk_status weights_start_from(neural_model *model, const neural_model *source);

#endif
