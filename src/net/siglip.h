/* SigLIP's two towers, for inference with compact weights. */
#ifndef NET_SIGLIP_H
#define NET_SIGLIP_H

#include "nn/graph.h"

/* Each tower's tensors are named under one of these. */
#define SIGLIP_PICTURES "pictures"
#define SIGLIP_TEXTS "texts"

typedef struct {
    int width, hidden, depth, heads;
    double epsilon;
} siglip_encoder;

typedef struct {
    siglip_encoder pictures, texts;
    int side, patch, filter;
    double mean[3], deviation[3];
    int length, vocabulary;
    double scale, bias;
} siglip_config;

static inline int siglip_patches(const siglip_config *config) {
    return (config->side / config->patch) * (config->side / config->patch);
}

/* Each gives a vector of pictures.width and unit length: from U8 [1, side, side, 3], and from S32
 * [1, length, 1, 1]. */
nn_value *net_siglip_picture(nn_graph *graph, const siglip_config *config, nn_value *rgb);
nn_value *net_siglip_text(nn_graph *graph, const siglip_config *config, nn_value *tokens);

#endif
