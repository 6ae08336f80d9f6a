/* SCA-PVNet from its parts (equations 1 to 4, 14 and 15). */
#include "net/network.h"
#include "nn/members.h"

nn_value *net_point_branch(nn_graph *graph, const model_config *config, const net_inputs *inputs) {
    return net_dgcnn(graph, (nn_name){"point_net"}, config, inputs->points);
}

/* The paper's ablations leave out a level, or the attention: the views then meet in a maximum, as in MVCNN.
 */
static bool attends(const model_config *config, int level) {
    return config->fusion == FUSION_WHOLE ||
           config->fusion == (level == FEATURE_OBJECT ? FUSION_OBJECT_LEVEL : FUSION_VIEW_LEVEL);
}

net_features net_extract(nn_graph *graph, const model_config *config, const net_inputs *inputs) {
    int views = nn_shape_of(inputs->views).items / inputs->items;
    net_features features = {0};
    if (config_reads_points(config))
        features.levels[FEATURE_POINT] = net_point_branch(graph, config, inputs);
    if (!config_reads_views(config))
        return features;
    features.maps = net_image_maps(graph, config, inputs->views);
    if (attends(config, FEATURE_OBJECT))
        features.levels[FEATURE_OBJECT] = nn_mean_over_views(graph, features.maps, views);
    if (attends(config, FEATURE_VIEW))
        features.levels[FEATURE_VIEW] = nn_mean_over_cells(graph, features.maps, views);
    else if (!attends(config, FEATURE_OBJECT))
        features.levels[FEATURE_VIEW] =
            nn_max_over_views(graph, nn_mean_over_cells(graph, features.maps, 1), views);
    return features;
}

nn_value *net_aggregate(nn_graph *graph, const model_config *config, const net_features *features,
                        nn_value *slots) {
    int count = 0, levels = attends(config, FEATURE_OBJECT) + attends(config, FEATURE_VIEW);
    nn_value *parts[4];
    for (int level = 0; level < FEATURE_COUNT; level++) {
        nn_value *tokens = features->levels[level];
        if (tokens && !levels)
            parts[count++] = tokens;
        if (level == FEATURE_POINT || !attends(config, level))
            continue;
        int number = level - FEATURE_OBJECT;
        tokens = net_imam(graph, nn_child(NN_ROOT, "imam.%d", number), config, tokens,
                          number ? config->sample.views : nn_item_rows(nn_shape_of(tokens)),
                          number ? slots : NULL);
        parts[count] = nn_first_row(graph, tokens);
        parts[levels + count++] = net_cmam(graph, nn_child(NN_ROOT, "cmam.%d", number), config,
                                           features->levels[FEATURE_POINT], tokens);
    }
    nn_value *descriptor = net_dense(graph, (nn_name){"descriptor"},
                                     nn_join_channels(graph, parts, count + levels), config->descriptor);
    return config->descriptor_norm ? nn_batch_norm(graph, (nn_name){"descriptor_norm"}, descriptor)
                                   : descriptor;
}

nn_value *net_cosines(nn_graph *graph, nn_value *descriptor, int classes) {
    return nn_linear(graph, (nn_name){"arcface"}, nn_unit_rows(graph, descriptor),
                     (nn_linear_spec){.outputs = classes, .form = NN_UNIT_ROWS});
}

static net_outputs one_member(nn_graph *graph, const model_config *config, const net_inputs *inputs,
                              int classes) {
    net_features features = net_extract(graph, config, inputs);
    nn_value *embedding = net_aggregate(graph, config, &features, inputs->slots);
    return (net_outputs){embedding, config->class_share > 0 ? net_cosines(graph, embedding, classes) : NULL};
}

/* An ensemble gives its members' unit embeddings side by side, and the mean of their scores. */
net_outputs net_scapvnet(nn_graph *graph, const model_config *config, const net_inputs *inputs, int classes) {
    _Static_assert((int)MOST_MEMBERS <= (int)NN_MAX_PARTS, "one join takes all members");
    if (config->members == 1)
        return one_member(graph, config, inputs, classes);
    nn_value *embeddings[MOST_MEMBERS], *sum = NULL;
    for (int member = 0; member < config->members; member++) {
        nn_graph_enter_member(graph, member);
        net_outputs made = one_member(graph, config, inputs, classes);
        embeddings[member] = nn_unit_rows(graph, made.embedding);
        sum = sum ? nn_add(graph, sum, made.scores) : made.scores;
    }
    nn_graph_enter_member(graph, 0);
    return (net_outputs){nn_join_channels(graph, embeddings, config->members),
                         nn_scale(graph, sum, 1 / (float)config->members)};
}
