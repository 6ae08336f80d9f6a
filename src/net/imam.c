/* The in-modality aggregation module: one pre-norm encoder layer over a class token and the features, then
 * a norm (equations 5 to 7). */
#include "net/network.h"

static nn_value *norm(nn_graph *graph, nn_name name, int number, nn_value *x) {
    return nn_layer_norm(graph, nn_child(name, "norm%d", number), x, 1e-5F);
}

nn_value *net_imam(nn_graph *graph, nn_name name, const model_config *config, nn_value *features, int tokens,
                   nn_value *slots) {
    int width = config->width, items = nn_shape_of(features).items;
    if (nn_shape_of(features).channels != width)
        features = net_dense(graph, nn_child(name, "embed"), features, width);
    nn_value *z =
        nn_join_rows(graph, nn_table(graph, nn_child(name, "class_token"), 1, width, items, NULL), features);
    z = nn_add(graph, z, nn_table(graph, nn_child(name, "positions"), 1 + tokens, width, items, slots));
    z = nn_add(graph,
               net_self_attention(graph, nn_child(name, "attention"), norm(graph, name, 1, z), config->heads),
               z);
    return norm(graph, name, 3,
                nn_add(graph, net_mlp(graph, name, norm(graph, name, 2, z), config->hidden, nn_gelu), z));
}
