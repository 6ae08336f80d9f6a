/* Small combinations that several networks use. */
#include "net/network.h"

nn_value *net_dense(nn_graph *graph, nn_name name, nn_value *x, int outputs) {
    return nn_linear(graph, name, x, (nn_linear_spec){.outputs = outputs, .bias = true});
}

nn_value *net_dense_unit(nn_graph *graph, nn_name name, nn_value *x, int outputs) {
    x = nn_linear(graph, nn_child(name, "0"), x, (nn_linear_spec){.outputs = outputs});
    return nn_relu(graph, nn_batch_norm(graph, nn_child(name, "1"), x));
}

static float attention_scale(int width, int heads) { return sqrtf((float)heads / (float)width); }

/* The key's bias adds the same to all of a query's scores, which the softmax ignores. */
static nn_value *apply_key(nn_graph *graph, nn_name name, nn_value *x, nn_linear_form form) {
    int width = nn_shape_of(x).channels;
    x = nn_linear(graph, nn_child(name, "key"), x, (nn_linear_spec){.outputs = width, .form = form});
    nn_idle_parameter(graph, nn_child(name, "key.bias"), (nn_dims){{width}}, (nn_initial){NN_CONSTANT, 0});
    return x;
}

nn_value *net_self_attention(nn_graph *graph, nn_name name, nn_value *tokens, int heads) {
    int width = nn_shape_of(tokens).channels;
    nn_value *query = net_dense(graph, nn_child(name, "query"), tokens, width);
    nn_value *key = apply_key(graph, name, tokens, NN_PLAIN);
    nn_value *value = net_dense(graph, nn_child(name, "value"), tokens, width);
    nn_value *mixed = nn_attention(graph, query, key, value, heads, attention_scale(width, heads));
    return net_dense(graph, nn_child(name, "output"), mixed, width);
}

/* q . (K z) = (K' q) . z, and the sum of a (V z) is V (the sum of a z). So the key and value matrices meet
 * one row a head, not one a token. */
nn_value *net_one_query_attention(nn_graph *graph, nn_name name, nn_value *query, nn_value *tokens,
                                  int heads) {
    int width = nn_shape_of(tokens).channels;
    query = nn_split_heads(graph, net_dense(graph, nn_child(name, "query"), query, width), heads);
    query = apply_key(graph, name, query, NN_TRANSPOSED);
    nn_value *mixed = nn_attention(graph, query, tokens, tokens, 1, attention_scale(width, heads));
    return nn_merge_heads(graph, net_dense(graph, nn_child(name, "value"), mixed, width));
}

nn_value *net_mlp(nn_graph *graph, nn_name name, nn_value *x, int hidden,
                  nn_value *(*activation)(nn_graph *, nn_value *)) {
    int width = nn_shape_of(x).channels;
    x = nn_linear(graph, nn_child(name, "mlp.0"), x,
                  (nn_linear_spec){.outputs = hidden, .bias = true, .narrow = true});
    return net_dense(graph, nn_child(name, "mlp.2"), activation(graph, x), width);
}

nn_value *net_post_norm(nn_graph *graph, nn_name name, nn_value *attended, nn_value *x, int hidden,
                        float epsilon) {
    x = nn_layer_norm(graph, nn_child(name, "norm1"), nn_add(graph, attended, x), epsilon);
    return nn_layer_norm(graph, nn_child(name, "norm2"),
                         nn_add(graph, net_mlp(graph, name, x, hidden, nn_relu), x), epsilon);
}

nn_value *net_pixels(nn_graph *graph, const model_config *config, nn_value *images) {
    return nn_pixels(graph, images, sample_background(&config->sample), config->pixel_mean,
                     config->pixel_deviation);
}
