/* DGCNN with its spatial transform, in PVRNet's form. A unit is a product (NAME.0) and a norm (NAME.1). */
#include "net/network.h"

static nn_value *edge_halves(nn_graph *graph, nn_name unit, nn_value *x, int outputs) {
    return nn_linear(graph, nn_child(unit, "0"), x,
                     (nn_linear_spec){.outputs = outputs, .form = NN_EDGE_HALVES});
}

static nn_value *unit_then_max(nn_graph *graph, nn_name unit, nn_value *x, int outputs) {
    return nn_product_max(graph, nn_child(unit, "0"), nn_child(unit, "1"), x, outputs);
}

static nn_value *spatial_transform(nn_graph *graph, nn_name name, nn_value *points, int k) {
    nn_name first = nn_child(name, "edges.0");
    nn_value *neighbours = nn_knn(graph, points, k);
    nn_value *x = nn_edge_sum(graph, edge_halves(graph, first, points, 64), neighbours);
    x = nn_relu(graph, nn_batch_norm(graph, nn_child(first, "1"), x));
    x = unit_then_max(graph, nn_child(name, "edges.1"), x, 128);
    x = unit_then_max(graph, nn_child(name, "points"), x, 1024);
    x = net_dense_unit(graph, nn_child(name, "head.0"), x, 512);
    x = net_dense_unit(graph, nn_child(name, "head.1"), x, 256);
    x = nn_linear(graph, nn_child(name, "head.2"), x,
                  (nn_linear_spec){.outputs = 9, .bias = true, .start = (nn_initial[2]){{NN_CONSTANT, 0}}});
    return nn_turn_points(graph, points, x);
}

nn_value *net_dgcnn(nn_graph *graph, nn_name name, const model_config *config, nn_value *points) {
    nn_value *x = points, *stages[SETTING_LIST_SIZE];
    if (config->transform)
        x = spatial_transform(graph, nn_child(name, "transform"), x, config->neighbours);
    for (int i = 0; i < config->point_widths.count; i++) {
        nn_name unit = nn_child(name, "layers.%d", i);
        nn_value *halves = edge_halves(graph, unit, x, config->point_widths.values[i]);
        x = stages[i] = nn_edge_max(graph, nn_child(unit, "1"), halves, nn_knn(graph, x, config->neighbours));
    }
    x = nn_join_channels(graph, stages, config->point_widths.count);
    return unit_then_max(graph, nn_child(name, "merge"), x, config->point_outputs);
}

nn_value *net_point_head(nn_graph *graph, nn_name name, nn_value *point, int classes, net_dropout dropout) {
    for (int i = 0; i < 2; i++) {
        nn_name unit = nn_child(name, "%d", i);
        point = net_dense_unit(graph, unit, point, nn_shape_of(point).channels / 2);
        point = nn_dropout(graph, unit, point, dropout.keys, dropout.rate);
    }
    return net_dense(graph, nn_child(name, "2"), point, classes);
}
