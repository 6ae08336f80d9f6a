/* A model in training, with all that says how to train it. */
#ifndef TRAIN_CONTEXT_H
#define TRAIN_CONTEXT_H

#include "encode/describer.h"
#include "train/preset.h"

typedef struct {
    training_preset preset;
    ssk_options options; /* resolved */
    neural_model *model; /* made from the preset */
} training_context;

static inline ssk_status context_precision(const training_context *context, nn_precision *precision) {
    return describer_precision(context->model, context->options.precision, false, precision);
}

/* Describes with the weights as they are now, a sample a thread. */
static inline ssk_status context_describer(const training_context *context, describer_job job,
                                           describer **created) {
    describer_request request = {.job = job,
                                 .threading = NN_LANE_A_THREAD,
                                 .prepared = true,
                                 .frozen_layers = preset_frozen_layers(&context->preset)};
    return describer_create(context->model, &context->options, request, created);
}

#endif
