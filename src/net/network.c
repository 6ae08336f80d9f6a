/* Any kind of network, from its inputs to what a descriptor is made of. */
#include "net/network.h"

net_inputs net_make_inputs(nn_graph *graph, const model_config *config, int items, int points, int views) {
    int side = config->sample.side;
    net_inputs inputs = {.items = items};
    inputs.views = nn_input(graph, (nn_shape){items * views, side, side, 1}, SIMD_U8);
    if (config->network == NETWORK_T3DRN)
        inputs.cameras = nn_input(graph, (nn_shape){items * views, 1, 1, 1}, SIMD_S32);
    if (config->network == NETWORK_SCAPVNET)
        inputs.points = nn_input(graph, (nn_shape){items, points, 1, 3}, SIMD_F32);
    if (config->network == NETWORK_SCAPVNET && views < config->sample.views)
        inputs.slots = nn_input(graph, (nn_shape){items, 1 + views, 1, 1}, SIMD_S32);
    return inputs;
}

net_inputs net_make_photo_input(nn_graph *graph, const model_config *config) {
    int side = config->sample.side;
    return (net_inputs){.items = 1, .views = nn_input(graph, (nn_shape){1, side, side, 3}, SIMD_U8)};
}

nn_value *net_pool_views(nn_graph *graph, const model_config *config, nn_value *x) {
    int views = nn_shape_of(x).items;
    return config->pooling == POOLING_MAX ? nn_max_over_views(graph, x, views)
                                          : nn_mean_over_views(graph, nn_unit_rows(graph, x), views);
}

net_outputs net_describe(nn_graph *graph, const model_config *config, const net_inputs *inputs, int classes) {
    if (config->network == NETWORK_T3DRN)
        return net_t3drn(graph, config, inputs->views, inputs->cameras, classes);
    if (config->network == NETWORK_BACKBONE)
        return (net_outputs){net_pool_views(graph, config, net_image_vectors(graph, config, inputs->views)),
                             NULL};
    net_features features = net_extract(graph, config, inputs);
    nn_value *embedding = net_aggregate(graph, config, &features, inputs->slots);
    return (net_outputs){embedding, config->class_share > 0 ? net_cosines(graph, embedding, classes) : NULL};
}

int net_embedding_width(const model_config *config) {
    if (config->network != NETWORK_BACKBONE)
        return config->descriptor;
    switch (config->backbone) {
    case BACKBONE_ALEXNET:
        return ALEXNET_HIDDEN;
    case BACKBONE_VIT:
        return config->vit.width;
    case BACKBONE_SMALL:
        return config->view_widths.values[config->view_widths.count - 1];
    default:
        return config->backbone <= BACKBONE_RESNET34 ? 512 : 2048;
    }
}

void net_soften(float *scores, int count, float sharpness) {
    float top = -INFINITY, sum = 0;
    for (int c = 0; c < count; c++)
        top = fmaxf(top, scores[c]);
    for (int c = 0; c < count; c++)
        sum += scores[c] = expf(sharpness * (scores[c] - top));
    for (int c = 0; c < count; c++)
        scores[c] /= sum;
}
