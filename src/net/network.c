/* Any kind of network, from its inputs to what a descriptor is made of. */
#include "net/network.h"

net_inputs net_make_inputs(nn_graph *graph, const model_config *config, int items, int points, int views) {
    const network_kind *kind = net_kind(config);
    int side = config->sample.side;
    net_inputs inputs = {.items = items};
    inputs.views = nn_input(graph, (nn_shape){items * views, side, side, 1}, SIMD_U8);
    if (kind->takes_cameras)
        inputs.cameras = nn_input(graph, (nn_shape){items * views, 1, 1, 1}, SIMD_S32);
    if (kind->takes_points)
        inputs.points = nn_input(graph, (nn_shape){items, points, 1, 3}, SIMD_F32);
    if (kind->takes_slots && views < config->sample.views)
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

static net_outputs pooled_image_vectors(nn_graph *graph, const model_config *config, const net_inputs *inputs,
                                        int classes) {
    (void)classes;
    return (net_outputs){.embedding =
                             net_pool_views(graph, config, net_image_vectors(graph, config, inputs->views))};
}

static net_outputs refuse_shapes(nn_graph *graph, const model_config *config, const net_inputs *inputs,
                                 int classes) {
    (void)classes;
    nn_graph_fail(graph, FAIL(SSK_UNSUPPORTED, "this model matches %s, and describes no whole shapes",
                              net_kind(config)->takes_sides ? "scans with sides" : "photos with parts"));
    return (net_outputs){.embedding = inputs->views};
}

static int chosen_width(const model_config *config) { return config->descriptor * config->members; }

static int image_vector_width(const model_config *config) {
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

const network_kind *net_kind(const model_config *config) {
    static const network_kind kinds[NETWORK_COUNT] = {
        [NETWORK_SCAPVNET] = {.name = "sca-pvnet",
                              .title = "SCA-PVNet",
                              .takes_points = true,
                              .takes_slots = true,
                              .describe = net_scapvnet,
                              .embedding_width = chosen_width,
                              .class_weights = "arcface.weight",
                              .cosine_scores = true,
                              .training = TRAINS_IN_STAGES},
        [NETWORK_T3DRN] = {.name = "t3drn",
                           .title = "T3DRN",
                           .takes_photos = true,
                           .takes_cameras = true,
                           .needs_vit = true,
                           .describe = net_t3drn,
                           .embedding_width = chosen_width,
                           .class_weights = "classifier.3.weight",
                           .training = TRAINS_ON_PHOTOS},
        [NETWORK_BACKBONE] = {.name = "backbone",
                              .title = "a backbone",
                              .takes_photos = true,
                              .describe = pooled_image_vectors,
                              .embedding_width = image_vector_width,
                              .training = TRAINS_NEVER},
        [NETWORK_SIDES] = {.name = "sides",
                           .title = "the network for sides",
                           .takes_sides = true,
                           .describe = refuse_shapes,
                           .embedding_width = chosen_width,
                           .training = TRAINS_ON_SCANS},
        [NETWORK_STUDIO] = {.name = "studio",
                            .title = "the network for photos of parts",
                            .takes_crops = true,
                            .describe = refuse_shapes,
                            .embedding_width = chosen_width,
                            .training = TRAINS_IN_STUDIO}};
    return &kinds[config->network];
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
