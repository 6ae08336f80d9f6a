/* The graphs of T3DRN's training. */
#ifndef NET_T3DRN_H
#define NET_T3DRN_H

#include "net/network.h"

#define DISCRIMINATOR_PREFIX "discriminator"
#define SHAPE_CLASSIFIER_PREFIX "shape_classifier"

enum { TERM_CLASS, TERM_DOMAIN, TERM_REFINEMENT, TERM_COUNT };
enum { DOMAIN_PHOTO, DOMAIN_VIEW };

/* Without either term that needs them, training sees no views. */
static inline bool t3drn_adapts(const model_config *config) {
    return config->adapt.domain_weight > 0 || config->adapt.beta > 0;
}

/* What the recipe decides about a step's graph. */
typedef struct {
    int items, classes; /* `items` is n */
    int frozen_layers, perturbed_layer;
    float dropout;
    bool binary_class_loss;
} t3drn_step_spec;

/* One step (equation 6). Items stand in the order n photos, n views, n perturbed copies. What a model does
 * not use is NULL. */
typedef struct {
    nn_value *images;
    nn_value *labels;             /* of the photos */
    nn_value *cameras;            /* of the views and their copies */
    nn_value *domains;            /* of the photos and the views */
    nn_value *keys, *domain_keys; /* dropout's, for all items and for those with a domain */
    nn_value *alpha, *reversal;
    nn_value *controls[TERM_COUNT], *terms[TERM_COUNT];
} t3drn_step;

/* An input for RGB pixels, or for the tokens that leave the frozen layers; and from one such image, the
 * feature of unit length that the classifier of shapes works on. A photo has no `camera`. */
nn_value *net_t3drn_images(nn_graph *graph, const model_config *config, int frozen_layers, int items);
nn_value *net_t3drn_feature(nn_graph *graph, const model_config *config, int frozen_layers, nn_value *image,
                            nn_value *camera);

t3drn_step net_t3drn_step(nn_graph *graph, const model_config *config, t3drn_step_spec spec);

#endif
