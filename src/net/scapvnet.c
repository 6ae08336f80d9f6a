/* SCA-PVNet from its parts (equations 1 to 4, 14 and 15). */
#include "net/network.h"

net_inputs net_make_inputs(nn_graph *graph, const model_config *config, int items, int points, int views) {
    int side = config->sample.side;
    net_inputs inputs = {0};
    inputs.points = nn_input(graph, (nn_shape){items, points, 1, 3}, SIMD_F32);
    inputs.views = nn_input(graph, (nn_shape){items * views, side, side, 1}, SIMD_U8);
    if (views < config->sample.views)
        inputs.slots = nn_input(graph, (nn_shape){items, 1 + views, 1, 1}, SIMD_S32);
    return inputs;
}

nn_value *net_point_branch(nn_graph *graph, const model_config *config, const net_inputs *inputs) {
    return net_dgcnn(graph, (nn_name){"point_net"}, config, inputs->points);
}

nn_value *net_view_branch(nn_graph *graph, const model_config *config, const net_inputs *inputs) {
    return net_view_cnn(graph, (nn_name){"view_net"}, config, inputs->views);
}

net_features net_extract(nn_graph *graph, const model_config *config, const net_inputs *inputs) {
    int views = nn_shape_of(inputs->views).items / nn_shape_of(inputs->points).items;
    net_features features;
    features.levels[FEATURE_POINT] = net_point_branch(graph, config, inputs);
    features.maps = net_view_branch(graph, config, inputs);
    features.levels[FEATURE_OBJECT] = nn_mean_over_views(graph, features.maps, views);
    features.levels[FEATURE_VIEW] = nn_mean_over_cells(graph, features.maps, views);
    return features;
}

nn_value *net_aggregate(nn_graph *graph, const model_config *config, const net_features *features,
                        nn_value *slots) {
    nn_value *parts[4];
    for (int level = 0; level < 2; level++) {
        nn_value *tokens = features->levels[FEATURE_OBJECT + level];
        int places = level ? config->sample.views : nn_item_rows(nn_shape_of(tokens));
        tokens = net_imam(graph, nn_child(NN_ROOT, "imam.%d", level), config, tokens, places,
                          level ? slots : NULL);
        parts[level] = nn_first_row(graph, tokens);
        parts[2 + level] = net_cmam(graph, nn_child(NN_ROOT, "cmam.%d", level), config,
                                    features->levels[FEATURE_POINT], tokens);
    }
    nn_value *descriptor =
        net_dense(graph, (nn_name){"descriptor"}, nn_join_channels(graph, parts, 4), config->descriptor);
    return config->descriptor_norm ? nn_batch_norm(graph, (nn_name){"descriptor_norm"}, descriptor)
                                   : descriptor;
}

nn_value *net_cosines(nn_graph *graph, nn_value *descriptor, int classes) {
    return nn_linear(graph, (nn_name){"arcface"}, nn_unit_rows(graph, descriptor),
                     (nn_linear_spec){.outputs = classes, .form = NN_UNIT_ROWS});
}
